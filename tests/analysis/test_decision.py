import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.analysis.pipeline import fit
from tests.support.build import annotation, item, project, task, transcribed, transcript

SENTENCE = "the ferry leaves the north pier at seven every morning"
MISHEARD = ["the fairy leaves the nor peer at eleven every morning", "a very lives in north beer at heaven"]


def decided(*texts, **options):
    return analyze(project(transcribed(1, *texts)), Options(**options)).tasks[0]


def test_a_task_that_nobody_annotated_gets_no_flag():
    skipped = task(2, annotation(1, was_cancelled=True))
    for result in analyze(project(task(1), skipped)).tasks:
        assert (result.decision, result.needs_more_annotators, result.gold) == (None, None, [])


def test_the_minimum_is_always_bought():
    result = decided(SENTENCE, min_annotators=4, cost=1)
    assert (result.decision, result.wanted, result.agreement) == ("more", 3, None)
    assert result.reason == "only 1 of the 4 annotators required has answered"


@pytest.mark.parametrize("people", [2, 3])
def test_agreement_is_done(people):
    result = decided(*[SENTENCE] * people)
    assert (result.decision, result.needs_more_annotators, result.agreement) == ("done", False, 1)


def test_a_dispute_is_worth_another_opinion_unless_that_costs_too_much():
    result = decided(SENTENCE, MISHEARD[0])
    assert (result.decision, result.needs_more_annotators) == ("more", True)
    assert result.reason == "4 of 10 words are disputed; another opinion is worth its cost"
    assert decided(SENTENCE, MISHEARD[0], cost=0.5, review_below=0).decision == "done"


def test_a_doubtful_task_at_the_maximum_goes_to_review():
    result = decided(SENTENCE, *MISHEARD, max_annotators=3)
    assert (result.decision, result.needs_more_annotators, result.wanted) == ("review", False, 0)
    assert "the maximum of 3 is reached, and confidence is under 0.8" in result.reason


def test_several_are_asked_at_once_but_never_beyond_the_team():
    assert decided(*MISHEARD, max_annotators=7).wanted > 1
    assert decided(*MISHEARD, max_annotators=7, team_size=3).wanted == 1
    assert "nobody in the team is left" in decided(*MISHEARD, team_size=2).reason
    assert decided(SENTENCE, team_size=1).wanted == 0


def test_whoever_skipped_cannot_be_asked():
    disputed = transcribed(1, *MISHEARD)
    disputed["annotations"].append(annotation(3, was_cancelled=True))
    assert analyze(project(disputed), Options(team_size=3)).tasks[0].decision == "review"


def test_empty_submissions_are_not_bought_for_ever():
    def after(empties):
        config = '<View><Text name="item" value="$text"/><Rating name="answer" toName="item"/></View>'
        return analyze(project(task(1, *map(annotation, range(empties))), config=config)).tasks[0]

    assert (after(2).decision, after(2).annotators) == ("more", 0)
    assert after(5).decision == "review"


def test_a_task_needs_more_if_any_control_does():
    config = """<View><Text name="item" value="$text"/><TextArea name="answer" toName="item"/>
        <Choices name="mood" toName="item"><Choice value="calm"/><Choice value="angry"/></Choices></View>"""
    moods = [item("choices", {"choices": [mood]}, "mood") for mood in ("calm", "angry")]
    split = task(1, *(annotation(who, transcript(SENTENCE), mood) for who, mood in enumerate(moods)))
    result = analyze(project(split, config=config)).tasks[0]
    assert (result.decision, result.agreement, result.tied) == ("more", 0.5, True)
    assert result.reason.startswith("mood: ")
    assert result.confidence <= 0.5


def test_a_reviewers_answer_is_the_gold_and_clears_the_flag():
    disputed = transcribed(1, *MISHEARD)
    meta = {marks.FLAG: True, **marks.item_mark("prediction")}
    disputed["annotations"].append(annotation(9, transcript(SENTENCE, meta=meta)))
    result = analyze(project(disputed), Options(reviewers=[9])).tasks[0]
    assert (result.decision, result.confidence, result.annotators) == ("done", 1, 2)
    assert result.gold == [transcript(SENTENCE)]


def test_one_bad_annotation_stops_nothing_else():
    broken = transcribed(1, SENTENCE, SENTENCE)
    broken["annotations"].append(annotation(3, item("textarea", {"text": {"not": "a list"}})))
    result = analyze(project(broken))
    assert result.tasks[0].gold[0]["value"] == {"text": [SENTENCE]}
    assert [(problem.code, problem.task) for problem in result.problems] == [("bad_annotation", 1)]


def test_assessing_one_task_gives_what_the_whole_analysis_gave():
    built = project(transcribed(1, SENTENCE, *MISHEARD), transcribed(2, *MISHEARD), transcribed(3, SENTENCE))
    fitted, result = fit(built)
    for each, whole in zip(built.tasks, result.tasks, strict=True):
        [alone] = fitted.assess([each])
        assert (alone.gold, alone.decision, alone.wanted) == (whole.gold, whole.decision, whole.wanted)
        assert alone.confidence == pytest.approx(whole.confidence)
