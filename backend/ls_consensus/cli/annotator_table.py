"""The terminal's table of the weakest annotators, as plain text."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from ls_consensus.records import Figure
from ls_consensus.report import formatting, summary
from ls_consensus.report.formatting import duration, number
from ls_consensus.results import MIN_TASKS, AnnotatorResult, Result

MOST_IN_FULL = 2  # controls that get a paragraph and a column each
_MOST_PEOPLE = 6
_TRUE_ANSWERS = {"reference": "the reference", "ground_truth": "reviewers’ and ground-truth answers"}

Bases = Mapping[str, str]  # by control, what people are scored against
Column = tuple[str, list[str]]


class AnnotatorTable(NamedTuple):
    heads: list[str]
    rows: list[tuple[str, ...]]
    notes: list[str]


def annotator_table(result: Result) -> AnnotatorTable:
    bases = {name: summary.truest_basis(result, name) for name in result.controls}
    people = [person for person in result.annotators if person.tasks]
    shown = sorted(people, key=lambda person: _weakness(person, bases))[:_MOST_PEOPLE]
    names = [
        formatting.shorten(summary.display_name(result, who.id), 40) + "*" * (not who.judged) for who in shown
    ]
    columns = [
        (f"{len(shown)} of {len(people):,}, weakest first", names),
        ("tasks", [f"{who.tasks:,}" for who in shown]),
    ]
    if any(who.total_seconds for who in shown):
        columns.append(
            ("time (a task)", [f"{duration(who.total_seconds)} ({duration(who.seconds)})" for who in shown])
        )
    columns += _by_control(result, shown, bases) if len(bases) <= MOST_IN_FULL else _in_brief(shown, bases)
    notes = []
    for basis, what in _TRUE_ANSWERS.items():
        if controls := [name for name in bases if bases[name] == basis]:
            where = f" on {', '.join(controls)}" * (len(controls) < len(bases))
            notes.append(f"Accuracy{where} is against {what}.")
    if not all(person.judged for person in shown):
        notes.append(f"* Under {MIN_TASKS} tasks: too few to judge.")
    return AnnotatorTable(
        [head for head, _ in columns], list(zip(*(cells for _, cells in columns), strict=True)), notes
    )


def _by_control(result: Result, people: list[AnnotatorResult], bases: Bases) -> list[Column]:
    columns = []
    for name, short in zip(bases, formatting.distinct_heads(list(bases), 20), strict=True):
        control = result.controls[name]
        # An exact match says little about people who differ only at the edges.
        if bases[name] == "gold" and (loose := summary.overlap_measure(control)):
            head = f"{loose} with others on {short}"
            figures = [summary.with_colleagues(control, who.id, loose) for who in people]
        else:
            head = f"accuracy on {short}"
            figures = [summary.accuracy(who, name, bases[name]) or Figure(None, 0) for who in people]
        columns.append((head, [formatting.with_interval(figure) for figure in figures]))
    return columns


def _in_brief(people: list[AnnotatorResult], bases: Bases) -> list[Column]:
    means, weakest = [], []
    for scores in (_accuracies(person, bases) for person in people):
        name = min(scores, key=scores.__getitem__, default=None)
        means.append(number(fmean(scores.values()) if scores else None))
        weakest.append("" if name is None else f"{name} ({number(scores[name])})")
    return [("mean accuracy", means), ("weakest on", weakest)]


def _accuracies(person: AnnotatorResult, bases: Bases) -> dict[str, float]:
    return {name: f.value or 0 for name in bases if (f := summary.accuracy(person, name, bases[name]))}


def _weakness(person: AnnotatorResult, bases: Bases) -> tuple[bool, int, float]:
    """Among those with too few tasks to be judged, the busiest come first."""
    scores = _accuracies(person, bases)
    mean = fmean(scores.values()) if scores else 1
    return (False, 0, mean) if person.judged and scores else (True, -person.tasks, mean)
