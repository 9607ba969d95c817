"""Ranker: one order of a list's items, or their buckets and the order within each."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.ranking.agreement import bucket_title, ranking_agreement
from ls_consensus.kinds.ranking.alignment import RankTable
from ls_consensus.kinds.ranking.codec import UNPLACED, Ranking, decode_ranking, is_untouched, listed_items
from ls_consensus.kinds.ranking.model import RankModel, RankOdds, fit_ranks, predict_ranks
from ls_consensus.kinds.ranking.select import ranking_slots, select_ranking
from ls_consensus.kinds.repeats import expanded
from ls_consensus.records import Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, ModelSource, Reading, Slot
from ls_consensus.stats.arrays import Floats

_LONGEST_TITLE = 120


class RankingKind(Kind[Ranking, RankTable, RankModel]):
    """A slot is a pair of items, or an item's bucket. A consensus's `alignment` is a `RankSlots`."""

    name = "ranking"
    slot_name = "comparison"
    metrics = {
        "kendall_tau": Metric(
            "Kendall’s tau",
            "Pairs of items in the same order, less those reversed: 1 is perfect and 0 is chance.",
        ),
    }

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Ranking | None:
        ranking = decode_ranking(self.control, items)
        # Of two items in a plain list, the starting order is right half of the time.
        telling = ranking and (ranking.has_buckets or len(ranking.lists[0][1]) > 2)
        if (
            ranking
            and telling
            and is_untouched(self.control, ranking, list(listed_items(self.control, task)))
        ):
            note("untouched_ranker", "The Ranker is as it started, so it may not have been looked at.")
        return ranking

    def encode(self, consensus: Consensus[Ranking]) -> list[Json]:
        own = expanded(self.control.name, consensus.answer_set.repeat)
        lists = {name or own: list(items) for name, items in consensus.gold.lists}
        return [self.item({"ranker": lists}, id=self.item_id)]

    def align(self, answer_sets: Sequence[AnswerSet[Ranking]]) -> RankTable:
        return RankTable(answer_sets, self.control)

    def fit(self, table: RankTable) -> RankModel:
        model = fit_ranks(table)
        return (
            model._replace(on_pairs={}, on_buckets={}) if self.options.choice_method == "majority" else model
        )

    def predict(self, table: RankTable, model: RankModel) -> list[RankOdds]:
        return predict_ranks(table, model) if table.grids else []

    def select(
        self, table: RankTable, probabilities: list[RankOdds], model: RankModel
    ) -> list[Consensus[Ranking]]:
        return list(map(select_ranking, table.answer_sets, table.grids, probabilities))

    def slots(self, consensus: Consensus[Ranking]) -> list[Slot]:
        return list(ranking_slots(consensus))

    def score(self, pairs: Sequence[tuple[Ranking, Ranking]], model: RankModel) -> Floats:
        return np.array([(_accuracy(answer, truth), 1) for answer, truth in pairs], dtype=float)

    def agreement(self, consensuses: Sequence[Consensus[Ranking]]) -> Agreement:
        return ranking_agreement(consensuses, self.control.labels, self.options.seed)

    def disputes(self, consensus: Consensus[Ranking], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return [self._with_readings(consensus, dispute) for dispute in super().disputes(consensus, slots)]

    def soft_labels(self, consensus: Consensus[Ranking]) -> list[Json]:
        """For each pair, its order in the gold, and for each item its bucket there."""
        if consensus.answer_set.truth is not None:
            return []
        return [
            {
                "value": slot.gold,
                "items": slot.detail["items"],
                "votes": sum(
                    v == slot.gold and not isinstance(who, ModelSource) for who, v in slot.votes.items()
                ),
                "probability": round(slot.probability, 4),
            }
            for slot in ranking_slots(consensus)
        ]

    def describe(self, consensus: Consensus[Ranking], slots: Sequence[Slot]) -> View:
        order = {name: at for at, name in enumerate(self.control.labels)}
        lists = sorted(consensus.final.lists, key=lambda own: order.get(own[0], len(order)))
        line = "; ".join(
            f"{bucket_title(name)}: " * bool(name) + " > ".join(ids) for name, ids in lists if ids
        )
        titles, found = self._titles(consensus), [r.places() for r in consensus.answer_set.answers.values()]
        rows = [
            [
                titles.get(item, item),
                _place(name, at),
                [_place(*own[item]) if item in own else None for own in found],
            ]
            for name, items in lists
            for at, item in enumerate(items)
        ]
        return View(line, [slot for slot in slots if len(slot.detail["items"]) == 1], data={"ranks": rows})

    def _with_readings(self, consensus: Consensus[Ranking], dispute: Dispute) -> Dispute:
        """People know an item by its text, not by its id."""
        titles, items = self._titles(consensus), dispute.where["items"]
        one, other = (titles.get(item, item) for item in (items[0], items[-1]))
        if len(items) == 1:
            return dispute._replace(where={**dispute.where, "text": one}, other=self.control.labels or None)
        texts = {
            f"{items[0]} before {items[1]}": f"“{one}” before “{other}”",
            f"{items[1]} before {items[0]}": f"“{other}” before “{one}”",
        }
        values = sorted(texts, key=lambda value: value != dispute.gold)
        return dispute._replace(
            where={**dispute.where, "text": f"{one} / {other}"},
            readings=lambda: [Reading(v, texts[v], dispute.alternatives.get(v, ())) for v in values],
        )

    def _titles(self, consensus: Consensus[Ranking]) -> dict[str, str]:
        return {
            item: str(entry.get("title") or entry.get("body") or item)[:_LONGEST_TITLE]
            for item, entry in listed_items(self.control, consensus.answer_set.task).items()
        }


def _place(name: str, at: int) -> str:
    return bucket_title(name) if name == UNPLACED else f"{name} {at + 1}".strip()


def _accuracy(answer: Ranking, truth: Ranking) -> float:
    """The share of the truth's slots that the answer has right: its items' buckets, and the order of pairs.

    With buckets, a pair counts where both keep it in one. Without, a pair that the answer lacks is wrong.
    """
    if answer == truth:
        return 1.0
    given, true = answer.places(), truth.places()
    nowhere, right = (UNPLACED, 0), []
    if truth.has_buckets:
        right = [
            given.get(item, nowhere)[0] == true.get(item, nowhere)[0] for item in given.keys() | true.keys()
        ]
    for name, items in truth.lists:
        for (bucket, first), (beside, second) in combinations(
            [given.get(item, nowhere) for item in items], 2
        ):
            if name != UNPLACED and (bucket == beside != UNPLACED or not truth.has_buckets):
                right.append(bucket == beside != UNPLACED and first < second)
    return sum(right) / len(right) if right else float(given.keys() == true.keys())
