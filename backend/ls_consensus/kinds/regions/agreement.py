"""Agreement on regions: F1, IoU, labels among matched regions, alpha and unitizing alpha."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.alpha import whole_answer_alpha
from ls_consensus.agreement.f1 import NO_SHARED_TASK, NOTHING_MARKED, Figures, MatchCounts, Rows
from ls_consensus.agreement.summary import Agreement
from ls_consensus.agreement.unitizing import Continuum, Unit, unitizing_alpha
from ls_consensus.kinds.regions.alignment.table import Answers, by_content, region_tables
from ls_consensus.kinds.regions.region import SEGMENT
from ls_consensus.options import Options
from ls_consensus.records import Figure, RecordId
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.bootstrap import Bootstrap

# How often regions of unrelated tasks match is measured on at most this many pairs and regions.
CHANCE_PAIRS, CHANCE_REGIONS = 2000, 50_000
_STEPS = 1_000_000  # of the grid on which unitizing alpha measures the longest recording
_UNDEFINED = {"iou": "no regions overlap", "label_agreement": "no regions match"}


def region_agreement(by_task: Mapping[RecordId, Answers], options: Options) -> Agreement:
    shared = {task: answers for task, answers in by_task.items() if len(answers) > 1}
    counts, seed = MatchCounts(options.seed), options.seed
    compared = (pairs for table in region_tables(shared.values()) for pairs in table.comparisons(options.iou))
    for task, pairs in zip(shared, compared, strict=True):
        for pair, comparison in pairs.items():
            counts.add(task, pair, *comparison)
    teams, unrelated = (
        {task: len(answers) for task, answers in shared.items()},
        _by_chance(shared.values(), options),
    )

    def with_rest(
        own: Figures, rows: Rows, teams: Mapping[RecordId, int], label: str | None = None
    ) -> Figures:
        bootstrap, parts = Bootstrap(np.arange(len(rows)), seed), _ratio_parts(rows, label is not None)
        means = {
            name: bootstrap.ratio(*parts[name], why if rows else NO_SHARED_TASK)
            for name, why in _UNDEFINED.items()
        }
        return {"f1": own["f1"], **means, "alpha": _alpha(rows, teams, unrelated.get(label, 1), seed), **own}

    figures = with_rest(counts.overall(), counts.tasks, teams)
    labels = {
        name: with_rest(own, counts.labels[name], teams, name) for name, own in counts.by_label().items()
    }
    by_pair = {
        pair: with_rest(own, counts.pairs[pair], dict.fromkeys(counts.pairs[pair], 2))
        for pair, own in counts.by_pair().items()
    }
    if any(r.shape == SEGMENT for answers in shared.values() for answer in answers.values() for r in answer):
        figures["alpha_u"], by_label = unitizing_alpha(_continua(list(shared.values())), seed)
        for label in labels.keys() & by_label.keys():
            labels[label]["alpha_u"] = by_label[label]
    tasks = [{"task": task, **own} for task, own in counts.by_task().items()]
    for name, (totals, matches) in _ratio_parts(counts.tasks, False).items():
        for entry, total, count in zip(tasks, totals.tolist(), matches.tolist(), strict=True):
            entry[name] = total / count if count else None
    details = {"disagreements": counts.disagreements(), "by_task": tasks}
    return Agreement(figures, labels, by_pair, counts.confusion(), details, confused_on=counts.confused_on)


def _ratio_parts(rows: Rows, of_one_label: bool) -> dict[str, tuple[Floats, Floats]]:
    """Each row's numerators and denominators. A match between two labels counts half for each."""
    columns = np.array(list(rows.values()), dtype=float).reshape(-1, f1.WIDTH).T
    agreed, boundary, relabelled = columns[:3]
    in_place = agreed + relabelled / (1 + of_one_label)
    return {"iou": (columns[f1.IOU], in_place + boundary), "label_agreement": (agreed, in_place)}


def _alpha(rows: Rows, people: Mapping[RecordId, int], unrelated: float, seed: int) -> Figure:
    """Krippendorff's alpha of whole answers, whose distance is their number of unmatched regions."""
    if len(people) < 2:
        return Figure(None, len(people), reason="chance takes two shared tasks" if people else NO_SHARED_TASK)
    columns = np.array([rows.get(task, [0] * f1.WIDTH) for task in people], dtype=float).T
    teams, drawn = np.array(list(people.values()), dtype=float), columns[f1.FIRST] + columns[f1.SECOND]
    regions, apart = drawn / (teams - 1), 2 * (drawn - 2 * columns[f1.MatchType.AGREED])

    def chance(answers: Floats, within: Floats, regions: Floats, regions_of_teams: Floats) -> Floats:
        return (within + 2 * (answers * regions - regions_of_teams) * unrelated) / (answers - 1)

    terms = [teams, apart, regions, regions * teams]
    why = "all answers are the same" if regions.any() else NOTHING_MARKED
    return whole_answer_alpha(Bootstrap(np.arange(len(teams)), seed), apart / (teams - 1), terms, chance, why)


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
