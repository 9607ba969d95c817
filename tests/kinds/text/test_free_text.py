"""Independent wordings are not merged."""

import random

import pytest

from ls_consensus import Options, analyze, assemble
from tests.support.build import annotation, item, project, task, transcribed, transcript
from tests.support.prose import mistyped, sentences

WORDINGS = [
    (
        "Lists are mutable, while tuples are immutable.",
        "Tuples are immutable and lists are not.",
        "A list can change but a tuple is immutable.",
    ),
    ("the seller was not very slow", "the buyer says the lamp is not broken", "the lamp is very good"),
    (
        "Der Zug kam heute viel zu spät.",
        "Heute hatte die Bahn große Verspätung.",
        "Wir mussten lange auf den Zug warten.",
    ),
    (
        "The parcel came late and wet.",
        "It was delayed, and rain got into the box.",
        "Late delivery, soaked packaging.",
    ),
    ("这家店的东西太贵了", "价格很高，我觉得不值", "这里卖得比别家贵很多"),
]
CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="verdict" toName="item"><Choice value="good"/><Choice value="bad"/></Choices>
<TextArea name="{}" toName="item" {}/></View>"""


def free_project():
    return project(*(transcribed(number, *texts) for number, texts in enumerate(WORDINGS)))


@pytest.mark.parametrize("texts", WORDINGS)
def test_the_gold_is_one_person_s_whole_answer(texts):
    assembly = assemble(texts)
    assert (assembly.text in texts, assembly.free_text) == (True, True)
    assert assemble(texts[::-1]).text == assembly.text
    [dispute] = assembly.disputes
    assert (dispute.gold, set(dispute.alternatives)) == (assembly.text, set(texts))


def test_it_is_the_most_central():
    texts = ["the box came late", "the box came late and was wet", "it was wet", "a late and wet delivery"]
    assert assemble(texts, text_mode="free").text == texts[1]


def test_the_result_says_so():
    document = analyze(free_project()).to_json()
    assert {task["methods"]["answer"] for task in document["tasks"]} == {"free_text"}
    assert document["controls"]["answer"]["free_text_tasks"] == len(WORDINGS)


def test_a_project_of_free_text_keeps_even_like_answers_whole():
    alike = ["we left the old house early", "we left that old home early", "they left the old home early"]
    tasks = [transcribed(number, *texts) for number, texts in enumerate([alike, *WORDINGS])]
    assert assemble(alike).text not in alike
    assert analyze(project(*tasks)).tasks[0].gold[0]["value"]["text"][0] in alike


def test_poor_transcripts_are_not_taken_for_free_text():
    draw = random.Random(0)
    tasks = [
        transcribed(number, mistyped(text, 0.4, draw), mistyped(text, 0.4, draw), text[: len(text) // 2])
        for number, text in enumerate(sentences(10, draw))
    ]
    assert not any(task.methods for task in analyze(project(*tasks)).tasks)


@pytest.mark.parametrize("options", [{"text_mode": "transcript"}, {"text_method": "sam"}])
def test_the_detection_can_be_overruled(options):
    assert not any(task.methods for task in analyze(free_project(), Options(**options)).tasks)


@pytest.mark.parametrize(
    ("name", "attributes", "options", "counted"),
    [
        ("why", "", {}, False),
        ("box2", "", {}, False),
        ("why", 'required="true"', {}, True),
        ("why", "", {"controls": "verdict,why"}, True),
        ("translation", "", {}, True),
    ],
)
def test_reasons_beside_a_choice_are_a_comment(name, attributes, options, counted):
    def vote(who, text):
        return annotation(
            who, item("choices", {"choices": ["good"]}, "verdict"), transcript(text, control=name)
        )

    tasks = [task(number, *map(vote, (1, 2, 3), texts)) for number, texts in enumerate(WORDINGS)]
    result = analyze(project(*tasks, config=CONFIG.format(name, attributes)), Options(**options))
    assert (name in result.controls) == counted
    assert [problem.code for problem in result.problems] == ([] if counted else ["comment_control"])
    assert counted or {task.decision for task in result.tasks} == {"done"}


def test_nobody_is_scored_against_their_own_wording():
    captions = (
        "one brown dog runs across green grass in bright morning sun today",
        "my puppy playing outside with some red ball near trees",
        "puppy dog ball grass runs red",
    )
    result = analyze(project(transcribed(1, *captions)), Options(text_mode="free"))
    assert max(person.controls["answer"]["gold"]["accuracy"].value for person in result.annotators) < 0.5
