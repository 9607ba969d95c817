import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ls_consensus.analysis.pipeline import fit
from ls_consensus.errors import InputError
from tests.support.build import project
from tests.support.choices import analyzed, answered, choices, config, entry, golds, values

MULTIPLE = 'choice="multiple"'
ABCD = choices(*"abcd", attributes=MULTIPLE)
TREE = (
    '<Choice value="animal"><Choice value="cat"/><Choice value="dog"/></Choice>'
    '<Choice value="plant"><Choice value="oak"/></Choice>'
)
TAXONOMY = config("Taxonomy", TREE)
ANIMAL, CAT, DOG, OAK = ["animal"], ["animal", "cat"], ["animal", "dog"], ["plant", "oak"]


def ticked(*rows):
    return [[list(answer) or None for answer in row.split(",")] for row in rows]


def test_each_label_is_decided_apart():
    result = analyzed("choices", ticked("ab,bc,ac", "ba,ab,a", "a,,"), ABCD)
    assert golds(result)[1:] == [["a", "b"], None]
    assert len(golds(result)[0]) == 2  # Each has a majority, but nobody gave three.
    assert [task.tied for task in result.tasks] == [True, False, False]


def test_a_label_that_splits_two_people_is_tied():
    result = analyzed("choices", ticked("ab,a"), ABCD)
    assert golds(result) == [["a"]]
    assert [(slot.gold, slot.tied) for slot in result.tasks[0].slots()] == [
        ("a", False),
        (None, True),
    ]
    assert result.tasks[0].agreement == 0.5


def test_people_who_all_differ_get_one_label_and_not_none():
    result = analyzed("choices", ticked("c,b,d"), ABCD)
    assert golds(result) == [["b"]]
    assert result.tasks[0].tied
    assert result.tasks[0].confidence < 0.5


def test_stray_ticks_make_no_gold_where_tasks_may_have_no_label():
    assert golds(analyzed("choices", ticked(*["a,a,a,a,a", ",,,,"] * 10, "b,c,d,,"), ABCD))[-1] is None


@pytest.mark.parametrize(
    ("attributes", "people"), [("", 2), ('required="true"', 1), ('visibleWhen="choice-selected"', 1)]
)
def test_ticking_nothing_is_an_answer_where_the_control_allows_it(attributes, people):
    xml = choices(*"ab", attributes=f"{MULTIPLE} {attributes}")
    assert analyzed("choices", ticked("a,"), xml).tasks[0].annotators == people


def test_two_who_agree_need_no_review_however_many_labels_there_are():
    xml = choices(*(f"label {n}" for n in range(200)), attributes=MULTIPLE)
    tasks = project(*answered("choices", [[["label 1"]] * 2, [None, None]]), config=xml).tasks
    assert all(task.confidence > 0.85 for task in fit(project(config=xml))[0].assess(tasks))


def test_one_disputed_task_does_not_send_two_who_agree_to_review():
    assert analyzed("choices", ticked("a,a", "a,bc"), ABCD).tasks[0].confidence > 0.8


def test_set_figures():
    result = analyzed("choices", ticked("ab,a", "c,c", "a,b"), ABCD)
    # Jaccard distances add up to 1.5 within tasks, and to 11.5 over the 15 pairs of answers.
    assert values(result)["alpha"] == approx(1 - (1.5 / 3) / (11.5 / 15))
    assert values(result)["percent"] == approx(1 / 3)
    assert values(result)["alpha_nominal"] < values(result)["alpha_masi"] < values(result)["alpha"]
    document = entry(result)
    assert document["labels"]["a"]["specific_agreement"]["value"] == approx(2 / 3)
    assert document["labels"]["c"]["alpha"]["value"] == 1
    met = {tuple(cell["labels"]): cell["count"] for cell in document["confusion"]}
    assert met == dict.fromkeys([("a", "a"), ("c", "c"), ("a", "b"), ("b", "a"), ("b", None), (None, "b")], 1)


def test_siblings_are_closer_than_strangers():
    near, far = analyzed("taxonomy", [[[CAT], [DOG]], [[CAT], [OAK]]], TAXONOMY).tasks
    assert (near.agreement, far.agreement) == approx((1 / 3, 0))


def test_the_gold_runs_through_the_branch_with_most_support():
    result = analyzed(
        "taxonomy", [[[OAK], [DOG], [CAT]], [[ANIMAL], [ANIMAL], [CAT]]], TAXONOMY, choice_method="majority"
    )
    assert golds(result) == [[CAT], [ANIMAL]]
    assert [task.tied for task in result.tasks] == [True, False]


def test_a_parent_listed_beside_its_child_survives():
    rows = [[[ANIMAL, CAT], [ANIMAL, CAT, OAK], [ANIMAL, CAT, DOG]]]
    assert golds(analyzed("taxonomy", rows, TAXONOMY)) == [[ANIMAL, CAT]]


def test_nested_single_choices_are_paths():
    xml = config("Choices", TREE, 'allowNested="true"')
    assert golds(analyzed("choices", [[[DOG], [CAT], [DOG]]], xml)) == [[DOG]]


def test_sets_form_no_scale():
    with pytest.raises(InputError, match="no scale"):
        analyzed("choices", ticked("a,b"), ABCD, scale="answer")


leaves = st.lists(st.sampled_from([CAT, DOG, OAK]), min_size=1, max_size=2, unique_by=tuple)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.lists(leaves, min_size=1, max_size=5), min_size=1, max_size=4))
def test_the_gold_keeps_to_leaves_and_to_the_limit_in_any_order(rows):
    xml = config("Taxonomy", TREE, 'leafsOnly="true" maxUsages="2"')
    gold = golds(analyzed("taxonomy", rows, xml))
    assert all(1 <= len(paths) <= 2 and all(len(path) == 2 for path in paths) for paths in gold)
    renamed = [{9 - who: answer for who, answer in enumerate(row)} for row in rows]
    assert golds(analyzed("taxonomy", renamed, xml)) == gold
