"""What the pages say about one control."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from ls_consensus.agreement.summary import Metric
from ls_consensus.analysis.timeline import task_agreement, timeline
from ls_consensus.kinds.registry import draws_regions
from ls_consensus.records import Figure
from ls_consensus.report import charts, formatting, heatmaps, summary
from ls_consensus.report.task_data import Slotted
from ls_consensus.report.task_list import TaskList
from ls_consensus.results import MIN_TASKS, AnnotatorResult, Result, TaskResult
from ls_consensus.review.disputes import Disputes, Pair, Vote

MOST_DISPUTES, MOST_LABELS = 15, 200
MOST_PEOPLE_ROWS = 4000  # over all controls
_BEHIND_BY = 0.05


class DisputeRow(NamedTuple):
    pair: Pair
    times: int
    tasks: int
    link: str | None


class LabelRow(NamedTuple):
    label: str
    figures: dict[str, Figure]
    tasks: int
    link: str | None


class PersonRow(NamedTuple):
    person: AnnotatorResult
    judged: bool
    slip: tuple[Vote, Vote, int] | None  # the gold, what they gave instead, and how often


def tasks_of(*people: str) -> str:
    return "#/tasks?" + urlencode([("by", who) for who in people], errors="replace")


class Section:
    """Every task is `add`ed before anything is read."""

    def __init__(self, result: Result, name: str, tasks: TaskList) -> None:
        self.result, self.name, self._tasks = result, name, tasks
        self.control_result = result.controls[name]
        self.kind, self.agreement = self.control_result.kind, self.control_result.agreement
        self.measure, self.figure = result.headline(name)
        self.reading = summary.reading(self.control_result)
        self.overlap_measure = summary.overlap_measure(self.control_result)
        self.timeline = timeline(self.control_result, result.tasks)
        self.trend = charts.trend(self.timeline)
        self._bins: list[list[int]] = [[] for _ in range(charts.BINS)]
        self._disputes = Disputes()
        self._phrases = Disputes()
        # By person, against the final gold, where an answer is a set of marks.
        self.has_marks = "recall" in self.kind.scores and draws_regions(self.kind.control)
        self.missed: Counter[str] = Counter()
        self.invented: Counter[str] = Counter()
        # Two numbers on a fine scale nearly always differ, and the pair says nothing.
        self._has_disputes = bool(self.kind.phrase_tables or self.agreement.confusion)

    def add(self, position: int, task: TaskResult, slotted: Slotted) -> None:
        agreement = task_agreement(task, self.control_result)
        if agreement is not None:
            self._bins[charts.bin_of(agreement)].append(position)
        for shown in slotted:
            if shown.kind is self.kind and self._has_disputes:
                self._disputes.add(position, shown.view.labels)
                self._phrases.add(position, shown.view.phrases)
                for slot in shown.slots if self.has_marks else ():
                    if slot.disputed and not slot.tied and "relation" not in slot.detail:
                        counts = self.invented if slot.gold is None else self.missed
                        counts.update(
                            who for who, vote in slot.votes.items() if (vote is None) != (slot.gold is None)
                        )

    @cached_property
    def histogram(self) -> charts.Chart | None:
        return charts.histogram(self._bins) if any(self._bins) else None

    def bar_link(self, bar: charts.Bar) -> str | None:
        return self._tasks.topic(f"{self.name}: {bar.text}", bar.tasks)

    @cached_property
    def labels(self) -> list[LabelRow]:
        """The least agreed first."""

        def headline(label: str) -> float:
            value = next(iter(self.agreement.labels[label].values())).value
            return 2 if value is None else value

        rows = []
        for label in sorted(filter(self.agreement.labels.get, self.agreement.labels), key=headline)[
            :MOST_LABELS
        ]:
            tasks = self._disputes.tasks_on(label)
            link = self._tasks.topic(f"Disputes over “{label}”", tasks, self.name)
            rows.append(LabelRow(label, dict(self.agreement.labels[label]), len(tasks), link))
        return rows

    @cached_property
    def confusion(self) -> heatmaps.Heatmap:
        control, agreement = self.kind.control, self.agreement
        # An agreement lists the labels of a scale in its order.
        is_listed = control.labels and not control.inferred and "scale" not in agreement.details
        order = control.labels if is_listed else tuple(agreement.labels)
        return heatmaps.confusion_matrix(agreement, order, lambda pair: self._confusion(pair, 0).link)

    @cached_property
    def confusions(self) -> list[DisputeRow]:
        return [self._confusion(*each) for each in summary.confusions(self.control_result)[:MOST_DISPUTES]]

    def word_disputes(self, omissions: bool) -> list[DisputeRow]:
        found = self._phrases if self._phrases.tasks else self._disputes
        pairs = found.most_frequent(MOST_DISPUTES, omissions)
        return [self._dispute(pair, found.slots[pair], found.tasks[pair]) for pair in pairs]

    @cached_property
    def pairs(self) -> heatmaps.Heatmap:
        people = sum(self.name in person.controls for person in self.result.annotators)
        return heatmaps.pair_matrix(self.agreement, tasks_of, people)

    def overlap_of(self, who: str) -> Figure:
        return summary.with_colleagues(self.control_result, who, self.overlap_measure or "")

    @property
    def pair_metric(self) -> Metric:
        """A pair's first figure need not be the project's."""
        return self.kind.metric(
            next((key for figures in self.agreement.pairs.values() for key in figures), "")
        )

    @cached_property
    def people(self) -> list[PersonRow]:
        """Those who can be judged, least accurate first, and then the rest by their number of tasks."""
        busiest = sorted(self.result.annotators, key=lambda person: (not person.warnings, -person.tasks))
        ranked = []
        for person in busiest[: MOST_PEOPLE_ROWS // len(self.result.controls)]:
            figure = summary.accuracy(person, self.name)
            score = figure.value if figure is not None and figure.n >= MIN_TASKS else None
            row = PersonRow(person, score is not None, self._slip(person.id))
            ranked.append(((1, -person.tasks) if score is None else (0, score), row))
        return [row for _, row in sorted(ranked, key=lambda entry: entry[0])]

    @cached_property
    def editors(self) -> list[tuple[AnnotatorResult, dict[str, Figure]]]:
        """Those who started from drafts, whoever edits least first."""
        found = ((row.person, row.person.controls.get(self.name, {}).get("draft")) for row in self.people)
        return sorted(((who, f) for who, f in found if f), key=lambda each: each[1]["edit_rate"].value or 0)

    @cached_property
    def behind(self) -> list[AnnotatorResult]:
        """People with no warning whose whole interval lies well under the team's accuracy."""
        bar = (self.typical_accuracy or 0) - _BEHIND_BY
        figures = ((row.person, summary.accuracy(row.person, self.name)) for row in self.people if row.judged)
        return [who for who, f in figures if f and f.interval and f.interval[1] < bar and not who.warnings]

    @cached_property
    def bases(self) -> list[str]:
        """What anybody's answers were compared with, besides the gold."""
        found = {basis for person in self.result.annotators for basis in person.controls.get(self.name, ())}
        return [basis for basis in ("ground_truth", "reference") if basis in found]

    @cached_property
    def typical_accuracy(self) -> float | None:
        figures = [summary.accuracy(person, self.name) for person in self.result.annotators]
        known = [(figure.value or 0, figure.n) for figure in figures if figure is not None]
        return sum(value * n for value, n in known) / sum(n for _, n in known) if known else None

    def _slip(self, who: str) -> tuple[Vote, Vote, int] | None:
        for (gold, vote), times in self._disputes.slips[who].most_common(1):
            if times >= 3:
                return gold, vote, times
        return None

    def _confusion(self, pair: Pair, times: int) -> DisputeRow:
        if matched := self.agreement.confused_on:
            return self._dispute(pair, times, self._tasks.positions(matched.get(pair, ())))
        return self._dispute(pair, times, self._disputes.tasks.get(pair, ()))

    def _dispute(self, pair: Pair, times: int, tasks: Sequence[int]) -> DisputeRow:
        title = " or ".join(
            "nothing" if vote is None else f"“{formatting.shorten(vote, 60)}”" for vote in pair
        )
        link = self._tasks.topic(title, tasks, self.name, pair, sought={"control": self.name, "votes": pair})
        return DisputeRow(pair, times, len(tasks), link)
