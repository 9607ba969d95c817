"""An annotator model for labels: Dawid and Skene (1979), held back where the data is thin.

Each row of a person's confusion matrix is shrunk toward their accuracy, and that toward the
crowd's. A unit is always judged by counts from the other units, so nobody vouches for their own
answer, and with nothing else to go by the result is the majority.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.aggregation.dawid_skene.posterior import Posterior, Scores
from ls_consensus.stats.arrays import Floats, Ints, look_up, places, ranked, sums
from ls_consensus.stats.ratings import Ratings
from ls_consensus.stats.shrinkage import shrink

# How many answers it takes for a count to weigh as much as what it is shrunk toward.
PERSON_PRIOR, ROW_PRIOR, LABEL_PRIOR = 8.0, 6.0, 5.0
ROUNDS = 8
# Between two people alone, learning would end by taking one side for no reason.
PAIR_DAMPING = 0.3
_MIN_TRUTHS = 3


class CrowdPrior(NamedTuple):
    """What is believed of a crowd before any data."""

    accuracy: float
    answers: float  # that this belief weighs as much as


USUAL_CROWD = CrowdPrior(0.85, 10)


class ExpectedCounts(NamedTuple):
    """Expected counts, in the order of a `_CountIndex`' distinct keys."""

    confused: Floats  # by annotator, true label and given label
    met: Floats  # by annotator and true label
    right: Floats  # by annotator, with a last entry for newcomers
    answered: Floats  # likewise
    labels: Floats  # by true label, with a last entry for new ones
    prior: CrowdPrior


class _CountIndex:
    """Where in the counts each pair of an answer and a candidate label looks."""

    def __init__(self, table: CandidateLabels, person: Ints, labels: int) -> None:
        self.candidates, self.person, self.labels = table, person, labels
        self.answer, self.candidate = table.links()
        true, given = table.label[self.candidate], table.ratings.value[self.answer]
        self.hit = np.flatnonzero(true == given)  # one link for each answer
        met = person[self.answer] * (labels + 1) + np.minimum(true, labels)
        self.met_keys, self.met = ranked(met)
        self.confused_keys, self.confused = ranked(met * (labels + 1) + np.minimum(given, labels))

    def count(self, belief: Floats, weight: Floats, prior: CrowdPrior) -> ExpectedCounts:
        """`belief` is each candidate's probability times its unit's `weight`."""
        linked, people = belief[self.candidate], len(self.candidates.ratings.annotators)
        return ExpectedCounts(
            sums(self.confused, linked, len(self.confused_keys)),
            sums(self.met, linked, len(self.met_keys)),
            sums(self.person, linked[self.hit], people + 1),
            sums(self.person, weight[self.candidates.ratings.unit], people + 1),
            sums(self.candidates.label, belief, self.labels + 1),
            prior,
        )

    def score(self, counts: ExpectedCounts, own: "_UnitCounts") -> Scores:
        table, labels = self.candidates, max(self.labels, 2)
        crowd = _crowd_accuracy(counts, labels)
        right, answered = counts.right[self.person] - own.right, counts.answered[self.person] - own.answered
        accuracy = shrink(right, answered, crowd, PERSON_PRIOR)
        slip = (1 - accuracy) / (labels - 1)
        strength = ROW_PRIOR * np.sqrt(labels / 2)
        chance = (strength * slip)[self.answer]
        chance[self.hit] = strength * accuracy
        chance += counts.confused[self.confused] - own.confused
        chance /= counts.met[self.met] - own.met + strength
        evidence = np.log(chance, out=chance)

        flat = LABEL_PRIOR * min(1, 10 / labels)
        seen = counts.labels[np.minimum(table.label, self.labels)]
        unseen = np.maximum(counts.labels.sum() - table.by_unit(seen), 0) + flat * (labels - table.widths)
        with np.errstate(divide="ignore"):
            rest = np.log(np.where(table.widths < labels, unseen, 0))
        slip = np.log(slip)
        candidates = np.log(seen - own.labels + flat) + sums(self.candidate, evidence, len(seen))
        return Scores(candidates, rest + sums(table.ratings.unit, slip, table.units), evidence, crowd, labels)


class _UnitCounts(NamedTuple):
    """What a unit itself put into the counts, by link, answer or candidate."""

    confused: Floats
    met: Floats
    right: Floats
    answered: Floats
    labels: Floats


@dataclass(frozen=True, eq=False)
class DawidSkene:
    labels: Sequence[Any]
    keys: Sequence[Hashable]  # of the units that it learnt from
    ratings: Ratings
    weight: Floats  # of each of those units
    belief_keys: Ints  # unit and label
    belief: Floats
    met_keys: Ints
    confused_keys: Ints
    counts: ExpectedCounts

    @property
    def accuracy(self) -> float:
        """The chance that a typical answer is right."""
        return _crowd_accuracy(self.counts, max(len(self.labels), 2))

    def judge(self, ratings: Ratings, keys: Sequence[Hashable]) -> Posterior:
        """A unit that the model learnt from is known by its key, and its old answers are set aside."""
        labels = list(dict.fromkeys([*self.labels, *ratings.values]))
        ratings = replace(ratings, value=places(ratings.values, labels)[ratings.value], values=labels)
        people = self._people
        person = np.array([people.get(who, len(people)) for who in ratings.annotators], np.intp)
        links = _CountIndex(
            CandidateLabels(ratings, _standing(self.labels)), person[ratings.annotator], len(self.labels)
        )
        counts = self.counts._replace(
            confused=look_up(self.confused_keys, self.counts.confused, links.confused_keys),
            met=look_up(self.met_keys, self.counts.met, links.met_keys),
        )
        old = np.fromiter((self._units.get(key, -1) for key in keys), np.intp, len(keys))
        return self.posterior(links, links.score(counts, self._own(links, old)))

    def posterior(self, links: _CountIndex, scores: Scores) -> Posterior:
        return Posterior(links.candidates, scores, self._caution(links.candidates))

    def _own(self, links: _CountIndex, old: Ints) -> _UnitCounts:
        table, width = links.candidates, len(self.labels) + 1
        keys = old[table.unit] * width + np.minimum(table.label, width - 1)
        belief = look_up(self.belief_keys, self.belief, keys)
        unit = old[table.ratings.unit]
        given = look_up(*self._answers, unit * (len(self._people) + 1) + links.person).astype(np.intp) - 1
        met = belief[links.candidate] * (given >= 0)[links.answer]
        return _UnitCounts(
            met * (given == table.ratings.value)[links.answer],
            met,
            look_up(self.belief_keys, self.belief, np.where(given >= 0, unit * width + given, -1)),
            np.append(self.weight, 0)[np.where(given >= 0, unit, -1)],
            belief,
        )

    def _caution(self, table: CandidateLabels) -> Floats:
        """What is taken off a rare label's score, where it would win an even vote against the commonest.

        Hard cases of a common label look just like a rare label that people overlook, and the model
        would hand them all over. So who voted may overrule the majority, but this habit alone may not.
        """
        if not self.labels:
            return np.zeros(len(table.unit))
        common, lean, share = self._leans
        label = np.minimum(table.label, len(self.labels))
        between = table.votes + table.by_unit(table.votes * (table.label == common))[table.unit]
        at_even_vote = between * lean[label] + np.log(share)[label]
        caution: Floats = np.maximum(at_even_vote, 0) * np.minimum(1.5 * (1 - share), 1)[label]
        return caution

    @cached_property
    def _leans(self) -> tuple[int, Floats, Floats]:
        """The commonest label; and for each, a split vote's log odds against it and its relative share."""
        width = len(self.labels) + 1
        true, given = np.divmod(self.confused_keys % (width * width), width)
        common = int(self.counts.labels.round(6).argmax())

        def pooled(label: Ints, chosen: Any) -> Floats:
            return sums(label[chosen], self.counts.confused[chosen], width) + 1

        met, right = pooled(true, slice(None)), pooled(true, true == given)
        as_label = right * pooled(true, given == common) / np.square(met)
        as_common = right[common] * pooled(given, true == common) / met[common] ** 2
        lean = np.log(as_label / as_common) / 2 * (self.counts.labels > 0)
        return common, lean, (self.counts.labels + 1) / (self.counts.labels[common] + 1)

    @cached_property
    def _people(self) -> dict[str, int]:
        return {who: place for place, who in enumerate(self.ratings.annotators)}

    @cached_property
    def _units(self) -> dict[Hashable, int]:
        return {key: place for place, key in enumerate(self.keys)}

    @cached_property
    def _answers(self) -> tuple[Ints, Floats]:
        """One more than each label given, by unit and annotator."""
        keys = self.ratings.unit * (len(self._people) + 1) + self.ratings.annotator
        order = np.argsort(keys, kind="stable")
        return keys[order], self.ratings.value[order].astype(float) + 1


def fit_labels(
    ratings: Ratings,
    keys: Sequence[Hashable],
    truths: Mapping[int, Any] | None = None,
    copies: Floats | None = None,
    prior: CrowdPrior = USUAL_CROWD,
) -> tuple[DawidSkene, Posterior]:
    """Learn from units that each have an answer.

    `truths` holds known labels by a unit's place, and `copies` how many equal units each stands for.
    """
    labels, units = ratings.values, len(keys)
    links = _CountIndex(CandidateLabels(ratings, _standing(labels)), ratings.annotator, len(labels))
    learning = _EM(links, truths or {}, np.ones(units) if copies is None else copies, prior)
    belief, counts, scores = learning.best()
    belief_keys = links.candidates.unit * (len(labels) + 1) + links.candidates.label
    learnt = (learning.weight, belief_keys, belief, links.met_keys, links.confused_keys, counts)
    model = DawidSkene(labels, keys, ratings, *learnt)
    return model, model.posterior(links, scores)


class _EM:
    def __init__(
        self, links: _CountIndex, truths: Mapping[int, Any], copies: Floats, prior: CrowdPrior
    ) -> None:
        table = links.candidates
        self.links, self.candidates, self.prior = links, table, prior
        sizes = table.ratings.sizes
        place = {label: at for at, label in enumerate(table.ratings.values)}
        truth = np.full(table.units, -2)
        truth[list(truths)] = [place.get(label, -1) for label in truths.values()]
        self.known = truth > -2
        self.true = (table.label == truth[table.unit]).astype(float)
        # A lone answer says nothing about anybody.
        self.weight = ((sizes > 1) | self.known) * copies
        self.shares = table.votes / sizes[table.unit]

    def best(self) -> tuple[Floats, ExpectedCounts, Scores]:
        """Known answers may show that the majority is the wrong place to start from."""
        usual = self._run(1.0)
        if self.known.sum() < _MIN_TRUTHS:
            return usual
        taught = self._run(float(self.known.mean()) / 4)
        # Reviewers mostly see the failures. Those alone would make liars of the whole team.
        somebody_is_good = _best_accuracy(taught[1]) > _best_accuracy(usual[1]) - 0.05
        return (
            taught if somebody_is_good and self._likelihood(taught[2]) > self._likelihood(usual[2]) else usual
        )

    def _run(self, trust_in_votes: float) -> tuple[Floats, ExpectedCounts, Scores]:
        """Expectation maximisation from the vote shares. Few rounds keep it from drifting."""
        table, known = self.candidates, self.known[self.candidates.unit]
        damping = PAIR_DAMPING * (table.ratings.sizes == 2)[table.unit]
        first = np.where(self.known, 1, trust_in_votes) * self.weight
        belief, counts, scores = self._round(np.where(known, self.true, self.shares), first)
        for _ in range(ROUNDS - 1):
            probability = scores.probabilities(table)[0]
            probability += damping * (self.shares - probability)
            belief, counts, scores = self._round(np.where(known, self.true, probability), self.weight)
        return belief, counts, scores

    def _likelihood(self, scores: Scores) -> float:
        told = (self.true * scores.candidates).sum()
        return float(told + scores.probabilities(self.candidates)[1][~self.known].sum())

    def _round(self, probability: Floats, weight: Floats) -> tuple[Floats, ExpectedCounts, Scores]:
        links, ratings = self.links, self.candidates.ratings
        belief = probability * weight[self.candidates.unit]
        counts = links.count(belief, weight, self.prior)
        linked = belief[links.candidate]
        own = _UnitCounts(linked, linked, linked[links.hit], weight[ratings.unit], belief)
        return belief, counts, links.score(counts, own)


def _standing(labels: Sequence[Any]) -> int:
    """Of two labels both stand in every unit. Of more, those that nobody gave there are weighed as one."""
    return len(labels) if len(labels) <= 2 else 0


def _best_accuracy(counts: ExpectedCounts) -> float:
    return float(shrink(counts.right, counts.answered, 0.5, PERSON_PRIOR).max())


def _crowd_accuracy(counts: ExpectedCounts, labels: int) -> float:
    accuracy = shrink(counts.right.sum(), counts.answered.sum(), *counts.prior)
    # A vote for a label must never count against it.
    return max(float(accuracy), 1.05 / labels)
