import random
from itertools import combinations

import jiwer
import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import ls_consensus
from ls_consensus import Options, analyze
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.records import Control, Item, Task
from ls_consensus.slots import AnswerSet
from tests.support.build import consensus_of, project, transcribed
from tests.support.shared import SHARED, needs_shared

KIND = TextKind(Control("answer", "textarea", "item"), Options(text_method="sam"))
TASK = Task(1, {})


def box(text, control="answer"):
    return Item(control, "item", "textarea", {"text": text})


def read(text):
    return KIND.tokenizer.read([text])


def judged(*tasks):
    answer_sets = [
        AnswerSet(Task(id, {}), dict(zip("abcdefg", map(read, texts), strict=False)))
        for id, texts in enumerate(tasks)
    ]
    return KIND.learn(answer_sets)[1]


@pytest.mark.parametrize(
    ("items", "entries"),
    [([box("bare")], ("bare",)), ([box(["a", " ", None, 12])], ("a", "12")), ([box([])], ()), ([], ())],
)
def test_decoding(items, entries):
    assert KIND.decode(items, TASK, None).entries == entries


def test_answering_only_other_controls_is_no_answer():
    assert KIND.decode([box(["x"], "comment")], TASK, None) is None


@pytest.mark.parametrize("value", [{}, {"text": {"a": 1}}, {"text": [["a"]]}, {"text": True}])
def test_a_wrong_shape_is_named(value):
    with pytest.raises(BadAnswerError, match="text"):
        KIND.decode([Item("answer", "item", "textarea", value)], TASK, None)


def test_the_regions_of_one_line_run_on():
    kind = TextKind(Control("answer", "textarea", "item", per_region=True), Options())
    assert kind.decode([box(["a", "b "]), box(["c"])], TASK, None).entries == ("a", "b c")
    assert kind.decode([box(["你好"]), box(["世界"])], TASK, None).entries == ("你好世界",)
    assert kind.decode([], TASK, None) is None


@pytest.mark.parametrize(
    ("answer", "plain"),
    [
        ("A deep-set, EYE!", "a deepset eye"),
        ("it’s a “deep” set é", "it's a deep set é"),
        ("x " * 9, "x " * 9),
    ],
)
def test_word_error_matches_jiwer(answer, plain):
    rate = jiwer.wer("a deep set eye", plain)
    assert KIND.score([(read(answer), read("a deep set eye"))], None)[0] == pytest.approx(
        (1 - min(rate, 1), 1, rate, 1)
    )


def test_agreement_by_hand():
    agreement = KIND.agreement(judged(["ab cd", "ab ce"], ["x", "x", "x"], ["alone"]))
    figures = agreement.figures
    assert figures["word_agreement"].value == pytest.approx((1 / 2 + 1) / 2)
    assert figures["char_agreement"].value == pytest.approx((4 / 5 + 1) / 2)
    # Observed: two of five transcripts are 1/2 from their partner. Chance: 1/2 + 6 over ten pairs.
    assert figures["alpha"].value == pytest.approx(1 - (1 / 5) / (6.5 / 10))
    assert {figure.n for figure in figures.values()} == {2}
    assert agreement.pairs["a", "b"]["word_agreement"].value == pytest.approx(3 / 4)
    assert [task["char_agreement"] for task in agreement.details["by_task"]] == pytest.approx([4 / 5, 1])


def test_alpha_on_single_words_is_krippendorff_s_nominal_example():
    """Example C of "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert KIND.agreement(judged(*units)).figures["alpha"].value == pytest.approx(0.743, abs=5e-4)


def test_a_sampled_chance_term_is_close_to_the_exact_one():
    draw = random.Random(0)
    tasks = [[" ".join(draw.choices("aab", k=4)) for _ in range(2)] for _ in range(260)]
    distance = Levenshtein.normalized_distance
    chance = np.mean(
        [distance(*pair) for pair in combinations([t.split() for task in tasks for t in task], 2)]
    )
    observed = np.mean([distance(one.split(), other.split()) for one, other in tasks])
    alpha = KIND.agreement(judged(*tasks)).figures["alpha"]
    assert alpha.value == pytest.approx(1 - observed / chance, abs=0.015)
    assert "random pairs" in alpha.note


@pytest.mark.parametrize("tasks", [[], [["alone"]], [["same", "same"]], [["", ""]]])
def test_an_undefined_alpha_has_a_reason(tasks):
    alpha = KIND.agreement(judged(*tasks)).figures["alpha"]
    assert alpha.value is None
    assert alpha.reason


def test_each_answer_is_held_against_the_others():
    consensuses = judged(["a b c d", "a b c d", "a b c d", "a x c", ""], ["alone"])
    rows = KIND.leave_one_out(consensuses, None)
    assert rows[:, 2].tolist() == [0, 0, 0, 0.5, 1, 0]
    assert rows[:, 3].tolist() == [1, 1, 1, 1, 1, 0]


def test_slots_show_who_wrote_what():
    (consensus,) = judged(["Good work, Sam", "Good work, Sam", "good [?] Pam too", ""])
    good, work, name, too, aside = KIND.slots(consensus)
    assert (good.votes, good.detail) == (dict.fromkeys("abc", "Good"), {"typed": {"c": "good"}})
    assert (work.votes, work.disputed) == (dict.fromkeys("ab", "work,"), False)
    assert (name.gold, name.votes["c"], name.disputed) == ("Sam", "Pam", True)
    assert (too.gold, too.votes) == (None, {"a": None, "b": None, "c": "too"})
    assert aside.detail == {"set_aside": ["d"]}
    assert (consensus.size, consensus.disputed) == (5, 3)


def test_doubtful_words_are_named_in_the_item():
    texts = [f"we met {name} at the station" for name in ("Tarn", "Thorne", "Dorn")]
    (item,) = analyze(project(transcribed(1, *texts))).tasks[0].gold
    assert item["meta"]["text"] == [f"Doubtful: {item['value']['text'][0].split()[2]}"]


def test_long_transcripts_are_assembled():
    draw = random.Random(0)
    words = [f"w{draw.randrange(2000)}" for _ in range(10_000)]
    texts = [" ".join(word for place, word in enumerate(words) if place % 15 != 3 * who) for who in range(5)]
    gold = ls_consensus.assemble(texts, text_method="sam").text.split()
    assert Levenshtein.distance(gold, words) <= 5


@pytest.mark.parametrize(("most", "decision"), [(3, "review"), (5, "more")])
def test_unrelated_long_transcripts_are_flagged(most, decision):
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=5)) for _ in range(500)]
    texts = [" ".join(draw.choices(words, k=2100)) for _ in range(3)]
    [task] = analyze(project(transcribed(1, *texts)), Options(max_annotators=most, review_below=0)).tasks
    assert task.decision == decision
    assert task.reason.endswith("rests on one person, as the other answers are unrelated to it")
    assert task.gold[0]["value"]["text"][0] in texts


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "method", "most"),
    [
        ("speech-clean", "sam", 0.066),
        ("speech-other", "sam", 0.129),
        ("speech-clean", "sam+", 0.057),  # a guard against regressions: this set fitted the weights
        ("translations", "sam+", 0.4986),
    ],
)
def test_word_error_on_real_crowds(name, method, most):
    export, truth = (
        ls_consensus.read(SHARED / "data" / name / f"{part}.json.gz") for part in ("export", "truth")
    )
    references = {task.id: KIND.decode(task.annotations[0].items, task, None) for task in truth.tasks}
    tasks = analyze(export, Options(text_method=method)).tasks
    assert (
        KIND.score([(consensus_of(task).gold, references[task.id]) for task in tasks], None)[:, 2].mean()
        <= most
    )
