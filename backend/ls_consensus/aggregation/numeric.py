"""An annotator model for numbers: each person has a bias and a typical deviation, shrunk toward the crowd's.

Where people usually give the very same value, as with counts, a different one is a slip and the
gold is a weighted median. Where they estimate, it is a weighted mean that discounts outliers.
Thin data gets the median. Deviations are absolute, not squared, so that one typo spoils nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Bools, Floats, Ints, sums
from ls_consensus.stats.ratings import answer_rows
from ls_consensus.stats.shrinkage import shrink

Units = Sequence[Mapping[str, float]]

# How many answers it takes for a person's own record to weigh as much as the crowd's.
PERSON_PRIOR = 20.0
# People estimate if this many shared units show that under this share of pairs, chance aside, match.
MIN_UNITS_TO_AVERAGE, EXACT_AGREEMENT = 20, 0.4
# An answer further than this many typical deviations from the gold pulls no harder for it.
OUTLIER = 2.0
# Before there is any data, an answer is off by this share of the range.
PRIOR_DEVIATION = 0.08
# The share of an answer's error variance that everybody has in common, which no averaging removes.
SHARED_ERROR = 0.2
# Where people give exact values, one more vote makes a value this many times as likely.
VOTE_ODDS = 8.0
# Weights that split this close to evenly are a tie.
TIE_SLACK = 0.025
_ROUNDS = 5


class NumericAnswers:
    """One row an answer, sorted by unit and then by value."""

    def __init__(self, units: Units) -> None:
        unit, annotator, self.annotators = answer_rows(units)
        value = np.fromiter(chain.from_iterable(answers.values() for answers in units), float, len(unit))
        self.order = np.lexsort((value, unit))
        self.unit, self.annotator, self.value = unit, annotator[self.order], value[self.order]
        self.sizes = np.bincount(unit, minlength=len(units))
        self.starts = self.sizes.cumsum() - self.sizes
        self.low, self.high = self.value[self.starts], self.value[self.starts + self.sizes - 1]
        self.worth = np.ones(len(unit))  # under 1 for an answer that left a draft alone
        self.seat = np.arange(len(unit)) - self.starts[unit]

    def total(self, amounts: Floats) -> Floats:
        return sums(self.unit, amounts, len(self.sizes))

    def votes(self) -> Floats:
        """How many people gave each answer's value to its unit."""
        run = ((self.seat == 0) | (np.diff(self.value, prepend=0) != 0)).cumsum() - 1
        votes: Floats = sums(run, self.worth, 0)[run]
        return votes

    def mean_gap(self) -> Floats:
        """Each unit's mean difference between two answers."""
        above = (self.value - self.low[self.unit]) * (2 * self.seat + 1 - self.sizes[self.unit])
        gap: Floats = 2 * self.total(above) / np.maximum(self.sizes * (self.sizes - 1), 1)
        return gap

    def medians(self, weight: Floats, slack: float = 0.0) -> tuple[Floats, Floats]:
        """The lowest and highest value that has half of the weight, give or take `slack`, on each side."""
        share = (weight / self.total(weight)[self.unit] * 2**30).round().astype(np.int64)
        below = share.cumsum()  # Whole numbers, so that a unit's neighbours cannot change its sums.
        below = (below - (below - share)[self.starts][self.unit]) / 2**30
        places = (self.total((below < 0.5 + side * (slack + 1e-6)).astype(float)) for side in (-1, 1))
        low, high = (self.value[self.starts + place.astype(np.intp)] for place in places)
        return low, high


class Estimate(NamedTuple):
    value: Floats
    given: Bools  # whether it is one of the answers, untouched
    tied: Bools  # whether it lies midway because the weights split evenly


@dataclass(frozen=True)
class NumberModel:
    span: float | None = None  # of the project's answers, wild ones aside
    exact: bool = True
    shared_units: int = 0
    deviation: float = 0.0  # of a typical answer from the truth
    habits: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # bias, relative deviation
    care: Mapping[str, float] = field(default_factory=dict)  # how often each person corrects a wrong draft

    def habits_of(self, answers: NumericAnswers) -> tuple[Floats, Floats]:
        """Each answer's bias and weight."""
        known = np.array([self.habits.get(who, (0.0, 1.0)) for who in answers.annotators]).reshape(-1, 2)
        bias, deviation = known[answers.annotator].T
        # A mean squares its weights.
        return bias * (answers.worth == 1), (
            answers.worth if self.exact else np.sqrt(answers.worth)
        ) / deviation

    def estimate(self, answers: NumericAnswers) -> Estimate:
        bias, weight = self.habits_of(answers)
        low, high = answers.medians(weight, slack=TIE_SLACK)
        if self.exact:
            return Estimate((low + high) / 2, low == high, low < high)
        value = _robust_mean(answers, answers.value - bias, weight, (low + high) / 2, self.deviation)
        value = value.clip(answers.low, answers.high)
        return Estimate(value, answers.low == answers.high, np.zeros(len(value), dtype=bool))

    def expected_miss(self, answers: NumericAnswers, gold: Floats, span: Floats) -> Floats:
        """How far each gold is expected to be from the truth."""
        sizes, weight = answers.sizes, self.habits_of(answers)[1]
        prior = 5 / (5 + self.shared_units)
        typical = prior * PRIOR_DEVIATION * span + (1 - prior) * self.deviation
        off = np.minimum(np.abs(answers.value - gold[answers.unit]), span[answers.unit])
        if self.exact:
            votes = answers.votes()
            lead = votes - np.maximum.reduceat(votes, answers.starts)[answers.unit] if len(votes) else votes
            odds = VOTE_ODDS**lead / votes * weight
            miss: Floats = (
                answers.total(odds * off) / answers.total(odds)
                + typical
                / np.maximum(answers.total(weight), np.minimum(answers.total(weight / answers.worth), 1)) ** 2
            )
            return miss
        deviation = (2 * typical + answers.total(off)) / (sizes + 1)
        return deviation * np.sqrt(SHARED_ERROR + (1 - SHARED_ERROR) / answers.total(weight**2))


def fit_numbers(answers: NumericAnswers, truths: Floats, weigh: bool, average: bool) -> NumberModel:
    """`truths` is NaN where unknown. `weigh` learns each person's habits; `average` allows a mean."""
    if not len(answers.value):
        return NumberModel()
    low, high = np.quantile(answers.value, [0.01, 0.99], method="nearest")
    span = float(high - low) or float(np.ptp(answers.value))
    shared = int((answers.sizes > 1).sum())
    gaps = np.minimum(answers.mean_gap(), span)[answers.sizes > 1]
    deviation = float(gaps.sum() / max(shared, 1) / np.sqrt(2))
    exact = not average or shared < MIN_UNITS_TO_AVERAGE or _exact_agreement(answers) >= EXACT_AGREEMENT
    model = NumberModel(span, exact, shared, deviation)
    for _ in range(_ROUNDS if weigh and span else 0):
        model = NumberModel(span, exact, shared, deviation, _habits(answers, truths, model))
    return model


def leave_one_out(answers: NumericAnswers, model: NumberModel) -> Floats:
    """For each answer, what the other answers of its unit come to. NaN where there are none."""
    bias, weight = model.habits_of(answers)
    unit, alone = answers.unit, answers.sizes[answers.unit] < 2
    if model.exact:
        return np.where(alone, np.nan, _median_of_others(answers, weight))
    # Outliers are pulled in toward the gold of all, which one answer moves only a little.
    centre, reach = model.estimate(answers).value[unit], OUTLIER * model.deviation
    value = answers.value - bias
    value = np.where(answers.sizes[unit] > 2, value.clip(centre - 2 * reach, centre + 2 * reach), value)
    weight = weight**2
    rest = np.where(alone, np.nan, answers.total(weight)[unit] - weight)
    others: Floats = (answers.total(weight * value)[unit] - weight * value) / rest
    return others


def _median_of_others(answers: NumericAnswers, weight: Floats) -> Floats:
    rows, below = np.arange(len(weight)), weight.cumsum()
    first = answers.starts[answers.unit]
    last = first + answers.sizes[answers.unit] - 1
    half = (below - weight)[first] + (answers.total(weight)[answers.unit] - weight) / 2

    def at(mark: Floats) -> Floats:
        before: Ints = np.searchsorted(below, mark)
        row = np.where(before < rows, before, np.searchsorted(below, mark + weight))
        found: Floats = answers.value[row.clip(first, last)]
        return found

    median: Floats = (at(half - 1e-6) + at(half + 1e-6)) / 2
    return median


def _robust_mean(
    answers: NumericAnswers, value: Floats, weight: Floats, start: Floats, deviation: float
) -> Floats:
    """Huber's estimate, with weights that are inverse variances."""
    centre, reach = start, OUTLIER * deviation / weight
    for _ in range(6):
        pull = weight**2 * reach / np.maximum(np.abs(value - centre[answers.unit]), reach)
        centre = answers.total(pull * value) / answers.total(pull)
    return centre


def _habits(answers: NumericAnswers, truths: Floats, model: NumberModel) -> dict[str, tuple[float, float]]:
    truth = truths[answers.unit]
    residual = answers.value - np.where(np.isnan(truth), leave_one_out(answers, model), truth)
    judged = ~np.isnan(residual)
    who, people = answers.annotator[judged], len(answers.annotators)
    residual = residual[judged].clip(-(model.span or 0), model.span)
    typical = np.abs(residual).sum() / max(len(residual), 1)
    if not typical:
        return {}
    count = sums(who, None, people)
    bias = np.zeros(people)
    if not model.exact:
        # Half a step: each of two people would otherwise take the whole gap between them.
        before = np.array([model.habits.get(name, (0.0, 1.0))[0] for name in answers.annotators])
        total = sums(who, residual.clip(-3 * typical, 3 * typical), people)
        bias = (before + shrink(total, count, 0.0, PERSON_PRIOR)) / 2
        if np.isnan(truths).all():  # Only differences are known, so the crowd is taken to be right.
            shift = _centre(bias[who])
            bias, residual = bias - shift, residual - shift
    deviation = shrink(sums(who, np.abs(residual - bias[who]), people) / typical, count, 1.0, PERSON_PRIOR)
    habits = zip(bias.round(12).tolist(), deviation.clip(0.1, 10).round(9).tolist(), strict=True)
    return dict(zip(answers.annotators, habits, strict=True))


def _centre(values: Floats) -> float:
    """The mean, with outliers pulled in."""
    middle = np.median(values)
    reach = 3 * np.median(np.abs(values - middle))
    return float(values.clip(middle - reach, middle + reach).mean())


def _exact_agreement(answers: NumericAnswers) -> float:
    """Kappa over pairs of answers, with values as plain labels."""
    sizes = answers.sizes
    observed = (answers.votes() - 1).sum() / (sizes * (sizes - 1)).sum()
    chance = np.square(np.unique(answers.value, return_counts=True)[1] / sizes.sum()).sum()
    return float((observed - chance) / (1 - chance)) if observed < 1 else 1.0
