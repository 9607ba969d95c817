"""The scores of one annotator or model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ls_consensus.records import Figure, Json, RecordId
from ls_consensus.stats.alt_test import AltTest

_EXAMPLES = 20  # tasks that a warning lists
MIN_TASKS = 20  # nobody is warned about, or ranked, on fewer

# By what they are compared with ("gold", "ground_truth" or "reference"), then by score.
# A person's "draft" holds how they edit.
Scores = dict[str, dict[str, Figure]]


@dataclass(frozen=True, slots=True)
class AnnotatorWarning:
    """A reason to look at a person's work, with its evidence."""

    annotator: str
    code: str  # near_chance, constant_answer, too_fast, shared_mistakes or rubber_stamp
    message: str
    control: str | None
    evidence: Mapping[str, Any]
    tasks: tuple[RecordId, ...]  # where it shows

    def to_json(self) -> Json:
        evidence = {**self.evidence, "examples": list(self.tasks[:_EXAMPLES])}
        return {"code": self.code, "control": self.control, "message": self.message, "evidence": evidence}


@dataclass(frozen=True, slots=True, repr=False)
class AnnotatorResult:
    """One person's counts, scores by control, and warnings."""

    id: str
    name: str
    tasks: int
    skips: int
    seconds: float | None  # the median on a task
    controls: Mapping[str, Scores]
    warnings: tuple[AnnotatorWarning, ...]
    total_seconds: float | None = None  # on the tasks whose time is known

    def __repr__(self) -> str:
        return f"<AnnotatorResult {self.name!r}: tasks={self.tasks}, warnings={len(self.warnings)}>"

    @property
    def judged(self) -> bool:
        """Whether they did enough tasks to be ranked or warned about."""
        return self.tasks >= MIN_TASKS

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "tasks": self.tasks,
            "skips": self.skips,
            "seconds": self.seconds,
            "total_seconds": self.total_seconds,
            "judged": self.judged,
            "controls": {name: scores_json(scores) for name, scores in self.controls.items()},
            "warnings": [warning.to_json() for warning in self.warnings],
        }


def score_columns(controls: Mapping[str, Scores]) -> dict[str, float | None]:
    """Scores as the cells of a table."""
    cells: dict[str, float | None] = {}
    for control, scores in controls.items():
        for basis, figures in scores.items():
            for score, figure in figures.items():
                name = f"{control}.{basis}.{score}"
                cells[name] = figure.value
                cells[f"{name}.low"], cells[f"{name}.high"] = figure.interval or (None, None)
    return cells


def scores_json(scores: Scores) -> Json:
    return {basis: figures_json(figures) for basis, figures in scores.items()}


@dataclass(frozen=True, slots=True, repr=False)
class ModelResult:
    """One model's predictions, scored by control."""

    version: str
    tasks: int  # that it predicted, annotated or not
    controls: Mapping[str, Scores]
    prefilled: int  # votes that began as its prediction, and so flatter it
    unreadable: int  # answers that were left out
    wrong: tuple[RecordId, ...]  # tasks on which it differs from the gold
    alt_tests: Mapping[str, AltTest] = field(default_factory=dict)  # by control
    voted: int = 0  # tasks on which it voted
    overruled: tuple[RecordId, ...] = ()  # and those where the gold follows it against most of the people
    would_help: bool = False  # whether it does not vote, and should

    def __repr__(self) -> str:
        return f"<ModelResult {self.version!r}: tasks={self.tasks}>"

    @property
    def model_version(self) -> str:
        return self.version

    def to_json(self) -> Json:
        tests = {name: test.to_json() for name, test in self.alt_tests.items()}
        return {
            "model_version": self.version,
            "tasks": self.tasks,
            "prefilled": self.prefilled,
            "unreadable": self.unreadable,
            "voted": self.voted,
            "overruled": len(self.overruled),
            "would_help": self.would_help,
            "controls": {
                name: scores_json(scores) | ({"alt_test": tests[name]} if name in tests else {})
                for name, scores in self.controls.items()
            },
        }


def figures_json(figures: Mapping[str, Figure]) -> Json:
    return {name: figure.to_json() for name, figure in figures.items()}
