"""Multiple choice, nested choices and taxonomies. Each label is a slot with a yes or no from everybody."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Agreement, Kind, Note, Sheet, Slot, Verdict
from ls_consensus.kinds.choices.answers import (
    MAX_CHOICES,
    PATH_SEPARATOR,
    Path,
    is_tree,
    listed_paths,
    paths_in,
    takes_several,
)
from ls_consensus.kinds.choices.set_figures import check_no_scale, set_agreement
from ls_consensus.kinds.choices.set_gold import TIE_MARGIN, Chances, SetRules
from ls_consensus.kinds.choices.ticks import SetTable, Ticks
from ls_consensus.kinds.choices.trees import Chosen, distance, nodes_of
from ls_consensus.options import Options
from ls_consensus.records import CONDITIONS, Control, Item, Json, Task, value_key
from ls_consensus.stats.arrays import Floats, Ints, sums
from ls_consensus.stats.label_model import Crowd, LabelModel, fit_labels
from ls_consensus.stats.label_posterior import Posterior
from ls_consensus.stats.ratings import Ratings

_SHEETS_TO_LEARN = 50
# An answer is several ticks and blanks, and each of those is right more often than a whole answer.
_TICKERS = Crowd(accuracy=0.92, answers=40)


class SetModel(NamedTuple):
    labels: LabelModel
    in_use: int  # nodes that somebody chose
    shared: int  # sheets with several answers
    none_occurs: bool  # whether anybody chose nothing


class ChoiceSets(Kind[Chosen, SetModel]):
    name = "choices"
    slot_name = "label"

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        check_no_scale(control, options)
        self._key = value_key(control.tag)
        self._tree, self._several = is_tree(control), takes_several(control)
        limit = control.attributes.get("maxusages", "")
        self._rules = SetRules(
            {path: at for at, path in enumerate(listed_paths(control))},
            most=(int(limit[:9]) if limit.isdecimal() else 0) or MAX_CHOICES,
            by_votes=options.choice_method == "majority",
        )
        # Ticking nothing is an answer only where the question was surely put, and allows it.
        self._none_is_an_answer = (
            control.tag == "choices"
            and self._several
            and not control.is_on("required")
            and not any(control.attributes.get(condition) for condition in CONDITIONS)
        )
        self._decoded: dict[tuple[Path, ...], Chosen] = {}  # so that equal answers are one object

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Chosen | None:
        own = [paths_in(item, self._key) for item in items if item.control == self.control.name]
        paths = tuple(chain.from_iterable(own if self._several else own[:1]))
        if not paths:
            explicit = bool(own) and self._several and self._key == "choices"
            return frozenset() if explicit or self._none_is_an_answer else None
        if not self._several and len(paths) > 1:
            raise BadAnswerError(f"The control takes one choice, not {len(paths)}")
        if paths not in self._decoded:
            self._decoded[paths] = frozenset(paths)
        return self._decoded[paths]

    def encode(self, sheet: Sheet[Chosen], verdict: Verdict[Chosen]) -> list[Json]:
        paths = sorted(verdict.gold, key=self._rules.order)
        if not paths:
            return []
        as_paths = self._tree or any(len(path) > 1 for path in paths)
        value = {self._key: [list(path) if as_paths else path[0] for path in paths]}
        return [self.item(value, id=self.item_id)]

    def fit(self, sheets: Sequence[Sheet[Chosen]]) -> tuple[SetModel, list[Verdict[Chosen]]]:
        ticks = Ticks(sheets, self._rules.place)
        table, ballots = ticks.table, ticks.ballots()
        in_use = len(table.nodes) - 1
        labels, posterior = fit_labels(
            ballots[0], ticks.keys(), ticks.truths(), ticks.copies(in_use), _TICKERS
        )
        model = SetModel(labels, in_use, int((table.ratings.sizes > 1).sum()), frozenset() in table.answers)
        return model, self._verdicts(ticks, ballots, posterior, model)

    def judge(self, sheets: Sequence[Sheet[Chosen]], model: SetModel) -> list[Verdict[Chosen]]:
        ticks = Ticks(sheets, self._rules.place)
        ballots = ticks.ballots()
        return self._verdicts(ticks, ballots, model.labels.judge(ballots[0], ticks.keys()), model)

    def agreement(self, sheets: Sequence[Sheet[Chosen]], verdicts: Sequence[Verdict[Chosen]]) -> Agreement:
        table = SetTable(sheets, self.options.seed)
        return set_agreement(table, self._rules.order, self.control, self.options)

    def slots(self, sheet: Sheet[Chosen], verdict: Verdict[Chosen]) -> list[Slot]:
        chances, at = verdict.working
        chance = chances.ticks.on(at, chances.chance)
        gold, slots = nodes_of(verdict.gold), []
        for node in sorted(filter(None, chance), key=self._rules.order):
            name = PATH_SEPARATOR.join(node)
            votes = {who: name if node in nodes_of(answer) else None for who, answer in sheet.answers.items()}
            right = chance[node] if node in gold else 1 - chance[node]
            disputed = None in votes.values()
            tied = verdict.tied and disputed and right < 0.5 + TIE_MARGIN
            detail = {"path": list(node), "probabilities": {name: chance[node]}}
            slots.append(Slot(votes, name if node in gold else None, right, disputed, tied, detail))
        return slots

    def error(self, answer: Chosen, reference: Chosen) -> float:
        return distance(answer, reference)

    def held_out(
        self, sheets: Sequence[Sheet[Chosen]], verdicts: Sequence[Verdict[Chosen]], model: SetModel
    ) -> Floats:
        if not sheets:
            return np.zeros((0, 2))
        chances = verdicts[0].working[0]
        if chances.ticks.sheets != sheets:
            chances = self.judge(sheets, model)[0].working[0]
        whole = chances.ticks.table.ratings
        counted = whole.sizes[whole.unit] > 1
        return np.column_stack([chances.right * counted, counted])

    def _verdicts(
        self, ticks: Ticks, ballots: tuple[Ratings, Ints], posterior: Posterior, model: SetModel
    ) -> list[Verdict[Chosen]]:
        chance = posterior.probability[1::2]
        # Until the project shows how rare a label is, those that nobody chose count as one.
        learnt = model.shared / (model.shared + _SHEETS_TO_LEARN)
        chance = (1 - (1 - chance) ** (1 + learnt * (ticks.copies(model.in_use) - 1))).round(9)
        ticked, answer, answers = ballots[0].value, ballots[1], len(ticks.table.ratings.unit)
        right = posterior.held_out(self._rules.by_votes)
        both, either = (
            sums(answer, part, answers) for part in (right * ticked, np.maximum(ticked, 1 - right))
        )
        alike = np.divide(both, either, out=np.ones(answers), where=either > 0)
        return self._rules.verdicts(Chances(ticks, chance, alike), ballots, model.none_occurs)
