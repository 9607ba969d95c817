"""Text and choices tied to regions."""

import random

import pytest

from benchmarks import lines
from ls_consensus import Options, analyze, read
from ls_consensus.readers.tasks import parse_project
from tests.support.build import annotation, item, project, task
from tests.support.regions import (
    LINES,
    SIZE,
    SPEECH,
    TEXT,
    analyzed,
    box,
    config,
    drawn,
    region,
    segment,
    texts,
)
from tests.support.shared import SHARED, needs_shared

UP_OR_DOWN = '<Choice value="Up"/><Choice value="Down"/>'
MOOD = '<Choices name="mood" toName="item" perRegion="true" {}>' + UP_OR_DOWN + "</Choices>"
STARS = '<Rating name="stars" toName="item" perRegion="true"/>'
OCR = f"""<View><Image name="item" value="$text"/>
<Labels name="label" toName="item"><Label value="Text"/><Label value="Hand"/></Labels>
<Rectangle name="bbox" toName="item"/><Polygon name="poly" toName="item"/>{TEXT}</View>"""


def line(text, y=10, **more):
    return [box(10, y, 10 * len(text.split()), 5, text=text, **more)]


def word_boxes(text, y=10, backward=False, slope=0):
    words = text.split()[:: -1 if backward else 1]
    return [box(10 + 10 * n, y + slope * n, 9, 5, text=word) for n, word in enumerate(words)]


def mood(value):
    return [("mood", "choices", {"choices": [value]})]


def test_text_is_assembled_and_tied_to_its_region_with_the_note_on_the_box():
    everybody = line("the quick brown fax"), line("the quack brown fox"), line("tha quick brown fox")
    shown, text = analyzed(LINES, *everybody).tasks[0].gold
    assert text["value"] == {
        "x": 10,
        "y": 10,
        "width": 40,
        "height": 5,
        "rotation": 0,
        "text": ["the quick brown fox"],
    }
    assert (text["id"], text["original_width"]) == (shown["id"], 800)
    sure, _ = analyzed(LINES, *[line("the quick brown fox")] * 3).tasks[0].gold
    assert 0 < shown["score"] < sure["score"] <= 1
    [note] = analyzed(LINES, line("to Leith"), line("to Neath")).tasks[0].gold[0]["meta"]["text"]
    assert note.startswith("Drawn by 2 of 2. text: Doubtful: ")


@pytest.mark.parametrize(
    ("text", "backward"),
    [("Dear Sir, it's “the” the end.", False), ("שלום לך עולם גדול", True), ("مرحبا بك يا صديقي", True)],
)
def test_a_line_against_a_box_for_each_word(text, backward):
    whole, words = line(text), word_boxes(text, backward=backward, slope=0.1)
    assert texts(analyzed(LINES, whole, words)) == [text]
    assert texts(analyzed(LINES, whole, whole, words)) == [text]
    assert texts(analyzed(LINES, whole, words, words)) == text.split()


def test_a_latin_name_in_a_hebrew_line_is_read_its_own_way():
    words = word_boxes("Label Studio 12 שלום")
    assert texts(analyzed(LINES, line("שלום 12 Label Studio"), words)) == ["שלום 12 Label Studio"]


def test_a_box_around_a_dash_is_kept():
    assert "-" in texts(analyzed(LINES, line("a - b"), word_boxes("a - b"), word_boxes("a - b")))


def test_loose_boxes_around_one_line_fuse_however_badly_it_was_read():
    readings = ("hello big world", "yellow pig word", "hollow bag whirl")
    everybody = ([box(10, 10 + 0.8 * n, 30, 5, text=text)] for n, text in enumerate(readings))
    assert analyzed(LINES, *everybody).tasks[0].gold[0]["meta"]["text"][0].startswith("Drawn by 3 of 3.")


def test_a_line_is_a_vote_on_each_of_its_words():
    everybody = line("one two three"), word_boxes("one too three"), word_boxes("one two tree")
    assert texts(analyzed(LINES, *everybody)) == ["one", "two", "three"]


def test_words_that_somebody_did_not_box_are_not_lost():
    assert texts(analyzed(LINES, line("one two three four five"), word_boxes("one two"))) == [
        "one two three four five"
    ]
    result = analyzed(LINES, line("one two") + line("three four", 20), line("one two"))
    assert texts(result) == ["one two", "three four"]


def test_a_script_without_spaces_is_cut_between_characters():
    whole, halves = [box(10, 10, 20, 5, text="你好世界")], word_boxes("你好 世界")
    assert texts(analyzed(LINES, whole, halves, halves)) == ["你好", "世界"]
    assert texts(analyzed(LINES, whole, halves)) == ["你好世界"]


def test_a_paragraph_is_dealt_out_within_its_column():
    def column(x, *rows):
        return [box(x, 10 + 6 * n, 30, 5, text=text) for n, text in enumerate(rows)]

    by_line = column(5, "left one", "left too") + column(55, "right one", "right two")
    misread = column(5, "left one", "left two") + column(55, "right won", "right two")
    paragraphs = [
        box(5, 10, 30, 11, text="left one\nleft two"),
        box(55, 10, 30, 11, text="right one\nright two"),
    ]
    assert texts(analyzed(LINES, by_line, misread, paragraphs)) == [
        "left one",
        "right one",
        "left two",
        "right two",
    ]


def test_words_on_a_page_turned_upside_down_are_read_along_their_line():
    whole = [box(80, 50, 30, 5, rotation=180, text="one two three")]
    words = [
        box(80 - 10 * n, 50, 9, 5, rotation=180, text=word) for n, word in enumerate(["one", "two", "three"])
    ]
    assert texts(analyzed(LINES, whole, words)) == ["one two three"]


def test_a_word_on_either_side_of_a_cut_is_kept_once():
    early = [segment(0, 5, text="we set sail at"), segment(5, 10, text="dawn with a fair wind")]
    late = [segment(0, 5, text="we set sail at dawn"), segment(5, 10, text="with a fair wind")]
    for everybody in ((early, late), (early, late, late), (early, late[:1]), (early, early, late, late)):
        assert " ".join(texts(analyzed(SPEECH, *everybody))) == "we set sail at dawn with a fair wind"


def test_equal_cells_of_a_table_stay_in_their_boxes():
    row = word_boxes("5 5 7 5")
    assert texts(analyzed(LINES, row[1:], row[:3])) == ["5", "5", "7", "5"]


def test_a_remark_inside_another_speakers_turn_keeps_its_own_words():
    turn, remark = [segment(0, 10, text="so we left at noon")], [segment(4, 5, "B", text="yes")]
    halves = [segment(0, 4.5, text="so we left"), segment(4.5, 10, text="at noon")]
    assert texts(analyzed(SPEECH, turn + remark, turn, halves + remark)) == ["so we left at noon", "yes"]


@pytest.mark.parametrize("config", [LINES, SPEECH], ids=["lines", "segments"])
@pytest.mark.parametrize("people", [2, 3, 5])
def test_however_people_cut_one_text_no_word_is_lost_or_doubled(config, people, monkeypatch):
    monkeypatch.setattr(lines, "MISS", 0)
    monkeypatch.setattr(lines, "JITTER", 0.05)
    chance = random.Random(people)
    vocabulary = ["the", "a", "and", "was", "river", "house", "under", "window", "yesterday", "sailing"]
    truths = [chance.choices(vocabulary, k=chance.randint(6, 25)) for _ in range(25)]
    built = (
        lines.simulate(id, dict.fromkeys(range(people), truth), truth, chance, config is LINES)[0]
        for id, truth in enumerate(truths)
    )
    results = analyze(project(*built, config=config)).tasks
    assert [lines.text_of(result.gold).split() for result in results] == truths


@needs_shared
@pytest.mark.slow
def test_cutting_real_transcripts_costs_under_a_point():
    rates = lines.compare(*lines.read_words("speech-clean", 100, 7))
    for name in ("lines", "segments"):
        assert rates[name] < rates[f"the same {name} as whole texts"] + 1


def test_a_region_without_text_counts_as_a_region_and_is_named():
    result = analyzed(LINES, line("one two"), [box(10, 10, 20, 5)], [box(10, 10, 20, 5, text=" ")])
    assert (texts(result), result.headline("answer")[1].value) == (["one two"], 1)
    assert [(problem.code, problem.task) for problem in result.problems] == [("region_without_text", 1)] * 2


def test_choices_and_ratings_are_voted_where_the_golds_label_allows_them():
    both = config("Labels", "Audio", MOOD.format('whenTagName="answer" whenLabelValue="A,C"') + STARS)

    def answer(feeling, stars, second):
        tied = [*mood(feeling), ("stars", "rating", {"rating": stars})]
        return [segment(0, 4, tied=tied), segment(5, 9, second, tied=mood("Up") if second == "A" else ())]

    items = analyzed(both, answer("Up", 2, "A"), answer("Down", 4, "B"), answer("Down", 4, "B")).tasks[0].gold
    tied = {item["type"]: item["value"][item["type"]] for item in items[2:]}
    assert (len(items), tied) == (4, {"choices": ["Down"], "rating": 4})
    assert {item["id"] for item in items[2:]} == {items[0]["id"]}


def test_a_choice_on_a_whole_segment_is_a_vote_in_each_of_its_halves():
    def halves(first, second):
        return [segment(0, 5, tied=mood(first)), segment(5, 10, tied=mood(second))]

    everybody = halves("Up", "Down"), halves("Down", "Up"), [segment(0, 10, tied=mood("Up"))]
    items = analyzed(config("Labels", "Audio", MOOD.format("")), *everybody).tasks[0].gold
    assert [item["value"]["choices"] for item in items[2:]] == [["Up"], ["Up"]]


def test_a_taxonomy_on_text_spans_is_voted():
    nodes = '<Choice value="x"><Choice value="y"/></Choice>'
    tree = f'<Taxonomy name="kind" toName="item" perRegion="true">{nodes}</Taxonomy>'

    def span(end, *path):
        return [
            region(
                "labels", {"start": 0, "end": end}, tied=[("kind", "taxonomy", {"taxonomy": [list(path)]})]
            )
        ]

    result = analyzed(config("Labels", "Text", tree), span(4, "x"), span(4, "x", "y"), span(6, "x", "y"))
    shown, tied = result.tasks[0].gold
    assert (tied["id"], tied["value"]["end"], tied["value"]["taxonomy"]) == (shown["id"], 4, [["x", "y"]])


@pytest.mark.parametrize("given", [OCR, None], ids=["config", "inferred"])
def test_a_rectangle_or_polygon_with_its_labels_and_text_is_one_region(given):
    def answer(who, control, geometry, label, text):
        parts = (("rectangle" if control == "bbox" else "polygon", {}, control),)
        parts += (("labels", {"labels": [label]}, "label"), ("textarea", {"text": [text]}, "text"))
        return annotation(
            who, *(item(type, geometry | value, name, id="same", **SIZE) for type, value, name in parts)
        )

    rectangle = {"x": 10, "y": 10, "width": 30, "height": 5, "rotation": 0}
    polygon = {"points": [[10, 10], [40, 10], [40, 15], [10, 15]], "closed": True}
    built = task(
        1,
        answer(1, "bbox", rectangle, "Text", "Dear Sir"),
        answer(2, "bbox", rectangle, "Hand", "Deer Sir"),
        answer(3, "poly", polygon, "Hand", "Dear Sir"),
    )
    result = analyze(parse_project([built], given))
    assert [(each["from_name"], each["value"]) for each in result.tasks[0].gold] == [
        ("bbox", rectangle),
        ("label", rectangle | {"labels": ["Hand"]}),
        ("text", rectangle | {"text": ["Dear Sir"]}),
    ]
    assert len({each["id"] for each in result.tasks[0].gold}) == 1
    assert set(result.controls) == {"bbox", "text"}


def test_unknown_tags_and_labels_with_nothing_to_draw_are_named():
    others = """<Video name="film" value="$film"/>
    <Labels name="actors" toName="film"><Label value="A"/></Labels>
    <List name="list" value="$list"/><Sketch name="rank" toName="list"/>
    <Image name="photo" value="$photo"/><Labels name="idle" toName="photo"><Label value="A"/></Labels>"""
    result = analyzed(config("Labels", "Audio", others), [segment(0, 1)])
    named = [
        problem.message.split(" is ")[0]
        for problem in result.problems
        if problem.code == "unsupported_control"
    ]
    tags = ("'actors' (labels)", "'rank' (sketch)", "'idle' (labels)")
    assert [name.lower() for name in named] == [f"control {tag}" for tag in tags]


def test_a_reviewers_answers_reach_the_sheets_of_the_golds_regions():
    votes = [segment(0, 5, text="one too", tied=mood("Up")), segment(5, 10, text="three", tied=mood("Up"))]
    review = [segment(0, 5, text="one two", tied=mood("Down")), segment(5.2, 10, text="three")]
    result = analyzed(config("Labels", "Audio", TEXT + MOOD.format("")), votes, votes, review, reviewers="3")
    assert [answer_set.truth.text for answer_set in result.controls["text"].answer_sets] == [
        "one two",
        "three",
    ]
    first, second = result.controls["mood"].answer_sets
    assert first.truth not in (None, *first.answers.values())
    assert second.truth is None


def test_a_reference_with_other_cuts_scores_lost_words_and_matched_choices():
    both = config("Labels", "Audio", TEXT + MOOD.format(""))
    votes = [
        segment(0, 6, text="one two three four", tied=mood("Up")),
        segment(7, 9, text="five", tied=mood("Up")),
    ]
    truth = [
        *(segment(0, 3, text="one two"), segment(3, 6, text="three for")),
        *(segment(7, 9, text="five", tied=mood("Down")), segment(20, 24, text="six seven eight")),
    ]
    built, reference = (project(drawn(1, *answers), config=both) for answers in ([votes, votes], [truth]))
    scores = analyze(built, Options(), reference=reference).reference_scores
    assert (scores["text"]["wer"].value, scores["mood"]["accuracy"].value) == (4 / 8, 0)


def test_a_model_with_other_cuts_is_scored_on_its_words_and_matched_choices():
    both = config("Labels", "Audio", TEXT + MOOD.format(""))
    votes = [segment(0, 6, text="one two three four"), segment(7, 9, text="five", tied=mood("Up"))]
    guessed = [
        *(segment(0, 3, text="one two"), segment(3, 6, text="three for")),
        *(segment(7, 9, text="five", tied=mood("Down")), segment(20, 24, text="six")),
    ]
    truth = [segment(0, 6, text="one two three for"), segment(7, 9, text="five", tied=mood("Down"))]
    prediction = {"model_version": "asr", "result": [each for items in guessed for each in items]}
    built = project(drawn(1, votes, votes) | {"predictions": [prediction]}, config=both)

    [model] = analyze(built, Options(), reference=project(drawn(1, truth), config=both)).models

    text, moods = model.controls["text"], model.controls["mood"]
    assert (text["gold"]["wer"].value, text["reference"]["wer"].value) == (2 / 5, 1 / 5)
    assert (moods["gold"]["accuracy"].value, moods["reference"]["accuracy"].value) == (0, 1)
    assert model.wrong == (1,)


@needs_shared
def test_a_chart_review_export_needs_no_option():
    [first, _] = analyze(read(SHARED / "exports" / "chart-review-per-region" / "export.json")).tasks
    ids = {each["value"]["text"]: each["id"] for each in first.gold if each["type"] == "labels"}
    tied = {each["from_name"]: (each["id"], each["value"]) for each in first.gold}
    assert tied["Infection"] == (
        ids["maybe got infected"],
        {"text": "maybe got infected", "choices": ["Suspected"]},
    )
    assert tied["Deceased Datetime"] == (ids["alive"], {"text": ["11/12/25"]})
