import random

import pytest

from ls_consensus import analyze
from tests.support.build import annotation, item, project, task, transcript
from tests.support.crowd import config_of, crowd, crowd_tasks

PLANTED = {"guesser": "near_chance", "constant": "constant_answer", "hasty": "too_fast"}
SIZES = {"choices": 100, "numbers": 100, "text": 25, "spans": 30, "regions": 30}


def warned(voted):
    found = {person.id: [warning.code for warning in person.warnings] for person in analyze(voted).annotators}
    return {who: codes for who, codes in found.items() if codes}


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize("planted", PLANTED)
def test_a_planted_habit_is_caught_and_nobody_else_is_blamed(kind, planted):
    assert warned(crowd(kind, tasks=SIZES[kind], planted=planted)) == {"1": [PLANTED[planted]]}


@pytest.mark.parametrize("kind", SIZES)
def test_both_of_a_copying_pair_are_named(kind):
    result = analyze(crowd(kind, tasks=2 * SIZES[kind], planted="copier", slips=(0.15, 0.3)))
    warnings = [warning for person in result.annotators for warning in person.warnings]
    assert [(w.annotator, w.code, w.evidence["with"]) for w in warnings] == [
        ("1", "shared_mistakes", "2"),
        ("2", "shared_mistakes", "1"),
    ]
    assert warnings[0].evidence["shared"] == warnings[0].evidence["mistakes"] >= len(warnings[0].tasks) >= 5


def test_a_copy_with_the_capitals_changed_is_still_a_copy():
    tasks = list(crowd_tasks("text", tasks=30, planted="copier"))
    for entry in tasks:
        (copy,) = (a for a in entry["annotations"] if a["completed_by"] == 1)
        copy["result"] = [transcript(copy["result"][0]["value"]["text"][0].upper() + ".")]
    assert warned(project(*tasks)) == {"1": ["shared_mistakes"], "2": ["shared_mistakes"]}


@pytest.mark.parametrize("planted", [*PLANTED, "copier"])
def test_nobody_is_judged_on_too_few_tasks(planted):
    assert warned(crowd("text", tasks=19, planted=planted)) == {}


@pytest.mark.parametrize("seed", range(5))
def test_an_honest_crowd_gets_no_warning(seed):
    assert warned(crowd("choices", tasks=150, people=8, overlap=4, seed=seed)) == {}


def simulated(slips, truth=lambda rng: rng.choice(("cat", "dog")), seconds=None):
    rng, other = random.Random(0), {"cat": "dog", "dog": "cat"}

    def answer(who, true):
        label = other[true] if rng.random() < slips[who] else true
        return annotation(who, item("choices", {"choices": [label]}), lead_time=seconds and seconds[who])

    truths = [truth(rng) for _ in range(300)]
    tasks = (task(id, *(answer(who, true) for who in range(len(slips)))) for id, true in enumerate(truths))
    return project(*tasks, config=config_of("binary"))


@pytest.mark.parametrize("careless", [1, 2, 3])
def test_two_flawless_people_among_careless_ones_are_not_copiers(careless):
    assert warned(simulated([0, 0] + [0.25] * careless)) == {}


def test_always_giving_the_answer_that_is_always_right_is_no_fault():
    assert warned(simulated([0, 0.1, 0.1, 0.1], truth=lambda rng: "cat")) == {}


def test_where_everybody_guesses_nobody_is_singled_out():
    assert warned(simulated([0.5] * 5)) == {}


def test_one_slow_colleague_makes_nobody_fast():
    assert warned(simulated([0.1] * 3, seconds=[10, 12, 900])) == {}
