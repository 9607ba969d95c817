"""One choice among several."""

import reprlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, NamedTuple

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
from ls_consensus.kinds.choices.dynamic_agreement import single_agreement
from ls_consensus.kinds.choices.export import FORMATS
from ls_consensus.kinds.choices.offered import by_place, labels_by_place, offered_paths, varying_options
from ls_consensus.kinds.choices.scales import Scale, find_scale
from ls_consensus.kinds.decoding import Note
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task, value_key
from ls_consensus.slots import AnswerSet, Consensus, Dispute, Slot, SlotTable, Source
from ls_consensus.stats.arrays import Bools, Floats, Ints
from ls_consensus.stats.ratings import Ratings

# Labels with equal votes are tied unless the model makes one this many times as likely.
TIE_ODDS = 1.5
# Up to this many labels, the soft labels list those that nobody gave too.
_MOST_SOFT_LABELS = 50


@dataclass(eq=False)
class ChoiceTable(SlotTable[str]):
    ratings: Ratings
    fitted: tuple[DawidSkene, Posterior] | None = None  # what a fit on this very table came to


class ChoiceModel(NamedTuple):
    labels: DawidSkene
    scale: Scale | None
    by_place: bool  # whether tasks have options of their own, which the model knows by their place


class SingleChoice(Kind[str, ChoiceTable, ChoiceModel]):
    """An answer set is one slot. A consensus's `alignment` is the posterior, its place and the model."""

    name = "choices"
    slot_name = "choice"
    formats = FORMATS

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        self._key = value_key(control.tag)
        self._listed = [label for (label,) in listed_paths(control)]

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> str | None:
        answer = None
        for item in items:
            if item.control != self.control.name:
                continue
            given = item.value.get("choices")
            plain = type(given) is list and len(given) == 1 and type(given[0]) is str
            label = given[0] or None if plain else self._label(item)  # type: ignore[index]
            if answer is None:
                answer = label
            elif label not in (None, answer):
                note("several_answers", f"There are several answers. The first, {answer!r}, counts.")
                break
        return answer

    def encode(self, consensus: Consensus[str]) -> list[Json]:
        return [self.item({self._key: [consensus.gold]}, id=self.item_id)]

    def align(self, answer_sets: Sequence[AnswerSet[str]]) -> ChoiceTable:
        return ChoiceTable(answer_sets, Ratings.of([answer_set.answers for answer_set in answer_sets]))

    def fit(self, table: ChoiceTable) -> ChoiceModel:
        options = varying_options(self.control, table.answer_sets)
        # Where tasks mostly share their labels, people's confusions between those are worth learning.
        own_options = bool(options and len(set(chain.from_iterable(options))) > 2 * max(map(len, options)))
        coded = self._by_place(table) if own_options else table
        truths = {at: s.truth for at, s in enumerate(coded.answer_sets) if s.truth is not None}
        keys, drafts = [s.key for s in coded.answer_sets], drafts_by_row(coded.answer_sets)
        labels, _ = table.fitted = fit_labels(coded.ratings, keys, truths, drafts=drafts)
        scale = None if own_options else find_scale(self.control, self.options, labels.labels)
        return ChoiceModel(labels, scale, own_options)

    def predict(self, table: ChoiceTable, model: ChoiceModel) -> Posterior:
        if table.fitted and table.fitted[0] is model.labels:
            return table.fitted[1]
        table = self._by_place(table) if model.by_place else table
        keys = [answer_set.key for answer_set in table.answer_sets]
        return model.labels.judge(table.ratings, keys, drafts_by_row(table.answer_sets))

    def select(
        self, table: ChoiceTable, probabilities: Posterior, model: ChoiceModel
    ) -> list[Consensus[str]]:
        candidates = probabilities.candidates
        best, tied = self._choose(probabilities, model.scale)
        sizes, votes = candidates.ratings.sizes, candidates.votes
        alike = candidates.by_unit(votes * (votes - 1)) / np.maximum(sizes * (sizes - 1), 1)
        golds = list(map(candidates.ratings.values.__getitem__, candidates.label[best].tolist()))
        if model.by_place:
            golds = [
                labels_by_place(self.control, s)[at] for s, at in zip(table.answer_sets, golds, strict=True)
            ]
        consensuses = map(
            Consensus,
            table.answer_sets,
            golds,
            (1 - probabilities.probability[best]).round(9).tolist(),
            np.where(sizes > 1, alike, np.array(None)).tolist(),
            repeat(1),
            (votes[best] < sizes).astype(int).tolist(),
            tied.tolist(),
            zip(repeat(probabilities), range(len(golds)), repeat(model)),
        )
        return [self._as_chosen(c) if c.answer_set.choices else c for c in consensuses]

    def agreement(self, consensuses: Sequence[Consensus[str]]) -> Agreement:
        answer_sets = [consensus.answer_set for consensus in consensuses]
        if options := varying_options(self.control, answer_sets):
            return single_agreement(answer_sets, options, self.options.seed)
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
        detail = {"probabilities": self._probabilities(consensus)}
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

    def disputes(self, consensus: Consensus[str], slots: Sequence[Slot] = ()) -> list[Dispute]:
        found = super().disputes(consensus, slots)
        return [dispute._replace(other=self._labels(consensus)) for dispute in found]

    def listed_disputes(self, consensus: Consensus[str], slots: Sequence[Slot] = ()) -> list[Dispute]:
        if not consensus.disputed:
            return []
        bare = Slot(consensus.answer_set.answers, consensus.gold, 1 - consensus.expected_error, True)
        return super().disputes(consensus, slots or [bare])

    def votes(self, consensus: Consensus[str]) -> list[Mapping[Source, str | None]]:
        return [consensus.answer_set.answers]

    def soft_labels(self, consensus: Consensus[str]) -> list[Json]:
        settled = consensus.applied or consensus.answer_set.truth is not None
        chances = {consensus.final: 1.0} if settled else self._probabilities(consensus)
        votes, labels = consensus.answer_set.by_people, self._labels(consensus)
        others = (
            [label for label in labels if label not in chances] if len(labels) <= _MOST_SOFT_LABELS else []
        )
        rest = max(1 - sum(chances.values()), 0) / max(len(others), 1)
        return [
            {"value": label, "votes": votes.count(label), "probability": round(chances.get(label, rest), 4)}
            for label in dict.fromkeys([*chances, *votes, *others])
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
        return labels[0] if labels else None

    def _by_place(self, table: ChoiceTable) -> ChoiceTable:
        return self.align([by_place(s, labels_by_place(self.control, s)) for s in table.answer_sets])

    def _labels(self, consensus: Consensus[str]) -> Sequence[str]:
        """Those that the task offers. Without a config, those that the project uses."""
        offered = offered_paths(self.control, consensus.answer_set.task)
        if offered is not None:
            return [path[0] for path in offered]
        model: ChoiceModel = consensus.alignment[2]
        return self._listed or (() if model.by_place else model.labels.labels)

    def _probabilities(self, consensus: Consensus[str]) -> dict[str, float]:
        posterior, unit, model = consensus.alignment
        chances: dict[Any, float] = posterior.of(unit)
        if not model.by_place:
            return chances
        labels = labels_by_place(self.control, consensus.answer_set)
        return {labels[at]: chance for at, chance in chances.items() if at < len(labels)}

    def _as_chosen(self, consensus: Consensus[str]) -> Consensus[str]:
        return consensus.as_chosen(str, lambda label: label if label in self._labels(consensus) else None)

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
