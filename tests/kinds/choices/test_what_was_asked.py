"""Figures that must follow what people were really offered and really answered."""

import json
import random
from pathlib import Path

import pytest
from pytest import approx

import ls_consensus
from tests.support.build import project
from tests.support.choices import analyzed, answered, choices, config, entry, golds, values

CASES = Path(__file__).parent / "cases"
DYNAMIC = choices(attributes='value="$options"')
PETS = '<Choice value="Pet"><Choice value="Cat"/><Choice value="Dog"/></Choice><Choice value="Wild"/>'
PET, CAT, DOG = ["Pet"], ["Pet", "Cat"], ["Pet", "Dog"]


def case(name, **options):
    folder = CASES / name
    xml = folder / "config.xml"
    [data] = [path for path in folder.iterdir() if path != xml]
    read = ls_consensus.read(data, config=xml if xml.exists() else None)
    result = ls_consensus.analyze(read, ls_consensus.Options(**options))
    return result, next(iter(result.to_json()["controls"].values()))


def figure(figures, name="alpha"):
    return round(figures[name]["value"], 4), figures[name]["n"]


def with_options(rows, options, xml=DYNAMIC):
    tasks = answered("choices", rows)
    for task, own in zip(tasks, options, strict=True):
        task["data"]["options"] = own
    return ls_consensus.analyze(project(*tasks, config=xml))


def test_chance_comes_from_each_tasks_own_options():
    result, control = case("dynamic-choices-chance")
    assert figure(control["agreement"]) == (0.0312, 16)
    assert all(abs(figure(control["agreement"], name)[0]) < 0.1 for name in ("fleiss_kappa", "gwet_ac"))
    for task in result.tasks:
        offered = [option["value"] for option in task.task_votes.task.data["options"]]
        assert sorted(label["value"] for label in task.soft_labels["sender"]) == sorted(offered)
        assert task.gold[0]["value"]["choices"][0] in offered
        assert task.confidence < 0.9


def test_guessing_gives_no_agreement_however_many_options_each_task_has():
    rng = random.Random(0)
    options = [[f"{task}.{n}" for n in range(rng.choice((2, 2, 9)))] for task in range(600)]
    figures = values(with_options([rng.choices(own, k=2) for own in options], options))
    assert [figures[name] for name in ("alpha", "fleiss_kappa", "gwet_ac")] == approx([0] * 3, abs=0.06)


def test_shuffled_options_are_known_by_their_labels():
    rng = random.Random(0)
    rows = [rng.choices("ab", (9, 1), k=2) for _ in range(80)]
    options = [json.dumps([{"value": "x", "alias": label} for label in rng.sample("ab", 2)]) for _ in rows]
    assert values(with_options(rows, options)) == values(analyzed("choices", rows, choices(*"ab")))


def test_a_tick_counts_only_where_the_task_offers_the_label():
    _, control = case("dynamic-multichoice-not-shown")
    assert figure(control["agreement"]) == (-0.0552, 16)
    assert [figure(control["labels"][name])[0] for name in ("pine", "warm", "square")] == [0, -0.1667, -0.4]


def test_without_allow_nested_answers_stay_plain():
    assert golds(analyzed("choices", [["Pet", "Pet"]], config("Choices", PETS))) == [["Pet"]]
    several = config("Choices", PETS, 'choice="multiple"')
    assert golds(analyzed("choices", [[["Pet", "Wild"]] * 2], several)) == [["Pet", "Wild"]]


@pytest.mark.parametrize("choice", ["single", "multiple"])
def test_a_nested_parent_is_in_the_gold_exactly_when_all_its_children_are(choice):
    both = [PET, CAT, DOG]
    xml = config("Choices", PETS, f'allowNested="true" choice="{choice}"')
    result = analyzed("choices", [[both, both, [CAT]], [both, [CAT], [CAT]], [both, both]], xml)
    assert (golds(result), result.problems) == ([both, [CAT], both], [])
    assert [dispute["label"] for dispute in result.tasks[0].disputes] == ["Pet > Dog"]


def test_a_cleared_rating_is_no_answer_without_a_config():
    result, control = case("cleared-rating")
    assert (figure(control["agreement"]), golds(result)[6]) == ((0.9172, 7), 4)


def test_dates_have_one_order_for_the_whole_control():
    assert figure(case("dates-day-month")[1]["agreement"])[0] == 0.9997


@pytest.mark.parametrize(
    ("dates", "first"),
    [(("12/03/24", "13/03/24"), "day"), (("03-12-2024 10:00", "03-13-2024 10:00"), "month")],
)
def test_the_order_is_found_in_any_form_and_is_said(dates, first):
    result = analyzed("datetime", [list(dates)])
    one, other = result.controls["answer"].answer_sets[0].answers.values()
    assert other - one == approx(1)
    assert f"the {first} first" in result.problems[0].message


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("%x", "3/7/2024"),
        ("%c", "3/7/2024, 9:30:00 AM"),
        ("%-m.%Y %_d", "3.2024  7"),
        ("%0d/%m/%y %H:%M:%S.%L", "07/03/24 09:30:00.000"),
        ("%Y-%m-%d %H:%M%Z", "2024-03-07 09:30+0000"),
        ("%s", "1709803800"),
        ("%Q", "1709803800000"),
        ("Q%q %Y", "Q1 2024"),
    ],
)
def test_d3_formats_are_read_and_written(pattern, text):
    xml = config("DateTime", attributes=f'format="{pattern}"')
    result = analyzed("datetime", [[text, text], ["2024-03-07T09:30"]], xml)
    assert (golds(result), result.problems) == ([text, text], [])


def test_an_offset_stays_as_it_was_typed():
    xml = config("DateTime", attributes='format="%d/%m/%Y %H:%M %Z"')
    assert golds(analyzed("datetime", [["07/03/2024 10:30 +0100"]], xml)) == ["07/03/2024 10:30 +0100"]


def test_picking_neither_side_is_an_answer():
    result, control = case("pairwise-no-preference")
    assert figure(control["agreement"]) == (0.6471, 8)
    assert [(result.tasks[at].decision, result.tasks[at].gold) for at in (2, 7)] == [("done", [])] * 2
    assert "no preference" in control["notes"][-1]


def test_unshared_tasks_do_not_set_the_chance_term():
    _, control = case("fleiss-unshared-tasks")
    assert [figure(control["agreement"], name) for name in ("fleiss_kappa", "gwet_ac")] == [(0.5, 8)] * 2
    assert figure(control["labels"]["good"], "fleiss_kappa")[0] == 0.5
    assert not any("skewed" in note for note in control["notes"])


def test_the_level_does_not_change_the_gold():
    plain, nominal = (case("level-changes-gold", level=level)[0] for level in ((), "number=nominal"))
    assert golds(plain) == golds(nominal)


def test_the_same_options_on_every_task_are_plain_labels():
    result = with_options([["a", "a"], ["a", "b"]], [["a", "b"]] * 2)
    assert entry(result)["confusion"]
