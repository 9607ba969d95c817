import pytest

from ls_consensus import InputError, Options
from ls_consensus.options import given_in


def test_values_are_read_as_people_type_them():
    typed = Options().updated(
        {"--max-annotators": " 7", "normalize": "No", "REVIEWERS": "a, b", "cost": "2e-2"}
    )
    assert typed == Options(max_annotators=7, normalize=False, reviewers=["a", "b"], cost=0.02)


def test_markers_keep_their_commas_and_brackets():
    assert Options(unreadable="[?, ?]").unreadable == ("[?, ?]",)
    assert Options(unreadable='["<unk>", "xxx"]').unreadable == ("<unk>", "xxx")


def test_options_survive_json():
    options = Options(controls=["a"], team_size=4, quorum=0.5, text_method="sam")
    assert Options().updated(options.to_json()) == options


def test_only_set_variables_are_taken_from_the_environment():
    environment = {"CONSENSUS_COST": "0.02", "CONSENSUS_SEED": "", "CONSENSUS_OTHER": "x", "COST": "9"}
    assert given_in(environment) == {"cost": "0.02"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cost": -1}, "--cost takes a number from 0 up"),
        ({"cost": "nan"}, "--cost takes a number"),
        ({"max_annotators": 2.5}, "whole number"),
        ({"max_annotators": True}, "whole number"),
        ({"review_below": 80}, "from 0 to 1"),
        ({"min_annotators": 6}, "above --max-annotators"),
        ({"text_method": "rover"}, r"one of sam\+, sam, majority"),
        ({"normalize": "maybe"}, "true or false"),
        ({"controls": {"a": 1}}, "list of texts"),
        ({"level": "answer=huge"}, "CONTROL=LEVEL"),
        ({"max_anotators": 3}, "Did you mean max_annotators"),
    ],
)
def test_a_bad_value_is_named_with_what_would_do(values, message):
    with pytest.raises(InputError, match=message):
        Options().updated(values)
