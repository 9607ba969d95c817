"""An annotator model for labels: Dawid and Skene (1979), with the subtypes of Li, Rubinstein and Cohn (2019).

Each row of a person's confusion matrix is shrunk toward their accuracy, and that toward the
crowd's. A unit is always judged by counts from the other units, so nobody vouches for their own
answer, and with nothing else to go by the result is the majority.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ls_consensus.aggregation.dawid_skene.candidates import CandidateLabels
from ls_consensus.aggregation.dawid_skene.counts import CountIndex, CrowdPrior, ExpectedCounts, UnitCounts
from ls_consensus.aggregation.dawid_skene.drafts import DraftedAnswers, Drafts
from ls_consensus.aggregation.dawid_skene.em import ExpectationMaximisation
from ls_consensus.aggregation.dawid_skene.posterior import Posterior
from ls_consensus.aggregation.dawid_skene.scores import Scores
from ls_consensus.aggregation.dawid_skene.witness import WitnessSkill, fit_witnesses
from ls_consensus.stats.arrays import Floats, Ints, look_up, places, sums
from ls_consensus.stats.ratings import Ratings

USUAL_CROWD = CrowdPrior(0.85, 10)
# With subtypes, the weight of a model that knows only each person's accuracy. It cannot tell who leans to
# which label, and so cannot take the hard cases of one label for another.
ONE_COIN = 0.25


@dataclass(frozen=True, eq=False)
class DawidSkene:
    labels: Sequence[Any]
    keys: Sequence[Hashable]  # of the units that it learnt from
    ratings: Ratings
    uncounted: Ints  # the rows of those ratings that began as a draft or are a model's
    weight: Floats  # of each of those units
    belief_keys: Ints  # unit and label
    belief: Floats  # by subtype
    met_keys: Ints
    confused_keys: Ints
    counts: ExpectedCounts
    witnesses: Mapping[str, WitnessSkill] = field(default_factory=dict)

    def judge(self, ratings: Ratings, keys: Sequence[Hashable], drafts: Drafts | None = None) -> Posterior:
        """A unit that the model learnt from is known by its key, and its old answers are set aside."""
        labels = list(dict.fromkeys([*self.labels, *ratings.values]))
        ratings = replace(ratings, value=places(ratings.values, labels)[ratings.value], values=labels)
        people = self._people
        person = np.array([people.get(who, len(people)) for who in ratings.annotators], np.intp)
        links = _index(ratings, person[ratings.annotator], self.labels, drafts)
        counts = self.counts._replace(
            confused=look_up(self.confused_keys, self.counts.confused, links.confused_keys),
            met=look_up(self.met_keys, self.counts.met, links.met_keys),
        )
        old = np.fromiter((self._units.get(key, -1) for key in keys), np.intp, len(keys))
        return self.by_people(links, links.score(counts, self._own(links, old))).hear(self.witnesses)

    def by_people(self, links: CountIndex, scores: Scores) -> Posterior:
        table, one_coin = links.candidates, ONE_COIN * (len(self.belief) > 1)
        return Posterior(scores, one_coin, (1 - one_coin) * self._caution(table), links.votes)

    def _own(self, links: CountIndex, old: Ints) -> UnitCounts:
        table, width = links.candidates, len(self.labels) + 1
        keys = old[table.unit] * width + np.minimum(table.label, width - 1)
        belief = look_up(self.belief_keys, self.belief, keys)
        unit = old[table.ratings.unit]
        given = look_up(*self._answers, unit * (len(self._people) + 1) + links.person).astype(np.intp) - 1
        met = belief[:, links.candidate] * (given >= 0)[links.answer]
        right = look_up(self.belief_keys, self.belief, np.where(given >= 0, unit * width + given, -1))
        return UnitCounts(
            met * (given == table.ratings.value)[links.answer],
            met,
            right.sum(axis=0),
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
        between = table.people_votes + table.by_unit(table.people_votes * (table.label == common))[table.unit]
        seen = self.counts.labels.sum(axis=0) + 1
        if self.counts.prior.whole_answers:  # as the scores have them, which is flatter in a small project
            seen += self.counts.flat_share(max(len(self.labels), 2))
        at_even_vote = between * lean[label] + np.log(seen / seen[common])[label]
        caution: Floats = np.maximum(at_even_vote, 0) * np.minimum(1.5 * (1 - share), 1)[label]
        return caution

    @cached_property
    def _leans(self) -> tuple[int, Floats, Floats]:
        """The commonest label; and for each, a split vote's log odds against it and its relative share."""
        width = len(self.labels) + 1
        true, given = np.divmod(self.confused_keys % (width * width), width)
        labels, confused = self.counts.labels.sum(axis=0), self.counts.confused.sum(axis=0)
        common = int(labels.round(6).argmax())

        def pooled(label: Ints, chosen: Any) -> Floats:
            return sums(label[chosen], confused[chosen], width) + 1

        met, right = pooled(true, slice(None)), pooled(true, true == given)
        as_label = right * pooled(true, given == common) / np.square(met)
        as_common = right[common] * pooled(given, true == common) / met[common] ** 2
        lean = np.log(as_label / as_common) / 2 * (labels > 0)
        return common, lean, (labels + 1) / (labels[common] + 1)

    @cached_property
    def _people(self) -> dict[str, int]:
        return {who: place for place, who in enumerate(self.ratings.annotators)}

    @cached_property
    def _units(self) -> dict[Hashable, int]:
        return {key: place for place, key in enumerate(self.keys)}

    @cached_property
    def _answers(self) -> tuple[Ints, Floats]:
        """One more than each label given, by unit and annotator; 0 for one that was not counted."""
        keys = self.ratings.unit * (len(self._people) + 1) + self.ratings.annotator
        order = np.argsort(keys, kind="stable")
        given = self.ratings.value.astype(float) + 1
        given[self.uncounted] = 0
        return keys[order], given[order]


def fit_labels(
    ratings: Ratings,
    keys: Sequence[Hashable],
    truths: Mapping[int, Any] | None = None,
    copies: Floats | None = None,
    prior: CrowdPrior = USUAL_CROWD,
    drafts: Drafts | None = None,
) -> tuple[DawidSkene, Posterior]:
    """Learn from units that each have an answer.

    `truths` holds known labels by a unit's place, and `copies` how many equal units each stands for.
    """
    labels, units = ratings.values, len(keys)
    links = _index(ratings, ratings.annotator, labels, drafts)
    table, copies = links.candidates, np.ones(units) if copies is None else copies
    learning = ExpectationMaximisation(links, truths or {}, copies, prior)
    belief, counts, scores = learning.best()
    belief_keys = table.unit * (len(labels) + 1) + table.label
    learnt = (learning.weight, belief_keys, belief, links.met_keys, links.confused_keys, counts)
    uncounted = np.append(table.by_model, list(drafts or ())).astype(np.intp)
    model = DawidSkene(labels, keys, ratings, uncounted, *learnt)
    posterior = model.by_people(links, scores)
    if len(table.by_model):
        by_people = np.where(learning.known[table.unit], learning.true, posterior.probability)
        model = replace(model, witnesses=fit_witnesses(table, by_people, copies))
    return model, posterior.hear(model.witnesses)


def _index(ratings: Ratings, person: Ints, labels: Sequence[Any], drafts: Drafts | None) -> CountIndex:
    """Of two labels both stand in every unit. Of more, those that nobody gave there are weighed as one."""
    table = CandidateLabels(ratings, len(labels) if len(labels) <= 2 else 0)
    return CountIndex(table, person, len(labels), DraftedAnswers(table, drafts) if drafts else None)
