"""Agreement on regions: F1, IoU, labels among matched regions, alpha and unitizing alpha."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ls_consensus.agreement.alpha import whole_answer_alpha
from ls_consensus.agreement.f1 import (
    NO_SHARED_TASK,
    NOTHING_MARKED,
    Figures,
    LabelPair,
    MatchCounts,
    MatchType,
    Pair,
)
from ls_consensus.agreement.summary import Agreement
from ls_consensus.agreement.unitizing import Continuum, Unit, unitizing_alpha
from ls_consensus.kinds.regions.alignment.table import Answers, by_content, region_tables
from ls_consensus.kinds.regions.region import SEGMENT
from ls_consensus.options import Options
from ls_consensus.records import Figure, RecordId
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.bootstrap import Bootstrap

Rows = dict[int, list[float]]  # by answer set

# The columns of a row, each added up over pairs of people.
IOU, OVERLAPPING, SAME_LABEL, IN_PLACE, DRAWN, UNMATCHED, _WIDTH = range(7)
# How often regions of unrelated tasks match is measured on at most this many pairs and regions.
CHANCE_PAIRS, CHANCE_REGIONS = 2000, 50_000
_STEPS = 1_000_000  # of the grid on which unitizing alpha measures the longest recording


def region_agreement(
    tasks: Sequence[RecordId], answer_sets: Sequence[Answers], options: Options
) -> Agreement:
    shared = [(task, answers) for task, answers in zip(tasks, answer_sets, strict=True) if len(answers) > 1]
    tasks, answer_sets = [task for task, _ in shared], [answers for _, answers in shared]
    counts, table = MatchCounts(options.seed), _AgreementCounts(answer_sets, options)
    compared = (pairs for batch in region_tables(answer_sets) for pairs in batch.comparisons(options.iou))
    for answer_set, pairs in enumerate(compared):
        for pair, (matches, ious) in pairs.items():
            counts.add(tasks[answer_set], pair, matches)
            table.add(answer_set, pair, matches, ious)
    figures = _merged(counts.overall(), table.overall())
    labels = {label: _merged(f1, table.of_label(label)) for label, f1 in counts.by_label().items()}
    if any(
        region.shape == SEGMENT for answers in answer_sets for answer in answers.values() for region in answer
    ):
        figures["alpha_u"], by_label = unitizing_alpha(_continua(answer_sets), options.seed)
        for label in labels.keys() & by_label.keys():
            labels[label]["alpha_u"] = by_label[label]
    by_task = counts.by_task()
    details = {
        "disagreements": counts.disagreements(),
        "by_task": [
            {"task": task, **by_task[task], **table.of_task(answer_set)}
            for answer_set, task in enumerate(tasks)
        ],
    }
    pair_figures = {pair: _merged(f1, table.of_pair(pair)) for pair, f1 in counts.by_pair().items()}
    return Agreement(figures, labels, pair_figures, counts.confusion(), details)


def _merged(f1: Figures, rest: Figures) -> Figures:
    return {"f1": f1["f1"], **rest, **f1}


class _AgreementCounts:
    def __init__(self, answer_sets: Sequence[Answers], options: Options) -> None:
        self.seed = options.seed
        self.teams = np.array([len(answers) for answers in answer_sets], dtype=float)
        self.by_chance = _chance_matches(answer_sets, options)
        self.answer_sets: Rows = {}
        self.labels: dict[str, Rows] = defaultdict(dict)
        self.pairs: dict[Pair, Rows] = defaultdict(dict)

    def add(
        self, answer_set: int, pair: Pair, matches: Counter[LabelPair], ious: dict[LabelPair, float]
    ) -> None:
        wholes = _row(self.answer_sets, answer_set), _row(self.pairs[pair], answer_set)
        for found, count in matches.items():
            names = [name for name in found[:2] if name is not None]
            for name in names:
                # Each of a match's regions brings half of it.
                for row in (*wholes, _row(self.labels[name], answer_set)):
                    row[IOU] += ious.get(found, 0) / 2
                    row[OVERLAPPING] += count / 2 * (found.outcome != MatchType.MISSED)
                    row[SAME_LABEL] += count / 2 * (found.outcome == MatchType.AGREED)
                    row[IN_PLACE] += count / 2 * (found.outcome in (MatchType.AGREED, MatchType.LABEL))
                    row[DRAWN] += count
                    row[UNMATCHED] += count * (found.outcome != MatchType.AGREED)

    def overall(self) -> Figures:
        rows = self._dense(self.answer_sets)
        return {**self._means(rows), "alpha": self._alpha(rows, self.teams, None)}

    def of_label(self, label: str) -> Figures:
        used = np.array(list(self.labels[label].values()))
        return {**self._means(used), "alpha": self._alpha(self._dense(self.labels[label]), self.teams, label)}

    def of_pair(self, pair: Pair) -> Figures:
        rows = np.array(list(self.pairs[pair].values()))
        return {**self._means(rows), "alpha": self._alpha(rows, np.full(len(rows), 2.0), None)}

    def of_task(self, answer_set: int) -> dict[str, Any]:
        row = self.answer_sets[answer_set]
        return {
            "iou": row[IOU] / row[OVERLAPPING] if row[OVERLAPPING] else None,
            "label_agreement": row[SAME_LABEL] / row[IN_PLACE] if row[IN_PLACE] else None,
        }

    def _dense(self, rows: Rows) -> Floats:
        dense = np.zeros((len(self.teams), _WIDTH))
        dense[list(rows)] = np.reshape(list(rows.values()), (-1, _WIDTH))
        return dense

    def _means(self, rows: Floats) -> Figures:
        bootstrap = Bootstrap(np.arange(len(rows)), self.seed)
        reasons = ("no regions overlap", "no regions match") if len(rows) else (NO_SHARED_TASK,) * 2
        return {
            "iou": bootstrap.ratio(rows[:, IOU], rows[:, OVERLAPPING], reasons[0]),
            "label_agreement": bootstrap.ratio(rows[:, SAME_LABEL], rows[:, IN_PLACE], reasons[1]),
        }

    def _alpha(self, rows: Floats, teams: Floats, label: str | None) -> Figure:
        """Krippendorff's alpha of whole answers, whose distance is their number of unmatched regions."""
        if len(rows) < 2:
            return Figure(
                None, len(rows), reason="chance takes two shared tasks" if len(rows) else NO_SHARED_TASK
            )
        regions, apart = rows[:, DRAWN] / (teams - 1), 2 * rows[:, UNMATCHED]
        drawn, agreed = self.by_chance[label]
        unrelated = 1 - agreed / drawn if drawn else 1

        def chance(answers: Floats, within: Floats, regions: Floats, regions_of_teams: Floats) -> Floats:
            return (within + 2 * (answers * regions - regions_of_teams) * unrelated) / (answers - 1)

        bootstrap, terms = (
            Bootstrap(np.arange(len(rows)), self.seed),
            [teams, apart, regions, regions * teams],
        )
        reason = "all answers are the same" if regions.any() else NOTHING_MARKED
        return whole_answer_alpha(bootstrap, apart / (teams - 1), terms, chance, reason)


def _row(rows: Rows, answer_set: int) -> list[float]:
    return rows.get(answer_set) or rows.setdefault(answer_set, [0.0] * _WIDTH)


def _chance_matches(answer_sets: Sequence[Answers], options: Options) -> dict[str | None, list[int]]:
    """The regions drawn and matched in answers to different tasks, by label and (None) in all."""
    answers = [
        (answer_set, given[who]) for answer_set, given in enumerate(answer_sets) for who in by_content(given)
    ]
    regions = sum(len(answer) for _, answer in answers)
    wanted = min(CHANCE_PAIRS, 1 + CHANCE_REGIONS * len(answers) // (2 * regions + 1))
    if len(answers) * (len(answers) - 1) // 2 <= wanted:
        pairs = list(combinations(range(len(answers)), 2))
    else:
        pairs = np.random.default_rng(options.seed).integers(len(answers), size=(wanted, 2)).tolist()
    unrelated = ({"a": answers[i][1], "b": answers[j][1]} for i, j in pairs if answers[i][0] != answers[j][0])
    counts: dict[str | None, list[int]] = defaultdict(lambda: [0, 0])
    for batch in region_tables(unrelated):
        for region in batch.regions:
            counts[region.name][0] += 1
        for matched in batch.agreed(options.iou).first.tolist():
            counts[batch.regions[matched].name][1] += 2
    counts[None] = [sum(row[column] for row in counts.values()) for column in (0, 1)]
    return counts


def _continua(answer_sets: Sequence[Answers]) -> list[Continuum]:
    """A recording runs from zero to its recorded length. Other lines run from the first mark to the last."""
    stretches = [_stretches(answers) for answers in answer_sets]
    lengths = [sum(end - start for start, end in layers.values()) for layers in stretches]
    scale = _STEPS / (max(lengths) or 1)
    continua = []
    for answers, layers in zip(answer_sets, stretches, strict=True):
        zeros, length = {}, 0.0
        for layer, (start, end) in sorted(layers.items()):
            zeros[layer], length = start - length, length + end - start
        units: list[list[Unit]] = []
        for answer in answers.values():
            ends = ([round((t - zeros[r.layer]) * scale) for t in r.outline[:3:2]] for r in answer)
            units.append([(a, max(b, a + 1), r.name) for (a, b), r in zip(ends, answer, strict=True)])
        continua.append(Continuum(round(length * scale), units))
    return continua


def _stretches(answers: Answers) -> dict[tuple[int, int], tuple[float, float]]:
    ends: dict[tuple[int, int], list[float]] = defaultdict(list)
    for region in (region for answer in answers.values() for region in answer):
        ends[region.layer] += region.outline.left, region.outline.right
        length = region.beside.get("original_length")
        if isinstance(length, int | float) and 0 < length < 1e30:
            ends[region.layer] += 0, length
    return {layer: (min(times), max(times)) for layer, times in ends.items()}
