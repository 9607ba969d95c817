from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus.align.words import GAP, UNREAD, align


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
