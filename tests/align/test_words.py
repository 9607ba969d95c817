import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ls_consensus.align.long_texts import LONG, shared_parts, word_distance, word_likeness
from ls_consensus.align.words import GAP, UNREAD, align
from tests.support.prose import WORDS


def shown(*texts):
    rows = align([text.replace("?", UNREAD).split() for text in texts])
    return [" ".join(word or "-" for word in row).replace(UNREAD, "?") for row in rows]


def test_a_missing_word_leaves_a_gap():
    assert shown("a b c d", "a c d", "a b c d e") == ["a b c d -", "a - c d -", "a b c d e"]


def test_near_spellings_share_a_slot():
    assert shown("the old harbour wall", "the harbor wall")[1] == "the - harbor wall"
    assert shown("the harbour old wall", "the harbor wall")[1] == "the harbor - wall"


def test_a_word_joins_an_earlier_minority():
    assert shown("go home now", "go home now", "go rome now", "go to rome now")[2:] == [
        "go - rome now",
        "go to rome now",
    ]


def test_a_marker_takes_a_slot():
    assert shown("you ? several words", "? misspelled several words") == [
        "you ? several words",
        "? misspelled several words",
    ]


def test_long_unrelated_stretches_are_aligned_without_the_full_search():
    one, other = ([f"{letter}{number}" for number in range(3000)] for letter in "ab")
    assert align([one, other[:2000]]) == [one, other[:2000] + [GAP] * 1000]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "ab", "word", "ward", UNREAD]), max_size=9),
        min_size=1,
        max_size=5,
    )
)
def test_rows_hold_their_own_words_in_order_and_no_slot_is_empty(sequences):
    rows = align(sequences)
    assert [[word for word in row if word] for row in rows] == sequences
    assert all(any(column) for column in zip(*rows, strict=True))


def test_the_words_beside_a_skipped_passage_stay_out_of_it():
    assert (
        shown("we met i said the plan was bad the end", "we met the and")[1] == "we met - - - - - - the and"
    )


@pytest.mark.parametrize("seed", range(3))
def test_long_texts_are_compared_in_parts_at_almost_no_loss(seed):
    draw = random.Random(seed)
    one = draw.choices(WORDS, k=LONG + 1000)
    other = [draw.choice(WORDS) if draw.random() < 0.1 else word for word in one if draw.random() > 0.05]
    other = other[:500] + other[600:1500] + other[500:600] + other[1700:]
    parts = shared_parts(one, other)
    assert len(parts) > 5
    assert [word for _, theirs in parts for word in other[theirs]] == other
    assert 0 <= word_distance(one, other) - Levenshtein.distance(one, other) <= 10
    assert [list(filter(None, row)) for row in align([one, other])] == [one, other]


def test_unrelated_long_texts_are_cut_evenly_at_almost_no_loss():
    one, other = (random.Random(seed).choices(range(300), k=2 * LONG + 500) for seed in range(2))
    assert [own.stop - own.start for own, _ in shared_parts(one, other)] == [1500] * 3
    assert 0 <= word_distance(one, other) - Levenshtein.distance(one, other) <= 10


def test_a_text_that_repeats_itself_is_not_cut_blindly():
    one = random.Random(0).choices(range(300), k=LONG) * 2
    assert word_distance(one + one[:300], one[:300] + one) == 600


def test_a_phrase_shared_by_chance_cannot_make_likeness_negative():
    one, other = list(range(3000)), list(range(3000, 6000))
    other[10:14] = one[2300:2304]
    assert len(shared_parts(one, other)) == 2
    assert word_likeness(one, other) == 0
