"""A reviewer picks a reading of a stretch, or types another."""

import random
from dataclasses import replace

import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.review.queue import review_queue
from tests.support.build import project, transcribed
from tests.support.prose import WORDS, sentences

PAIR = "We left. She sold the old mill, and went.", "We left. She told a bold man, and went."


def reviewed(texts, *choices):
    built = project(transcribed(1, *texts))
    stored = [
        {"control": "answer", "region": None, "key": d["key"], "value": v, "by": "Rita"} for d, v in choices
    ]
    marked = built.tasks[0]._replace(meta={marks.META_KEY: {marks.CHOICES: stored}})
    return analyze(replace(built, tasks=(marked,)), Options(max_annotators=len(texts)))


def gold(result):
    return "\n".join(text for item in result.tasks[0].gold for text in item["value"]["text"])


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("sold the Old Mill", "She sold the Old Mill, and"),
        ("sold a mill", "She sold a mill, and"),
        ("gave up the big old water mill", "She gave up the big old water mill, and"),
        ("(sold it).", "She (sold it). and"),
        ("[inaudible]", "She [inaudible], and"),
    ],
)
def test_a_typed_reading_is_written_as_typed(typed, text):
    [dispute] = review_queue(reviewed(PAIR))
    for texts in (PAIR, (*PAIR, "We left. She sold off her mill today, and went.")):
        result = reviewed(texts, (dispute, typed))
        assert (gold(result), result.tasks[0].decision) == (f"We left. {text} went.", "done")


@pytest.mark.parametrize(
    "texts",
    [
        ("Hello. Don't take more than two. Bye now.", "Hello. Bye now."),
        ("S1: Ready?\nS2: Yes I am.", "S1: Ready?\nYes I am."),
        ("we left at dawn today", "we left at dawn today", ""),
        ("Lists can be changed later.", "You may edit any list you like."),
    ],
    ids=["omission", "speaker", "set aside", "free text"],
)
def test_each_reading_gives_that_person_s_text_and_ends_the_review(texts):
    [dispute] = review_queue(reviewed(texts))
    for reading in dispute["readings"]:
        result = reviewed(texts, (dispute, reading["value"]))
        assert (gold(result), result.tasks[0].decision) == (texts[int(reading["sources"][0]) - 1], "done")


@pytest.mark.parametrize("seed", range(12))
def test_choosing_one_person_throughout_gives_their_words_and_approving_changes_nothing(seed):
    draw = random.Random(seed)
    parts = sentences(3, draw) * 2

    def heard():
        words = " ".join(part for part in parts if draw.random() > 0.1).split()
        return " ".join(
            draw.choice(["", draw.choice(WORDS)]) if draw.random() < 0.1 else word for word in words
        )

    texts = [" ".join(heard().split()) for _ in range(2 + seed % 2)]
    before = reviewed(texts)
    queue = list(review_queue(before))
    assert len({dispute["key"] for dispute in queue}) == len(queue)
    after = reviewed(texts, *((dispute, dispute["readings"][0]["value"]) for dispute in queue))
    assert (gold(after), after.tasks[0].decision, after.problems) == (gold(before), "done", before.problems)
    own = [(d, r["value"]) for d in queue for r in d["readings"] if "1" in r["sources"]]
    own.sort(key=lambda choice: choice[0]["where"]["about"] == "omission")
    assert (
        gold(reviewed(texts, *own)).lower().replace(".", "").split()
        == texts[0].lower().replace(".", "").split()
    )
