"""Speaker turns, line breaks, timestamps and markup survive, and are disputed apart from the words."""

import random
import re
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus import analyze, assemble
from ls_consensus.slots import SlotChoice
from tests.support.build import project, transcribed
from tests.support.prose import WORDS, mistyped


def topics(assembly):
    return sorted(dispute.where["about"] for dispute in assembly.disputes)


@pytest.mark.parametrize(
    ("marked", "plain", "about"),
    [
        ("S1: are you ready S2: yes I am", "S1: are you ready yes I am", ["speaker"]),
        ("Speaker 1: Ready?\nSpeaker 2: Yes, I am.", "Speaker 1: Ready, yes I am.", ["speaker"]),
        ("Anna: Bist du da?\nDr. Weber: Ja.", "Anna: Bist du da? Ja.", ["speaker"]),
        ("Anna: are you ready Ben: yes I am", "Anna: are you ready yes I am", ["speaker"]),
        ("[S1] ready [S2] yes", "[S1] ready yes", ["speaker"]),
        ("甲：你好吗？\n乙：我很好。", "甲：你好吗？我很好。", ["speaker"]),
        ("S1: are you ready S2: yes I am", "are you ready yes I am", []),
        ("Dear Sir,\nI wrote\n\nin May.", "Dear Sir, I wrote in May.", ["line_break"] * 2),
        ("[00:00:01] We left. [00:00:09]\nIt rained.", "We left.\nIt rained.", []),
        ("S1 [00:01]: We left.\nS2 [00:04]: Why?", "S1: We left.\nS2: Why?", []),
        ("the <del>old</del> mill", "the old mill", ["markup"]),
        ("the [del]old grey[/del] mill", "the old grey mill", ["markup"]),
        ('<hi rend="b">The <i>old</i> mill,</hi> he said.', "The old mill, he said.", ["markup"] * 2),
        ("our m<ex>aste</ex>r came", "our master came", ["markup"]),
        ("это <del>старая</del> мельница", "это старая мельница", ["markup"]),
        ("那是<del>旧</del>磨坊", "那是旧磨坊", ["markup"]),
    ],
)
def test_a_mark_of_one_person_in_two_survives_and_the_words_agree(marked, plain, about):
    for order in permutations([marked, plain]):
        assembly = assemble(order)
        assert (assembly.text, assembly.agreement, topics(assembly)) == (marked, 1, about)
        assert any(slot.disputed for slot in assembly.slots) == bool(about)


@pytest.mark.parametrize(
    "texts",
    [
        ("S1: are you ready S2: yes I am", "S1: are you ready yes S2: I am"),
        ("S1: are you ready S2: yes I am", "S1: are you ready S3: yes I am"),
        ("S1: Ready?\nS2: Yes.", "Anna: Ready?\nBen: Yes."),
        ("we came to the\nold mill at noon", "we came to the old\nmill at noon"),
        ("the <del>old grey</del> mill", "the old <del>grey mill</del>"),
        ("Note: wet\nDate: May", "Note wet\nDate May"),
    ],
)
def test_rival_marks_give_one_of_them(texts):
    assert assemble(texts).text in texts


def test_a_mark_of_one_person_in_three_is_outvoted_but_listed():
    plain = "S1: the old mill is gone"
    for marked, about in [
        ("S1: the old mill S2: is gone", "speaker"),
        ("S1: the <i>old</i> mill is gone", "markup"),
    ]:
        assembly = assemble([marked, plain, plain])
        assert (assembly.text, topics(assembly)) == (plain, [about])


def test_a_turn_takes_the_names_of_the_rest():
    texts = [
        "S1: Are you ready now?\nS2: Yes, I am. Good.",
        "Anna: Are you ready?\nBen: Yes, I am.\nAnna: Good.",
    ]
    assert re.findall(r"(\w+):", assemble(texts).text) == ["S1", "S2", "S1"]


def test_a_skipped_turn_comes_back_with_its_speaker():
    whole = "S1: Is it safe?\nS2: Do not take more than two.\nS1: Thank you."
    assert assemble([whole, "S1: Is it safe?\nS1: Thank you."]).text == whole


def test_a_turn_whose_words_are_outvoted_goes_with_them():
    plain = "S1: so we went down to the river"
    assert assemble([plain, plain, "S1: so we went S2: yeah S1: down to the river"]).text == plain


@pytest.mark.parametrize("broken", ["the <del>old mill", "the old</del> mill"])
def test_a_tag_without_its_partner_is_left_out(broken):
    assert assemble([broken, "the old mill"]).text == "the old mill"


def test_a_bracket_that_lost_its_partner_is_left_out():
    texts = ["we saw (the old) mill there", "we saw (the old mill) there", "we saw the old mill there"]
    texts += ["we saw (the old mill there)"]
    gold = assemble(texts).text
    assert gold.count("(") == gold.count(")")


@pytest.mark.parametrize("seed", range(60))
def test_the_gold_s_tags_always_nest(seed):
    draw = random.Random(seed)
    words = draw.sample(WORDS, 8)
    texts = []
    for _ in range(2 + seed % 3):
        own = [word for word in mistyped(" ".join(words), 0.1, draw).split() if draw.random() > 0.1]
        for name in draw.sample(["del", "i", "b"], 2):
            start = draw.randrange(len(own))
            end = draw.randint(start + 1, len(own))
            own[start:end] = [f"<{name}>{' '.join(own[start:end])}</{name}>"]
        texts.append(" ".join(own))
    gold = assemble(texts).text
    while (inner := re.sub(r"<(\w+)>([^<>]+)</\1>", r"\2", gold)) != gold:
        gold = inner
    assert re.fullmatch(r"\w+( \w+)*", gold)


ATOMS = [
    "we",
    "go",
    "home",
    "S1: ",
    "S2:",
    "Anna: ",
    "<i>",
    "</i>",
    "[00:01]",
    "[?]",
    "(",
    ")",
    "-5",
    ". ",
    "\n",
    "字",
]
TEXTS = st.lists(st.sampled_from([*ATOMS, *" " * 6]), max_size=14).map("".join)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(TEXTS, min_size=2, max_size=3), st.booleans())
def test_any_mix_of_marks_gives_one_gold_in_any_order(texts, normalize):
    one, other = (assemble(order, normalize=normalize) for order in (texts, texts[::-1]))
    assert (one.text, one.confidence) == (other.text, other.confidence)
    assert len({slot.key for slot in one.slots}) == len(one.slots)


@pytest.mark.parametrize(
    "texts",
    [
        ("S1: are you ready S2: yes I am", "S1: are you ready yes I am"),
        ("the <del>old</del> mill", "the old mill"),
        ("she sold the mill today", "she told a mill today"),
        ("we left at dawn today", "we left at dawn today", "click here to win a free prize"),
        ("Lists can be changed later.", "You may edit any list you like."),
    ],
    ids=["speaker", "markup", "stretch", "set aside", "free text"],
)
def test_a_reviewer_s_choice_gives_that_person_s_text(texts):
    control = analyze(project(transcribed(1, *texts))).controls["answer"]
    [before] = control.consensuses
    slot = next(slot for slot in control.kind.slots(before) if slot.disputed)
    for who, value in slot.votes.items():
        chosen = replace(before.answer_set, choices=(SlotChoice(slot.key, value, "reviewer"),))
        [after] = control.kind.consolidate([chosen], control.model)
        assert after.gold.text == texts[int(who) - 1]
        [fixed] = [other for other in control.kind.slots(after) if other.key == slot.key]
        assert (fixed.gold, fixed.probability) == (value, 1)
