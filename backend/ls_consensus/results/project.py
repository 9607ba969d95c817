"""A project's result, and the result document."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from ls_consensus.audits import UNAUDITED, ControlAudit
from ls_consensus.errors import InputError
from ls_consensus.options import Options
from ls_consensus.records import Figure, Json, Problem, Project, RecordId
from ls_consensus.results.sources import AnnotatorResult, ModelResult, figures_json, score_columns
from ls_consensus.results.tasks import ControlResult, TaskResult
from ls_consensus.subsets import Subset
from ls_consensus.version import __version__

SCHEMA = 1
# Of a DataFrame with no rows to take them from.
_COLUMNS = {
    "tasks": "id annotators agreement confidence decision needs_more_annotators reason wanted gain "
    "source tied gold disputes choices methods soft_labels",
    "annotators": "id name tasks skips seconds total_seconds judged warnings",
    "models": "model_version tasks prefilled unreadable voted overruled would_help",
    "problems": "code task message",
}
_ALT_TEST_COLUMNS = ("winning_rate", "advantage_probability", "passed")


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
