"""Rankings as slots: each pair of items, and with buckets each item's bucket."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from ls_consensus.aggregation.one_coin import OneCoinVotes
from ls_consensus.kinds.ranking.codec import UNPLACED, Ranking, is_untouched, listed_items
from ls_consensus.records import Control
from ls_consensus.slots import AnswerSet, SlotTable
from ls_consensus.stats.arrays import Floats, Ints, places, starts

# What a vote is worth where it left a model's draft as it was.
KEPT_DRAFT = 0.4
# A pair that somebody put far apart is surer than neighbours are: evidence grows as this power of the gap.
GAP_POWER = 0.7


@lru_cache(maxsize=32)
def pairs_of(size: int) -> tuple[Ints, Ints]:
    first, second = np.triu_indices(size, 1)
    return first, second


class RankGrid:
    """One answer set, with a row for each source and a column for each item. Items are sorted by id."""

    def __init__(self, answer_set: AnswerSet[Ranking], control: Control) -> None:
        rankings = list(answer_set.answers.values())
        self.items = sorted({item for ranking in rankings for _, items in ranking.lists for item in items})
        self.has_buckets = any(ranking.has_buckets for ranking in rankings)
        self.names = sorted({UNPLACED, *control.labels, *(name for r in rankings for name, _ in r.lists)})
        self.bucket, self.place = (np.array(rows) for rows in zip(*map(self.row, rankings), strict=True))
        listed = list(listed_items(control, answer_set.task))
        self.untouched = np.array([is_untouched(control, ranking, listed) for ranking in rankings])

    def row(self, ranking: Ranking) -> tuple[Ints, Ints]:
        """Each item's bucket, as a place in `names` or -1, and its place there. A missing one is unplaced."""
        found, number = ranking.places(), {name: at for at, name in enumerate(self.names)}
        where = [found.get(item, (UNPLACED, len(found))) for item in self.items]
        return np.array([number.get(name, -1) for name, _ in where]), np.array([at for _, at in where])

    def gaps(self, bucket: Ints, place: Ints) -> Ints:
        """For each pair, by how many places its first item leads. 0 unless both are in one bucket."""
        first, second = pairs_of(len(self.items))
        ordered = (bucket[..., first] == bucket[..., second]) & (bucket != self.names.index(UNPLACED))[
            ..., first
        ]
        gaps: Ints = (place[..., second] - place[..., first]) * ordered
        return gaps

    @cached_property
    def leads(self) -> Ints:
        """The `gaps` of every source."""
        return self.gaps(self.bucket, self.place)

    @property
    def ways(self) -> float:
        """About how many different answers there are."""
        size = min(len(self.items), 12)
        return float(len(self.names) ** size if self.has_buckets else np.arange(1, size + 1).prod())


class RankTable(SlotTable[Ranking]):
    """`pairs` has the value 0 where a pair's first item leads. `buckets` has places in `names`."""

    def __init__(self, answer_sets: Sequence[AnswerSet[Ranking]], control: Control) -> None:
        super().__init__(answer_sets)
        self.grids = [RankGrid(answer_set, control) for answer_set in answer_sets]
        who = [source for answer_set in answer_sets for source in answer_set.answers]
        self.sources = sorted(set(who))
        self.source = places(who, self.sources)  # of each answer
        self.first_answer = starts(np.array([len(s.answers) for s in answer_sets], dtype=np.intp))
        self.untouched = np.fromiter(chain.from_iterable(grid.untouched for grid in self.grids), bool)
        self.ways = np.repeat([grid.ways for grid in self.grids], np.diff(self.first_answer))


class SlotVotes:
    """A table's votes in one sort of slot, with the answer that cast each and what each is worth."""

    def __init__(self, table: RankTable, names: Sequence[str] | None) -> None:
        """With `names`, the votes on each item's bucket among those. Otherwise the votes on pairs."""
        rows, truths, sizes = [np.zeros((5, 0))], [np.zeros(0, dtype=np.intp)], []
        slots = 0
        for answer_set, grid, first in zip(table.answer_sets, table.grids, table.first_answer, strict=False):
            given = _values(grid, grid.bucket, grid.place, names)
            source, slot = np.nonzero(given >= 0)
            worth = np.ones(given.shape) if names is not None else _by_gap(np.abs(grid.leads))
            for row, who in enumerate(answer_set.answers):
                if draft := answer_set.drafts.get(who):
                    worth[row, given[row] == _values(grid, *grid.row(draft.answer), names)] *= KEPT_DRAFT
            # The pairs of n items hold about as much as n - 1 independent votes.
            counted = np.full(len(slot), 1.0 if names is not None else 2 / len(grid.items))
            rows.append(
                np.array([slots + slot, first + source, given[source, slot], worth[source, slot], counted])
            )
            truth = answer_set.truth
            truths.append(_values(grid, *grid.row(truth), names) if truth else np.full(given.shape[1], -1))
            sizes.append(given.shape[1])
            slots += given.shape[1]
        columns = np.concatenate(rows, axis=1)
        slot, self.answer, value = columns[:3].astype(np.intp)
        self.worth: Floats = columns[3]
        self.starts = starts(np.array(sizes, dtype=np.intp))
        values = 2 if names is None else max(len(names), 2)
        source, known = table.source[self.answer], np.concatenate(truths)
        self.votes = OneCoinVotes(slot, source, value, columns[4], table.sources, values, known)


def _values(grid: RankGrid, bucket: Ints, place: Ints, names: Sequence[str] | None) -> Ints:
    """What these rows give in each slot, or -1."""
    if names is None:
        gaps = grid.gaps(bucket, place)
        return np.where(gaps == 0, -1, gaps < 0)
    if not grid.has_buckets:
        return bucket[..., :0]
    numbers: Ints = np.array([*(names.index(name) if name in names else -1 for name in grid.names), -1])[
        bucket
    ]
    return numbers


def _by_gap(gaps: Ints) -> Floats:
    """1 on average over each source's pairs."""
    worth = gaps**GAP_POWER
    mean = worth.sum(axis=1, keepdims=True) / np.maximum((gaps > 0).sum(axis=1, keepdims=True), 1)
    relative: Floats = worth / np.maximum(mean, 1e-9)
    return relative
