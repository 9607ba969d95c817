"""Agreement on regions: F1, IoU, labels among matched regions, alpha and unitizing alpha."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.coefficients import beyond_chance
from ls_consensus.agreement.f1 import NO_SHARED_TASK, NOTHING_MARKED, Figures
from ls_consensus.agreement.match_counts import (
    FIRST,
    IOU,
    SECOND,
    CountTable,
    MatchCounts,
    Matches,
    MatchType,
)
from ls_consensus.agreement.summary import Agreement
from ls_consensus.agreement.unitizing import Continuum, Unit, unitizing_alpha
from ls_consensus.kinds.regions.alignment.table import Answers, by_content, region_tables
from ls_consensus.kinds.regions.region import SEGMENT
from ls_consensus.options import Options
from ls_consensus.records import Figure, RecordId
from ls_consensus.stats.arrays import Floats, Ints, ranked
from ls_consensus.stats.bootstrap import Bootstrap, Ratio, figure_from

# How often regions of unrelated tasks match is measured on at most this many pairs and regions.
CHANCE_PAIRS, CHANCE_REGIONS = 2000, 50_000
_STEPS = 1_000_000  # of the grid on which unitizing alpha measures the longest recording


def region_agreement(shared: Sequence[tuple[RecordId, Answers]], options: Options) -> Agreement:
    """From the answer sets of two people or more, each with its task."""
    answer_sets, seed = [answers for _, answers in shared], options.seed
    counts, unrelated = _counted(shared, options.iou), _by_chance(answer_sets, options)
    tasks = counts.by_task
    figures = f1.overall(tasks, _ratios(tasks), seed)
    labels = f1.by_key(counts.by_label, _ratios(counts.by_label, of_one_label=True), seed)
    pairs = f1.by_key(counts.by_pair, _ratios(counts.by_pair) | f1.directed_ratios(counts.by_pair), seed)
    alpha = _Alpha(counts.teams, counts.whole_task, seed)
    figures = _with_alpha(figures, alpha.of(tasks.task, tasks.columns, unrelated[None]))
    for label, rows, columns in counts.by_label.parts():
        labels[label] = _with_alpha(labels[label], alpha.of(rows, columns, unrelated.get(label, 1)))
    of_two = lru_cache(1)(lambda tasks: _Alpha(np.full(len(tasks), 2), np.array(tasks), seed))
    for pair, rows, columns in sorted(counts.by_pair.parts(), key=lambda part: len(part[1])):
        whole = tuple(ranked(counts.whole_task[rows])[1].tolist())
        own = of_two(whole).of(np.arange(len(rows)), columns, unrelated[None])
        pairs[pair] = _with_alpha(pairs[pair], own)
    if any(r.shape == SEGMENT for answers in answer_sets for answer in answers.values() for r in answer):
        figures["alpha_u"], by_label = unitizing_alpha(_continua(shared), seed)
        for label in labels.keys() & by_label.keys():
            labels[label]["alpha_u"] = by_label[label]
    details = {"disagreements": f1.disagreements(counts, seed), "by_task": f1.by_task(counts, _means(tasks))}
    confusion, confused_on = counts.confusion()
    return Agreement(figures, labels, pairs, confusion, details, confused_on=confused_on)


def _counted(shared: Sequence[tuple[RecordId, Answers]], iou: float) -> MatchCounts:
    names = [
        (task, {who: [region.name for region in answers[who]] for who in by_content(answers)})
        for task, answers in shared
    ]
    counts, first = MatchCounts(names), 0
    for table in region_tables(answers for _, answers in shared):
        for outcome, pairs in table.matches(iou):
            counts.add(Matches(first + pairs.first, first + pairs.second, outcome, pairs.iou))
        first += len(table.regions)
    return counts


def _ratios(table: CountTable[Any], of_one_label: bool = False) -> dict[str, Ratio]:
    exact = f1.f1_ratios(table)
    return {"f1": exact["f1"], **_means(table, of_one_label), **exact}


def _means(table: CountTable[Any], of_one_label: bool = False) -> dict[str, Ratio]:
    """Over matched regions. A match between two labels counts half for each."""
    agreed, boundary, relabelled = table.columns[: MatchType.MISSED]
    in_place = agreed + relabelled / (1 + of_one_label)
    return {
        "iou": Ratio(table.columns[IOU], in_place + boundary, "no regions overlap"),
        "label_agreement": Ratio(agreed, in_place, "no regions match"),
    }


def _with_alpha(figures: Figures, alpha: Figure) -> Figures:
    """It follows the first three."""
    return {**dict(islice(figures.items(), 3)), "alpha": alpha, **figures}


class _Alpha:
    """Krippendorff's alpha of whole answers, whose distance is their number of unmatched regions."""

    def __init__(self, teams: Ints, whole_task: Ints, seed: int) -> None:
        self.teams, self.bootstrap = teams, Bootstrap(whole_task, seed)
        [self.answers] = self.bootstrap.row_totals(teams[None, :].astype(float))

    def of(self, tasks: Ints, columns: Floats, unrelated: float) -> Figure:
        """From the counts of the tasks that have any, and the share that chance leaves unmatched."""
        if (count := len(self.teams)) < 2:
            return Figure(None, count, reason="chance takes two shared tasks" if count else NO_SHARED_TASK)
        teams, drawn = self.teams[tasks], columns[FIRST] + columns[SECOND]
        own, apart = drawn / (teams - 1), 2 * (drawn - 2 * columns[MatchType.AGREED])
        terms = np.array([apart / (teams - 1), apart, own, own * teams])
        observed, within, regions, regions_of_teams = self.bootstrap.totals_among(tasks, terms)
        chance = (within + 2 * (self.answers * regions - regions_of_teams) * unrelated) / (self.answers - 1)
        why = "all answers are the same" if own.any() else NOTHING_MARKED
        return figure_from(beyond_chance(observed, chance), self.bootstrap.tasks, why)


def _by_chance(answer_sets: Iterable[Answers], options: Options) -> dict[str | None, float]:
    """The share of regions that find no match in an answer to another task, by label and (None) in all."""
    answers = [(task, given[who]) for task, given in enumerate(answer_sets) for who in by_content(given)]
    regions = sum(len(answer) for _, answer in answers)
    wanted = min(CHANCE_PAIRS, 1 + CHANCE_REGIONS * len(answers) // (2 * regions + 1))
    if len(answers) * (len(answers) - 1) // 2 <= wanted:
        pairs = list(combinations(range(len(answers)), 2))
    else:
        pairs = np.random.default_rng(options.seed).integers(len(answers), size=(wanted, 2)).tolist()
    unrelated = ({"a": answers[i][1], "b": answers[j][1]} for i, j in pairs if answers[i][0] != answers[j][0])
    drawn, agreed = Counter[str](), Counter[str]()
    for table in region_tables(unrelated):
        drawn.update(region.name for region in table.regions)
        agreed.update(table.regions[at].name for at in table.agreed(options.iou).first.tolist())
    overall = 1 - 2 * agreed.total() / max(drawn.total(), 1)
    return {None: overall, **{label: 1 - 2 * agreed[label] / count for label, count in drawn.items()}}


def _continua(shared: Sequence[tuple[RecordId, Answers]]) -> list[Continuum]:
    """A recording runs from zero to its recorded length. Other lines run from the first mark to the last."""
    stretches = [_stretches(answers) for _, answers in shared]
    lengths = [sum(end - start for start, end in layers.values()) for layers in stretches]
    scale = _STEPS / (max(lengths) or 1)
    continua = []
    for (task, answers), layers in zip(shared, stretches, strict=True):
        zeros, length = {}, 0.0
        for layer, (start, end) in sorted(layers.items()):
            zeros[layer], length = start - length, length + end - start
        units: list[list[Unit]] = []
        for answer in answers.values():
            ends = ([round((t - zeros[r.layer]) * scale) for t in r.outline[:3:2]] for r in answer)
            units.append([(a, max(b, a + 1), r.name) for (a, b), r in zip(ends, answer, strict=True)])
        continua.append(Continuum(round(length * scale), units, task))
    return continua


def _stretches(answers: Answers) -> dict[tuple[int, int], tuple[float, float]]:
    ends: dict[tuple[int, int], list[float]] = defaultdict(list)
    for region in (region for answer in answers.values() for region in answer):
        ends[region.layer] += region.outline.left, region.outline.right
        length = region.beside.get("original_length")
        if isinstance(length, int | float) and 0 < length < 1e30:
            ends[region.layer] += 0, length
    return {layer: (min(times), max(times)) for layer, times in ends.items()}
