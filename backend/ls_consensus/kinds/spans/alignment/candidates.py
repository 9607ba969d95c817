"""Every distinct span that somebody marked, and what each annotator did there, as flat arrays."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from ls_consensus.agreement.f1 import mean_f1
from ls_consensus.kinds.spans.answer import Span, SpanAnswer
from ls_consensus.kinds.spans.model.groups import RowGroups
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Floats, Ints, overlapping_pairs, ranges, starts
from ls_consensus.stats.leave_one_out import Keys, hash_keys


class SpanVote(IntEnum):
    """What an annotator did at a candidate. The first that applies counts."""

    EXACT = 0
    RELABELLED = 1  # the same extent
    LONGER = 2  # the same label, around it
    SHORTER = 3  # the same label, and part of it
    OTHER = 4  # another label and extent
    NOTHING = 5


class Candidates:
    """The spans of a batch of answer sets, and a vote for each answer of a set at each of its spans.

    Overlapping candidates are rivals unless somebody marked both, which shows that they nest or stack.
    """

    def __init__(self, answer_sets: Sequence[AnswerSet[SpanAnswer]], with_truths: bool = False) -> None:
        self.answer_sets = answer_sets
        self.spans: list[Span] = []
        self.quotes: list[str] = []
        self.task = hash_keys(repr(answer_set.key) for answer_set in answer_sets)
        self.people = np.array([len(answer_set.answers) for answer_set in answer_sets], dtype=np.int64)
        self.annotator = hash_keys(who for each in answer_sets for who in each.answers)  # of each answer
        self.set_of_answer = np.repeat(np.arange(len(answer_sets)), self.people)
        counts, marks, truths = self._collect(with_truths)
        self.count = len(self.spans)
        self.borders = starts(np.array(counts, dtype=np.intp))
        self.answer_set = np.repeat(np.arange(len(answer_sets)), counts)
        self.truth = np.array(truths, dtype=float)  # NaN where no true answer tells
        self.label = hash_keys(span.label for span in self.spans)
        self.start, self.end = np.array([span[:2] for span in self.spans], dtype=np.int64).reshape(-1, 2).T
        self.team = self.people[self.answer_set]
        self.vote_candidate, self.vote_answer = ranges(starts(self.people)[self.answer_set], self.team)
        begins, ends = self._on_one_line()
        self.cluster = np.cumsum(begins >= np.maximum.accumulate(np.append(0, ends))[:-1]) - 1
        overlaps = np.array(overlapping_pairs(begins, ends))
        self._respond(overlaps, *np.array(sorted(marks), dtype=np.int64).reshape(-1, 2).T)

    def groups(self, keys: Keys, answer_set: Ints) -> RowGroups:
        return RowGroups(keys, answer_set, self.task)

    def by(self, keys: Keys) -> RowGroups:
        """The candidates themselves, of which those that overlap say nothing about each other."""
        return RowGroups(keys, self.answer_set, self.task, self.cluster)

    def mean_f1(self) -> list[float | None]:
        """Each answer set's exact F1, averaged over pairs of its answers."""
        exact = self.response == SpanVote.EXACT
        span, answer = self.vote_candidate[exact], self.vote_answer[exact]
        first, second = overlapping_pairs(span, span + 1)
        marks = np.bincount(answer, minlength=len(self.annotator))
        return mean_f1(self.set_of_answer, marks, answer[first], answer[second])

    def _collect(self, with_truths: bool) -> tuple[list[int], list[tuple[int, int]], list[bool | None]]:
        """How many candidates each answer set has, who marked which, and which are known to be true."""
        counts: list[int] = []
        marks: list[tuple[int, int]] = []
        truths: list[bool | None] = []
        for answer_set in self.answer_sets:
            truth = answer_set.truth if with_truths else None
            answers = [*answer_set.answers.values(), *([truth] if truth else [])]
            quotes = {span: found[0].quote for answer in answers for span, found in answer.origins.items()}
            numbers = {span: number for number, span in enumerate(sorted(quotes), len(self.spans))}
            for voter, answer in enumerate(answer_set.answers.values()):
                marks += [(numbers[span], voter) for span in answer.spans]
            self.spans += numbers
            self.quotes += map(quotes.__getitem__, numbers)
            truths += [span in truth.origins for span in numbers] if truth else [None] * len(numbers)
            counts.append(len(numbers))
        return counts, marks, truths

    def _respond(self, overlaps: Ints, marked: Ints, voter: Ints) -> None:
        first_row = starts(self.team)
        self.support = np.bincount(marked, minlength=self.count)
        self.response = np.full(len(self.vote_candidate), int(SpanVote.NOTHING))
        self.response[first_row[marked] + voter] = SpanVote.EXACT

        one, other = np.hstack([overlaps, overlaps[::-1]])
        pair, mark = ranges(starts(self.support)[other], self.support[other])
        rows = first_row[one[pair]] + voter[mark]
        rivals = np.bincount(pair, self.response[rows] == SpanVote.EXACT, len(one)) == 0
        self.rivals = one[rivals], other[rivals]  # in both orders

        pair, rows = pair[rivals[pair]], rows[rivals[pair]]
        responses, overlap = self._compare(one[pair], other[pair])
        np.minimum.at(self.response, rows, responses)
        self.overlap = np.zeros(len(self.response))  # with the voter's closest rival, as a share
        np.maximum.at(self.overlap, rows, overlap)
        self.given_label = np.zeros(len(self.response), dtype=np.uint64)
        relabelled = responses == SpanVote.RELABELLED
        np.maximum.at(self.given_label, rows[relabelled], self.label[other[pair[relabelled]]])

    def _on_one_line(self) -> Ints:
        """Starts and ends with all texts laid end to end. Ranks stand in for offsets, which may be huge."""
        positions, ranks = np.unique(np.concatenate([self.start, self.end]), return_inverse=True)
        return ranks.reshape(2, -1) + self.answer_set * len(positions)

    def _compare(self, one: Ints, other: Ints) -> tuple[Ints, Floats]:
        before, after = self.start[one] - self.start[other], self.end[other] - self.end[one]
        same_extent, around = (before == 0) & (after == 0), (before >= 0) & (after >= 0)
        cases = [same_extent, self.label[one] != self.label[other], around]
        responses = np.select(cases, [SpanVote.RELABELLED, SpanVote.OTHER, SpanVote.LONGER], SpanVote.SHORTER)
        joint = self.end[one] - self.start[one] + np.maximum(before, 0) + np.maximum(after, 0)
        return responses, 1 - (np.abs(before) + np.abs(after)) / joint
