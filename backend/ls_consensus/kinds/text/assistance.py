"""Evidence where a model took part: as a witness whose transcript votes, or as the draft that people edited.

A model is judged by the words on which people agree among themselves, so their own mistakes do not count
against it. An editor is judged by how many of the others' corrections they made too.
"""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.text.batch import Batch
from ls_consensus.kinds.text.matrix import NO_WORD
from ls_consensus.kinds.text.network import Features
from ls_consensus.slots import ModelSource
from ls_consensus.stats.arrays import Bools, Floats, Ints, highest, sums
from ls_consensus.stats.leave_one_out import Entries, LeaveOneOutSums
from ls_consensus.stats.shrinkage import shrink

# Each rate's value without evidence, and the number of words that this is worth.
_PRIORS = {
    "against_agreed": (0.08, 30),  # a model differs where several people agree
    "against_each": (0.2, 30),  # it differs from any one person
    "against_all": (0.15, 10),  # it sides with nobody where people differ
    "people_differ": (0.2, 30),  # two people differ, on the tasks that it answers
    "edits": (0.05, 30),  # an editor changes a word
    "catches": (0.4, 5),  # they change a word that another changed
    "seconded": (0.3, 5),  # another made the same change
}
_AROUND = 3  # slots to either side


def is_assisted(batch: Batch) -> Bools:
    """For each answer set, whether it has a model's answer or an edited draft."""
    return np.array(
        [bool(one.changed) or ModelSource in map(type, one.annotators) for one in batch.alignments],
        dtype=bool,
    )


def learn_assistance(
    batches: Sequence[Batch], places: Sequence[Ints], people: Sequence[Ints]
) -> LeaveOneOutSums:
    """By source, the count and the total of each rate. `people` numbers each batch's rows."""
    parts: list[Entries] = []
    for batch, own_places, own_people in zip(batches, places, people, strict=True):
        if is_assisted(batch).any():
            parts.append((own_places[batch.matrix.row_set], own_people, *AssistedVotes(batch).counts()))
            batch.matrix.shed()
    return LeaveOneOutSums.of(parts, 2 * len(_PRIORS))


class AssistedVotes:
    """A batch's votes by their origin. Arrays run over votes."""

    def __init__(self, batch: Batch) -> None:
        self._matrix = matrix = batch.matrix
        drafted, changed = np.zeros(matrix.rows, dtype=bool), np.zeros(len(matrix.cell_row), dtype=bool)
        for first, alignment in zip(matrix.first_row.tolist(), batch.alignments, strict=False):
            for row, cells in alignment.changed.items():
                drafted[first + row] = True
                changed[matrix.first_cell[first + row] : matrix.first_cell[first + row + 1]] = cells
        models = np.array([isinstance(who, ModelSource) for who in batch.annotators], dtype=bool)
        self.by_model, self.changed = models[matrix.vote_row], changed[matrix.vote_cell]
        self.left_alone = drafted[matrix.vote_row] & ~self.changed

    def counts(self) -> list[Floats]:
        """For each row, the count and the total of each rate, in order."""
        matrix, option, slot = self._matrix, self._matrix.vote_option, self._matrix.vote_slot
        support = matrix.per_option(~self.by_model)
        people, own = matrix.per_slot(support)[slot], support[option]
        agreed = highest(matrix.option_slot, support, matrix.slots)[slot] == people
        alike = (matrix.per_slot(support**2)[slot] - people) / np.maximum(people * (people - 1), 1)
        # Where no person has a word and the model has none either, there is nothing to judge it by.
        spoken = matrix.per_slot(support * (matrix.option_word != NO_WORD))[slot] * 2 >= people
        model = self.by_model & (people > 0) & (spoken | (matrix.vote_word != NO_WORD))
        edited, changes = self.changed | self.left_alone, matrix.per_option(self.changed)
        others = matrix.per_slot(changes)[slot] - self.changed
        editors = matrix.per_slot(matrix.per_option(edited))[slot]
        rates = [
            (model & agreed & (people > 1), own == 0),
            (model, 1 - own / np.maximum(people, 1)),
            (model & ~agreed, own == 0),
            (model & (people > 1), 1 - alike),
            (edited, self.changed),
            (edited & (others > 0), self.changed),
            (self.changed & (editors > 1), changes[option] > 1),
        ]
        return [matrix.per_row(part) for cases, hits in rates for part in (cases * hits, cases)]

    def features(self, elsewhere: Sequence[Floats], weight: Floats, scores: Floats) -> Features:
        """Of each option. `elsewhere` has each row's `counts` on other tasks, and `weight` its ability."""
        matrix, row, slot = self._matrix, self._matrix.vote_row, self._matrix.option_slot
        own = self.counts()
        features: dict[str, Floats | Bools] = {"unassisted_score": scores}
        rates = {}
        for number, (name, (prior, worth)) in enumerate(_PRIORS.items()):
            hits, cases = 2 * number, 2 * number + 1
            # A long recording is itself most of the evidence.
            rates[name] = shrink(elsewhere[hits] + own[hits], elsewhere[cases] + own[cases], prior, worth)[
                row
            ]
        rates["here"] = shrink(own[2], own[3], 0.2, 3)[row]
        rates["evidence"] = (1 + elsewhere[1] + own[1])[row]
        models = np.maximum(sums(matrix.vote_slot, self.by_model, matrix.slots), 1)
        for name in ("against_agreed", "against_each", "against_all", "people_differ", "here", "evidence"):
            of_models = matrix.per_slot(matrix.per_option(np.log(rates[name]) * self.by_model))
            features[f"model_{name}"] = (of_models / models)[slot]
        lead = np.log(rates["people_differ"] / rates["against_each"])
        missed = -np.log(1.02 - rates["catches"])
        for name, votes in {
            "models": self.by_model,
            "model_trust": -np.log(rates["against_agreed"]) * self.by_model,
            "model_lead": lead * self.by_model,
            "people": ~self.by_model & ~self.left_alone,
            "people_weight": weight[row] * (~self.by_model & ~self.left_alone),
            "changes": self.changed,
            "change_seconded": np.log(rates["seconded"]) * self.changed,
            "change_rate": np.log(rates["edits"]) * self.changed,
            "left_alone": self.left_alone,
            "left_alone_care": missed * self.left_alone,
            "left_alone_edits": np.sqrt(rates["edits"]) * self.left_alone,
        }.items():
            total = matrix.per_option(votes)
            features[f"own_{name}"], features[f"rival_{name}"] = total, matrix.per_slot(total)[slot] - total
        # A model that has lost the thread errs in runs.
        alone = matrix.per_slot((features["own_models"] > 0) & (matrix.per_option(~self.by_model) == 0))
        before = np.append(0, np.cumsum(alone))
        low = np.maximum(slot - _AROUND, matrix.first_slot[matrix.slot_set[slot]])
        high = np.minimum(slot + _AROUND + 1, matrix.first_slot[matrix.slot_set[slot] + 1])
        features["model_alone_around"] = before[high] - before[low] - alone[slot]
        return features
