"""Predictions on a real server, as its editor displays them."""

import pytest
from playwright.sync_api import expect

from tests.support.build import item, transcript
from tests.support.spans import LABELS, arrow, config, span

pytestmark = pytest.mark.browser

TEXT = "🎓 Marie Curie left\r\nWarsaw for the University of Paris"
HTML = "<p>🎓 <b>Marie Curie</b> left<br>Warsaw &amp; came to Paris in 1891</p>"
DIALOGUE = [{"author": "A", "text": "Hello 👋"}, {"author": "B", "text": "🎓 Marie Curie here"}]
MIXED = f"""<View>
  <HyperText name="item" value="$html" inline="true"/>
  <HyperTextLabels name="answer" toName="item">{LABELS}</HyperTextLabels>
  <Paragraphs name="talk" value="$talk"/>
  <ParagraphLabels name="turns" toName="talk">{LABELS}</ParagraphLabels>
  <Choices name="topic" toName="item"><Choice value="science"/><Choice value="sport"/></Choices>
  <TextArea name="summary" toName="item"/>
</View>"""


@pytest.fixture
def show(label_studio, new_project, consensus, browser):
    def consolidate_and_open(labeling, data, *answers):
        project = new_project(labeling, [data], maximum_annotations=3)
        [task] = project.tasks()
        for who, items in zip(label_studio.annotators(3), answers, strict=True):
            who.submit(task["id"], items)
        consensus.run("sync", "--project", project.id)
        browser.open(project, task["id"])
        return browser

    return consolidate_and_open


def highlighted(shown):
    """The text that the editor paints for each region, once it has painted them all."""
    painted = shown.page.wait_for_function(
        """() => {
            const texts = window.Htx.annotationStore.selected.regions
                .filter(region => !region.classification)
                .map(region => region._spans?.filter(s => s.isConnected).map(s => s.textContent).join(""));
            return texts.length > 0 && texts.every(Boolean) && texts;
        }"""
    )
    return sorted(painted.json_value())


def test_spans_with_a_relation_and_a_choice_for_each(show):
    def answer(name, certainty):
        person = span(name, "PER", text=TEXT, id="p")
        choice = item("choices", {**person["value"], "choices": [certainty]}, "sure", id="p")
        del choice["value"]["labels"]
        places = [
            span("University of Paris", "ORG", text=TEXT, id="u"),
            span("Paris", "LOC", text=TEXT, id="c"),
        ]
        return [person, choice, *places, arrow("p", "u", "studied at")]

    more = """<Relations><Relation value="studied at"/></Relations>
      <Choices name="sure" toName="item" perRegion="true">
        <Choice value="yes"/><Choice value="no"/>
      </Choices>"""
    answers = answer("Marie Curie ", "yes"), answer("Marie Curie", "yes"), answer("Curie", "no")
    shown = show(config(more=more), {"text": TEXT}, *answers)

    assert highlighted(shown) == ["Marie Curie", "Paris", "University of Paris"]
    assert any("PER" in row and "Marie Curie" in row for row in shown.regions())
    result = shown.result()
    ids = {each["value"]["text"]: each["id"] for each in result if each["type"] == "labels"}
    [relation] = (each for each in result if each["type"] == "relation")
    assert relation == arrow(ids["Marie Curie"], ids["University of Paris"], "studied at")
    [choice] = (each for each in result if each["type"] == "choices")
    assert (choice["id"], choice["value"]["choices"]) == (ids["Marie Curie"], ["yes"])
    shown.page.locator(".lsf-outliner-item", has_text="Marie Curie").click()
    shown.page.get_by_text("2 of 3 marked exactly this as PER").first.wait_for()


def test_html_and_paragraph_spans_beside_a_choice_and_a_text(show):
    def in_html(node, start, quote, at, label):
        place = {"start": node, "end": node, "startOffset": start, "endOffset": start + len(quote)}
        offsets = {"globalOffsets": {"start": at, "end": at + len(quote)}}
        return item(
            "hypertextlabels", {**place, **offsets, "text": quote, "hypertextlabels": [label]}, id=label
        )

    def answer(topic, summary):
        turn = {"start": "1", "end": "1", "startOffset": 2, "endOffset": 15, "paragraphlabels": ["PER"]}
        return [
            in_html("/p[1]/b[1]/text()[1]", 0, "Marie Curie", 2, "PER"),
            in_html("/p[1]/text()[3]", 16, " Paris ", 35, "LOC"),
            {**item("paragraphlabels", turn, "turns", id="turn"), "to_name": "talk"},
            item("choices", {"choices": [topic]}, "topic"),
            transcript(summary, control="summary"),
        ]

    answers = answer("science", "she moved"), answer("science", "she moved"), answer("sport", "he moved")
    shown = show(MIXED, {"html": HTML, "talk": DIALOGUE}, *answers)

    assert highlighted(shown) == ["Marie Curie", "Marie Curie", "Paris"]
    offsets = [each["value"]["globalOffsets"] for each in shown.result() if each["type"] == "hypertextlabels"]
    assert offsets == [{"start": 2, "end": 13}, {"start": 36, "end": 41}]
    expect(shown.page.get_by_role("checkbox", name="science")).to_be_checked()
    expect(shown.page.get_by_text("she moved").last).to_be_visible()
