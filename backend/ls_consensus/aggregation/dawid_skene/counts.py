"""What expectation-maximisation counts, and the scores that follow from the counts.

A true label has one or more subtypes, such as its plain and its hard cases, and each person has a row of
confusions for each. Arrays that differ by subtype have it as their first axis.
"""

from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.aggregation.dawid_skene.drafts import DraftedAnswers, EditCounts
from ls_consensus.aggregation.dawid_skene.scores import Scores
from ls_consensus.stats.arrays import Floats, Ints, ranked, row_sums, sums
from ls_consensus.stats.shrinkage import shrink

# How many answers it takes for a count to weigh as much as what it is shrunk toward.
PERSON_PRIOR, ROW_PRIOR, LABEL_PRIOR, SUBTYPE_PRIOR = 8.0, 6.0, 5.0, 0.3
# The labels' shares count half at this many units. In a small project they mostly echo people's habits.
UNITS_FOR_SHARES = 150


class CrowdPrior(NamedTuple):
    """What is believed of a crowd before any data."""

    accuracy: float
    answers: float  # that this belief weighs as much as
    whole_answers: bool = True  # false for the ticks of a set, where most are blank and people do overlook


class ExpectedCounts(NamedTuple):
    """Expected counts, in the order of a `CountIndex`' distinct keys."""

    confused: Floats  # by subtype; annotator, true label and given label
    met: Floats  # by subtype; annotator and true label
    right: Floats  # by annotator, with a last entry for newcomers
    answered: Floats  # likewise
    labels: Floats  # by subtype; true label, with a last entry for new ones
    edits: EditCounts | None
    prior: CrowdPrior

    def crowd_accuracy(self, labels: int) -> float:
        right, answered = self.right.sum(), self.answered.sum()
        accuracy = shrink(float(right), float(answered), self.prior.accuracy, self.prior.answers)
        # A vote for a label must never count against it.
        return max(accuracy, 1.05 / labels)

    def flat_share(self, labels: int) -> float:
        """What is added to each label's count of units."""
        few = UNITS_FOR_SHARES**2 / max(float(self.labels.sum()), 1) / labels
        return LABEL_PRIOR * min(1, 10 / labels) + few * self.prior.whole_answers


class UnitCounts(NamedTuple):
    """What a unit itself put into the counts, by link, answer or candidate."""

    confused: Floats
    met: Floats
    right: Floats
    answered: Floats
    labels: Floats


class CountIndex:
    """Where in the counts each pair of an answer and a candidate label looks."""

    def __init__(
        self, table: CandidateLabels, person: Ints, labels: int, drafted: DraftedAnswers | None
    ) -> None:
        self.candidates, self.person, self.labels, self.drafted = table, person, labels, drafted
        self.answer, self.candidate = table.links()
        true, given = table.label[self.candidate], table.ratings.value[self.answer]
        self.hit = np.flatnonzero(true == given)  # one link for each answer
        met = person[self.answer] * (labels + 1) + np.minimum(true, labels)
        self.met_keys, self.met = ranked(met)
        self.confused_keys, self.confused = ranked(met * (labels + 1) + np.minimum(given, labels))
        self._by_model = np.flatnonzero(table.is_model[table.ratings.annotator][self.answer])
        self.votes = drafted.votes() if drafted else table.people_votes  # by what they are worth
        self._met_of_confused = np.searchsorted(self.met_keys, self.confused_keys // (labels + 1))

    def count(self, belief: Floats, weight: Floats, prior: CrowdPrior) -> tuple[ExpectedCounts, UnitCounts]:
        """`belief` is the probability of each subtype and candidate, times its unit's `weight`."""
        table, people = self.candidates, len(self.candidates.ratings.annotators)
        linked, answered = belief.take(self.candidate, axis=1), weight[table.ratings.unit]
        linked[:, self._by_model] = answered[table.by_model] = 0  # models are weighed afterwards
        edits = None
        if self.drafted:  # Those answers show how a person edits, and not how they would answer.
            edits = self.drafted.count(belief.sum(axis=0), weight, self.person)
            linked[:, self.drafted.links] = answered[self.drafted.rows] = 0
        right = linked.take(self.hit, axis=1).sum(axis=0)
        confused = row_sums(self.confused, linked, len(self.confused_keys))
        counts = ExpectedCounts(
            confused,
            row_sums(self._met_of_confused, confused, len(self.met_keys)),
            sums(self.person, right, people + 1),
            sums(self.person, answered, people + 1),
            row_sums(table.label, belief, self.labels + 1),
            edits,
            prior,
        )
        return counts, UnitCounts(linked, linked, right, answered, belief)

    def score(self, counts: ExpectedCounts, own: UnitCounts) -> Scores:
        table, labels = self.candidates, max(self.labels, 2)
        crowd = counts.crowd_accuracy(labels)
        right, answered = counts.right[self.person] - own.right, counts.answered[self.person] - own.answered
        accuracy = shrink(right, answered, crowd, PERSON_PRIOR)
        slip = (1 - accuracy) / (labels - 1)
        by_accuracy = slip[self.answer]
        by_accuracy[self.hit] = accuracy
        strength = ROW_PRIOR * np.sqrt(labels / 2)
        chance = counts.confused.take(self.confused, axis=1)
        for subtype, own_chance in enumerate(chance):  # in place and one at a time, to save memory
            own_chance += strength * by_accuracy - own.confused[subtype]
            own_chance /= (counts.met[subtype] + strength)[self.met] - own.met[subtype]

        by_subtype = counts.labels.take(np.minimum(table.label, self.labels), axis=1)
        share, rest = self._shares(counts, by_subtype.sum(axis=0), own.labels.sum(axis=0))
        by_subtype = np.maximum(by_subtype - own.labels, 0) + SUBTYPE_PRIOR
        chance[:, self._by_model] = by_accuracy[self._by_model] = slip[table.by_model] = 1
        head_start = np.zeros(len(share))
        if drafted := self.drafted:
            likelihood, slip[drafted.rows] = drafted.likelihoods(counts.edits, self.person, labels)
            chance[:, drafted.links] = by_accuracy[drafted.links] = likelihood
            head_start = drafted.head_start(counts.edits, share, rest)
        with np.errstate(divide="ignore"):
            prior = np.log(by_subtype * (share / by_subtype.sum(axis=0))) + head_start
            plain_rest = np.log(labels - np.minimum(table.widths, labels))
            rest = np.log(rest)
        slips = sums(table.ratings.unit, np.log(slip), table.units)
        evidence = np.log(chance, out=chance)
        plain = by_accuracy, head_start, plain_rest + slips
        return Scores(
            table, self.answer, self.candidate, prior, evidence, rest + slips, *plain, crowd, labels
        )

    def _shares(self, counts: ExpectedCounts, seen: Floats, own: Floats) -> tuple[Floats, Floats]:
        """How common each candidate is, and by unit all the other labels together, up to a constant."""
        table, labels, units = self.candidates, max(self.labels, 2), counts.labels.sum()
        flat = counts.flat_share(labels)
        unseen = np.maximum(units - table.by_unit(seen), 0) + flat * (labels - table.widths)
        return seen - own + flat, np.where(table.widths < labels, unseen, 0)
