"""Multiple choice, nested choices and taxonomies. Each label is a slot with a yes or no from everybody."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.dawid_skene.counts import CrowdPrior
from ls_consensus.aggregation.dawid_skene.model import DawidSkene, fit_labels
from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.choices.agreement import check_no_scale, set_agreement
from ls_consensus.kinds.choices.binary_votes import BinaryVotes, SetTable
from ls_consensus.kinds.choices.codec import (
    MAX_CHOICES,
    PATH_SEPARATOR,
    Path,
    is_tree,
    listed_paths,
    paths_in,
    takes_several,
)
from ls_consensus.kinds.choices.dynamic_agreement import tick_agreement
from ls_consensus.kinds.choices.offered import offered_paths, varying_options
from ls_consensus.kinds.choices.select import TIE_MARGIN, LabelProbabilities, SetConstraints
from ls_consensus.kinds.choices.trees import Chosen, distance, leaves_of, nodes_of, with_parents
from ls_consensus.kinds.decoding import Note
from ls_consensus.options import Options
from ls_consensus.records import CONDITIONS, Control, Item, Json, Task, value_key
from ls_consensus.slots import AnswerSet, Consensus, Slot
from ls_consensus.stats.arrays import Floats, sums

_ANSWER_SETS_TO_LEARN = 50
# An answer is several ticks and blanks, and each of those is right more often than a whole answer.
_TICKERS = CrowdPrior(accuracy=0.92, answers=40, whole_answers=False)


class SetModel(NamedTuple):
    labels: DawidSkene
    in_use: int  # nodes that somebody chose
    shared: int  # answer sets with several answers
    none_occurs: bool  # whether anybody chose nothing


class ChoiceSets(Kind[Chosen, BinaryVotes, SetModel]):
    """Several labels, or paths in a tree. Each node that somebody chose is a slot."""

    name = "choices"
    slot_name = "label"

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        check_no_scale(control, options)
        self._key = value_key(control.tag)
        self._tree, self._several = is_tree(control), takes_several(control)
        # There a parent is listed exactly when all its children are, so it is no opinion of its own.
        self._parents_follow = control.tag == "choices" and control.is_on("allownested")
        limit = control.attributes.get("maxusages", "")
        self._rules = SetConstraints(
            {path: at for at, path in enumerate(listed_paths(control))},
            most=(int(limit[:9]) if limit.isdecimal() else 0) or MAX_CHOICES,
            by_votes=options.choice_method == "majority",
        )
        # Ticking nothing is an answer only where the question was surely put, and allows it.
        if control.per_region:
            is_put = not (control.inferred or control.conditions)
        else:
            is_put = bool(control.conditions) or not any(control.attributes.get(name) for name in CONDITIONS)
        self.blank_is_an_answer = (
            is_put and control.tag == "choices" and self._several and not control.is_on("required")
        )
        self._decoded: dict[tuple[Path, ...], Chosen] = {}  # so that equal answers are one object

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Chosen | None:
        own = [paths_in(item, self._key) for item in items if item.control == self.control.name]
        paths = tuple(chain.from_iterable(own if self._several else own[:1]))
        if not paths:
            explicit = bool(own) and self._several and self._key == "choices"
            return frozenset() if explicit or self.blank_is_an_answer else None
        if self._parents_follow:
            paths = leaves_of(paths)
        if not self._several and len({path[0] for path in paths} if self._parents_follow else paths) > 1:
            raise BadAnswerError(f"The control takes one choice, not {len(paths)}")
        if paths not in self._decoded:
            self._decoded[paths] = frozenset(paths)
        return self._decoded[paths]

    def encode(self, consensus: Consensus[Chosen]) -> list[Json]:
        gold = consensus.gold
        if self._parents_follow:
            gold = with_parents(
                gold, offered_paths(self.control, consensus.answer_set.task) or self._rules.place
            )
        paths = sorted(gold, key=self._rules.order)
        if not paths:
            return []
        as_paths = self._tree or any(len(path) > 1 for path in paths)
        value = {self._key: [list(path) if as_paths else path[0] for path in paths]}
        return [self.item(value, id=self.item_id)]

    def align(self, answer_sets: Sequence[AnswerSet[Chosen]]) -> BinaryVotes:
        if not self.control.attributes.get("value", "").startswith("$"):
            return BinaryVotes(answer_sets, self._rules.place)
        return BinaryVotes(
            answer_sets, (), [len(offered_paths(self.control, s.task) or ()) for s in answer_sets]
        )

    def fit(self, table: BinaryVotes) -> SetModel:
        whole, in_use = table.whole, len(table.whole.nodes) - 1
        known = table.truths(), table.copies(in_use)
        table.fitted = fit_labels(table.votes, table.keys(), *known, _TICKERS, table.drafts())
        return SetModel(
            table.fitted[0], in_use, int((whole.ratings.sizes > 1).sum()), frozenset() in whole.answers
        )

    def predict(self, table: BinaryVotes, model: SetModel) -> LabelProbabilities:
        if table.fitted and table.fitted[0] is model.labels:
            posterior, table.fitted = table.fitted[1], None  # the consensuses keep the table
        else:
            posterior = model.labels.judge(table.votes, table.keys(), table.drafts())
        chance = posterior.probability[1::2]
        # Until the project shows how rare a label is, those that nobody chose count as one.
        learnt = model.shared / (model.shared + _ANSWER_SETS_TO_LEARN)
        chance = (1 - (1 - chance) ** (1 + learnt * (table.copies(model.in_use) - 1))).round(9)
        ticked, answers = table.votes.value, len(table.whole.ratings.unit)
        right = posterior.leave_one_out(self._rules.by_votes)
        both, either = (
            sums(table.vote_answer, part, answers) for part in (right * ticked, np.maximum(ticked, 1 - right))
        )
        return LabelProbabilities(
            table, chance, np.divide(both, either, out=np.ones(answers), where=either > 0)
        )

    def select(
        self, table: BinaryVotes, probabilities: LabelProbabilities, model: SetModel
    ) -> list[Consensus[Chosen]]:
        return self._rules.consensuses(probabilities, model.none_occurs)

    def agreement(self, consensuses: Sequence[Consensus[Chosen]]) -> Agreement:
        def over(answer_sets: Sequence[AnswerSet[Chosen]]) -> Agreement:
            return set_agreement(
                SetTable(answer_sets, self.options.seed), self._rules.order, self.control, self.options
            )

        answer_sets = [consensus.answer_set for consensus in consensuses]
        if options := varying_options(self.control, answer_sets):
            return tick_agreement(answer_sets, options, self.options.seed)
        agreement = over(answer_sets)
        ticked = [each for each in answer_sets if len(each.answers) < 2 or any(each.answers.values())]
        if not self.control.inferred or len(ticked) == len(answer_sets):
            return agreement
        alpha = over(ticked).figures["alpha"].value
        without = "undefined" if alpha is None else f"{alpha:.2f}"
        note = (
            f"Nobody ticked anything in {len(answer_sets) - len(ticked):,} cases, which count as agreed. "
            f"If the question was not shown there, give --config: without them alpha is {without}."
        )
        return replace(agreement, notes=(*agreement.notes, note))

    def slots(self, consensus: Consensus[Chosen]) -> list[Slot]:
        chances, at = consensus.alignment
        chance = chances.table.on(at, chances.chance)
        gold, slots = nodes_of(consensus.gold), []
        for node in sorted(filter(None, chance), key=self._rules.order):
            name = PATH_SEPARATOR.join(node)
            votes = {
                who: name if node in nodes_of(answer) else None
                for who, answer in consensus.answer_set.answers.items()
            }
            right = chance[node] if node in gold else 1 - chance[node]
            disputed = None in votes.values()
            tied = consensus.tied and disputed and right < 0.5 + TIE_MARGIN
            detail = {"path": list(node), "probabilities": {name: chance[node]}}
            slots.append(
                Slot(
                    votes,
                    name if node in gold else None,
                    right,
                    disputed,
                    tied,
                    detail,
                    name,
                    {"label": name},
                )
            )
        return slots

    def soft_labels(self, consensus: Consensus[Chosen]) -> list[Json]:
        """Each label that somebody ticked, with the probability that it applies."""
        chances, at = consensus.alignment
        chance, truth = chances.table.on(at, chances.chance), consensus.answer_set.truth
        if truth is not None:
            chance = dict.fromkeys(chance, 0.0) | dict.fromkeys(nodes_of(truth), 1.0)
        ticks = list(map(nodes_of, consensus.answer_set.by_people))
        return [
            {
                "value": PATH_SEPARATOR.join(node),
                "votes": sum(node in ticked for ticked in ticks),
                "probability": round(chance[node], 4),
            }
            for node in sorted(filter(None, chance), key=self._rules.order)
        ]

    def score(self, pairs: Sequence[tuple[Chosen, Chosen]], model: SetModel) -> Floats:
        return np.array([(1 - distance(*pair), 1) for pair in pairs])

    def leave_one_out(self, consensuses: Sequence[Consensus[Chosen]], model: SetModel) -> Floats:
        chances: LabelProbabilities = consensuses[0].alignment[0]
        whole = chances.table.whole.ratings
        counted = whole.sizes[whole.unit] > 1
        return np.column_stack([chances.right * counted, counted])
