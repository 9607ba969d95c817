import random

import pytest

from ls_consensus import Options, assemble
from ls_consensus.kinds.text import lexicon
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet

KIND = TextKind(Control("answer", "textarea", "item"), Options())
COMMON = """the of and to in was he that it with for on at by from they we her she had house water morning
garden letter window river mother horse table little great old long came went took found"""
WORDS = COMMON.split()
HONEST = [
    "the ship came into harbour late on friday night",
    "the sheep came into harbour late on friday",
    "a ship came into harbour light on friday night",
]


def answer_set(task, truth=None, **texts):
    answers = {who: KIND.tokenizer.read([text]) for who, text in sorted(texts.items())}
    return AnswerSet(Task(task, {}), answers, truth and KIND.tokenizer.read([truth]))


def garbled(words, rate, draw):
    return " ".join(draw.choice(WORDS) if draw.random() < rate else word for word in words)


def simulated(rates, tasks=40, truths=0, copies=None):
    """Simulated annotators, each replacing words at their own rate. `copies` repeat another's text."""
    draw = random.Random(1)
    answer_sets = []
    for task in range(tasks):
        words = draw.choices(WORDS, k=12)
        texts = {who: garbled(words, rate, draw) for who, rate in rates.items()}
        texts |= {who: texts[source] for who, source in (copies or {}).items()}
        answer_sets.append(answer_set(task, " ".join(words) if task < truths else None, **texts))
    return answer_sets


def gold(project, **texts):
    return KIND.consolidate([answer_set("new", **texts)], KIND.learn(project)[0])[0].gold.text


ONE, OTHER = "she took the horse from Quenlow garden", "she took the horse from Quentow garden"


@pytest.mark.parametrize(("good", "bad"), [(ONE, OTHER), (OTHER, ONE)])
class TestAbility:
    def test_it_is_learnt_across_the_project(self, good, bad):
        project = simulated({"able": 0.02, "poor": 0.3, "c": 0.1, "d": 0.1})
        assert gold(project, able=good, poor=bad) == good

    def test_a_newcomer_starts_in_the_middle(self, good, bad):
        project = simulated({"able": 0.01, "poor": 0.45, "c": 0.15, "d": 0.15})
        assert gold(project, able=good, newcomer=bad) == good
        assert gold(project, newcomer=good, poor=bad) == good

    def test_ground_truth_tells_two_people_apart(self, good, bad):
        project = simulated({"able": 0.02, "poor": 0.25}, tasks=12, truths=4)
        assert gold(project, able=good, poor=bad) == good

    def test_ground_truth_exposes_two_who_err_together(self, good, bad):
        project = simulated({"able": 0.0, "poor": 0.35}, tasks=30, truths=10, copies={"copier": "poor"})
        assert gold(project, able=good, poor=bad, copier=bad) == good

    def test_it_decides_between_unrelated_answers(self, good, bad):
        project = simulated({"able": 0.02, "poor": 0.3, "c": 0.1})
        assert gold(project, able=good, poor="click here to win a free prize today, my friend") == good


@pytest.mark.parametrize("loner", ["Abbot", "Zwiebelturm"])
def test_near_spellings_support_each_other(loner):
    names = ["Quenlow", "Quenlowe", "Quinlow", "Quenlo"]
    texts = [f"it was not {name} at all" for name in (loner, *names)]
    assert assemble(texts, word_frequency=False).words[3].text in names


@pytest.mark.parametrize(
    "words",
    [
        ["necessary", "neccessary", "necesary", "nessessary", "messy"],
        ["beautiful", "beutiful", "beautifull", "dutiful"],
    ],
)
def test_typos_support_the_word_that_they_miss(words):
    assert assemble([f"it was not {word} at all" for word in words]).words[3].text == words[0]


@pytest.mark.parametrize(
    ("right", "typo"),
    [
        ("we went to the market today", "we went to the markte today"),
        ("мы пошли на рынок и в магазин", "мы пошли на рынак и в магазин"),
        ("wir sind in der Stadt gewesen", "wir sind in der Sdadt gewesen"),
    ],
)
def test_word_frequency_settles_a_typo(right, typo):
    with_list = assemble([right, typo])
    assert with_list.text == right
    assert with_list.words != assemble([right, typo], word_frequency=False).words


def test_languages_are_recognised_or_go_without():
    assert lexicon.recognise(dict.fromkeys(["the", "house", "of", "my", "father"], 1)) == "en"
    assert lexicon.recognise(dict.fromkeys(["это", "не", "мой", "дом"], 1)) == "ru"
    texts = ["Cerceris compacta Cresson", "Cerceris compacte Cresson"]
    assert assemble(texts) == assemble(texts, word_frequency=False)


@pytest.mark.parametrize(("usual", "other"), [("Quenby", "Quenbie"), ("Quenbie", "Quenby")])
def test_the_project_s_other_tasks_settle_a_name(usual, other):
    project = simulated({"a": 0.1, "b": 0.1, "c": 0.1})
    project += [
        answer_set(100 + n, **dict.fromkeys("abc", f"{word} to Mr {usual} at the house"))
        for n, word in enumerate(WORDS[:8])
    ]
    assert (
        gold(
            project, x=f"she went to Mr {usual} in the morning", y=f"she went to Mr {other} in the morning"
        ).split()[4]
        == usual
    )


@pytest.mark.parametrize(("agreed", "others"), [(2, 1), (3, 2), (4, 3), (2, 0)])
@pytest.mark.parametrize(
    ("odd", "usual"),
    [("recieve", "receive"), ("shew", "show"), ("Poa annua", "Poa annual"), ("ye", "the"), ("teh", "the")],
)
def test_an_agreed_odd_spelling_survives(odd, usual, agreed, others):
    texts = [f"and we will {word} it in the morning" for word in [odd] * agreed + [usual] * others]
    assert assemble(texts).text == texts[0]
    project = simulated({"a": 0.1, "b": 0.1, "c": 0.1})
    assert gold(project, **{f"new{number}": text for number, text in enumerate(texts)}) == texts[0]


@pytest.mark.parametrize(
    "junk",
    [
        ("", ""),
        ("", "asdf"),
        ("n/a", "n/a"),
        ("please type exactly what you hear in the box and press submit when done",) * 2,
        ("the cat sat on the mat", "I could not play the audio file"),
    ],
)
def test_two_useless_answers_of_five_do_no_harm(junk):
    assert assemble([*junk, *HONEST]).text == "the ship came into harbour late on friday night"
    assert assemble([*junk, *HONEST]).confidence <= assemble(HONEST).confidence + 0.02


def test_a_text_pasted_twice_does_no_harm():
    assert assemble([f"{HONEST[0]} {HONEST[0]}"] * 2 + HONEST).text == HONEST[0]


def test_confidence_follows_the_evidence():
    one, two, five = (assemble([HONEST[0]] * people).confidence for people in (1, 2, 5))
    assert assemble(HONEST[1:]).confidence < two
    assert one < two < five < 1
    words = dict(assemble(HONEST).words)
    assert words["late"] < words["friday"] < 1


@pytest.mark.parametrize("form", ["11/{}/25", "{}", "he paid {} pounds for it"])
def test_agreed_numerals_are_trusted_like_words(form):
    assembly = assemble([form.format(12), form.format(13), form.format(12)])
    assert assembly.text == form.format(12)
    assert assembly.confidence > 0.5
    assert assemble([form.format(12)] * 3).confidence > 0.85


def test_two_unrelated_answers_are_a_tie_in_doubt():
    assembly = assemble(["J. R. Powers", "Moorhead, Minn, Clay County"])
    assert assembly.tied
    assert assembly.confidence <= 0.6


def test_nothing_here_needs_a_majority_and_gains_confidence():
    assert assemble(["", "some words"]).text == "some words"
    assert assemble(["", "some words"]).confidence < 0.9
    assert assemble(["", "", "", "uh"]).text == ""
    assert assemble([""]).confidence < assemble([""] * 3).confidence < 1


def test_judging_an_answer_set_alone_repeats_the_fit():
    project = simulated({"a": 0.05, "b": 0.2, "c": 0.4}, truths=3)
    project += [
        answer_set(98, a="", b=""),
        answer_set(99, a=ONE, c="quite another thing altogether, honestly"),
    ]
    model, consensuses = KIND.learn(project)
    for one, fitted in zip(project, consensuses, strict=True):
        (alone,) = KIND.consolidate([one], model)
        assert (alone.gold, alone.expected_error, alone.tied) == (
            fitted.gold,
            fitted.expected_error,
            fitted.tied,
        )


def test_an_answer_set_does_not_vouch_for_itself():
    only = answer_set(1, a=HONEST[0], b=HONEST[1], c=HONEST[2])
    with_truth = answer_set(1, HONEST[1], a=HONEST[0], b=HONEST[1], c=HONEST[2])
    assert KIND.learn([only])[1][0].expected_error == KIND.learn([with_truth])[1][0].expected_error
