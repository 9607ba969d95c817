from ls_consensus.report.export.formats import report_texts
from tests.support.build import annotation, item
from tests.support.spans import analyzed, marked, span


def exported(result):
    return report_texts(result).get("conll", {}).get("answer", "")


def conll(text, *spans):
    items = [span(quote, label, text=text) for quote, label in spans]
    return exported(analyzed(marked(1, items, items, text=text))).replace("\t", " ").split("\n")


def test_tokens_have_iob2_tags_and_lines_are_sentences():
    lines = conll("Marie Curie Paris.\nBye", ("Marie Curie", "PER"), ("Paris", "big city"))
    assert lines == [
        "-DOCSTART- O",
        "",
        "Marie B-PER",
        "Curie I-PER",
        "Paris B-big_city",
        ". O",
        "",
        "Bye O",
        "",
        "",
    ]


def test_touching_spans_stay_apart_and_a_token_is_cut_to_fit():
    assert conll("nonToxic", ("non", "A"), ("Toxic", "A"))[2:4] == ["non B-A", "Toxic B-A"]


def test_nested_spans_go_into_further_columns():
    lines = conll("Paris\nUniversity now", ("Paris", "LOC"), ("Paris\nUniversity", "ORG"))
    assert lines[:5] == ["-DOCSTART- O O", "", "Paris B-ORG B-LOC", "University I-ORG O", "now O O"]


def test_a_reviewers_answer_is_the_gold():
    reviewed = marked(1, [span("Warsaw", "ORG")], [span("Warsaw", "ORG")])
    reviewed["annotations"].append(annotation("lead", span("Warsaw", "LOC")))
    assert "Warsaw\tB-LOC\n" in exported(analyzed(reviewed, reviewers=["lead"]))


def test_without_spans_or_their_text_there_is_no_file():
    linked = marked(1, [item("labels", {"start": 0, "end": 2, "labels": ["PER"]})], text="s3://bucket/1.txt")
    assert exported(analyzed(linked)) == ""
