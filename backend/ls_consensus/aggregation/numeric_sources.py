"""Numbers whose sources are not all independent people: a model's answers, and corrections of a draft."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ls_consensus.aggregation.numeric import (
    PERSON_PRIOR,
    SHARED_ERROR,
    VOTE_ODDS,
    NumberModel,
    NumericAnswers,
    fit_numbers,
)
from ls_consensus.slots import AnswerSet, ModelSource, Source
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.shrinkage import shrink

# What a draft itself is worth, in people's votes, shared among those who left it alone.
DRAFT_WORTH = 0.4
# Before any data, the share of a colleague's changes that a person makes too, worth this many of them.
CARE, _CARE_PRIOR = 0.4, 8.0
# The least error variance that a model is credited with, as a share of a person's.
_LEAST_VARIANCE = 0.1


def numeric_answers(answer_sets: Sequence[AnswerSet[float]], care: Mapping[Source, float]) -> NumericAnswers:
    """With less worth for each answer that left a draft alone, the less its giver usually corrects."""
    answers = NumericAnswers([answer_set.answers for answer_set in answer_sets])
    if any(answer_set.drafts for answer_set in answer_sets):
        worth = []
        for answer_set in answer_sets:
            kept = _keepers(answer_set)
            worth += [
                _kept_worth(care.get(who, CARE), len(kept)) if who in kept else 1.0
                for who in answer_set.answers
            ]
        answers.worth = np.array(worth)[answers.order]
    return answers


def fit_sources(
    answer_sets: Sequence[AnswerSet[float]], answers: NumericAnswers, weigh: bool, average: bool
) -> NumberModel:
    """People's habits come from the answers that they typed, and then a model's from the people."""
    models = [who for who in answers.annotators if isinstance(who, ModelSource)]
    if not models and not any(answer_set.drafts for answer_set in answer_sets):
        return fit_numbers(answers, _truths(answer_sets), weigh, average)
    typed = [s.only(s.answers.keys() - _keepers(s) - set(models)) for s in answer_sets]
    typed = [answer_set for answer_set in typed if answer_set.answers]
    model = fit_numbers(NumericAnswers([s.answers for s in typed]), _truths(typed), weigh, average)
    model = replace(model, span=fit_numbers(answers, _truths(answer_sets), False, False).span)
    if not weigh:
        return model
    model = replace(model, care=_care(answer_sets))
    return replace(model, habits={**model.habits, **{m: _model_habit(m, answer_sets, model) for m in models}})


def _truths(answer_sets: Sequence[AnswerSet[float]]) -> Floats:
    return np.array([answer_set.truth for answer_set in answer_sets], dtype=float)


def _keepers(answer_set: AnswerSet[float]) -> set[Source]:
    return {who for who, draft in answer_set.drafts.items() if answer_set.answers.get(who) == draft.answer}


def _kept_worth(care: float, keepers: int) -> float:
    """Somebody who mends a share `care` of wrong drafts makes one that they keep 1 / (1 - care) as likely."""
    return min(float(-np.log(1 - care) / np.log(VOTE_ODDS)) / 2 + DRAFT_WORTH / keepers, 1.0)


def _care(answer_sets: Sequence[AnswerSet[float]]) -> dict[Source, float]:
    """How often each person changes a draft from which the truth, or else a colleague, differs."""
    changed: Counter[Source] = Counter()
    doubted: Counter[Source] = Counter()
    for answer_set in answer_sets:
        for who, (_, draft) in answer_set.drafts.items():
            others = [value for other, value in answer_set.answers.items() if other != who]
            standards = others if answer_set.truth is None else [answer_set.truth]
            if who in answer_set.answers and any(value != draft for value in standards):
                doubted[who] += 1
                changed[who] += answer_set.answers[who] != draft
    return {who: shrink(float(changed[who]), doubted[who], CARE, _CARE_PRIOR) for who in doubted}


def _model_habit(
    source: ModelSource, answer_sets: Sequence[AnswerSet[float]], people: NumberModel
) -> tuple[float, float]:
    """A model's bias, and its deviation relative to a person's.

    Its distance from the people's gold is partly that gold's own error, which is taken off. And what
    people get wrong together does not average out among them, which makes the model worth more.
    """
    shared = [s for s in answer_sets if source in s.answers and len(s.answers) > len(s.models)]
    if not shared or not people.deviation:
        return 0.0, 1.0
    answers = numeric_answers([s.only(s.answers.keys() - set(s.models)) for s in shared], people.care)
    truths = _truths(shared)
    unknown = np.isnan(truths)
    off = np.array([s.answers[source] for s in shared])
    off -= np.where(unknown, people.estimate(answers).value, truths)
    bias = 0.0 if people.exact else shrink(float(np.median(off)) * len(off), len(off), 0.0, PERSON_PRIOR)
    # In units of the variance by which one person differs from the others.
    together, apart = SHARED_ERROR / (1 - SHARED_ERROR), float(np.mean(1 / answers.sizes))
    distance = float(np.abs(off - bias).mean()) / people.deviation
    variance = max(distance**2 - float(unknown.mean()) * (together + apart), _LEAST_VARIANCE)
    deviation = shrink(float(np.sqrt(variance * apart / (together + apart))) * len(off), len(off), 1.0, 10)
    return round(bias, 12), round(deviation, 9)
