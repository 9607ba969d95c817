"""A project's result, and the result document."""

import json
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from ls_consensus import marks
from ls_consensus.agreement.summary import Agreement, with_draft_note
from ls_consensus.audits import UNAUDITED, ControlAudit
from ls_consensus.errors import InputError
from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.combine import ranked_disputes, soft_labels, unmarked, voted_gold
from ls_consensus.kinds.first_round import project_agreement
from ls_consensus.options import Options
from ls_consensus.records import Figure, Json, Problem, Project, RecordId
from ls_consensus.slots import AnswerSet, Consensus, GoldOrigin, Slot, TaskVotes
from ls_consensus.stats.alt_test import AltTest
from ls_consensus.subsets import Subset
from ls_consensus.version import __version__

SCHEMA = 1
_EXAMPLES = 20  # tasks that a warning lists
MIN_TASKS = 20  # nobody is warned about, or ranked, on fewer

Decision = Literal["done", "more", "review"]
# By what they are compared with ("gold", "ground_truth" or "reference"), then by score.
# A person's "draft" holds how they edit.
Scores = dict[str, dict[str, Figure]]
# Of a DataFrame with no rows to take them from.
_COLUMNS = {
    "tasks": "id annotators agreement confidence decision needs_more_annotators reason wanted gain "
    "source tied gold disputes choices methods soft_labels",
    "annotators": "id name tasks skips seconds total_seconds judged warnings",
    "models": "model_version tasks prefilled unreadable voted overruled would_help",
    "problems": "code task message",
}
_ALT_TEST_COLUMNS = ("winning_rate", "advantage_probability", "passed")


@dataclass(frozen=True, repr=False)
class ControlResult:
    """One control over a whole project."""

    kind: AnyKind
    model: Any  # what the kind learnt
    consensuses: Sequence[Consensus[Any]]
    project_votes: Sequence[TaskVotes]  # which have the order of arrival
    unread: Collection[RecordId]  # the tasks on which somebody's answer could not be read
    without_models: "ControlResult | None" = None  # where models vote

    def __repr__(self) -> str:
        return f"<ControlResult {self.kind.control.name!r}: {self.kind.name}>"

    @property
    def by_people(self) -> "ControlResult":
        """The same control with no model voting."""
        return self.without_models or self

    @cached_property
    def agreement(self) -> Agreement:
        """Among people alone."""
        people = self.by_people
        agreement = project_agreement(self.kind, people.model, people.consensuses, self.project_votes)
        return self.kind.with_findings(with_draft_note(agreement, people.consensuses), people.consensuses)

    @property
    def headlines(self) -> dict[str, Figure]:
        """The main figure, and that of any other part of the answers, such as relations."""
        figures = enumerate(self.agreement.figures.items())
        return {key: f for place, (key, f) in figures if not place or self.kind.metric(key).is_headline}

    def on_tasks(self, ids: Container[RecordId]) -> "ControlResult":
        """People's answers on some of the tasks, with what the whole project taught."""
        people = self.by_people
        consensuses = [consensus for consensus in people.consensuses if consensus.answer_set.task.id in ids]
        votes = [votes for votes in self.project_votes if votes.task.id in ids]
        return replace(people, consensuses=consensuses, project_votes=votes)

    @cached_property
    def answer_sets(self) -> list[AnswerSet[Any]]:
        return [consensus.answer_set for consensus in self.consensuses]

    def by_task(self, only: Container[RecordId] | None = None) -> dict[RecordId, list[Consensus[Any]]]:
        """The consensuses that enter the gold."""
        found: dict[RecordId, list[Consensus[Any]]] = {}
        for consensus in self.consensuses:
            if consensus.asked and (only is None or consensus.answer_set.task.id in only):
                found.setdefault(consensus.answer_set.task.id, []).append(consensus)
        return found


@dataclass(slots=True, repr=False)
class TaskResult:
    """One task's gold, how sure it is, and whether it needs more people or a review."""

    task_votes: TaskVotes
    # For each control that somebody answered: one, or one a region. Per-region controls come last.
    consensuses: Mapping[AnyKind, Sequence[Consensus[Any]]]
    annotators: int  # people whose vote answers at least one counted control
    agreement: float | None
    confidence: float | None
    decision: Decision | None  # None while nobody has annotated the task
    reason: str
    wanted: int = 0  # how many more people to ask at once
    gain: float = 0.0  # the error that each of them is expected to remove

    def __repr__(self) -> str:
        sure = self.confidence and round(self.confidence, 3)
        return f"<TaskResult {self.id!r}: {self.decision}, annotators={self.annotators}, confidence={sure}>"

    @property
    def source(self) -> GoldOrigin:
        return self.task_votes.source

    @property
    def id(self) -> RecordId:
        return self.task_votes.task.id

    @property
    def needs_more_annotators(self) -> bool | None:
        return None if self.decision is None else self.decision == "more"

    @property
    def tied(self) -> bool:
        return self.task_votes.truth is None and any(c.tied for own in self.consensuses.values() for c in own)

    @property
    def gold(self) -> list[Json]:
        """A Label Studio result list, built anew on each call."""
        if self.task_votes.truth is None:
            return voted_gold(self.consensuses)
        return [unmarked(item.to_json()) for item in self.task_votes.truth.items]

    @property
    def disputes(self) -> list[Json]:
        """Where people differ, the most expected error first. Empty once a person has chosen the gold."""
        if self.task_votes.truth is not None:
            return []
        return ranked_disputes((kind, c, ()) for kind, own in self.consensuses.items() for c in own)

    @property
    def choices(self) -> list[Json]:
        """What reviewers chose on single disputes, and who did."""
        return [
            {"control": kind.control.name, "value": value, "by": reviewer}
            for kind, own in self.consensuses.items()
            for consensus in (own if self.task_votes.truth is None else ())
            for key, value, reviewer in consensus.answer_set.choices
            if key in consensus.applied
        ]

    @property
    def methods(self) -> dict[str, str]:
        """By control, the method that made the gold, where it is not the usual one."""
        return {
            kind.control.name: c.method for kind, own in self.consensuses.items() for c in own if c.method
        }

    @property
    def soft_labels(self) -> dict[str, list[Json]]:
        """By control, each value with its votes and probability. Only for choices, numbers and rankings."""
        found = {kind.control.name: soft_labels(kind, own) for kind, own in self.consensuses.items()}
        return {name: labels for name, labels in found.items() if labels}

    def slots(self) -> list[Slot]:
        """Every control's slots."""
        return [slot for kind, own in self.consensuses.items() for c in own for slot in kind.slots(c)]

    def marked_gold(self, role: marks.Role = "prediction") -> list[Json]:
        """The gold as it is written to Label Studio, with the flag and our marker on each item."""
        mark = {marks.FLAG: bool(self.needs_more_annotators), **marks.item_mark(role)}
        return [{**item, "meta": {**item.get("meta", {}), **mark}} for item in self.gold]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "annotators": self.annotators,
            "agreement": self.agreement,
            "confidence": self.confidence,
            "decision": self.decision,
            "needs_more_annotators": self.needs_more_annotators,
            "reason": self.reason,
            "wanted": self.wanted,
            "gain": self.gain,
            "source": self.source,
            "tied": self.tied,
            "gold": self.gold,
            "disputes": self.disputes,
            "choices": self.choices,
            "methods": self.methods,
            "soft_labels": self.soft_labels,
        }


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


class Result:
    """What `analyze` found. Figures over the whole project are computed on first use.

    Attributes:
        tasks: A `TaskResult` for each task, in the project's order.
        controls: A `ControlResult` for each control that counts, by name.
        problems: Whatever was left out, corrected or assumed.
        audits: A `ControlAudit` for each control, whose figures are undefined until there is an audit.

    >>> from ls_consensus import analyze, read
    >>> result = analyze(read([{"task": 1, "worker": who, "label": "cat"} for who in "abc"]))
    >>> result
    <Result: tasks=1, controls=['label']>
    >>> result.to_frame("tasks")[["id", "annotators", "decision"]].to_dict("records")
    [{'id': 1, 'annotators': 3, 'decision': 'done'}]
    """

    def __init__(
        self,
        project: Project,
        options: Options,
        controls: Mapping[str, ControlResult],
        tasks: Sequence[TaskResult],
        problems: list[Problem],
        *,
        reference: Project | None,
        references: Mapping[str, Mapping[RecordId, Any]],
        audits: Mapping[str, ControlAudit],
        annotators: Callable[[], list[AnnotatorResult]],
        models: Callable[[], list[ModelResult]],
        reference_scores: Callable[[], dict[str, dict[str, Figure]]],
        subsets: Callable[[], dict[str, Subset]] = dict,
    ) -> None:
        self.project = project
        self.options = options
        self.controls = controls
        self.tasks = tasks
        self.problems = problems
        self.audits = {name: audits.get(name, UNAUDITED) for name in controls}
        self.reference = reference
        self.references = references  # its answers to each whole-task control
        self._annotators, self._models, self._reference_scores = annotators, models, reference_scores
        self._subsets = subsets

    def __repr__(self) -> str:
        return f"<Result: tasks={len(self.tasks)}, controls={list(self.controls)}>"

    @property
    def signature(self) -> str:
        """The version and every setting that shaped the figures."""
        values = self.options.to_json() | ({"style": self.options.style.digest} if self.options.style else {})
        settings = (f"{name}:{json.dumps(value)}" for name, value in values.items())
        return "|".join([f"ls-consensus:{__version__}", *settings]).replace('"', "")

    @cached_property
    def annotators(self) -> list[AnnotatorResult]:
        return self._annotators()

    @cached_property
    def models(self) -> list[ModelResult]:
        return self._models()

    @cached_property
    def reference_scores(self) -> dict[str, dict[str, Figure]]:
        """The gold against the reference, by control."""
        return self._reference_scores()

    @cached_property
    def subsets(self) -> dict[str, Subset]:
        """By value of the field that `Options.by` names; empty without one."""
        return self._subsets()

    def headline(self, control: str) -> tuple[str, Figure]:
        """The name and the figure of a control's main measure of agreement.

        Args:
            control: The control's name in the labeling config.
        """
        return next(iter(self.controls[control].agreement.figures.items()))

    def to_json(self, with_tasks: bool = True) -> Json:
        """The result document.

        Args:
            with_tasks: If false, the list of tasks is left empty, for a writer to stream.
        """
        return {
            "schema": SCHEMA,
            "signature": self.signature,
            "controls": {name: self._control_json(name) for name in self.controls},
            "tasks": [task.to_json() for task in self.tasks] if with_tasks else [],
            "annotators": [annotator.to_json() for annotator in self.annotators],
            "models": [model.to_json() for model in self.models],
            **({"subsets": {v: s.to_json() for v, s in self.subsets.items()}} if self.options.by else {}),
            "problems": [problem.to_json() for problem in self.problems],
        }

    def to_frame(self, table: Literal["tasks", "annotators", "models", "problems"] = "tasks") -> Any:
        """One of the result document's lists as a pandas DataFrame, with its keys as columns.

        A score gets a column `control.basis.score`, with its interval in `….low` and `….high`.

        Args:
            table: Which list.
        """
        import pandas

        if table not in _COLUMNS:
            raise InputError(f"There is no table {table!r}. Choose from: {', '.join(_COLUMNS)}.")
        rows = [entry.to_json() for entry in getattr(self, table)]
        for row, entry in zip(rows, getattr(self, table), strict=True):
            if row.pop("controls", None):
                row |= score_columns(entry.controls)
            for name, test in getattr(entry, "alt_tests", {}).items():
                row |= {f"{name}.alt_test.{key}": getattr(test, key) for key in _ALT_TEST_COLUMNS}
        return pandas.DataFrame(rows, columns=None if rows else _COLUMNS[table].split())

    def _control_json(self, name: str) -> Json:
        control = self.controls[name]
        agreement = control.agreement
        entry = {
            "kind": control.kind.name,
            "agreement": figures_json(agreement.figures),
            "labels": {label: figures_json(figures) for label, figures in agreement.labels.items()},
            "pairs": [
                {"annotators": list(pair), "agreement": figures_json(figures)}
                for pair, figures in agreement.pairs.items()
            ],
            "confusion": [{"labels": list(labels), "count": n} for labels, n in agreement.confusion.items()],
            "notes": list(agreement.notes),
            **agreement.details,
            **self.audits[name].to_json(),
        }
        if name in self.reference_scores:
            entry["reference"] = figures_json(self.reference_scores[name])
        return entry


def figures_json(figures: Mapping[str, Figure]) -> Json:
    return {name: figure.to_json() for name, figure in figures.items()}
