"""Each documented problem code, from the smallest input that calls for it."""

import pytest

from ls_consensus import analyze, read

TEXT = '<Text name="item" value="$text"/>'
IMAGE = '<Image name="item" value="$text"/>'
CHOICES = '<Choices name="answer" toName="item"><Choice value="a"/><Choice value="b"/></Choices>'
SPANS = '<Labels name="answer" toName="item"><Label value="a"/></Labels>'
BOXES = '<RectangleLabels name="answer" toName="item"><Label value="a"/></RectangleLabels>'
NOTE = '<TextArea name="note" toName="item"/>'
REGION_TEXT = '<TextArea name="note" toName="item" perRegion="true" required="true"/>'


def item(type, value, control="answer", **beside):
    return {"from_name": control, "to_name": "item", "type": type, "value": value, **beside}


def span(**value):
    return item("labels", {"labels": ["a"], **value})


def box(width=10, original_width=100):
    value = {"x": 1, "y": 1, "width": width, "height": 10, "rectanglelabels": ["a"]}
    return item("rectanglelabels", value, id="r", original_width=original_width, original_height=100)


def by(who, *items, **fields):
    return {"completed_by": who, "result": list(items), **fields}


def task(*annotations, text="one two three", id=1, **fields):
    numbered = [{"id": 100 * id + number, **entry} for number, entry in enumerate(annotations)]
    return {"id": id, "data": {"text": text}, "annotations": numbered, **fields}


A = item("choices", {"choices": ["a"]})
ONE = span(start=0, end=3, text="one")
OURS = {**A, "meta": {"ls_consensus": {"format": 1, "role": "prediction"}}}
DRAFT = [{"id": 9, "model_version": "draft", "result": [A]}]
TYPED = item("textarea", {"text": ["word"]}, "note")
TOO_LONG = item("textarea", {"text": ["a " * 100_001]}, "note")
CASES = {
    "bad_annotation": (TEXT + CHOICES, task(by(1, A), by(2, item("choices", {"choices": {"a": 1}})))),
    "duplicate_annotation": (TEXT + CHOICES, task(by(1, A), by(1, A), by(2, A))),
    "edited_annotation": (TEXT + CHOICES, task(by(1, A, updated_by=2), by(2, A))),
    "copied_annotation": (TEXT + CHOICES, task(by(1, A), by(2, OURS))),
    "started_from_prediction": (
        TEXT + CHOICES,
        task(by(1, A, parent_prediction=9), by(2, A), predictions=DRAFT),
    ),
    "ground_truth_distrusted": (
        TEXT + CHOICES,
        task(by(1, A, ground_truth=True), by(2, A, ground_truth=True)),
    ),
    "unsupported_control": (
        TEXT + CHOICES + '<NoSuchTag name="odd" toName="item"/>',
        task(by(1, A), by(2, A)),
    ),
    "comment_control": (TEXT + CHOICES + NOTE, task(by(1, A, TYPED), by(2, A), by(3, A))),
    "over_limit": (TEXT + NOTE, task(by(1, TYPED), by(2, TOO_LONG))),
    "empty_span": (TEXT + SPANS, task(by(1, ONE), by(2, span(start=2, end=2)))),
    "span_outside_text": (TEXT + SPANS, task(by(1, ONE), by(2, span(start=8, end=40)))),
    "span_without_offsets": (TEXT + SPANS, task(by(1, ONE), by(2, span(text="four")))),
    "utf16_offsets": (
        TEXT + SPANS,
        task(by(1, span(start=3, end=6, text="one")), by(2), text="😀 one two"),
    ),
    "degenerate_region": (IMAGE + BOXES, task(by(1, box()), by(2, box(width=0)))),
    "image_size_differs": (IMAGE + BOXES, task(by(1, box()), by(2, box(original_width=300)))),
    "region_without_text": (
        IMAGE + BOXES + REGION_TEXT,
        task(by(1, box(), {**box(), **TYPED, "value": box()["value"] | TYPED["value"]}), by(2, box())),
    ),
}


def codes(*sources, tags, **keywords):
    project = read(*sources, config=f"<View>{tags}</View>", **keywords)
    return {problem["code"] for problem in analyze(project).to_json()["problems"]}


@pytest.mark.parametrize("code", CASES)
def test_problems_of_one_export(code):
    tags, troubled = CASES[code]
    assert code in codes([troubled], tags=tags)


def test_problems_of_several_exports():
    first = [task(by(1, ONE)), task(by(1, ONE), text="one alone", id=2)]
    second = [task(by(2, ONE), text="one two four")]
    assert codes(first, second, tags=TEXT + SPANS, key="id") >= {"different_text", "unmatched_task"}


def test_warnings_about_annotators():
    def answers(id):
        truth, other = ("a", "b") if id % 2 else ("b", "a")
        copied = other if id % 5 == 0 else truth
        given = [truth] * 5 + [copied, copied, "a", truth if id % 4 < 2 else other]
        return [
            by(who, item("choices", {"choices": [label]}), lead_time=1 if who == 8 else 30)
            for who, label in enumerate(given, 1)
        ]

    tasks = [task(*answers(id), text=str(id), id=id) for id in range(1, 121)]
    people = analyze(read(tasks, config=f"<View>{TEXT}{CHOICES}</View>")).to_json()["annotators"]
    warned = {warning["code"] for person in people for warning in person["warnings"]}
    assert warned >= {"near_chance", "constant_answer", "too_fast", "shared_mistakes"}
