"""Which candidates are true, and how good the gold is expected to be.

The project supplies the evidence: people's error rates, and how like words fared. Each round reads it in
the light of the round before, starting from plain votes. Only how much each sort of evidence counts is
fixed: benchmarks/spans/train.py fits weights.json.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import DetectionModel
from ls_consensus.aggregation.edits import NEW_EDITORS, DraftedMark, log_odds, shared_draft
from ls_consensus.kinds.spans.alignment.candidates import Candidates
from ls_consensus.kinds.spans.answer import SpanAnswer
from ls_consensus.kinds.spans.model.annotator_features import AnnotatorFeatures, Features
from ls_consensus.kinds.spans.model.context_features import ContextFeatures
from ls_consensus.kinds.spans.model.groups import ProjectSums
from ls_consensus.slots import AnswerSet, SlotTable
from ls_consensus.stats.arrays import Floats, logit, sums

WEIGHTS_FORMAT = 1
# People miss the same hard spans, so n of them miss as much as n ** INDEPENDENCE independent ones would.
INDEPENDENCE = 0.55


class SpanWeights(NamedTuple):
    """The weight of each feature: of a candidate in each round, and of a whole gold's F1."""

    rounds: Sequence[Mapping[str, float]]
    f1: Mapping[str, float]


@dataclass(frozen=True)
class SpanModel:
    """The shipped weights, and the sums over one project that its features are read from."""

    weights: SpanWeights
    rounds: Sequence[ProjectSums]
    unseen: ProjectSums
    usual_f1: float  # roughly what the project's golds reach
    relations: DetectionModel = field(default_factory=DetectionModel)
    edits: DetectionModel = NEW_EDITORS


@cache
def shipped_weights() -> SpanWeights:
    stored = json.loads(resources.files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    if stored["format"] != WEIGHTS_FORMAT:
        raise ValueError(f"The span weights have format {stored['format']}, not {WEIGHTS_FORMAT}.")
    return SpanWeights(stored["rounds"], stored["f1"])


class SpanFeatures(SlotTable[SpanAnswer]):
    """The candidate spans of a batch, with the evidence for each from its annotators and its words."""

    def __init__(self, answer_sets: Sequence[AnswerSet[SpanAnswer]], with_truths: bool = False) -> None:
        super().__init__(answer_sets)
        self.candidates = Candidates(answer_sets, with_truths)
        self._annotators, self._context = AnnotatorFeatures(self.candidates), ContextFeatures(self.candidates)

    def learn(self, weights: SpanWeights) -> SpanModel:
        """Where a true answer is known, it stands in for the estimate."""
        truth = self.candidates.truth
        real, rounds = self.by_votes(), []
        for stage in weights.rounds:
            project: ProjectSums = {}
            real = self.weigh(self.features(np.where(np.isnan(truth), real, truth), project), stage)
            rounds.append(project)
        project = {}
        self._unseen(np.where(np.isnan(truth), real, truth), project)
        # Twenty spans at an F1 of 0.9 stand for a careful team, until the project shows otherwise.
        likely = real[real > 0.4]
        usual_f1 = (2 * likely.sum() + 36) / (len(likely) + real.sum() + 40)
        return SpanModel(weights, rounds, project, round(float(usual_f1), 6))

    def probabilities(self, model: SpanModel) -> Floats:
        """A candidate's depends on the model and on its own answer set, not on the others judged with it."""
        real = self.by_votes()
        for stage, project in zip(model.weights.rounds, model.rounds, strict=True):
            real = self.weigh(self.features(real, project), stage)
        if drafted := self.drafted():
            # The editors' votes are weighed as edits, and the words count as they always do.
            words, places = self._context.features(real, model.rounds[-1]), list(drafted)
            scores = np.sum([model.weights.rounds[-1].get(name, 0) * words[name] for name in words], axis=0)
            scores[places] += log_odds(list(drafted.values()), model.edits)
            real[places] = self._compete(scores)[places]
        return real

    def drafted(self) -> dict[int, DraftedMark]:
        """By number, the candidates on tasks where people started from a draft."""
        c, marks = self.candidates, {}
        for number, answer_set in enumerate(self.answer_sets):
            if answer_set.drafts:
                draft, editors = shared_draft(answer_set)
                for at in range(c.borders[number], c.borders[number + 1]):
                    marked = {who: c.spans[at] in own.origins for who, own in answer_set.answers.items()}
                    marks[at] = DraftedMark(c.spans[at] in draft.origins, marked, editors)
        return marks

    def weigh(self, features: Features, weights: Mapping[str, float]) -> Floats:
        return self._compete(_score(features, weights))

    def _compete(self, scores: Floats) -> Floats:
        """Each candidate competes with its rivals, and with there being nothing."""
        odds = np.exp(np.clip(scores, -30, 30))
        one, other = self.candidates.rivals
        # Rounded, so that the order of a sum cannot break a tie.
        real: Floats = np.round(odds / (1 + odds + sums(one, odds[other], len(odds))), 9)
        return real

    def outlook(self, real: Floats, kept: Floats, model: SpanModel) -> Features:
        """What predicts each answer set's F1. A gold with no span is right only if the truth has none."""
        c, count = self.candidates, len(self.candidates.answer_sets)
        missed, usual = self._unseen(real, model.unseen)
        size, seen, right = (sums(c.answer_set, amounts, count) for amounts in (kept, real, real * kept))
        # Both what was found here and what such a text usually holds tell how much there was to find.
        unseen = missed * (seen + usual) / (2 - missed)
        both = {"bias": np.ones(count), "alone": (c.people == 1).astype(float), "few people": 1 / c.people}
        both["usual f1"] = np.full(count, 10 * (model.usual_f1 - 0.8))
        some = both | {
            "among candidates": logit(2 * right / np.maximum(size + seen, 1)),
            "with the unseen": logit(2 * right / np.maximum(size + seen + unseen, 1)),
            "size": np.log1p(np.minimum(size, 30)),
        }
        none = both | {
            "left out": np.log(seen + missed * usual + 0.001),
            "usual count": np.log(np.minimum(usual, 10) + 0.1),
        }
        empty = {f"empty: {name}": column * (size == 0) for name, column in none.items()}
        return {name: column * (size > 0) for name, column in some.items()} | empty

    def by_votes(self) -> Floats:
        return (self.candidates.support + 0.25) / (self.candidates.team + 0.5)

    def features(self, real: Floats, project: ProjectSums) -> Features:
        c = self.candidates
        size = {
            "bias": np.ones(c.count),
            "alone": (c.team == 1) * 1.0,
            "lone vote": (c.support == 1) * 1.0,
            "one of two": ((c.support == 1) & (c.team == 2)) * 1.0,
        }
        return size | self._annotators.features(real, project) | self._context.features(real, project)

    def _unseen(self, real: Floats, project: ProjectSums) -> tuple[Floats, Floats]:
        """For each answer set, the chance that everybody misses a span, and how many such a text holds."""
        c = self.candidates
        misses = np.log1p(-self._annotators.recalls(real, project))
        missed = np.exp(sums(c.set_of_answer, misses, len(c.answer_sets)) * c.people ** (INDEPENDENCE - 1))
        present = sums(c.answer_set, real, len(c.answer_sets)) / np.maximum(1 - missed, 0.3)
        return missed, self._context.usual_counts(present, project)


def expected_errors(outlook: Features, weights: SpanWeights) -> Floats:
    errors: Floats = np.exp(-np.logaddexp(0, _score(outlook, weights.f1)))
    return errors.round(9)


def _score(features: Features, weights: Mapping[str, float]) -> Floats:
    score = np.zeros(len(features["bias"]))
    for name, weight in weights.items():
        score += weight * features[name]
    return score
