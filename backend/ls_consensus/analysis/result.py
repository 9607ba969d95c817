"""A project's result, and the result document."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ls_consensus.analysis.annotators import AnnotatorResult, assess_annotators
from ls_consensus.analysis.models import ModelResult, assess_models
from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.scoring import (
    gold_rows,
    per_region_gold_rows,
    reference_answers,
    score_figures,
    true_annotations,
)
from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Track
from ls_consensus.options import Options
from ls_consensus.records import Figure, Json, Problem, Project, RecordId
from ls_consensus.version import __version__

SCHEMA = 1


class Result:
    def __init__(
        self,
        project: Project,
        options: Options,
        tracks: Mapping[str, Track],
        tasks: Sequence[TaskResult],
        problems: list[Problem],
        reference: Project | None = None,
    ) -> None:
        self.project = project
        self.options = options
        self.controls = tracks
        self.tasks = tasks
        self.problems = problems
        self.references: dict[str, dict[RecordId, Any]] = {
            name: reference_answers(track.kind, reference, problems)
            for name, track in tracks.items()
            if reference is not None and not track.kind.control.per_region
        }
        self.true_annotations = {} if reference is None else true_annotations(reference)
        self._per_region_rows = {
            name: per_region_gold_rows(Decoder(track.kind, problems), tasks, self.true_annotations)
            for name, track in tracks.items()
            if reference is not None and track.kind.control.per_region
        }

    @property
    def signature(self) -> str:
        """The version and every setting that shaped the figures."""
        settings = (f"{name}:{json.dumps(value)}" for name, value in self.options.to_json().items())
        return "|".join([f"ls-consensus:{__version__}", *settings]).replace('"', "")

    @cached_property
    def annotators(self) -> list[AnnotatorResult]:
        return assess_annotators(self.project, self.controls, self.tasks, self.references)

    @cached_property
    def models(self) -> list[ModelResult]:
        return assess_models(self.controls, self.tasks, self.references, self.true_annotations)

    @cached_property
    def reference_scores(self) -> dict[str, dict[str, Figure]]:
        """The gold against the reference, by control."""
        rows = self._per_region_rows | {
            name: gold_rows(self.controls[name].kind, self.tasks, truths)
            for name, truths in self.references.items()
        }
        return {
            name: score_figures(track.kind, rows[name])
            for name, track in self.controls.items()
            if name in rows
        }

    def headline(self, control: str) -> tuple[str, Figure]:
        return next(iter(self.controls[control].agreement.figures.items()))

    def to_json(self, with_tasks: bool = True) -> Json:
        """The result document. Without tasks, their list is left empty for a writer to stream."""
        return {
            "schema": SCHEMA,
            "signature": self.signature,
            "controls": {name: self._control_json(name) for name in self.controls},
            "tasks": [task.to_json() for task in self.tasks] if with_tasks else [],
            "annotators": [annotator.to_json() for annotator in self.annotators],
            "models": [model.to_json() for model in self.models],
            "problems": [{"code": p.code, "task": p.task, "message": p.message} for p in self.problems],
        }

    def _control_json(self, name: str) -> Json:
        track = self.controls[name]
        agreement = track.agreement
        entry = {
            "kind": track.kind.name,
            "agreement": figures_json(agreement.figures),
            "labels": {label: figures_json(figures) for label, figures in agreement.labels.items()},
            "pairs": [
                {"annotators": list(pair), "agreement": figures_json(figures)}
                for pair, figures in agreement.pairs.items()
            ],
            "confusion": [{"labels": list(labels), "count": n} for labels, n in agreement.confusion.items()],
            "notes": list(agreement.notes),
            **agreement.details,
        }
        if name in self.reference_scores:
            entry["reference"] = figures_json(self.reference_scores[name])
        return entry


def figures_json(figures: Mapping[str, Figure]) -> Json:
    return {name: figure.to_json() for name, figure in figures.items()}
