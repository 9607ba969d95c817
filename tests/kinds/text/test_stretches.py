"""The gold says what somebody said: whole stretches, whole passages, and each moved word once."""

import random
from collections import Counter
from itertools import pairwise, permutations

import pytest

from ls_consensus import Options, analyze, assemble
from ls_consensus.kinds.text.transcript import UNREACHED
from tests.kinds.text.test_sam import ANSWER, TYPED
from tests.support.build import project, transcribed
from tests.support.prose import WORDS, mistyped, sentences

SKIPPED = [
    ("Thanks for calling.", "Don't take more than two of the tablets before bed.", "Call us on Monday."),
    ("We met on Friday.", "I can't approve the Okonkwo budget this year.", "See you soon."),
    ("Is it safe?", "No.", "Keep the door shut."),
    ("I went home.", "I ate.", "I slept until noon."),
    ("Take two in the morning.", "Take none in the evening.", "Take care."),
    ("We met.", "I said the plan was bad and the end was near.", "The end."),
    ("", "Never mix it with bleach.", "Open a window first."),
    ("Open a window first.", "Never mix it with bleach.", ""),
    ("the nurse said", "do not under any circumstances", "stop the drip"),
    ("Danke für den Anruf.", "Nehmen Sie nicht mehr als zwei Tabletten.", "Bis Montag."),
    ("Merci de votre appel.", "Ne prenez pas plus de deux comprimés.", "À lundi."),
    ("Спасибо за звонок.", "Не принимайте больше двух таблеток.", "До понедельника."),
    ("谢谢来电。", "睡前不要吃超过两片。", "周一再联系。"),
]


def both(before, passage, after):
    space = "" if "。" in passage else " "
    return (space.join(filter(None, parts)) for parts in ((before, passage, after), (before, after)))


def decided(*texts, **options):
    return analyze(project(transcribed(1, *texts)), Options(max_annotators=len(texts), **options)).tasks[0]


def test_the_paper_s_example_with_default_options():
    assert {assemble(order).text for order in permutations(TYPED)} == {ANSWER}


@pytest.mark.parametrize("parts", SKIPPED, ids=range(len(SKIPPED)))
def test_a_skipped_passage_is_kept_whole_and_marked(parts):
    whole, short = both(*parts)
    assembly = assemble([short, whole])
    assert assembly.text == whole
    [dispute] = assembly.disputes
    passage = parts[1].rstrip(".。")
    assert (dispute.gold, dispute.alternatives) == (passage, {passage: ["1"], None: ["0"]})
    assert dispute.where["about"] == "omission"
    assert whole[dispute.where["start"] : dispute.where["end"]] == passage
    assert "rests on one person" in assembly.review_reason


def test_a_skipped_passage_survives_in_a_large_project():
    draw = random.Random(0)
    texts = [" ".join(sentences(2, draw)) for _ in range(150)]
    others = [transcribed(10 + n, text, mistyped(text, 0.1, draw)) for n, text in enumerate(texts)]
    pairs = [tuple(both(*parts)) for parts in SKIPPED]
    own = [transcribed(1000 + n, *pair[::-1]) for n, pair in enumerate(pairs)]
    results = analyze(project(*own, *others), Options(max_annotators=2)).tasks
    results = sorted(results, key=lambda task: task.id)[-len(pairs) :]
    assert [task.gold[0]["value"]["text"] for task in results] == [[whole] for whole, _ in pairs]
    assert {task.decision for task in results} == {"review"}


def test_a_sentence_stands_against_two_who_skipped_it_but_not_against_three():
    whole, short = both(*SKIPPED[0])
    assert assemble([whole, short, short]).text == whole
    assert assemble([whole, short, short, short]).text == short


def test_a_passage_that_two_people_wrote_needs_no_review():
    whole, short = both(*SKIPPED[0])
    assembly = assemble([whole, whole, short])
    assert (assembly.text, assembly.review_reason) == (whole, None)


def test_whoever_skipped_a_passage_has_no_vote_on_its_words():
    whole, short = both(*SKIPPED[0])
    assert assemble([whole, whole.replace("Don't take", "Take"), short]).text == whole


def test_two_people_who_skip_different_sentences_complete_each_other():
    parts = [
        "We left at dawn.",
        "Nobody had slept much that night.",
        "The road was dry.",
        "Anna drove us all the way.",
        "It went well.",
    ]
    texts = [" ".join(parts[:skipped] + parts[skipped + 1 :]) for skipped in (1, 3)]
    assert assemble(texts).text == " ".join(parts)


def test_a_sentence_pasted_twice_is_no_omission_of_the_others():
    whole = next(both(*SKIPPED[0]))
    assert (
        assemble([whole, whole, whole.replace(SKIPPED[0][1], f"{SKIPPED[0][1]} {SKIPPED[0][1]}")]).text
        == whole
    )
    assert assemble([whole, f"{whole} {whole}"]).text == whole


@pytest.mark.parametrize("seed", range(25))
def test_a_skip_beside_misheard_words_leaves_no_orphan(seed):
    draw = random.Random(seed)
    parts = sentences(7, draw)
    start = draw.randrange(6)
    end = start + draw.randint(1, 2)
    short = mistyped(" ".join(parts[:start] + parts[end:]), 0.15, draw)
    assembly = assemble([" ".join(parts), short])
    assert " ".join(parts[start:end]).rstrip(".").lower() in assembly.text.lower()
    assert len(assembly.text.split()) == len(" ".join(parts).split())


@pytest.mark.parametrize(
    "texts",
    [
        ("she did not go home", "she not did go home"),
        ("he said no to the plan", "he said to no the plan"),
        ("go to the bank today", "today go to the bank"),
        ("I think we should go now", "now I think we should go"),
        ("cats chase dogs", "dogs chase cats"),
        (
            "Yesterday we all drove down to the old harbour to see it.",
            "We all drove down to the old harbour to see it yesterday.",
        ),
        (
            "We left early. The road was dry and empty. It went well.",
            "The road was dry and empty. We left early. It went well.",
        ),
        ("ich habe das nicht gesagt", "ich habe nicht das gesagt"),
        ("я не был там вчера", "вчера я не был там"),
        ("我今天去银行", "今天我去银行"),
        ("today we go to town", "we today go to town", "we go to town today"),
    ],
)
def test_a_reordering_gives_one_person_s_order(texts):
    assert assemble(texts).text in texts


@pytest.mark.parametrize("seed", range(60))
def test_moved_words_are_neither_doubled_nor_dropped(seed):
    draw = random.Random(seed)
    words = draw.sample(WORDS, 10)
    texts = []
    for _ in range(2 + seed % 2):
        own, start = list(words), draw.randrange(9)
        moved = [own.pop(start) for _ in range(draw.randint(1, 2))]
        place = min(max(start + draw.randint(-3, 3), 0), len(own))
        texts.append(" ".join(own[:place] + moved + own[place:]))
    assert Counter(assemble(texts).text.split()) == Counter(words)


@pytest.mark.parametrize("seed", range(40))
def test_two_answers_give_no_pair_of_words_that_neither_wrote(seed):
    draw = random.Random(seed)
    words = draw.choices(WORDS, k=30)

    def heard(word):
        return (
            draw.choice([[], [draw.choice(WORDS)], [word, draw.choice(WORDS)]])
            if draw.random() < 0.2
            else [word]
        )

    texts = [[own for word in words for own in heard(word)] for _ in range(2)]
    gold = assemble([" ".join(text) for text in texts]).text.split()
    assert set(pairwise(gold)) <= {*pairwise(texts[0]), *pairwise(texts[1])}


def test_several_people_s_evidence_still_mixes_a_stretch():
    texts = ["we saw red kite there", "we saw read kites there", "we saw red kites there"]
    assert assemble([*texts[:2], "we saw red bites there", "we saw rid kites there"]).text == texts[2]


def test_words_beyond_the_reach_of_somebody_s_region_are_kept():
    rest = "of salted fish and never saw that harbour again"
    assert assemble([f"of {UNREACHED}", rest]).text == rest


class TestLongRecordings:
    draw = random.Random(0)
    parts = sentences(300, draw)
    text = " ".join(parts)

    def test_scattered_slips_are_done(self):
        assert decided(self.text, mistyped(self.text, 0.02, self.draw)).decision == "done"

    @pytest.mark.parametrize("method", ["sam+", "sam", "majority"])
    def test_somebody_who_stopped_halfway_keeps_it_from_being_done(self, method):
        half = mistyped(" ".join(self.parts[:150]), 0.05, random.Random(1))
        task = decided(self.text, half, text_method=method)
        assert task.decision == "review"
        assert self.parts[150][:20] in task.reason
        worst, gold = task.disputes[0], task.gold[0]["value"]["text"][0]
        assert gold[worst["start"] : worst["end"]] == " ".join(self.parts[150:]).rstrip(".")

    def test_one_skipped_sentence_does_too(self):
        task = decided(self.text, " ".join(self.parts[:200] + self.parts[201:]))
        assert (task.decision, task.confidence > 0.9) == ("review", True)
        assert task.gold[0]["meta"]["text"][0].startswith("To check: a passage of")

    def test_and_a_passage_that_one_person_alone_could_make_out(self):
        task = decided(self.text, " ".join([*self.parts[:200], "[inaudible]", *self.parts[203:]]))
        assert (task.decision, task.disputes[0]["about"]) == ("review", "omission")

    def test_and_one_bad_passage(self):
        bad = [" ".join(self.draw.choices(WORDS, k=len(part.split()))) for part in self.parts[100:104]]
        task = decided(self.text, " ".join(self.parts[:100] + bad + self.parts[104:]))
        assert (task.decision, task.confidence > 0.9) == ("review", True)
        assert abs(task.disputes[0]["start"] - len(" ".join(self.parts[:102]))) < 150


def test_disputes_are_whole_readings_with_their_times_worst_first():
    one = "[00:00:05] We left at dawn. [00:01:10] She sold the old mill to Quenlow. [00:02:00] It went well."
    other = "We left at down. She told a bold man to Quenlow. It went well."
    worst, slight = decided(one, other).disputes
    readings = {entry["value"]: entry["sources"] for entry in worst["alternatives"]}
    assert readings == {"sold the old mill": ["1"], "told a bold man": ["2"]}
    assert (worst["time"], worst["end_time"], worst["after"]) == (70, 120, "to Quenlow. It went well")
    assert (slight["time"], slight["end_time"]) == (5, 70)
