"""From the odds on each pair and each bucket to one ranking, and its slots."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.ranking.alignment import RankGrid, pairs_of
from ls_consensus.kinds.ranking.codec import UNPLACED, Ranking
from ls_consensus.kinds.ranking.model import RankOdds
from ls_consensus.slots import AnswerSet, Consensus, Slot
from ls_consensus.stats.arrays import Bools, Floats, Ints

# A slot with equal votes is tied while its gold's log odds lead by less than this.
TIE_LEAD = 0.4
# A task needs review while everybody on it may, with this probability, have moved nothing without looking.
ALL_IDLE = 0.05
_CERTAIN = 1e6  # log odds of a reviewer's choice


class RankSlots(NamedTuple):
    """A consensus's `alignment`. The arrays have an entry for each item's bucket, and then for each pair."""

    grid: RankGrid
    given: Ints  # by source: a bucket, or 0 where the pair's first item leads and 1; -1 for neither
    gold: Ints
    right: Floats
    disputed: Bools
    tied: Bools


def select_ranking(answer_set: AnswerSet[Ranking], grid: RankGrid, odds: RankOdds) -> Consensus[Ranking]:
    size, slots = len(grid.items), len(grid.items) * grid.has_buckets
    chosen = _chosen(answer_set, grid) if answer_set.choices else {}
    bucket = np.full(size, grid.names.index("") if not grid.has_buckets else 0)
    if grid.has_buckets:
        # In a tie, any bucket is better than none.
        bucket = (odds.buckets.log_odds - 1e-10 * (np.array(grid.names) == UNPLACED)).argmax(axis=1)
        for slot in (slot for slot in chosen if slot < slots):
            bucket[slot] = chosen[slot]
    place = _places(
        grid, bucket, odds.pairs.log_odds, {s - slots: v for s, v in chosen.items() if s >= slots}
    )
    given, gold = _values(grid, grid.bucket, grid.place), _values(grid, bucket, place)
    right, lead = np.ones(len(gold)), np.zeros(len(gold))
    for part, (log_odds, probability) in ((slice(slots), odds.buckets), (slice(slots, None), odds.pairs)):
        rows, value = np.arange(len(log_odds)), gold[part]
        right[part] = probability[rows, value]
        lead[part] = log_odds[rows, value] - np.where(
            np.eye(log_odds.shape[1])[value], -np.inf, log_odds
        ).max(1)
    voters, backers = (given >= 0).sum(axis=0), (given == gold).sum(axis=0)
    counts = (gold >= 0) & (voters > 0)
    disputed = counts & (backers < voters)
    rival = np.max([((given == value) & (gold != value)).sum(axis=0) for value in range(len(grid.names))], 0)
    tied = disputed & (backers == rival) & (np.abs(lead) < TIE_LEAD)
    applied = [slot for slot in chosen if gold[slot] == chosen[slot]]
    right[applied], tied[applied] = 1, False
    return Consensus(
        answer_set,
        _ranking(answer_set, grid, bucket, place),
        round(1 - float(right[counts].mean()), 9) if counts.any() else 0.0,
        _mean_similarity(given),
        int(counts.sum()),
        int(disputed.sum()),
        bool(tied.any()),
        RankSlots(grid, given, np.where(counts, gold, -1), right, disputed, tied),
        "nobody moved an item of the Ranker" if odds.idle.prod() > ALL_IDLE and grid.ways > 2 else None,
        applied=frozenset(_slot_texts(grid, slot)[0] for slot in applied),
    )


def ranking_slots(consensus: Consensus[Ranking]) -> Iterator[Slot]:
    """Buckets first, then the pairs that the gold puts in order."""
    own: RankSlots = consensus.alignment
    for slot in np.flatnonzero(own.gold >= 0).tolist():
        key, texts, items = _slot_texts(own.grid, slot)
        given = zip(consensus.answer_set.answers, own.given[:, slot].tolist(), strict=True)
        votes = {who: texts[value] for who, value in given if value >= 0}
        flags = bool(own.disputed[slot]), bool(own.tied[slot])
        yield Slot(
            votes,
            texts[own.gold[slot]],
            float(own.right[slot]),
            *flags,
            {"items": items},
            key,
            {"items": items},
        )


def _mean_similarity(given: Ints) -> float | None:
    """Over every two sources, the share of the slots where both vote in which they vote alike."""
    if len(given) < 2:
        return None
    shares: list[float] = []
    for row in range(1, len(given)):
        both = (given[:row] >= 0) & (given[row] >= 0)
        shares += (1 - (both & (given[:row] != given[row])).sum(1) / np.maximum(both.sum(1), 1)).tolist()
    return round(sum(shares) / len(shares), 12)


def _values(grid: RankGrid, bucket: Ints, place: Ints) -> Ints:
    gaps = grid.gaps(bucket, place)
    pairs = np.where(gaps == 0, -1, gaps < 0)
    return np.concatenate([bucket, pairs], axis=-1) if grid.has_buckets else pairs


def _slot_texts(grid: RankGrid, slot: int) -> tuple[str, Sequence[str], list[str]]:
    """A slot's key, the text of each of its values, and its items."""
    pair = slot - len(grid.items) * grid.has_buckets
    if pair < 0:
        return f"bucket of {grid.items[slot]}", grid.names, [grid.items[slot]]
    one, other = (grid.items[side[pair]] for side in pairs_of(len(grid.items)))
    return f"order of {one!r} and {other!r}", (f"{one} before {other}", f"{other} before {one}"), [one, other]


def _chosen(answer_set: AnswerSet[Ranking], grid: RankGrid) -> dict[int, int]:
    """By slot, the value that a reviewer chose."""
    choices, chosen = {key: value for key, value, _ in answer_set.choices}, {}
    for slot in range(len(grid.items) * grid.has_buckets + grid.leads.shape[1]):
        key, texts, _ = _slot_texts(grid, slot)
        if (value := choices.get(key)) is not None and value in texts:
            chosen[slot] = texts.index(value)
    return chosen


def _places(grid: RankGrid, bucket: Ints, log_odds: Floats, chosen: dict[int, int]) -> Ints:
    """Each item's place in its bucket. Equals keep the order of their mean places, then of their ids."""
    size, (first, second) = len(grid.items), pairs_of(len(grid.items))
    lead = np.zeros((size, size))
    lead[first, second] = log_odds[:, 0] - log_odds[:, 1]
    lead -= lead.T
    there = grid.bucket == bucket
    usual = (grid.place * there).sum(axis=0) / np.maximum(there.sum(axis=0), 1)
    fixed = lead.copy()
    for pair, value in chosen.items():
        fixed[first[pair], second[pair]], fixed[second[pair], first[pair]] = (
            np.array([1, -1]) * _CERTAIN * (0.5 - value)
        )
    place = np.zeros(size, dtype=np.intp)
    for members in (np.flatnonzero(bucket == each) for each in np.unique(bucket)):
        wins = lead[np.ix_(members, members)].sum(axis=1).round(9)
        order = _improved(members[np.lexsort((usual[members], -wins))].tolist(), lead)
        place[_improved(order, fixed) if chosen else order] = np.arange(len(members))
    return place


def _improved(order: list[int], lead: Floats) -> list[int]:
    """Moves one item at a time to where the most evidence agrees: a local search for Kemeny's order."""
    while len(order) > 1:
        ahead = np.pad(lead[np.ix_(order, order)].cumsum(axis=1), ((0, 0), (1, 0)))
        gain = (ahead.diagonal()[:, None] - ahead).round(6)
        item, before = divmod(int(gain.argmax()), len(order) + 1)
        if gain[item, before] <= 0:
            break
        order.insert(before - (before > item), order.pop(item))
    return order


def _ranking(answer_set: AnswerSet[Ranking], grid: RankGrid, bucket: Ints, place: Ints) -> Ranking:
    """With every list that somebody saved. An item that all left out stays out."""
    lists: dict[str, list[str]] = {name: [] for r in answer_set.answers.values() for name, _ in r.lists}
    for item in place.argsort(kind="stable").tolist():
        lists.setdefault(grid.names[bucket[item]], []).append(grid.items[item])
    return Ranking(tuple(sorted((name, tuple(items)) for name, items in lists.items())))
