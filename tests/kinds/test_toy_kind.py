"""A whole new kind in one file: with a line in the registry, it passes the shared suite and is reported."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest

from ls_consensus import Options, analyze
from ls_consensus.agreement.categorical import answer_ratings, nominal_agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Kind
from ls_consensus.kinds.delivery import Exporter
from ls_consensus.kinds.registry import KINDS, Registration
from ls_consensus.report.files import write_outputs
from ls_consensus.report.task_data import TaskData
from ls_consensus.slots import Consensus, Slot, SlotTable
from tests.kinds.contract.cases import HEADLINES, MIXED, Case, each
from tests.kinds.contract.test_gold import *  # noqa: F403
from tests.kinds.contract.test_models import *  # noqa: F403
from tests.kinds.contract.test_review import *  # noqa: F403


@dataclass(eq=False)
class ColourTable(SlotTable):
    votes: list[Counter]  # each answer set is one slot


def palette(delivery):
    yield "gold.txt", "".join(f"{gold.items[0].value['color']}\n" for gold in delivery.tasks)


class ColourKind(Kind):
    """A colour such as "#ff0000". The model is how often two people differ."""

    name, slot_name = "colours", "colour"
    formats = {"palette": Exporter("Palette", "txt", "colours", palette, with_report=True)}  # noqa: RUF012

    def decode(self, items, task, note):
        colours = [item.value.get("color") for item in items if item.control == self.control.name]
        if not all(isinstance(colour, str) for colour in colours):
            raise BadAnswerError("A colour must be text")
        return colours[0] if colours else None

    def align(self, answer_sets):
        return ColourTable(answer_sets, [Counter(each.answers.values()) for each in answer_sets])

    def fit(self, table):
        return fmean([0.1, *(1 - alike(votes) for votes in table.votes if votes.total() > 1)])

    def predict(self, table, model):
        return [{colour: n / (votes.total() + model) for colour, n in votes.items()} for votes in table.votes]

    def select(self, table, probabilities, model):
        consensuses = []
        for answer_set, votes, chances in zip(table.answer_sets, table.votes, probabilities, strict=True):
            gold, *equals = sorted(colour for colour in votes if votes[colour] == max(votes.values()))
            counts = {"size": 1, "disputed": int(len(votes) > 1), "tied": bool(equals)}
            consensuses.append(
                Consensus(answer_set, gold, 1 - chances[gold], alike(votes), **counts).as_chosen(str)
            )
        return consensuses

    def slots(self, consensus):
        c = consensus
        return [Slot(c.answer_set.answers, c.gold, 1 - c.expected_error, bool(c.disputed), c.tied)]

    def encode(self, consensus):
        return [self.item({"color": consensus.gold}, id=self.item_id)]

    def score(self, pairs, model):
        return np.array([(answer == truth, 1) for answer, truth in pairs], dtype=float)

    def agreement(self, consensuses):
        answer_sets = [consensus.answer_set for consensus in consensuses]
        colours = sorted({colour for each in answer_sets for colour in each.answers.values()})
        return nominal_agreement(answer_ratings(answer_sets, colours, self.options.seed))


def alike(votes):
    pairs = [one == other for one, other in combinations(votes.elements(), 2)]
    return fmean(pairs) if pairs else None


@pytest.fixture
def case(monkeypatch):
    monkeypatch.setitem(KINDS, "colours", Registration(__name__, "ColourKind", ("color",)))
    monkeypatch.setitem(HEADLINES, "colours", ["alpha"])
    return Case("colours", "Color", each("color", "#ff0000", "#00ff00", "#0000ff"))


def test_it_is_in_the_result_and_the_stopping_decision(case):
    document = analyze(case.project((0, 0, 0), (0, 1)), Options(max_annotators=5)).to_json()
    agreed, split = document["tasks"]
    assert (document["controls"]["answer"]["kind"], agreed["decision"]) == ("colours", "done")
    assert (split["decision"], split["reason"]) == (
        "more",
        "the colour is tied; another opinion is worth its cost",
    )
    assert [reading["value"] for reading in split["disputes"][0]["alternatives"]] == ["#ff0000", "#00ff00"]
    assert document["annotators"][2]["controls"]["answer"]["gold"]["accuracy"]["value"] == 1


def test_it_is_in_the_report_and_the_files(case, tmp_path):
    result = analyze(case.project(*MIXED))
    write_outputs(result, tmp_path)
    assert "Krippendorff’s alpha" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "gold.txt").read_text().startswith("#ff0000\n")
    assert "#ff0000" in (tmp_path / "tasks.csv").read_text(encoding="utf-8")
    pages, first = TaskData(result), result.tasks[0]
    [part] = pages.to_json(first, pages.slotted(first))["parts"]
    assert part["slots"][0][0] == "#ff0000"
