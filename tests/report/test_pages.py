"""report.html in Chromium. Every test also fails on a console error or a request to the outside."""

import re
from dataclasses import replace
from itertools import combinations

import pytest
import shapely
from playwright.sync_api import expect

from ls_consensus import Options, analyze, marks
from ls_consensus.report import html, packing, task_list
from tests.support import regions, spans
from tests.support.browser import chromium, needs_browser, visit
from tests.support.build import annotation, item, project, task, transcribed, transcript
from tests.support.crowd import config_of, crowd, crowd_tasks
from tests.support.pages import MARKUP, result_with_markup

pytestmark = [needs_browser, pytest.mark.slow]
ROWS = "#task-table tbody th a"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def seen(browser):
    with visit(browser) as current:
        yield current
        assert current.errors == []
        assert current.outside == []


@pytest.fixture
def show(seen, tmp_path):
    def opened(result, at="overview"):
        path = tmp_path / "report.html"
        path.write_text(html.render_report(result), encoding="utf-8")
        seen.page.goto(f"{path.as_uri()}#/{at}")
        seen.page.wait_for_selector("html[data-ready]")
        return seen.page

    return opened


def go(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def chose(who, label):
    return annotation(who, item("choices", {"choices": [label]}))


@pytest.mark.parametrize(
    ("kind", "dissent"),
    [
        ("text", ".words td.differs"),
        ("choices", ".votes tbody tr:not(.winner)"),
        ("numbers", ".dots circle"),
        ("spans", ".mark-bar:not(.gold)"),
        ("regions", ".canvas .shape:not(.gold)"),
    ],
)
def test_from_the_overview_to_a_disputed_task(show, kind, dissent):
    result = analyze(crowd(kind, tasks=25, overlap=3, slips=(0.25, 0.4)))
    page = show(result)
    expect(page.locator(".headline b")).to_have_text(f"{result.headline('answer')[1].value:.2f}")
    page.get_by_role("group", name="Tasks by agreement").locator("a").first.click()
    id = int(page.locator(ROWS).first.inner_text().lstrip("#"))
    page.locator(ROWS).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Task {id}")
    expect(page.locator(f"[data-kind={kind}] {dissent}").first).to_be_visible()
    (opened,) = (task for task in result.tasks if task.id == id)
    assert opened.agreement < 1
    for vote in opened.task_votes.votes:
        expect(page.locator(f"[data-kind={kind}]")).to_contain_text(f"Annotator {vote.annotator}")
    for name in ("Labels", "Annotators", "Models"):
        go(page, name)


def test_a_task_page_shows_a_correction_that_does_not_count_and_an_empty_list_says_why(show):
    copy = annotation(3, transcript("a c", meta=marks.item_mark("prediction")))
    votes = (annotation(who, transcript("a b")) for who in (1, 2))
    page = show(analyze(project(task(1, *votes, copy))), "task/1")
    expect(page.locator(".verdict .note")).to_contain_text("Annotator 3 is not named as a reviewer")
    expect(page.locator(".verdict code")).to_have_text("--reviewers 3")
    expect(page.locator(".answers tr", has_text="not a vote")).to_contain_text("a c")
    go(page, "Tasks")
    page.get_by_label("Show").select_option("tied")
    expect(page.locator("#task-table .empty")).to_have_text("No task has a tie.")
    assert "`" not in page.locator("main").text_content()


def test_a_word_dispute_leads_to_its_tasks_and_the_grid_is_aligned(show):
    texts = ("the grey cat sat", "The grey cat sat.", "the great sat")
    page = show(analyze(project(transcribed(1, "a b", "a b"), transcribed(2, *texts))), "labels")
    page.get_by_role("row", name="great or grey").get_by_role("link").click()
    expect(page.locator(ROWS)).to_have_text(["#2"])
    page.locator(ROWS).click()
    expect(page.locator(".words tr").last.locator("td")).to_have_text(["the", "great", "–", "sat"])
    expect(page.locator(".words td.differs")).to_have_text(["great", "–"])


def test_a_confusion_leads_to_its_tasks_and_a_tie_looks_like_one(show):
    pairs = (("cat", "dog"), ("cat", "cat"), ("dog", "dog"), ("bird", "bird"))
    tasks = (task(id, chose(1, first), chose(2, second)) for id, (first, second) in enumerate(pairs))
    page = show(
        analyze(project(*tasks, config=config_of("choices")), Options(choice_method="majority")), "labels"
    )
    matrix = page.get_by_role("group", name="Confusion matrix")
    expect(matrix.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(["2 67%", "1 33%", ""])
    matrix.get_by_role("link").first.click()
    expect(page.locator("#task-table tbody tr")).to_have_text([re.compile("#0.*tie")])
    page.locator(ROWS).click()
    expect(page.locator(".votes tr.tied th")).to_have_count(2)


def marked(who, text, start, end):
    return annotation(
        who, item("labels", {"start": start, "end": end, "text": text[start:end], "labels": ["cat"]})
    )


@pytest.mark.parametrize(("text", "direction"), [("😀 old inn yard", "ltr"), ("😀 ישן בית העיר", "rtl")])
def test_spans_sit_under_their_words_with_core_and_edge(show, text, direction):
    votes = marked(1, text, 6, 9), marked(2, text, 6, 9), marked(3, text, 2, 9)
    page = show(analyze(project(task(1, *votes, data={"text": text}), config=config_of("spans"))), "task/1")
    core, edge = page.locator(".line-text .core"), page.locator(".line-text .fuzzy")
    assert (core.text_content(), edge.text_content()) == (text[6:9], text[2:6])
    word, bar = core.bounding_box(), page.locator(".mark-bar.gold").bounding_box()
    assert (bar["x"], bar["width"]) == pytest.approx((word["x"], word["width"]), abs=1)
    assert (edge.bounding_box()["x"] < word["x"]) == (direction == "ltr")


def test_a_right_to_left_transcript_runs_from_the_right(show):
    page = show(analyze(project(transcribed(1, "ذهب الولد الى المدرسة", "ذهب ولد الى المدرسة"))), "task/1")
    first, last = (page.locator(".words .gold td").nth(at).bounding_box()["x"] for at in (0, 3))
    assert first > last


def test_segments_and_per_region_transcripts(show):
    answers = [
        [regions.segment(1, 4 + who / 10, text=text)] for who, text in enumerate(("a b", "a b", "a c"))
    ]
    page = show(regions.analyzed(regions.SPEECH, *answers), "tasks")
    page.locator(ROWS).click()
    expect(page.locator(".segments .mark-bar")).to_have_count(4)
    expect(page.locator("[data-kind=text] td.differs")).to_have_text("c")
    expect(page.locator("[data-kind=text] h2")).to_contain_text("Region 1")


def test_a_reviewers_answer_is_shown_as_the_gold(show):
    result = analyze(project(transcribed(1, "a b", "a b", "a z")), Options(reviewers="3"))
    page = show(result, "task/1")
    expect(page.locator(".words .gold td")).to_have_text(["a", "z"])
    expect(page.locator(".words td.differs")).to_have_text(["b", "b"])
    expect(page.locator(".verdict")).to_contain_text("The gold is the answer of Annotator 3")


def test_a_reviewers_answer_is_the_gold_even_if_it_is_like_no_vote(show):
    voted = project(transcribed(1, "one two three four", "one two three four", "red green blue black"))
    page = show(analyze(voted, Options(reviewers="3")), "task/1")
    expect(page.locator(".gold-text")).to_have_text("red green blue black")


def test_search_filters_and_keys(show):
    tasks = (
        transcribed(1, "same", "same"),
        transcribed(2, "one café two", "six seven"),
        task(3),
        transcribed(4, "x"),
    )
    voted = replace(project(*tasks), id=7, url="https://studio.example/")
    page = show(analyze(voted, Options(max_annotators=2)))
    page.keyboard.press("/")
    expect(page.locator(ROWS)).to_have_text(["#2", "#4", "#1", "#3"])
    page.keyboard.type("CAFE")
    expect(page.locator(ROWS)).to_have_text(["#2"])
    page.fill("#search", "")
    page.get_by_label("Annotator", exact=True).select_option("2")
    expect(page.locator(ROWS)).to_have_text(["#2", "#1"])
    page.get_by_role("heading", level=1).focus()
    for key, heading in (("j", "Tasks"), ("Enter", "Task 2"), ("j", "Task 1")):
        page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    link = page.get_by_role("link", name="Open in Label Studio")
    expect(link).to_have_attribute("href", "https://studio.example/projects/7/data?task=1")
    page.keyboard.press("Escape")
    expect(page.locator(ROWS).last).to_be_focused()
    page.get_by_label("Show").select_option("review")
    expect(page.locator(ROWS)).to_have_text(["#2"])


def test_a_warning_leads_to_its_evidence_and_tables_sort(show):
    result = analyze(replace(crowd("choices", tasks=60, planted="guesser"), names={"1": "Simulated guesser"}))
    page = show(result)
    page.get_by_role("link", name="Check on 1 annotator").click()
    expect(page.locator(".people tbody th").first).to_contain_text("Simulated guesser")
    for _ in range(2):
        page.locator(".people").get_by_role("button", name="Accuracy").click()
    expect(page.locator(".people tbody th").last).to_contain_text("Simulated guesser")
    page.locator(".warnings").get_by_role("link").click()
    expect(page.locator("#found")).to_have_text(f"{len(result.annotators[0].warnings[0].tasks)} of 60 tasks")


def test_markup_stays_text_on_every_page(show):
    page = show(result_with_markup())
    for name in ("Tasks", "Labels", "Annotators", "Models", "Overview"):
        go(page, name)
        expect(page.locator("[data-page]:not([hidden])")).to_contain_text(
            "<img src=" if name != "Labels" else "<"
        )
    page.evaluate("location.hash = '#/task/1'")
    expect(page.locator(".fields").first).to_contain_text(MARKUP)
    expect(page.locator("img, i, [href^=javascript], [onerror]")).to_have_count(0)


def test_media_is_loaded_only_on_request(show, seen):
    page = show(analyze(project(*crowd_tasks("regions", tasks=1), config=config_of("regions"))), "task/1")
    assert seen.outside == []
    page.get_by_role("button", name="Load the image").click()
    expect(page.get_by_text("The image could not be loaded")).to_be_visible()
    assert seen.outside == ["https://media.example/1.png"]
    seen.outside.clear()
    seen.errors.clear()  # the blocked request's own


def test_dark_mode_follows_the_system_and_the_switch(show):
    page = show(analyze(project(task(1))))
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 25)")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 248)")


def test_a_file_at_its_limit_keeps_the_worst_tasks_and_says_so(show, monkeypatch):
    result = analyze(crowd("text", tasks=120, overlap=3))
    limit = len(html.render_report(result).encode()) + 100_000
    monkeypatch.setattr(html, "MOST_BYTES", limit)
    monkeypatch.setattr(packing, "_CHUNK_CHARACTERS", 10_000)
    monkeypatch.setattr(task_list, "MOST_LISTED", 110)
    page = show(result, "tasks")
    expect(page.locator("#omitted")).to_contain_text(re.compile(r"the \d\d worst of 120 tasks"))
    expect(page.locator("[data-page=tasks]")).to_contain_text("The list holds the 110 worst of 120 tasks")
    page.locator(ROWS).first.click()
    expect(page.locator(".words").first).to_be_visible()
    page.evaluate("location.hash = '#/tasks?page=3'")
    page.locator(ROWS).last.click()
    expect(page.get_by_text("this file leaves out this task’s answers")).to_be_visible()


def test_a_long_recordings_disputes_come_with_their_times_and_names(show):
    def heard(who, second):
        segments = regions.segment(0, 5, text="good morning"), regions.segment(3725, 3730.5, text=second)
        return annotation(who, *(entry for own in segments for entry in own))

    answers = heard(1, "take two <b>tablets</b> a day"), heard(2, "take ten <b>tablets</b> a day")
    built = replace(project(task(1, *answers), config=regions.SPEECH), names={"1": "Ana", "2": "Bo"})
    row = show(analyze(built), "task/1").locator(".task-disputes tbody tr")
    expect(row).to_have_count(1)
    expect(row).to_contain_text("1:02:05–1:02:10.5")
    expect(row.locator("td:last-child div", has_text="two")).to_contain_text("Ana")
    expect(row.locator("td:last-child div", has_text="ten")).to_contain_text("Bo")


def test_back_reload_and_escape_keep_the_filter_the_place_and_the_focus(show):
    tasks = (task(id, chose(1, "cat"), chose(2, "dog" if id % 2 else "cat")) for id in range(120))
    page = show(analyze(project(*tasks, config=config_of("choices"))), "tasks?show=disputed&sort=id")
    focused = page.locator(":focus")

    def is_on_the_list_at(id):
        expect(focused).to_have_text(f"#{id}")
        expect(focused).to_be_in_viewport()
        expect(page.locator("#found")).to_have_text("60 of 120 tasks")

    page.locator(ROWS).last.focus()
    page.keyboard.press("Enter")
    expect(focused).to_have_text("Task 99")
    page.go_back()
    is_on_the_list_at(99)
    page.reload()
    is_on_the_list_at(99)
    page.keyboard.press("Enter")
    expect(focused).to_have_text("Task 99")
    page.reload()
    page.wait_for_selector("html[data-ready]")
    page.keyboard.press("j")
    expect(focused).to_have_text("Task 101")
    page.keyboard.press("Escape")
    is_on_the_list_at(101)
    page.keyboard.press("k")  # onto the list's previous page
    is_on_the_list_at(99)
    go(page, "Labels")
    page.locator(".matrix a").first.click()
    expect(focused).to_have_text("Tasks")
    page.go_back()
    expect(page.locator(".matrix a").first).to_be_focused()


@pytest.mark.parametrize("kind", ["text", "spans"])
def test_on_a_phone_no_name_or_column_is_out_of_sight(show, seen, kind):
    seen.page.set_viewport_size({"width": 390, "height": 800})
    page = show(analyze(replace(crowd(kind, tasks=12), names={"1": "marguerite.yourcenar@corp.example"})))
    hidden = """() => [...document.querySelectorAll("nav a, table:not(.matrix) :is(td, th), .who, label")]
        .filter((node) => node.checkVisibility())
        .filter((node) => node.getBoundingClientRect().right > 390 || node.scrollWidth > node.clientWidth + 1)
        .map((node) => node.textContent)"""
    for name in ("Overview", "Labels", "Annotators", "Tasks"):
        go(page, name)
        assert page.evaluate(hidden) == []
    page.locator(ROWS).first.click()
    expect(page.locator("[data-kind]")).to_be_visible()
    assert page.evaluate(hidden) == []


def test_a_span_confusion_leads_to_the_tasks_that_it_counts_and_highlights_the_span(show):
    def said(*marks):
        return [spans.span(*mark) for mark in marks]

    # In task 1 the two LOC spans match, and ORG meets nothing, though both are first in their cluster.
    nested = said(("University of Paris", "ORG"), ("Paris", "LOC")), said(("Paris", "LOC"))
    confused = (said(("Marie Curie", "PER"), ("Warsaw", label)) for label in ("LOC", "ORG"))
    page = show(spans.analyzed(spans.marked(1, *nested), spans.marked(2, *confused)), "labels")
    page.locator(".matrix tbody tr", has=page.get_by_role("rowheader", name="LOC")).get_by_role(
        "link"
    ).click()
    expect(page.locator(ROWS)).to_have_text(["#2"])
    page.locator(ROWS).click()
    expect(page.locator(".line-text .sought")).to_have_text(["Warsaw"])
    expect(page.locator(".line-text .sought")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("tag", "scale", "options"),
    [("choices", ["low", "medium", "high"], {"scale": "answer=low<medium<high"}), ("rating", [2, 9, 10], {})],
)
def test_a_scale_keeps_its_order_and_the_pair_matrix_names_its_measure(show, tag, scale, options):
    def votes(value):
        return (annotation(who, item(tag, {tag: [value] if tag == "choices" else value})) for who in (1, 2))

    result = analyze(
        project(*(task(id, *votes(v)) for id, v in enumerate(scale)), config=None), Options(**options)
    )
    page = show(result, "labels")
    expect(page.locator(".matrix:visible thead th")).to_have_text(list(map(str, scale)))
    go(page, "Annotators")
    [(_, figures)] = result.controls["answer"].agreement.pairs.items()
    title = result.controls["answer"].kind.metric(next(iter(figures))).title
    expect(page.get_by_text(f"{title} for each pair")).to_be_visible()
    expect(page.get_by_title("The same person")).to_have_text(["", ""])


def test_boxes_have_numbers_apart_a_colour_for_each_person_and_counts_of_slips(show):
    nested = [regions.box(10, 10, side, side, label) for side, label in ((10, "A"), (30, "B"), (60, "C"))]
    sloppy = [*nested[1:], regions.box(80, 80, 10, 10)]
    page = show(regions.analyzed(regions.BOXES, *[nested] * 11, sloppy), "task/1")
    tags = [
        shapely.box(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]).buffer(-3)
        for b in (tag.bounding_box() for tag in page.locator(".tag").all())
    ]
    assert len(tags) == 4 and not any(one.intersects(other) for one, other in combinations(tags, 2))
    colours = page.locator(".layers .swatch").evaluate_all(
        "all => all.map(s => getComputedStyle(s).background)"
    )
    assert len(set(colours)) == 13
    expect(page.locator(".layers label").last).to_have_text("Annotator 12 (3, 1 missed, 1 invented)")
    go(page, "Annotators")
    row = page.locator(".people tr", has_text="Annotator 12")
    expect(row.locator("[data-name=Missed], [data-name=Invented]")).to_have_text(["1", "1"])
