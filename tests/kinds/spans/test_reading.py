"""Spans as people and old versions really save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ls_consensus
from ls_consensus import analyze, limits
from ls_consensus.kinds.spans.codec.html_text import html_text
from tests.support.build import annotation, item, project, task
from tests.support.shared import SHARED, needs_shared
from tests.support.spans import TEXT, analyzed, config, marked, quotes, span

CURIE, WARSAW = span("Marie Curie", "PER"), span("Warsaw", "LOC")


def raw(start, end, label="PER", **more):
    return item("labels", {"start": start, "end": end, "labels": [label], **more})


def f1(result):
    return result.headline("answer")[1].value


def codes(result):
    return [problem.code for problem in result.problems]


def test_an_empty_submission_says_nothing_here():
    result = analyzed(marked(1, [CURIE], [], []), marked(2, [], []))
    assert [(each.annotators, each.gold) for each in result.tasks] == [(3, []), (2, [])]
    assert (f1(result), result.tasks[1].agreement) == (0, 1)


@pytest.mark.parametrize("text", [TEXT, "https://example.com/1.txt"])
def test_neighbouring_spaces_are_trimmed(text):
    result = analyzed(marked(1, [span(" Warsaw", "LOC")], [span("Warsaw ", "LOC")], text=text))
    assert [each["value"] for each in result.tasks[0].gold] == [WARSAW["value"]]
    assert f1(result) == 1
    assert result.controls["answer"].agreement.figures["f1_untrimmed"].value == 0


def test_a_span_of_spaces_alone_is_kept():
    assert quotes(analyzed(marked(1, [raw(1, 3)], text="a  b")).tasks[0].gold) == [("  ", "PER")]


@pytest.mark.parametrize("stored", ["Curie", "Marie\\nCurie", "Warsaw"])
def test_offsets_win_over_the_stored_text(stored):
    result = analyzed(marked(1, [raw(0, 11, text=stored)], [raw(0, 11)], text="Marie\nCurie left Warsaw"))
    assert (quotes(result.tasks[0].gold), f1(result), codes(result)) == ([("Marie\nCurie", "PER")], 1, [])


@pytest.mark.parametrize("text", ["🎓🎓 Curie left", "🎓🎓 Curie"])
def test_offsets_in_utf16_units_are_corrected_with_a_note(text):
    result = analyzed(marked(1, [raw(5, 10, text="Curie")], [raw(3, 8, text="Curie")], text=text))
    assert [each["value"] for each in result.tasks[0].gold] == [raw(3, 8, text="Curie")["value"]]
    assert (f1(result), codes(result)) == (1, ["utf16_offsets"])


def test_duplicates_count_once():
    result = analyzed(marked(1, [CURIE, CURIE, span("Marie Curie ", "PER")], [CURIE]))
    assert (quotes(result.tasks[0].gold), f1(result)) == ([("Marie Curie", "PER")], 1)


def test_two_labels_on_one_span_survive_in_the_shape_they_came_in():
    together, apart = [span("Paris", "LOC", "ORG")], [span("Paris", "LOC"), span("Paris", "ORG")]
    result = analyzed(marked(1, together, together, apart), marked(2, apart, apart))
    assert quotes(result.tasks[0].gold) == [("Paris", "LOC", "ORG")]
    assert quotes(result.tasks[1].gold) == [("Paris", "LOC"), ("Paris", "ORG")]
    assert len({each["id"] for each in result.tasks[1].gold}) == 2
    assert f1(result) == 1


def test_nested_and_crossing_spans_survive():
    spans = [span("the University", "ORG"), span("University of Paris", "ORG"), span("Paris", "LOC")]
    assert quotes(analyzed(marked(1, spans, spans, spans[1:2])).tasks[0].gold) == quotes(spans)


def test_a_region_without_a_label_is_kept_without_one():
    assert quotes(analyzed(marked(1, [span("Paris")], [span("Paris")])).tasks[0].gold) == [("Paris",)]


def test_spans_outside_the_text_or_of_no_length_are_named():
    result = analyzed(marked(1, [raw(55, 99), raw(70, 80), raw(4, 4), raw(9, 2)]))
    assert quotes(result.tasks[0].gold) == [("1891", "PER")]
    assert sorted(codes(result)) == ["empty_span", "span_outside_text"]


@pytest.mark.parametrize("start", [-1, 1.5, "x", [0], float("nan"), 10**400, True, None])
def test_an_impossible_offset_costs_one_answer(start):
    result = analyzed(marked(1, [CURIE], [CURIE], [raw(start, 5)]))
    assert (result.tasks[0].annotators, codes(result)) == (2, ["bad_annotation"])


def quoted(text, label):
    return item("labels", {"text": text, "labels": [label]}, id=text + label)


def test_spans_without_offsets_are_found_in_the_text():
    result = analyzed(marked(1, [quoted("Warsaw", "LOC")], [WARSAW]))
    assert [each["value"] for each in result.tasks[0].gold] == [WARSAW["value"]]
    assert (f1(result), codes(result)) == (1, ["span_without_offsets"])


def test_with_neither_offsets_nor_the_text_quotes_are_matched():
    both = quoted("fever", "PER")
    result = analyzed(marked(1, [both, quoted("cough", "LOC")], [both, quoted("cough", "ORG")], text=""))
    agreement = result.controls["answer"].agreement
    assert both["value"] in [each["value"] for each in result.tasks[0].gold]
    assert agreement.details["disagreements"]["counts"] == {
        "agreed": 1,
        "boundary": 0,
        "label": 1,
        "missed": 0,
    }
    assert "no offsets" in agreement.figures["alpha_u"].reason


@needs_shared
def test_a_chart_review_without_offsets_or_config():
    result = ls_consensus.analyze(ls_consensus.read(SHARED / "exports/chart-review-per-region/export.json"))
    gold = result.tasks[0].gold
    assert {("alive", "Deceased"), ("maybe got infected", "Infection")} <= set(quotes(gold))
    [alive] = (each["id"] for each in gold if each["type"] == "labels" and each["value"]["text"] == "alive")
    tied = {each["from_name"]: each["value"] for each in gold if each["id"] == alive}
    assert (tied["Deceased"]["choices"], tied["Deceased Datetime"]["text"]) == (["False"], ["11/12/25"])
    assert result.headline("label")[1].value == pytest.approx(18 / 22)


def test_without_a_config_the_text_is_the_field_that_people_quoted():
    data = {"about": "a much longer field " * 9, "body": TEXT}
    answers = annotation(1, span("Warsaw ", "LOC")), annotation(2, raw(17, 23, "LOC"))
    result = analyzed(task(1, *answers, data=data), config=None)
    assert result.controls["answer"].agreement.figures["alpha_u"].value == 1


def test_a_nested_data_field():
    nested = task(1, annotation(1, raw(0, 5)), data={"doc": {"pages": [TEXT]}, "other": "x" * 99})
    result = analyzed(nested, config=config().replace("$text", "$doc.pages[0]"))
    assert quotes(result.tasks[0].gold) == [("Marie", "PER")]


def test_a_text_made_of_several_fields():
    joined = task(1, annotation(1, raw(7, 12)), data={"first": "Marie", "last": "Curie"})
    result = analyzed(joined, config=config().replace("$text", "$first: $last"))
    assert quotes(result.tasks[0].gold) == [("Curie", "PER")]


def test_a_linked_text_leaves_only_the_figures_that_need_none():
    result = analyzed(marked(1, [CURIE, WARSAW], [CURIE], text="s3://bucket/1.txt"))
    figures = result.controls["answer"].agreement.figures
    assert figures["f1"].value == pytest.approx(2 / 3)
    assert all("text" in figures[name].reason for name in ("alpha_u", "token_kappa", "ngram_kappa"))


DIALOGUE = [{"author": "A", "text": "Hi 👋 there"}, {"author": "B", "text": "🎓 Marie Curie here"}]


def turn(start, start_offset, end, end_offset, **more):
    place = {"start": str(start), "end": str(end), "startOffset": start_offset, "endOffset": end_offset}
    return item("paragraphlabels", {**place, **more, "paragraphlabels": ["PER"]})


@pytest.mark.parametrize("labeling", [config("ParagraphLabels", "Paragraphs"), None])
def test_paragraph_offsets_are_utf16_units_in_and_out(labeling):
    answers = [turn(0, 6, 1, 2), turn(1, 2, 1, 15)], [turn(0, 5, 1, 2), turn(1, 3, 1, 14)]
    result = analyzed(marked(1, *answers, text=DIALOGUE), config=labeling)
    expected = [turn(0, 6, 1, 2, text="there\n🎓"), turn(1, 3, 1, 14, text="Marie Curie")]
    assert [each["value"] for each in result.tasks[0].gold] == [each["value"] for each in expected]
    assert f1(result) == 1


def test_linked_paragraphs_keep_their_offsets():
    answer = [turn(3, 4, 5, 6)]
    result = analyzed(
        marked(1, answer, answer, text="/data/a.json"), config=config("ParagraphLabels", "Paragraphs")
    )
    assert result.tasks[0].gold[0]["value"] == answer[0]["value"]


HTML = (
    "<html><head><title>T</title></head><body><p>A &amp; <b>Marie Curie </b>left<br>Warsaw</p></body></html>"
)


def in_html(node, start, end, offsets=None, **more):
    place = {"start": node, "end": node, "startOffset": start, "endOffset": end}
    if offsets:
        place["globalOffsets"] = dict(zip(("start", "end"), offsets, strict=True))
    return item("hypertextlabels", {**place, **more, "hypertextlabels": ["PER"]})


def test_html_spans_are_matched_with_or_without_global_offsets():
    bold = "/p[1]/b[1]/text()[1]"
    answers = [in_html(bold, 0, 12, (4, 16), text="Marie Curie ")], [in_html(bold, 0, 12)]
    result = analyzed(marked(1, *answers, text=HTML), config=config("HyperTextLabels", "HyperText"))
    assert result.tasks[0].gold[0]["value"] == in_html(bold, 0, 11, (4, 15), text="Marie Curie")["value"]
    assert f1(result) == 1


def test_xpaths_that_cannot_be_followed_still_match_their_like():
    answer = [in_html("/div[7]/text()[1]", 2, 9)]
    result = analyzed(
        marked(1, answer, answer, text="/data/a.html"), config=config("HyperTextLabels", "HyperText")
    )
    assert (result.tasks[0].gold[0]["value"], f1(result)) == (answer[0]["value"], 1)


def test_html_is_counted_as_a_browser_builds_it():
    text, starts = html_text(HTML)
    assert (text, starts["/p[1]/text()[3]"]) == ("A & Marie Curie left\nWarsaw", 21)
    text, starts = html_text("<p>a<p>b</p><table><tr><td>c<td>d</table>")
    assert (starts["/p[2]/text()[1]"], starts["/table[1]/tbody[1]/tr[1]/td[2]/text()[1]"]) == (1, 3)


def test_too_many_spans_or_too_tangled_are_refused(monkeypatch):
    tangle = [raw(start, 900) for start in range(700)]
    assert codes(analyzed(marked(1, tangle, [CURIE], text="x" * 900))) == ["over_limit"]
    monkeypatch.setattr(limits, "MAX_REGIONS", 1)
    assert codes(analyzed(marked(1, [CURIE, WARSAW], [CURIE]))) == ["over_limit"]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.text("ab 🎓中\n", min_size=1, max_size=12),
    st.lists(
        st.lists(st.builds(raw, st.integers(0, 12), st.integers(0, 14), st.sampled_from("AB")), max_size=4),
        min_size=1,
        max_size=3,
    ),
)
def test_any_spans_give_a_gold_that_quotes_the_text(text, answers):
    result = analyzed(marked(1, *answers, text=text))
    for each in result.tasks[0].gold:
        value = each["value"]
        assert value["text"] == text[value["start"] : value["end"]] != ""
    assert all(0 <= slot.probability <= 1 for slot in result.tasks[0].slots())
    assert all(f.value is not None or f.reason for f in result.controls["answer"].agreement.figures.values())


def test_a_paragraphs_offsets_on_plain_text_are_ignored():
    config = '<View><Text name="item" value="$text"/><Labels name="answer" toName="item"/></View>'
    marked = item("labels", {"start": 0, "end": 4, "startOffset": 0, "endOffset": 4, "labels": ["A"]})
    built = project(task(1, annotation(1, marked), data={"text": "Anna sings"}), config=config)
    assert analyze(built).tasks[0].gold[0]["value"] == {"start": 0, "end": 4, "text": "Anna", "labels": ["A"]}
