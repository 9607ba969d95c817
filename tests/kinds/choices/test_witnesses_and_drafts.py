"""Simulated people, models and editors, on labels, sets of labels and numbers."""

import random
from statistics import mean

import pytest

from ls_consensus import Options
from ls_consensus.kinds.registry import kind_for
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet, Draft, ModelSource

MODEL = ModelSource.of("m")
KINDS = {
    "label": (Control("answer", "choices", "item"), lambda rng: rng.choice("abcd")),
    "set": (
        Control("answer", "choices", "item", attributes={"choice": "multiple"}),
        lambda rng: frozenset((label,) for label in rng.sample("abcdef", 2)),
    ),
    "number": (Control("answer", "number", "item"), lambda rng: float(rng.randrange(40))),
}


class Simulation:
    def __init__(self, name):
        control, self._any = KINDS[name]
        self.kind, self.rng = kind_for(control, Options()), random.Random(0)
        self.truths = [self._any(self.rng) for _ in range(500)]

    def answers(self, accuracy):
        return [true if self.rng.random() < accuracy else self._any(self.rng) for true in self.truths]

    def error(self, sources, drafts=None):
        answer_sets = [
            AnswerSet(
                Task(at, {}),
                {who: answers[at] for who, answers in sources.items()},
                drafts=dict.fromkeys(sources, Draft(MODEL, drafts[at])) if drafts else {},
            )
            for at in range(len(self.truths))
        ]
        model, self.consensuses = self.kind.learn(answer_sets)
        [alone] = self.kind.consolidate(answer_sets[7:8], model)
        assert alone.expected_error == pytest.approx(self.consensuses[7].expected_error)
        golds = [consensus.gold for consensus in self.consensuses]
        return self.kind.errors(list(zip(golds, self.truths, strict=True)), model).mean()

    def expected_error(self):
        return mean(consensus.expected_error for consensus in self.consensuses)


@pytest.fixture(params=KINDS)
def sim(request):
    return Simulation(request.param)


def test_a_strong_model_helps_and_a_useless_one_neither_harms_nor_reassures(sim):
    people = {"ana": sim.answers(0.75), "bo": sim.answers(0.65), "cy": sim.answers(0.55)}
    alone, doubt = sim.error(people), sim.expected_error()
    assert sim.error({**people, MODEL: sim.answers(0.93)}) < 0.6 * alone
    assert sim.error({**people, MODEL: sim.answers(0)}) < alone + 0.005
    assert sim.expected_error() > 0.9 * doubt


def test_one_careful_correction_beats_two_people_who_left_the_draft_alone(sim):
    drafts = sim.answers(0.7)

    def editor(care):
        return [true if sim.rng.random() < care else d for true, d in zip(sim.truths, drafts, strict=True)]

    editors = {"careful": editor(0.9), "hasty": editor(0.3), "idle": drafts}
    assert sim.error(editors, drafts) < 0.4 * sim.error(editors)


def test_people_who_never_edit_add_little_confidence(sim):
    drafts = sim.answers(0.7)
    careful = [true if sim.rng.random() < 0.8 else d for true, d in zip(sim.truths, drafts, strict=True)]
    two = sim.error({"careful": careful, "idle": drafts}, drafts)
    assert sim.error({"careful": careful, **dict.fromkeys("xyz", drafts)}, drafts) < two + 0.01
