"""A model's transcript as a witness, and as the draft that people edit."""

import random

import pytest

from ls_consensus import Options
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet, Draft, ModelSource
from tests.support.prose import WORDS

KIND = TextKind(Control("answer", "textarea", "item"), Options())
MODEL = ModelSource.of("asr")
RIGHT, WRONG = (
    "she took the horse from the garden that morning",
    "she took the house from the garden that morning",
)


def answer_set(task, texts, draft=None):
    answers = {who: KIND.read([text]) for who, text in sorted(texts.items())}
    drafts = dict.fromkeys(answers, Draft(MODEL, KIND.read([draft]))) if draft else {}
    return AnswerSet(Task(task, {}), answers, drafts=drafts)


def witnessed(people, model):
    """A model of a project in which simulated sources replace words at these rates."""
    draw, project = random.Random(0), []
    for task in range(80):
        words = draw.choices(WORDS, k=15)
        rates = {"a": people, "b": people, MODEL: model}
        texts = {
            who: " ".join(draw.choice(WORDS) if draw.random() < rate else w for w in words)
            for who, rate in rates.items()
        }
        project.append(answer_set(task, texts))
    return KIND.learn(project)[0]


def consensus(texts, draft=None, model=None):
    return KIND.consolidate([answer_set("new", texts, draft)], model or KIND.learn([])[0])[0]


@pytest.mark.parametrize(("one", "other"), [(RIGHT, WRONG), (WRONG, RIGHT)])
class TestWitness:
    def test_it_settles_a_tie(self, one, other):
        assert consensus({"a": one, "b": other, MODEL: one}).gold.text == one

    def test_its_reliability_is_learnt(self, one, other):
        texts = {"a": one, MODEL: other}
        assert consensus(texts, model=witnessed(people=0.25, model=0.01)).gold.text == other
        assert consensus(texts, model=witnessed(people=0.02, model=0.3)).gold.text == one

    def test_it_does_not_overrule_careful_people(self, one, other):
        assert consensus({"a": one, "b": one, MODEL: other}, model=witnessed(0.02, 0.1)).gold.text == one


def test_a_model_s_capitals_stay_out_of_the_gold():
    texts = {"a": "We saw Anna. I went to hxr house.", "b": "We saw Anna. I went to hyr house."}
    assert (
        consensus(texts | {MODEL: "WE SAW ANNA I WENT TO HER HOUSE"}).gold.text
        == "We saw Anna. I went to her house."
    )


@pytest.mark.parametrize(("draft", "mended"), [(RIGHT, WRONG), (WRONG, RIGHT)])
def test_one_correction_beats_those_who_left_the_draft_alone(draft, mended):
    assert consensus({"a": draft, "b": draft, "c": mended}, draft).gold.text == mended
    assert consensus({"a": draft, "b": draft, "c": mended}).gold.text == draft


def test_leaving_a_draft_alone_is_weak_evidence():
    texts = {"a": RIGHT, "b": RIGHT}
    assert consensus(texts, RIGHT).expected_error > consensus(texts).expected_error


def test_a_passage_deleted_from_the_draft_needs_review():
    draft = f"{RIGHT}. Thank you all for watching this video."
    result = consensus({"a": draft, "b": f"{RIGHT}."}, draft)
    assert result.gold.text in (draft, f"{RIGHT}.")
    assert "rests on one person" in result.review_reason


def test_whoever_never_edits_scores_worst():
    draft = "she look the house from the pardon that morning"
    edits = {"idle": draft, "b": WRONG, "c": draft.replace("house", "horse").replace("look", "took")}
    model, consensuses = KIND.learn([answer_set(1, edits, draft)])
    b, c, idle = KIND.leave_one_out(consensuses, model)[:, 0]
    assert idle < min(b, c)
