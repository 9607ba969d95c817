"""Ratings, numbers and dates: one value on a scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from ls_consensus.aggregation.numeric import Estimate, NumberModel, NumericAnswers, leave_one_out
from ls_consensus.aggregation.numeric_sources import fit_sources, numeric_answers
from ls_consensus.agreement.categorical import (
    answer_ratings,
    nominal_agreement,
    ordered_agreement,
    with_labels,
    with_skew_note,
)
from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.errors import BadAnswerError, InputError
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.numbers.scales import scale_for
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, Slot, SlotTable
from ls_consensus.stats.arrays import Floats

# With more distinct values than this, figures for each value would be noise.
MAX_LABELLED_VALUES = 25
# Fewer shared tasks than this say little about the range, so a number's own size counts too.
_MIN_UNITS_FOR_RANGE = 10


@dataclass(eq=False)
class NumberTable(SlotTable[float]):
    answers: NumericAnswers


class NumbersKind(Kind[float, NumberTable, NumberModel]):
    """An answer set is one slot, whose gold may lie between the votes."""

    name = "numbers"
    slot_name = "value"
    scores = ("accuracy", "mae")
    metrics = {
        "mae": Metric("Mean absolute error", ""),
    }

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        if any(entry.startswith(f"{control.name}=") for entry in options.scale):
            raise InputError(f"--scale orders choices, and {control.name!r} is in order already.")
        self._scale = scale_for(control)

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> float | None:
        answer, key = None, self.control.tag
        for item in items:
            if item.control != self.control.name:
                continue
            given = item.value.get(key)
            if given is None and key not in item.value:
                raise BadAnswerError(f"The value has no {key!r}")
            value = None if given is None or given == "" else self._scale.read(given)
            if answer is None:
                answer = value
            elif value not in (None, answer):
                note(
                    "several_answers", f"There are several answers. The first, {self._show(answer)}, counts."
                )
                break
        if answer is not None and key != "datetime" and not self._scale.low <= answer <= self._scale.high:
            note("out_of_range", f"{self._show(answer)} is outside the config's range. It counts as given.")
        return answer

    def encode(self, consensus: Consensus[float]) -> list[Json]:
        return [self.item({self.control.tag: self._scale.write(consensus.gold)}, id=self.item_id)]

    def align(self, answer_sets: Sequence[AnswerSet[float]]) -> NumberTable:
        return NumberTable(answer_sets, NumericAnswers([answer_set.answers for answer_set in answer_sets]))

    def fit(self, table: NumberTable) -> NumberModel:
        weigh = self.options.choice_method == "model"
        return fit_sources(table.answer_sets, table.answers, weigh, average=weigh and self._scale.averages)

    def predict(self, table: NumberTable, model: NumberModel) -> Estimate:
        if any(answer_set.drafts for answer_set in table.answer_sets):
            table.answers = self._answers(table.answer_sets, model)
        return model.estimate(table.answers)

    def select(
        self, table: NumberTable, probabilities: Estimate, model: NumberModel
    ) -> list[Consensus[float]]:
        answers, estimate, spans = table.answers, probabilities, self._spans(table.answers, model)
        whole = answers.total(answers.value % 1) == 0
        values = self._scale.allowed(
            np.where(estimate.given, estimate.value, _tidy(estimate.value, spans)), whole
        )
        golds = [
            self._scale.gold(value, answer_set.answers.values())
            for value, answer_set in zip(values.tolist(), table.answer_sets, strict=True)
        ]
        error = np.minimum(model.expected_miss(answers, np.array(golds, dtype=float), spans) / spans, 1)
        alike = 1 - np.minimum(answers.mean_gap() / spans, 1)
        consensuses = map(
            Consensus,
            table.answer_sets,
            golds,
            error.round(9).tolist(),
            np.where(answers.sizes > 1, alike.round(12), np.array(None)).tolist(),
            repeat(1),
            (answers.low < answers.high).astype(int).tolist(),
            estimate.tied.tolist(),
        )
        return [c.as_chosen(self._show, self._typed) if c.answer_set.choices else c for c in consensuses]

    def agreement(self, consensuses: Sequence[Consensus[float]]) -> Agreement:
        answer_sets = [consensus.answer_set for consensus in consensuses]
        given = chain.from_iterable(answer_set.answers.values() for answer_set in answer_sets)
        values = sorted({*given, *self._scale.steps()})
        ratings = answer_ratings(answer_sets, values, self.options.seed)
        usual = "ordinal" if self.control.tag == "rating" else "interval"
        level = self.options.level_of(self.control.name) or usual
        agreement = (
            nominal_agreement(ratings) if level == "nominal" else ordered_agreement(ratings, values, level)
        )
        if len(values) > MAX_LABELLED_VALUES:
            return agreement
        names = [self._show(value) for value in values]
        return with_skew_note(with_labels(agreement, ratings, names), ratings, names)

    def slots(self, consensus: Consensus[float]) -> list[Slot]:
        votes = {who: self._show(value) for who, value in consensus.answer_set.answers.items()}
        values = {who: float(value) for who, value in consensus.answer_set.answers.items()}
        bounds = [self._scale.low, self._scale.high] if self._scale.span else None
        detail = {"values": values, "gold": float(consensus.gold), "range": bounds}
        right = 1 - consensus.expected_error
        return [
            Slot(votes, self._show(consensus.gold), right, bool(consensus.disputed), consensus.tied, detail)
        ]

    def disputes(self, consensus: Consensus[float], slots: Sequence[Slot] = ()) -> list[Dispute]:
        found = super().disputes(consensus, slots)
        return [
            dispute._replace(other="text" if self.control.tag == "datetime" else "number")
            for dispute in found
        ]

    def soft_labels(self, consensus: Consensus[float]) -> list[Json]:
        """The probabilities are the shares of people's votes."""
        votes = consensus.answer_set.by_people
        settled = consensus.applied or consensus.answer_set.truth is not None
        pool = [consensus.final] if settled else votes
        return [
            {
                "value": self._scale.write(value),
                "votes": votes.count(value),
                "probability": round(pool.count(value) / len(pool), 4),
            }
            for value in sorted({*votes, *pool})
        ]

    def score(self, pairs: Sequence[tuple[float, float]], model: NumberModel) -> Floats:
        values = np.array(pairs, dtype=float)
        return _score_rows(np.abs(values[:, 0] - values[:, 1]), self._span(model, np.abs(values).max(axis=1)))

    def similarity(self, pairs: Sequence[tuple[float, float]], accuracies: Floats) -> Floats:
        """Its mean ranks answers as the root mean square difference does."""
        return -np.square(np.diff(np.array(pairs, dtype=float))[:, 0])

    def leave_one_out(self, consensuses: Sequence[Consensus[float]], model: NumberModel) -> Floats:
        answers = self._answers([consensus.answer_set for consensus in consensuses], model)
        off = np.abs(answers.value - leave_one_out(answers, model))
        return _score_rows(off, self._spans(answers, model)[answers.unit])[np.argsort(answers.order)]

    def _answers(self, answer_sets: Sequence[AnswerSet[float]], model: NumberModel) -> NumericAnswers:
        if self.options.choice_method == "majority":
            return self.align(answer_sets).answers
        return numeric_answers(answer_sets, model.care)

    def _typed(self, text: str) -> float | None:
        """A reviewer's own value, if the control takes it."""
        try:
            value = self._scale.read(text)
        except BadAnswerError:
            return None
        return (
            value if value is not None and self._scale.allowed(np.array([value]), False)[0] == value else None
        )

    def _show(self, value: float) -> str:
        return str(self._scale.write(value))

    def _span(self, model: NumberModel, magnitude: Floats) -> Floats:
        """The config's range, else the project's, else the size of the numbers at hand."""
        span = self._scale.span
        if span is None and model.span and model.shared_units >= _MIN_UNITS_FOR_RANGE:
            span = max(model.span, self._scale.least_span)
        if span is not None:
            return np.full(magnitude.shape, span)
        return np.maximum(self._scale.assumed_span(magnitude), model.span or 0.0)

    def _spans(self, answers: NumericAnswers, model: NumberModel) -> Floats:
        return self._span(model, np.maximum(np.abs(answers.low), np.abs(answers.high)))


def _score_rows(off: Floats, spans: Floats) -> Floats:
    counted = ~np.isnan(off)
    rows: Floats = np.nan_to_num(np.column_stack([1 - np.minimum(off / spans, 1), counted, off, counted]))
    return rows


def _tidy(values: Floats, spans: Floats) -> Floats:
    """Rounded to about a ten-thousandth of the range, past which the digits mean nothing."""
    scale = 10.0 ** np.clip(4 - np.floor(np.log10(spans)), 0, 200)
    tidy: Floats = np.rint(values * scale) / scale
    return tidy
