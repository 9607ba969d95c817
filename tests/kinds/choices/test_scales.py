import pytest
from pytest import approx

from ls_consensus.errors import InputError
from ls_consensus.kinds.choices.scales import find_scale
from ls_consensus.options import Options
from ls_consensus.records import Control
from tests.support.choices import analyzed, choices, entry, golds, values
from tests.support.published import KRIPPENDORFF_2004, contingency


def order(labels, inferred=False, **options):
    control = Control("answer", "choices", "item", labels=tuple(labels), inferred=inferred)
    scale = find_scale(control, Options(**options), labels)
    return scale and list(scale.positions)


def named(units, *labels):
    return [{who: labels[value - 1] for who, value in unit.items()} for unit in units]


@pytest.mark.parametrize("inferred", [False, True])
@pytest.mark.parametrize(
    "scale",
    [
        "1-Érthetetlen|2-Nehéz|4-Érthető",
        "1 - Bad 🔴|3 - Fair 🟡|10 - Great",
        "-1|0|0.5|+1",
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "very controlled|controlled|slightly controlled|neutral|slightly in control|very in control",
        "not relevant|somewhat relevant|relevant|very relevant",
        "irrelevant|partially relevant|relevant",
        "Low|Medium|High",
        "never|sometimes|often|always",
    ],
)
def test_numbers_and_wording_give_the_order(scale, inferred):
    steps = scale.split("|")
    assert order([*steps[1:], "N/A", steps[0]], inferred) == steps


@pytest.mark.parametrize(
    "classes",
    [
        "cat|dog|bird",
        "c0|c1|c2",
        "positive|neutral|negative",
        "2D|3D|4K",
        "0|1",
        "1 cat|1 dog|2 dogs",
        "spam|not spam|unsure",
        "spam|offensive|very offensive",
        "high|low|jump",
    ],
)
def test_plain_classes_are_no_scale(classes):
    assert order(classes.split("|")) is None


def test_the_config_places_words_that_we_do_not_know():
    steps = ["Dreadful", "Poor", "Fair", "Good", "Superb"]
    assert order(steps) == steps
    assert order(steps, inferred=True) is None


def test_options_overrule():
    assert order(["x", "z", "y"], scale="answer") == ["x", "z", "y"]
    assert order(["x", "z", "y"], level="answer=interval") == ["x", "z", "y"]
    assert order(["<5", "5-9", "more"], scale="answer=<5<more<5-9") == ["<5", "more", "5-9"]
    assert order(["1", "2", "3"], level="answer=nominal") is None
    assert order(["x", "z"], inferred=True, scale="answer=x<y<z") == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("inferred", "scale", "message"),
    [(True, "answer", "--config"), (False, "answer=x<w", "names 'w'"), (False, "answer=x<x", "different")],
)
def test_an_order_that_cannot_be_used_is_refused(inferred, scale, message):
    with pytest.raises(InputError, match=message):
        order(["x", "y", "z"], inferred, scale=scale)


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)]
)
def test_each_level_gives_the_published_alpha(level, published):
    rows = named(KRIPPENDORFF_2004, "1 e", "2 d", "3 c", "4 b", "5 a")
    assert values(analyzed("choices", rows, level=f"answer={level}"))["alpha"] == approx(published, abs=5e-4)


def test_a_scale_has_weighted_figures():
    rows = named(contingency("13 0 0 / 0 20 7 / 0 4 56"), "low", "medium", "high")
    figures = values(analyzed("choices", rows, choices("low", "medium", "high")))
    keys = "cohen_kappa weighted_kappa_linear weighted_kappa gwet_ac1 gwet_ac2_linear gwet_ac"
    assert [figures[key] for key in keys.split()] == approx([0.796, 0.843, 0.892, 0.849, 0.9, 0.94], abs=5e-4)


def test_answers_off_the_scale_count_only_in_unordered_figures():
    rows = [["1", "2"], ["3", "3"], ["1", "1"]]
    without, mixed = (analyzed("choices", rows + more) for more in ([], [["N/A", "3"]]))
    for key in ("alpha", "weighted_kappa"):
        assert values(mixed)[key] == approx(values(without)[key])
    assert values(mixed)["percent"] == 0.5
    assert "leave out 'N/A'" in entry(mixed)["notes"][0]


def test_a_tie_on_a_scale_goes_to_the_middle():
    result = analyzed("choices", ["125"], choices(*"12345"))
    assert golds(result) == [["2"]]
    assert result.tasks[0].tied
