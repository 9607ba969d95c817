"""Agreement on rankings: on the items' ranks or buckets, and on the order of each pair."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ls_consensus.agreement.alpha import alpha
from ls_consensus.agreement.categorical import nominal_agreement, with_labels, with_skew_note
from ls_consensus.agreement.distances import Quadratic
from ls_consensus.agreement.summary import MAX_PAIRS, Agreement
from ls_consensus.kinds.ranking.codec import UNPLACED, Ranking
from ls_consensus.records import Figure, RecordId
from ls_consensus.slots import Consensus
from ls_consensus.stats.bootstrap import Bootstrap
from ls_consensus.stats.ratings import Ratings

_Counts = list[
    tuple[RecordId, float, int]
]  # a task, its concordant less its discordant pairs, and all its pairs
_NO_PAIRS = "no two people put the same two items in order"


def ranking_agreement(
    consensuses: Sequence[Consensus[Ranking]], buckets: Sequence[str], seed: int
) -> Agreement:
    """`buckets` are the config's, in order."""
    has_buckets = bool(buckets) or any(c.alignment.grid.has_buckets for c in consensuses)
    units, tasks = [], []
    for consensus in consensuses:
        own = _by_item(consensus, has_buckets)
        units += own
        tasks += [consensus.answer_set.task.id] * len(own)
    given = sorted({value for unit in units for value in unit.values()})
    if has_buckets:
        names = list(dict.fromkeys([*buckets, *given]))
        ratings = Ratings.of(units, tasks, seed, names)
        shown = [bucket_title(str(name)) for name in names]
        agreement = with_skew_note(with_labels(nominal_agreement(ratings), ratings, shown), ratings, shown)
    else:
        ratings = Ratings.of(units, tasks, seed, given)
        agreement = Agreement({"alpha": alpha(ratings, Quadratic(given))}, details={"level": "interval"})  # type: ignore[arg-type]
    overall, by_pair = _concordance(consensuses)
    most = sorted(by_pair, key=lambda pair: (-len(by_pair[pair]), pair))[:MAX_PAIRS]
    pairs = {pair: {"kendall_tau": _tau(by_pair[pair], seed)} for pair in most}
    return replace(
        agreement,
        figures={**agreement.figures, "kendall_tau": _tau(overall, seed)},
        pairs={p: {**own, **pairs.get(p, {})} for p, own in agreement.pairs.items()}
        if has_buckets
        else pairs,
        notes=(*agreement.notes, *_untouched_note(consensuses)),
    )


def bucket_title(name: str) -> str:
    return "(no bucket)" if name == UNPLACED else name


def _by_item(consensus: Consensus[Ranking], has_buckets: bool) -> list[dict[str, str | float]]:
    """Each source's bucket for it, or its rank on a scale from 0 to 1, which suits lists of any length."""
    rankings = consensus.answer_set.answers
    found = {who: ranking.places() for who, ranking in rankings.items()}
    items = consensus.alignment.grid.items
    if has_buckets:
        return [{who: own.get(item, (UNPLACED, 0))[0] for who, own in found.items()} for item in items]
    ranked = {who: own for who, own in found.items() if len(own) > 1}
    return [
        {who: round(own[item][1] / (len(own) - 1), 9) for who, own in ranked.items() if item in own}
        for item in items
    ]


def _concordance(consensuses: Sequence[Consensus[Ranking]]) -> tuple[_Counts, dict[tuple[str, str], _Counts]]:
    overall: _Counts = []
    by_pair: dict[tuple[str, str], _Counts] = {}
    for consensus in consensuses:
        signs, people = (
            np.sign(consensus.alignment.grid.leads).astype(float),
            list(consensus.answer_set.answers),
        )
        net, both = signs @ signs.T, np.abs(signs) @ np.abs(signs).T
        task, upper = consensus.answer_set.task.id, np.triu(both, 1) > 0
        if upper.any():
            overall.append((task, float(net[upper].sum()), int(both[upper].sum())))
        for one, other in np.argwhere(upper).tolist():
            pair = min(people[one], people[other]), max(people[one], people[other])
            by_pair.setdefault(pair, []).append((task, net[one, other], int(both[one, other])))
    return overall, by_pair


def _tau(counts: _Counts, seed: int) -> Figure:
    """The mean over tasks, so that a long list counts no more than a short one."""
    taus = np.array([net / both for _, net, both in counts])
    return Bootstrap([task for task, _, _ in counts], seed).ratio(taus, np.ones(len(taus)), _NO_PAIRS)


def _untouched_note(consensuses: Sequence[Consensus[Ranking]]) -> list[str]:
    grids = [consensus.alignment.grid for consensus in consensuses if consensus.alignment.grid.ways > 2]
    untouched, answers = (
        sum(int(grid.untouched.sum()) for grid in grids),
        sum(len(g.untouched) for g in grids),
    )
    note = (
        f"{untouched:,} of {answers:,} answers left the Ranker as it started. The editor saves it even if "
        "nobody looked, and two such answers agree perfectly."
    )
    return [note] if untouched else []
