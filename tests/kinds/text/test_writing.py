"""The gold reads as a person would write it."""

import unicodedata
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus import InputError, assemble, limits
from ls_consensus.errors import LimitError
from ls_consensus.kinds.text.transcript import UNREACHED, Tokenizer

METHODS = ["sam+", "sam", "majority"]
FAMILY = "👨\u200d👩\u200d👧"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(
    "pair",
    [
        ("J.R. Powers", "J. R. Powers"),
        ("E.E. Gilbert, C.D. MacNeil", "E. E. Gilbert, C. D. MacNeil"),
        ("Call the help desk now", "Call the Helpdesk now"),
        ("a well-known fact", "a well known fact"),
    ],
)
def test_two_ways_to_write_one_thing_give_one_of_them(pair, method, normalize):
    assert assemble(pair, text_method=method, normalize=normalize).text in pair


@pytest.mark.parametrize("method", ["sam+", "sam"])
@pytest.mark.parametrize(
    ("texts", "gold"),
    [
        (["Dear Sir,\nI wrote.", "Dear Sir,\nI write!", "dear sir I write!"], "Dear Sir,\nI write!"),
        (["POA ANNUA L.", "Poa annua L.", "poa annua l."], "Poa annua L."),
        (["मैं हिंदी बोलता हूँ", "मैं हिन्दी बोलता है", "में हिन्दी बोलता हूँ"], "मैं हिन्दी बोलता हूँ"),
        (["Um, we left.", "We left.", "We left."], "We left."),
        (["Poa (Ach.) Mull.", "Poa (Ach.)", "Poa (Ach.)"], "Poa (Ach.)"),
        (["He sed “go” now", "He said “no” now", "He said “go” how"], "He said “go” now"),
        (["It’s 3.14 & up", "It’s 314 & up", "It's 3.14 & op"], "It’s 3.14 & up"),
        (["我爱南京天安门。", "你爱北京天安门。", "我爱北京天门。"], "我爱北京天安门。"),
        (["今日は晴れです", "今目は晴れでず", "令日は晴れです"], "今日は晴れです"),
        (["ฉันกินข้าวแล้ว", "ฉันกินขาวแล้ว", "ฉันกันข้าวแล้ว"], "ฉันกินข้าวแล้ว"),
        (
            ["ذهب الولد إلى البيت", "ذهب الوالد إلى المدرسة", "ذهبت الولد إلى المدرسة"],
            "ذهب الولد إلى المدرسة",
        ),
        ([f"we {FAMILY} 👍🏽 go", f"me {FAMILY} 👍🏽 go", "we 👨 👍 go"], f"we {FAMILY} 👍🏽 go"),
        (["用iPhone打电话", "用iPhone打电活", "甩iPhone打电话"], "用iPhone打电话"),
    ],
)
def test_the_gold_keeps_people_s_own_writing(texts, gold, method):
    assert assemble(texts, text_method=method).text == gold


def test_both_unicode_forms_of_an_accent_are_one_word():
    composed = "café naïve"
    decomposed = unicodedata.normalize("NFD", composed)
    assert assemble([composed, decomposed]).agreement == 1
    assert assemble([decomposed, decomposed, "cafe naive"]).text == decomposed


def test_case_and_punctuation_count_only_when_asked():
    texts = ["Yes, we can.", "yes we can"]
    assert assemble(texts).agreement == 1
    assert assemble(texts, normalize=False).agreement == pytest.approx(1 / 3)


def test_entries_are_kept():
    texts = [["first line", "second lime"], ["first lane", "second line"], ["first line", "second line", "x"]]
    assert assemble(texts).entries == ("first line", "second line")


def test_a_break_survives_the_loss_of_the_word_after_it():
    texts = [["a b", "x c d e"], ["a b", "y c d e"], ["a b", "c d e"], ["a b", "c d e"], ["a b", "c d e"]]
    assert assemble(texts, text_method="sam").entries == ("a b", "c d e")


@pytest.mark.parametrize("method", METHODS)
def test_our_own_marker_never_enters_the_gold(method):
    assert assemble([f"dogs {UNREACHED}"] * 2, text_method=method).text == "dogs"
    assert assemble([f"dogs {UNREACHED}", "dogs bark", "dogs bark"], text_method=method).text == "dogs bark"


@pytest.mark.parametrize("texts", [[], "abc", [1, 2], None, [["a", None]]])
def test_assemble_explains_what_it_takes(texts):
    with pytest.raises(InputError, match="list of one or more transcripts"):
        assemble(texts)


@pytest.mark.parametrize("unit", ["a ", "字", "x" * 11])
def test_a_transcript_past_the_limit_is_refused(unit):
    with pytest.raises(LimitError, match="limit"):
        Tokenizer().read([unit * (limits.MAX_WORDS + 1)])


ATOMS = [
    "a",
    "b",
    "ab",
    "The",
    " ",
    " ",
    "\n",
    ".",
    ",",
    "-",
    "(",
    "'",
    "1",
    "[?]",
    "?",
    "é",
    "\u0301",
    "字",
    FAMILY,
]
TEXTS = st.lists(st.sampled_from(ATOMS), max_size=10).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(max_size=20).filter(lambda text: "\x1e" not in text) | TEXTS, st.booleans())
def test_cutting_into_words_loses_nothing(text, normalize):
    transcript = Tokenizer(normalize=normalize).read([text])
    assert "".join(transcript.pieces) + transcript.tail == text
    assert all(transcript.words)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(TEXTS.filter(str.strip), st.sampled_from(METHODS))
def test_unanimous_input_comes_back_intact(text, method):
    assert assemble([text] * 3, text_method=method).text == text


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(TEXTS, min_size=2, max_size=3), st.sampled_from(METHODS), st.booleans())
def test_order_changes_nothing_and_no_word_is_invented(texts, method, normalize):
    results = [assemble(order, text_method=method, normalize=normalize) for order in permutations(texts)]
    assert len({(result.text, result.confidence, result.tied) for result in results}) == 1
    read = Tokenizer().read
    assert set(read([results[0].text]).words) <= {word for text in texts for word in read([text]).words}
