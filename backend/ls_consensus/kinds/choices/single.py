"""One choice among several, and pairwise comparisons."""

import reprlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.drafts import drafts_by_row
from ls_consensus.aggregation.dawid_skene.model import DawidSkene, fit_labels
from ls_consensus.aggregation.dawid_skene.posterior import Posterior
from ls_consensus.agreement.categorical import (
    answer_ratings,
    nominal_agreement,
    ordered_agreement,
    with_labels,
    with_skew_note,
)
from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.choices.codec import PATH_SEPARATOR, listed_paths, paths_in
from ls_consensus.kinds.choices.export import FORMATS
from ls_consensus.kinds.choices.scales import Scale, find_scale
from ls_consensus.kinds.decoding import Note
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task, value_key
from ls_consensus.slots import AnswerSet, Consensus, Slot, SlotTable
from ls_consensus.stats.arrays import Bools, Floats, Ints
from ls_consensus.stats.ratings import Ratings

# Labels with equal votes are tied unless the model makes one this many times as likely.
TIE_ODDS = 1.5
_SIDES = ("left", "right")


@dataclass(eq=False)
class ChoiceTable(SlotTable[str]):
    ratings: Ratings
    fitted: tuple[DawidSkene, Posterior] | None = None  # what a fit on this very table came to


class ChoiceModel(NamedTuple):
    labels: DawidSkene
    scale: Scale | None


class SingleChoice(Kind[str, ChoiceTable, ChoiceModel]):
    """An answer set is one slot. A consensus's `alignment` is its batch's posterior and its place there."""

    name = "choices"
    slot_name = "choice"
    formats = FORMATS

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        self._pairwise = control.tag == "pairwise"
        self._key = value_key(control.tag)
        self._listed = _SIDES if self._pairwise else [label for (label,) in listed_paths(control)]

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> str | None:
        answer = None
        for item in items:
            if item.control != self.control.name:
                continue
            given = item.value.get("choices")
            plain = type(given) is list and len(given) == 1 and type(given[0]) is str
            label = given[0] or None if plain and not self._pairwise else self._label(item)  # type: ignore[index]
            if answer is None:
                answer = label
            elif label not in (None, answer):
                note("several_answers", f"There are several answers. The first, {answer!r}, counts.")
                break
        return answer

    def encode(self, consensus: Consensus[str]) -> list[Json]:
        value = {self._key: consensus.gold if self._pairwise else [consensus.gold]}
        return [self.item(value, id=self.item_id)]

    def align(self, answer_sets: Sequence[AnswerSet[str]]) -> ChoiceTable:
        return ChoiceTable(answer_sets, Ratings.of([answer_set.answers for answer_set in answer_sets]))

    def fit(self, table: ChoiceTable) -> ChoiceModel:
        truths = {at: s.truth for at, s in enumerate(table.answer_sets) if s.truth is not None}
        keys, drafts = [s.key for s in table.answer_sets], drafts_by_row(table.answer_sets)
        labels, _ = table.fitted = fit_labels(table.ratings, keys, truths, drafts=drafts)
        return ChoiceModel(labels, find_scale(self.control, self.options, labels.labels))

    def predict(self, table: ChoiceTable, model: ChoiceModel) -> Posterior:
        if table.fitted and table.fitted[0] is model.labels:
            return table.fitted[1]
        keys = [answer_set.key for answer_set in table.answer_sets]
        return model.labels.judge(table.ratings, keys, drafts_by_row(table.answer_sets))

    def select(
        self, table: ChoiceTable, probabilities: Posterior, model: ChoiceModel
    ) -> list[Consensus[str]]:
        candidates = probabilities.candidates
        best, tied = self._choose(probabilities, model.scale)
        sizes, votes = candidates.ratings.sizes, candidates.votes
        alike = candidates.by_unit(votes * (votes - 1)) / np.maximum(sizes * (sizes - 1), 1)
        consensuses = map(
            Consensus,
            table.answer_sets,
            map(candidates.ratings.values.__getitem__, candidates.label[best].tolist()),
            (1 - probabilities.probability[best]).round(9).tolist(),
            np.where(sizes > 1, alike, np.array(None)).tolist(),
            repeat(1),
            (votes[best] < sizes).astype(int).tolist(),
            tied.tolist(),
            probabilities.places(),
        )
        return [c.as_chosen(str) if c.answer_set.choices else c for c in consensuses]

    def agreement(self, consensuses: Sequence[Consensus[str]]) -> Agreement:
        answer_sets = [consensus.answer_set for consensus in consensuses]
        seen = set(chain.from_iterable(answer_set.answers.values() for answer_set in answer_sets))
        scale = find_scale(self.control, self.options, seen)
        labels = self._in_order(seen, scale)
        ratings = answer_ratings(answer_sets, labels, self.options.seed)
        if scale is None:
            agreement = nominal_agreement(ratings)
        else:
            agreement = ordered_agreement(ratings, list(scale.positions.values()), scale.level)
            details = {**agreement.details, "scale": list(scale.positions)}
            notes = (_scale_note(scale, seen), *agreement.notes)
            agreement = replace(agreement, details=details, notes=notes)
        return with_skew_note(with_labels(agreement, ratings, labels), ratings, labels)

    def slots(self, consensus: Consensus[str]) -> list[Slot]:
        posterior, unit = consensus.alignment
        detail = {"probabilities": posterior.of(unit)}
        right = 1 - consensus.expected_error
        return [
            Slot(
                consensus.answer_set.answers,
                consensus.gold,
                right,
                bool(consensus.disputed),
                consensus.tied,
                detail,
            )
        ]

    def score(self, pairs: Sequence[tuple[str, str]], model: ChoiceModel) -> Floats:
        return np.array([(answer == truth, 1) for answer, truth in pairs], dtype=float)

    def leave_one_out(self, consensuses: Sequence[Consensus[str]], model: ChoiceModel) -> Floats:
        posterior: Posterior = consensuses[0].alignment[0]
        ratings = posterior.candidates.ratings
        credit = posterior.leave_one_out(by_votes=self.options.choice_method == "majority")
        return np.column_stack([credit, ratings.sizes[ratings.unit] > 1])

    def _label(self, item: Item) -> str | None:
        labels = [PATH_SEPARATOR.join(path) for path in paths_in(item, self._key)]
        if len(labels) > 1:
            raise BadAnswerError(f"The control takes one choice, not {reprlib.repr(labels)}")
        if self._pairwise and labels in ([], ["none"]):
            return None
        if self._pairwise and labels[0] not in _SIDES:
            raise BadAnswerError(f"A comparison is 'left' or 'right', not {reprlib.repr(labels[0])}")
        return labels[0] if labels else None

    def _in_order(self, seen: Collection[str], scale: Scale | None) -> list[str]:
        return list(dict.fromkeys(chain(scale.positions if scale else (), self._listed, sorted(seen))))

    def _choose(self, posterior: Posterior, scale: Scale | None) -> tuple[Ints, Bools]:
        """Each unit's gold among the labels that somebody gave, and whether it is tied."""
        candidates, by_votes = posterior.candidates, self.options.choice_method == "majority"
        values = candidates.ratings.values
        eligible = candidates.votes > 0
        if self._listed:  # Label Studio cannot show a label that the config no longer has.
            valid = eligible & np.isin(candidates.label, np.flatnonzero([v in self._listed for v in values]))
            eligible = np.where(candidates.by_unit(valid.astype(float))[candidates.unit] > 0, valid, eligible)
        merit = np.where(eligible, candidates.votes if by_votes else posterior.probability, -1.0)
        leader = candidates.best(merit)[candidates.unit]
        close = (candidates.votes == candidates.votes[leader]) & (merit * TIE_ODDS > merit[leader])
        close |= merit == merit[leader]
        place = {label: at for at, label in enumerate(self._in_order(values, scale))}
        rank = np.array([place[label] for label in values], dtype=float)[candidates.label]
        rules = [close.astype(float), merit, candidates.votes, -rank]
        if scale:
            middle = candidates.by_unit(rank * candidates.votes) / candidates.ratings.sizes
            rules.insert(1, -np.abs(rank - middle[candidates.unit]))
        return candidates.best(*rules), candidates.by_unit(close.astype(float)) > 1


def _scale_note(scale: Scale, seen: Collection[str]) -> str:
    note = f"The choices are read as a scale, ordered by {scale.source}: {' < '.join(scale.positions)}."
    if off := sorted(set(seen).difference(scale.positions)):
        note += f" Figures that use the order leave out {', '.join(map(repr, off))}."
    return note if scale.source == "--scale" else f"{note} For plain classes, set --level to nominal."
