"""Agreement on relations. Two agree if their ends are partners, with one label and direction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ls_consensus.agreement import f1
from ls_consensus.agreement.match_counts import MatchCounts, Matches, MatchType
from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.relations import End, Relation, shown
from ls_consensus.records import RecordId
from ls_consensus.stats.arrays import Ints, find, numbered, ranges, starts, sums

METRICS = {
    "relation_f1": Metric(
        "Relation F1",
        "How often a relation that one person draws is drawn by another.",
        reading="When one person draws a relation, another draws the same one {percent}% of the time.",
        is_headline=True,
    ),
    "relation_f1_shared_ends": Metric(
        "Relation F1 on shared ends", "The same, where both marked its two ends."
    ),
}


class Related(NamedTuple):
    """One answer."""

    ends: Sequence[End]  # all its spans or shapes
    relations: Sequence[Relation]


class RelationCounts:
    """Ends are numbered through all the answers, in the order given."""

    def __init__(self, answers: Sequence[tuple[RecordId, Mapping[str, Related]]]) -> None:
        self._counts = MatchCounts(
            [
                (task, {who: [shown(arrow.label) for arrow in own.relations] for who, own in given.items()})
                for task, given in answers
            ]
        )
        ends: list[tuple[int, int]] = []
        self._answer_of_end: list[int] = []
        every = [own for _, given in answers for own in given.values()]
        for answer, own in enumerate(every):
            number = {end: at for at, end in enumerate(own.ends, len(self._answer_of_end))}
            ends += [(number[arrow.source], number[arrow.target]) for arrow in own.relations]
            self._answer_of_end += [answer] * len(own.ends)
        arrows = [arrow for own in every for arrow in own.relations]
        self._source, self._target = np.array(ends, dtype=np.intp).reshape(-1, 2).T
        self._mutual = np.array([arrow.mutual for arrow in arrows], dtype=bool)
        self._sort = numbered(arrow[2:] for arrow in arrows)[1]
        self._is_end = np.bincount(np.ravel(ends).astype(np.intp), minlength=len(self._answer_of_end)) > 0
        self._partners = [np.zeros((2, 0), np.intp)]

    def add_partners(self, one: Ints, other: Ints) -> None:
        """Ends of two people that match, either way round."""
        both_ways = np.hstack([[one, other], [other, one]])
        self._partners.append(both_ways[:, self._is_end[both_ways[0]]])

    def added_to(self, agreement: Agreement, seed: int) -> Agreement:
        """With the figures of the relations, once all partners are known."""
        counts, (own, source, target) = self._counts, self._carried_over()
        keys = self._key(np.arange(len(self._sort)), self._source, self._target)
        order = np.argsort(keys)
        same = find(keys[order], self._key(own, source, target))
        once = (same >= 0) & (own < order[same])
        counts.add(Matches(own[once], order[same[once]], MatchType.AGREED))
        every = f1.f1_ratios(counts.by_task)["f1"]
        shared = every._replace(below=sums(counts.task[own], None, len(counts.tasks)))
        figures = f1.overall(counts.by_task, {"relation_f1": every, "relation_f1_shared_ends": shared}, seed)
        pairs = f1.by_key(counts.by_pair, {"relation_f1": f1.f1_ratios(counts.by_pair)["f1"]}, seed)
        labels = f1.by_key(counts.by_label, f1.f1_ratios(counts.by_label), seed)
        by_label = {label: {"f1": found["f1"].to_json()} for label, found in labels.items()}
        return replace(
            agreement,
            figures={**agreement.figures, **figures},
            pairs={pair: {**agreement.pairs[pair], **found} for pair, found in pairs.items()},
            details={**agreement.details, "relations": by_label},
        )

    def _carried_over(self) -> tuple[Ints, Ints, Ints]:
        """Each relation, once for every other answer with partners of both its ends, and those partners."""
        end, partner = np.hstack(self._partners)
        answer, width = np.array(self._answer_of_end, dtype=np.intp), self._counts.teams.sum()
        order = np.lexsort((partner, end))
        end, partner = end[order], partner[order]
        counts = np.bincount(end, minlength=len(answer))
        own, at = ranges(starts(counts)[self._source], counts[self._source])
        other = find(end * width + answer[partner], self._target[own] * width + answer[partner[at]])
        return own[other >= 0], partner[at[other >= 0]], partner[other[other >= 0]]

    def _key(self, relation: Ints, source: Ints, target: Ints) -> Ints:
        """Of these relations, if they ran between these ends."""
        turned, ends = self._mutual[relation] & (target < source), len(self._is_end)
        between = np.where(turned, target * ends + source, source * ends + target)
        keys: Ints = between * (self._sort.max(initial=0) + 1) + self._sort[relation]
        return keys
