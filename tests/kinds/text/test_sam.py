"""Fang, Sun, Li, Zhang and Huai 2016. The matrix is rebuilt to give every figure in their text."""

import pytest

from ls_consensus import InputError, assemble
from ls_consensus.kinds.text.assemble import assemble_matrix

TYPED = [
    "You misspelled [?] work, Plan [?] your work [?] tip.",
    "You [?] several words, Please spellcheck your work next time.",
    "[?] misspelled several words, Play [?] your [?] [?] time.",
]
MATRIX = [[None if word == "[?]" else word for word in text.split()] for text in TYPED]
ANSWER = "You misspelled several words, Please spellcheck your work next time."


def sam(*texts, **options):
    return assemble(texts, text_method="sam", **options)


@pytest.mark.parametrize("run", [lambda: assemble_matrix(MATRIX), lambda: sam(*TYPED).sam])
def test_the_worked_example_step_by_step(run):
    steps = run()
    thirds = [sorted(round(3 * share) for share in slot.values()) for slot in steps.support]
    assert thirds == [[2], [2], [2], [1, 2], [1, 1, 1], [1], [3], [2], [1], [1, 2]]
    assert (steps.candidates, steps.maximal) == (12, 3)
    assert [slot + 1 for slot in steps.training] == [1, 2, 3, 4, 7, 8, 10]
    assert steps.accuracies == pytest.approx((4 / 7, 6 / 7, 5 / 7))
    # Slot 2 is best supplied by the third annotator, and all the others by the second.
    assert steps.score == pytest.approx(2 / 3 * 5 / 7 + 16 / 3 * 6 / 7)


def test_the_worked_example_s_answer():
    assert assemble_matrix(MATRIX).text == ANSWER
    assert sam(*TYPED).text == ANSWER
    assert not sam(*TYPED).tied


def test_a_ragged_matrix_is_refused():
    with pytest.raises(InputError, match="one length"):
        assemble_matrix([["a"], ["a", "b"]])


def test_tied_tops_and_no_word_stay_out_of_the_training_set():
    steps = assemble_matrix([["a", "x", ""], ["a", "x", ""], ["a", "y", ""], ["b", "y", "z"]])
    assert steps.training == {0: "a"}


def test_an_empty_training_set_trusts_everybody_and_marks_the_tie():
    assembly = sam("one", "two")
    assert assembly.sam.accuracies == (1, 1)
    assert assembly.tied
    assert assembly.text == sam("two", "one").text


def test_gaps_vote_unless_omissions_abstain():
    texts = "we went home", "we went home", "we um went home"
    assert sam(*texts).text == "we went home"
    assert sam(*texts, omissions="abstain").text == "we um went home"


@pytest.mark.parametrize("marker", ["[?]", "[unclear]", "[Inaudible]", "[illegible]", "???", "????"])
@pytest.mark.parametrize("method", ["sam", "sam+"])
def test_a_marker_abstains_over_several_words(marker, method):
    texts = [f"he went {marker} today"] * 2 + ["he went down to town today"]
    assert assemble(texts, text_method=method).text == "he went down to town today"


def test_a_marker_of_one_s_own_is_a_whole_word():
    assert sam("a xxx c", "a xxx c", "a b c", unreadable=["xxx"]).text == "a b c"
    assert sam("a xxxl c", "a xxxl c", "a b c", unreadable=["xxx"]).text == "a xxxl c"


def test_a_marker_stays_where_nobody_could_read():
    assembly = sam("born in [illegible] today", "Born in [illegible] today", "born in [?] today")
    assert assembly.text == "born in [illegible] today"
    assert assembly.words[2].probability == 0


def test_majority_votes_on_whole_answers():
    texts = ["a b c d", "a b c d", "a x c e", "a x f e", "g x c e"]
    assert assemble(texts, text_method="majority").text == "a b c d"
    assert sam(*texts).text == "a x c e"
    assert assemble(texts[1:], text_method="majority").tied
