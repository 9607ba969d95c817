"""Multiple choice, nested choices and taxonomies. Each label is a slot with a yes or no from everybody."""

from collections.abc import Mapping, Sequence
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Agreement, Kind, Note, Sheet, Slot, Verdict
from ls_consensus.kinds.choices.answers import (
    MAX_CHOICES,
    PATH_SEPARATOR,
    Path,
    is_on,
    is_tree,
    item_id,
    paths_in,
    takes_several,
)
from ls_consensus.kinds.choices.set_figures import check_no_scale, set_agreement
from ls_consensus.kinds.choices.ticks import Ticks
from ls_consensus.kinds.choices.trees import ROOT, Chosen, distance, nodes_of, settle
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.stats.bootstrap import Floats
from ls_consensus.stats.label_model import LabelModel, fit_labels
from ls_consensus.stats.label_posterior import Posterior

# An evenly split label is tied while its probability stays this close to a half.
_TIE_MARGIN = 0.1
_CONDITIONS = ("visiblewhen", "whentagname", "whenlabelvalue", "whenchoicevalue")
_SHEETS_TO_LEARN = 50


class SetModel(NamedTuple):
    labels: LabelModel
    in_use: int  # nodes that somebody chose
    shared: int  # sheets with several answers


class ChoiceSets(Kind[Chosen, SetModel]):
    """A verdict's `working` holds each label's probability. ROOT stands for those that nobody chose."""

    name = "choices"
    slot_name = "label"

    def __init__(self, control: Control, options: Options) -> None:
        super().__init__(control, options)
        check_no_scale(control, options)
        self._key = "taxonomy" if control.tag == "taxonomy" else "choices"
        self._tree, self._several = is_tree(control), takes_several(control)
        listed = () if control.inferred else control.paths or [(label,) for label in control.labels]
        self._place = {path: at for at, path in enumerate(listed)}
        limit = control.attributes.get("maxusages", "")
        self._most = (int(limit) if limit.isdecimal() else 0) or MAX_CHOICES
        # Ticking nothing is an answer only where the question was surely put, and allows it.
        self._none_is_an_answer = (
            control.tag == "choices"
            and self._several
            and not is_on(control, "required")
            and not any(control.attributes.get(condition) for condition in _CONDITIONS)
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
        paths = sorted(verdict.gold, key=self._order)
        if not paths:
            return []
        as_paths = self._tree or any(len(path) > 1 for path in paths)
        value = {self._key: [list(path) if as_paths else path[0] for path in paths]}
        return [self.item(value, id=item_id(self.control.name))]

    def fit(self, sheets: Sequence[Sheet[Chosen]]) -> tuple[SetModel, list[Verdict[Chosen]]]:
        ticks = Ticks(sheets, self._place)
        in_use = len(set(chain.from_iterable(ticks.nodes)) - {ROOT})
        labels, posterior = fit_labels(ticks.units, ticks.keys, ticks.truths(), ticks.copies(in_use))
        model = SetModel(labels, in_use, sum(len(sheet.answers) > 1 for sheet in sheets))
        return model, self._verdicts(ticks, posterior, model)

    def judge(self, sheets: Sequence[Sheet[Chosen]], model: SetModel) -> list[Verdict[Chosen]]:
        ticks = Ticks(sheets, self._place)
        return self._verdicts(ticks, model.labels.judge(ticks.units, ticks.keys), model)

    def agreement(self, sheets: Sequence[Sheet[Chosen]], verdicts: Sequence[Verdict[Chosen]]) -> Agreement:
        return set_agreement(sheets, list(self._place), self.control, self.options)

    def slots(self, sheet: Sheet[Chosen], verdict: Verdict[Chosen]) -> list[Slot]:
        gold, slots = nodes_of(verdict.gold), []
        for node in sorted(filter(None, verdict.working), key=self._order):
            name, chance = PATH_SEPARATOR.join(node), verdict.working[node]
            votes = {who: name if node in nodes_of(answer) else None for who, answer in sheet.answers.items()}
            right = chance if node in gold else 1 - chance
            tied = verdict.tied and None in votes.values() and right < 0.5 + _TIE_MARGIN
            detail = {"path": list(node), "probabilities": {name: chance}}
            slots.append(
                Slot(votes, name if node in gold else None, right, None in votes.values(), tied, detail)
            )
        return slots

    def error(self, answer: Chosen, reference: Chosen) -> float:
        return distance(answer, reference)

    def held_out(
        self, sheets: Sequence[Sheet[Chosen]], verdicts: Sequence[Verdict[Chosen]], model: SetModel
    ) -> Floats:
        ticks = Ticks(sheets, self._place)
        posterior = model.labels.judge(ticks.units, ticks.keys)
        ratings = posterior.slate.ratings
        right = posterior.held_out(by_votes=self.options.choice_method == "majority")
        ticked = np.array(ratings.values, dtype=bool)[ratings.value]
        answer, counted = ticks.answer_of(ratings.unit)
        both = np.bincount(answer, right * ticked, len(counted))
        either = np.bincount(answer, np.where(ticked, 1, 1 - right), len(counted))
        alike = np.divide(both, either, out=np.ones(len(counted)), where=either > 0)
        return np.column_stack([alike * counted, counted])

    def _order(self, path: Path) -> tuple[int, Path]:
        return self._place.get(path, len(self._place)), path

    def _verdicts(self, ticks: Ticks, posterior: Posterior, model: SetModel) -> list[Verdict[Chosen]]:
        slate = posterior.slate
        ticked = np.array(slate.ratings.values, dtype=bool)[slate.label]
        votes = slate.by_unit(slate.votes * ticked)
        # Where everybody said one thing, the other may be no candidate at all.
        unticked = 1 - slate.by_unit(posterior.probability * ~ticked)
        # Until the project shows how rare a label is, those that nobody chose count as one.
        learnt = model.shared / (model.shared + _SHEETS_TO_LEARN)
        missed = 1 - (1 - unticked) ** (1 + learnt * (ticks.copies(model.in_use) - 1))
        chance = np.where(votes > 0, slate.by_unit(posterior.probability * ticked), missed)
        chances = iter(chance.round(9).tolist())
        shares = iter((votes / slate.ratings.sizes).tolist())
        return [
            self._verdict(
                sheet, dict(zip(nodes, chances, strict=False)), dict(zip(nodes, shares, strict=False))
            )
            for sheet, nodes in zip(ticks.sheets, ticks.nodes, strict=True)
        ]

    def _verdict(
        self, sheet: Sheet[Chosen], chance: Mapping[Path, float], share: Mapping[Path, float]
    ) -> Verdict[Chosen]:
        answers = list(sheet.answers.values())
        support = share if self.options.choice_method == "majority" else chance
        gold = self._gold(answers, support, share)
        kept = nodes_of(gold)
        wrong = sum(1 - p if node in kept else p for node, p in chance.items())
        either = len(kept) + sum(p for node, p in chance.items() if node not in kept)
        error = wrong / either if kept else 1 - float(np.prod([1 - p for p in chance.values()]))
        disputed = [node for node, part in share.items() if 0 < part < 1]
        tied = any(_is_tied(node, kept, support, share) for node in disputed)
        size = len(kept.union(disputed))
        return Verdict(gold, round(error, 9), _similarity(answers), size, len(disputed), tied, chance)

    def _gold(
        self, answers: Sequence[Chosen], support: Mapping[Path, float], share: Mapping[Path, float]
    ) -> Chosen:
        given = [node for node in share if node]
        # Label Studio cannot show a label that the config no longer has.
        nodes = [node for node in given if node in self._place] or given
        unanimous = answers.count(answers[0]) == len(answers)
        if unanimous and len(nodes) == len(given) and len(answers[0]) <= self._most:
            return answers[0]
        rank = {node: at for at, node in enumerate(sorted(nodes, key=self._order))}

        def merit(node: Path) -> tuple[float, float, int]:
            return support[node], share[node], -rank[node]

        eligible = {node: 1.0 if share[node] == 1 else support[node] for node in nodes}
        return settle(answers, eligible, merit, min(self._most, max(map(len, answers))))


def _is_tied(node: Path, kept: Chosen, support: Mapping[Path, float], share: Mapping[Path, float]) -> bool:
    """Whether the node split people evenly, or lost narrowly to a sibling with as many votes."""
    if share[node] == 0.5 and abs(support[node] - 0.5) < _TIE_MARGIN:
        return True
    rivals = (other for other in kept if other[:-1] == node[:-1] and share[other] == share[node])
    return node not in kept and any(support[other] - support[node] < _TIE_MARGIN for other in rivals)


def _similarity(answers: Sequence[Chosen]) -> float | None:
    if len(answers) < 2:
        return None
    counts = {answer: answers.count(answer) for answer in answers}
    apart = sum(counts[one] * counts[other] * distance(one, other) for one, other in combinations(counts, 2))
    return round(1 - 2 * apart / (len(answers) * (len(answers) - 1)), 12)
