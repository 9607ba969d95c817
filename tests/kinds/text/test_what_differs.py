"""What is the same word, what is another, and what is no vote."""

import pytest

from ls_consensus import assemble
from ls_consensus.style import Style


@pytest.mark.parametrize(
    "texts",
    [
        ("born in 1984 in Leeds", "born in nineteen eighty four in Leeds"),
        ("a rise of 10% this year", "a rise of ten percent this year", "a rise of 10 percent this year"),
        ("it cost $5 then", "it cost five dollars then"),
        ("what colour is it", "what color is it"),
        ("the [noise] door", "the <Noise> door"),
        ("it was -5 outside", "it was −5 outside"),
        ("pages 10-15", "pages 10 - 15"),
    ],
)
def test_conventions_are_no_disagreement(texts):
    assembly = assemble(texts)
    assert (assembly.agreement, assembly.disputes) == (1, ())
    assert assembly.text in texts


@pytest.mark.parametrize(
    "texts",
    [
        ("it was -5 outside", "it was 5 outside"),
        ("-5 degrees", "5 degrees"),
        ("es waren (−5) Grad", "es waren (5) Grad"),
        ("give .5 mg", "give 5 mg"),
        ("a rise of 10% this year", "a rise of 10 this year"),
        ("the [noise] door opened", "the noise door opened"),
        ("the <laugh> was loud", "the laugh was loud"),
        ("и [смех] был", "и смех был"),
        ("um I think uh it works", "I think it works"),
    ],
)
def test_these_are_disputes(texts):
    assembly = assemble(texts)
    assert assembly.agreement < 1
    assert assembly.disputes
    assert assembly.text in texts


def test_a_clean_read_leaves_fillers_out():
    assembly = assemble(
        ["um I think uh it works", "I think it works"], style=Style(language="en", read="clean")
    )
    assert (assembly.text, assembly.agreement) == ("I think it works", 1)


@pytest.mark.parametrize(
    "marker",
    [
        "[inaudible 00:03:1{}]",
        "[unclear: Trom{}?]",
        "[Troms{}?]",
        "(inaudible 3:1{})",
        "<inaudible>",
        "((trom{}))",
        "[unverständlich]",
    ],
)
@pytest.mark.parametrize("method", ["sam+", "sam"])
def test_a_marker_with_a_time_or_a_guess_abstains(marker, method):
    texts = [f"we left {marker.format(digit)} on time" for digit in (2, 3)]
    assert assemble([*texts, "we left Tromsø on time"], text_method=method).text == "we left Tromsø on time"
    assert assemble(texts, text_method=method).text in texts


@pytest.mark.parametrize(("marker", "typed"), [("{* ?}", "{Troms ?}"), ("***", "***"), ("सुनाई", "सुनाई")])
def test_a_project_s_own_markers(marker, typed):
    texts = [f"we left {typed} on time"] * 2 + ["we left Tromsø on time"]
    assert assemble(texts, unreadable=[marker]).text == texts[2]


def test_a_marker_that_ends_in_a_vowel_sign_is_a_whole_word():
    assert assemble(["वह नहींत आया"] * 2 + ["वह कल आया"], unreadable=["नहीं"]).text == "वह नहींत आया"


@pytest.mark.parametrize(
    ("texts", "gold"),
    [
        (["We met. Then we left.", "we met then we left early"], "We met. Then we left early."),
        (["We met. Thxn we left.", "we met then we left"], "We met. Then we left."),
        (["Thx ship came in.", "the ship came in"], "The ship came in."),
    ],
)
def test_the_gold_is_punctuated_as_half_of_the_answers_are(texts, gold):
    assert assemble(texts).text == gold
