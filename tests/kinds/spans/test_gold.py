"""What the span gold keeps, and how sure it is."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.spans.simulate import Person, simulate
from ls_consensus import Options, analyze
from ls_consensus.analysis.pipeline import fit
from tests.support.build import annotation, consensus_of, error_of, item, project
from tests.support.spans import analyzed, arrow, config, marked, quotes, span

CURIE, WARSAW, PARIS = span("Marie Curie", "PER"), span("Warsaw", "LOC"), span("Paris", "LOC")


def gold(*answers, **options):
    return quotes(analyzed(marked(1, *answers), **options).tasks[0].gold)


def taught(lesson, *answers, repeats=25, truth=None):
    """The gold of a task, after others in which the same people do `lesson(text, name, place, other)`."""
    tasks = []
    for n in range(1, repeats + 1):
        name, place, other = f"Name{n} Surname{n}", f"Place{n}", f"Other{n}"
        text = f"{name} left {place} for the {other} in spring"
        spans = span(name, "PER", text=text), span(place, "LOC", text=text), span(other, "LOC", text=text)
        tasks.append(marked(n, *lesson(*spans), text=text))
        if truth:
            tasks[-1]["annotations"].append(annotation("lead", *truth(*spans)))
    return quotes(analyzed(marked(0, *answers), *tasks, reviewers=["lead"] if truth else []).tasks[0].gold)


def changed(original, **value):
    return {**original, "value": {**original["value"], **value}}


@pytest.mark.parametrize("tasks", [1, 3, 30])
def test_on_a_careful_team_one_mark_of_three_stays_out_and_two_get_in(tasks):
    answers = [CURIE, WARSAW, PARIS], [CURIE, WARSAW], [CURIE]
    result = analyzed(*(marked(n, *answers[n % 3 :], *answers[: n % 3]) for n in range(tasks)))
    assert all(quotes(each.gold) == quotes([CURIE, WARSAW]) for each in result.tasks)


def test_one_persons_habit_of_adding_spans_stays_out():
    answers = [CURIE, WARSAW, PARIS], [CURIE, WARSAW], [CURIE, WARSAW]
    assert taught(lambda a, b, c: ([a, b, c], [a, b], [a, b]), *answers) == quotes([CURIE, WARSAW])


def test_silence_from_people_who_miss_much_counts_for_little():
    answers = [CURIE, WARSAW], [CURIE], [CURIE]
    assert gold(*answers) == quotes([CURIE])
    assert taught(lambda a, b, c: ([a, b, c], [a], [b], [a, b, c]), *answers) == quotes([CURIE, WARSAW])


@pytest.mark.parametrize("careless", [0, 1])
def test_boundary_habits_are_learnt(careless):
    def lesson(name, place, _):
        answers = [[name, place]] * 4
        answers[careless] = [changed(name, start=name["value"]["text"].index("Sur")), place]
        return answers

    answers = [[CURIE], [CURIE]]
    answers[careless] = [span("Curie", "PER")]
    assert taught(lesson, *answers) == quotes([CURIE])


@pytest.mark.parametrize(("right", "wrong"), [("LOC", "ORG"), ("ORG", "LOC")])
def test_label_confusions_are_learnt(right, wrong):
    def lesson(name, place, _):
        return [[name, changed(place, labels=[label])] for label in (wrong, right, right, right)]

    assert taught(lesson, [span("Paris", wrong)], [span("Paris", right)]) == [("Paris", right)]


@pytest.mark.parametrize("usual", ["LOC", "ORG"])
def test_the_same_string_elsewhere_settles_a_label(usual):
    elsewhere = (
        marked(n, *[[span("Paris", usual, text="To Paris")]] * 2, text="To Paris") for n in (2, 3, 4)
    )
    first = analyzed(marked(1, [PARIS], [span("Paris", "ORG")]), *elsewhere).tasks[0]
    assert (quotes(first.gold), first.tied) == ([("Paris", usual)], False)


@pytest.mark.parametrize("trusted", [0, 1])
def test_true_answers_teach_whom_to_trust(trusted):
    answers = [WARSAW], [PARIS]
    found = taught(lambda a, b, c: ([a, b], [a, c]), *answers, truth=lambda a, b, c: [a, (b, c)[trusted]])
    assert found == quotes(answers[trusted])


def test_part_of_a_word_is_kept_if_people_agree_on_it():
    part = span("Wars", "LOC")
    assert gold([part], [part], [span("left Wars", "LOC")]) == quotes([part])
    assert analyzed(marked(1, [part], [part], [part])).tasks[0].confidence > 0.9
    assert gold([part], [WARSAW]) == quotes([WARSAW])


def test_a_quarrel_keeps_one_span_and_a_tie_stays_marked():
    [result] = analyzed(marked(1, [span("Paris", "ORG")], [PARIS])).tasks
    assert (quotes(result.gold), result.tied) == (quotes([PARIS]), True)
    assert len(gold([CURIE], [span("Curie", "PER")], [span("Marie Curie left", "PER")])) == 1


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"span_method": "vote"}, 1),
        ({"quorum": 1}, 3),
        ({"quorum": 2}, 2),
        ({"quorum": 0.5}, 2),
        ({"quorum": 5}, 0),
    ],
)
def test_plain_votes(options, kept):
    spans = [CURIE, WARSAW, PARIS]
    [result] = analyzed(marked(1, spans, spans[:2], spans[:1], spans[:1]), **options).tasks
    assert quotes(result.gold) == quotes(spans[:kept])
    assert result.tied == ("span_method" in options)


def test_items_have_lasting_ids_a_score_and_a_note():
    [before], [after] = (analyzed(marked(1, *[[CURIE]] * people, [])).tasks[0].gold for people in (2, 3))
    assert before["id"] == after["id"]
    assert 0.5 < before["score"] < after["score"] < 1
    assert before["meta"]["text"] == ["2 of 3 marked exactly this as PER"]


def related(name, *arrows):
    return [span(name, "PER", id="m"), span("Warsaw", "LOC", id="w"), span("Paris", "LOC", id="p"), *arrows]


def test_relations_are_voted_between_the_golds_spans():
    answers = (
        related("Marie Curie", arrow("m", "w", "left"), arrow("w", "p", "near")),
        related("Marie Curie", arrow("m", "w", "born in")),
        related("Curie", arrow("w", "m", "left", direction="left")),
    )
    [result] = analyzed(marked(1, *answers)).tasks
    curie, warsaw, _, relation = result.gold
    assert relation == arrow(curie["id"], warsaw["id"], "left")
    assert sum(slot.disputed for slot in result.slots()) == consensus_of(result).disputed == 3
    assert ["near"] in [each.get("labels") for each in analyzed(marked(1, *answers), quorum=1).tasks[0].gold]


def test_whoever_missed_an_end_abstains_on_the_relation():
    drawn = related("Marie Curie", arrow("m", "p", "joined"))
    answers = drawn, drawn, drawn[:2], drawn[:2], drawn[:3]
    assert analyzed(marked(1, *answers), span_method="vote").tasks[0].gold[-1]["labels"] == ["joined"]


def test_a_relation_to_nothing_is_named():
    result = analyzed(marked(1, related("Curie", arrow("m", "gone"))))
    assert [problem.code for problem in result.problems] == ["loose_relation"]


def test_per_region_answers_follow_their_span_whatever_its_edges():
    def answer(name, id, choice):
        person = span(name, "PER", id=id)
        return [person, item("choices", {"start": 0, "end": 1, "choices": [choice]}, "sure", id=id)]

    more = (
        '<Choices name="sure" toName="item" perRegion="true"><Choice value="y"/><Choice value="n"/></Choices>'
    )
    answers = answer("Marie Curie", "a", "n"), answer("Marie Curie", "b", "y"), answer("Curie", "c", "y")
    person, choice = analyzed(marked(1, *answers), config=config(more=more)).tasks[0].gold
    assert choice["id"] == person["id"]
    assert choice["value"] == {"start": 0, "end": 11, "text": "Marie Curie", "choices": ["y"]}


def test_each_person_is_scored_against_a_gold_built_without_them():
    control_result = analyzed(marked(1, [CURIE, PARIS], [CURIE, WARSAW], [CURIE, WARSAW])).controls["answer"]
    first = control_result.kind.leave_one_out(control_result.consensuses, control_result.model)[0]
    assert first.tolist() == [0.5, 1, 1, 2, 1, 2, 2, 4]


def test_a_tasks_old_answers_do_not_vouch_for_its_new_ones():
    others = [marked(n, [WARSAW], [WARSAW]) for n in (2, 3)]
    now = project(marked(1, [PARIS], [span("Paris", "ORG")]), config=config())
    olds = (
        project(marked(1, *[[span("Paris", label)]] * 2), *others, config=config())
        for label in ("LOC", "ORG")
    )
    after_loc, after_org = (fit(old)[0].assess(now.tasks)[0].gold for old in olds)
    assert quotes(after_loc) == quotes(after_org)


def test_expected_error_falls_with_each_agreeing_answer():
    fitted = fit(project(config=config()))[0]
    for answer in ([CURIE, WARSAW], []):
        tasks = project(*(marked(n, *[answer] * n) for n in (1, 2, 3)), config=config()).tasks
        one, two, three = (1 - each.confidence for each in fitted.assess(tasks))
        assert 0.45 > one > 0.1 > two > three > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "person", [Person(), Person(miss=0.4, false_alarm=0.1, boundary=0.1)], ids=["careful", "crowd"]
)
def test_on_simulated_teams_the_model_beats_votes_and_knows_its_error(person):
    given, reference = simulate(7, 400, [person] * 6, range(1, 5))
    result, voted = (analyze(given, Options(span_method=m), reference=reference) for m in ("model", "vote"))
    assert result.reference_scores["answer"]["f1"].value > voted.reference_scores["answer"]["f1"].value
    truths = result.references["answer"]
    for people in (1, 2, 3, 4):
        found = [consensus_of(each) for each in result.tasks if each.annotators == people]
        actual = np.mean(
            [error_of(result.controls["answer"], c.gold, truths[c.answer_set.task.id]) for c in found]
        )
        assert np.mean([c.expected_error for c in found]) == pytest.approx(actual, abs=0.04, rel=0.4)


def test_annotators_whose_ids_are_also_task_ids_get_the_same_gold_as_any():
    numbered = simulate(0, 6, [Person(miss=0.3, boundary=0.2)] * 4, 3)[0]
    tasks = tuple(
        task._replace(annotations=tuple(a._replace(annotator=f"a{a.annotator}") for a in task.annotations))
        for task in numbered.tasks
    )
    golds = [
        [task.gold for task in analyze(each).tasks] for each in (numbered, replace(numbered, tasks=tasks))
    ]
    assert golds[0] == golds[1]
