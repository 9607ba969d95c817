"""Which formats fit a project, and its gold in one of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ls_consensus.analysis.controls import supported_controls
from ls_consensus.errors import InputError
from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.delivery import Delivery, Exporter, GoldTask
from ls_consensus.kinds.registry import all_formats, kind_for
from ls_consensus.options import Options
from ls_consensus.records import NOTHING, Control, Item
from ls_consensus.report.export.tables import csv_text, is_answered, jsonl_text
from ls_consensus.report.formatting import count
from ls_consensus.results import Result, TaskResult

Only = Literal["done", "all"]

_TABLES = {"jsonl": ("JSON Lines", jsonl_text), "csv": ("CSV", csv_text)}
_NOT_DONE = {"more": "that need more annotators", "review": "to review", None: "not annotated"}
_CONTROLS_LEFT_OUT = ("unsupported_control", "comment_control")


class Offer(NamedTuple):
    """A format that fits a project."""

    format: str
    title: str
    control: str | None = None  # set where the format fits several that cannot share a file


@dataclass(frozen=True)
class Export:
    """The gold in one format, not yet written anywhere."""

    files: Mapping[str, str]  # texts by relative path
    folder: bool  # whether the format has a file for each task
    tasks: int  # that it holds
    left_out: Mapping[str, int]  # tasks, by the reason
    notes: Sequence[str]

    @property
    def summary(self) -> str:
        """How many tasks it holds, and how many were left out and why."""
        left = sum(self.left_out.values())
        reasons = ", ".join(f"{number:,} {reason}" for reason, number in self.left_out.items())
        held = f"{self.tasks:,} of {count(self.tasks + left, 'task')}"
        return f"{held}; {left:,} left out" + (f": {reasons}." if left else ".")


class _Fit(NamedTuple):
    format: str
    exporter: Exporter
    controls: list[Control]


def offered_formats(controls: Sequence[Control], options: Options) -> list[Offer]:
    """The formats that fit a project's controls, without analysing it."""
    fits = _fits(_kinds(controls, options))
    times = Counter(fit.format for fit in fits)
    return [Offer(name, title) for name, (title, _) in _TABLES.items()] + [
        Offer(name, exporter.title, own[0].name if times[name] > 1 else None) for name, exporter, own in fits
    ]


def check_format(controls: Sequence[Control], options: Options, format: str) -> None:
    """Raises InputError if no control fits the format, before any time is spent on the analysis."""
    if format not in _TABLES:
        _candidates(_kinds(controls, options), format)


def export_gold(
    result: Result,
    format: str = "jsonl",
    only: Only = "done",
    *,
    soft_labels: bool = False,
    control: str | None = None,
    fields: Mapping[str, str] = NOTHING,
) -> Export:
    """The final gold in a delivery format. Raises InputError if the format cannot hold it.

    Args:
        result: From `analyze`.
        format: As `--format` takes it.
        only: With "all", every task that has a gold.
        soft_labels: Adds each label's votes and probability, in jsonl and csv.
        control: Which one to write, where the format fits several.
        fields: For preference data, the data fields that are the "prompt", "left" and "right".
    """
    if only not in ("done", "all"):
        raise InputError(f"--only takes done or all, not {only!r}.")
    left_out: Counter[str] = Counter()
    tasks = []
    for task in result.tasks:
        if task.decision is None or (only == "done" and task.decision != "done"):
            left_out[_NOT_DONE.get(task.decision, "not done")] += 1
        elif task.consensuses or task.task_votes.truth:
            tasks.append(task)
        else:
            left_out["without an answer"] += 1
    notes: Counter[str] = Counter()
    if format in _TABLES:
        if control is not None:
            raise InputError(f"{format} holds every control. To analyse and export fewer, give --controls.")
        notes.update(p.message.rstrip(".") for p in result.problems if p.code in _CONTROLS_LEFT_OUT)
        files, folder = {f"gold.{format}": _TABLES[format][1](result, tasks, soft_labels, notes)}, False
    else:
        kinds = [each.kind for each in result.controls.values()]
        fit = _chosen(_candidates(kinds, format), control)
        if soft_labels:
            raise InputError(f"{fit.exporter.title} has no place for soft labels. Use jsonl or csv.")
        delivery = _delivery(result, tasks, fit.controls, fields)
        try:
            files, folder = dict(fit.exporter.write(delivery)), fit.exporter.folder
        except InputError as error:
            raise InputError(f"This project cannot be written as {format}: {error}.") from None
        left_out.update(delivery.left_out.values())
        notes = delivery.notes
        targets = {each.target for each in fit.controls}
        if others := [
            repr(kind.control.name)
            for kind in kinds
            if fit.exporter.combines and kind.control.target in targets and not kind.control.per_region
            if kind.control not in fit.controls
        ]:
            notes[f"Not in this file: {', '.join(others)}"] = 1
    said = [f"{note}{f' ({times:,} times)' * (times > 1)}." for note, times in notes.items() if times]
    return Export(files, folder, len(result.tasks) - left_out.total(), left_out, said)


def report_texts(result: Result) -> dict[str, dict[str, str]]:
    """What `analyze --out` writes in the kinds' own formats, by suffix and control."""
    texts: dict[str, dict[str, str]] = {}
    for name, control in result.controls.items():
        formats = () if control.kind.control.is_repeated else control.kind.formats.values()
        for exporter in (each for each in formats if each.with_report):
            with suppress(InputError):
                [(_, text)] = exporter.write(_delivery(result, result.tasks, [control.kind.control], NOTHING))
                if text:
                    texts.setdefault(exporter.suffix, {})[name] = text
    return texts


def _kinds(controls: Sequence[Control], options: Options) -> list[AnyKind]:
    supported = supported_controls(controls, options)
    return [kind_for(control, options, supported) for control in supported]


def _fits(kinds: Sequence[AnyKind]) -> list[_Fit]:
    beside = [kind.control for kind in kinds]
    fits: dict[tuple[str, str], _Fit] = {}
    for kind in kinds:
        for name, exporter in kind.formats.items():
            # A kind's own formats hold one answer a task.
            if exporter.fits(kind.control, beside) and not kind.control.is_repeated:
                group = kind.control.target if exporter.combines else kind.control.name
                fits.setdefault((name, group), _Fit(name, exporter, [])).controls.append(kind.control)
    return list(fits.values())


def _candidates(kinds: Sequence[AnyKind], format: str) -> list[_Fit]:
    fits = _fits(kinds)
    if found := [fit for fit in fits if fit.format == format]:
        return found
    usable = f"These fit it: {', '.join(dict.fromkeys([*_TABLES, *(fit.format for fit in fits)]))}."
    if (exporter := all_formats().get(format)) is None:
        raise InputError(f"There is no format {format!r} for this or any project. {usable}")
    has = ", ".join(
        f"{kind.control.name} ({kind.control.tag}{', repeated' * kind.control.is_repeated})" for kind in kinds
    )
    raise InputError(
        f"This project cannot be written as {format}, which needs {exporter.needs}. It has: {has}. {usable}"
    )


def _chosen(fits: Sequence[_Fit], control: str | None) -> _Fit:
    named = [fit for fit in fits if control is None or control in (each.name for each in fit.controls)]
    if len(named) != 1:
        names = ", ".join(each.name for fit in fits for each in fit.controls)
        raise InputError(f"Say which control to write as {fits[0].format}, with --control: {names}.")
    return named[0]


def _delivery(
    result: Result, tasks: Sequence[TaskResult], controls: Sequence[Control], fields: Mapping[str, str]
) -> Delivery:
    beside = [control.kind.control for control in result.controls.values()]
    unanswered = {}

    def answered() -> Iterator[GoldTask]:
        for task in tasks:
            if not any(is_answered(task, control, beside) for control in controls):
                unanswered[task.id] = f"without an answer to {controls[0].name!r}"
                continue
            own = (c for kind, cs in task.consensuses.items() if kind.control in controls for c in cs)
            tied = task.tied and any(consensus.tied for consensus in own)
            yield GoldTask(task.task_votes.task, tuple(map(Item.from_json, task.gold)), tied)

    return Delivery(controls, beside, list(answered()), fields, unanswered)
