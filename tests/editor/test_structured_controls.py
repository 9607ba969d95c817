"""The editor holds our prediction as we wrote it, for controls whose results have a structure."""

import pytest

from examples.server.launcher import RELEASE
from tests.support.browser import needs_browser
from tests.support.editor import editor
from tests.support.live import ours

pytestmark = needs_browser

PETS = '<Choice value="Pet"><Choice value="Cat"/></Choice><Choice value="Wild"/>'
YES_OR_NO = '<Choice value="yes"/><Choice value="no"/>'
PHOTO = "/static/samples/sample.jpg"
DATA = {
    "text": "Rome is old",
    "hits": [{"id": id, "title": id, "body": id} for id in "abc"],
    "options": [{"value": "Oslo", "alias": "no"}, {"value": "Bern"}],
    "turns": [{"text": "Hello"}, {"text": "Go away"}],
    "pages": [PHOTO, PHOTO],
    "image": PHOTO,
    "video": "/static/samples/opossum_snow.mp4",
}


def item(control, target, type, value, **beside):
    return {"id": control, "from_name": control, "to_name": target, "type": type, "value": value, **beside}


def box(id, x):
    value = {"x": x, "y": 10, "width": 20, "height": 20, "rotation": 0, "rectanglelabels": ["Wing"]}
    return {**item("box", "photo", "rectanglelabels", value, **SIZE), "id": id}


def key_frame(frame, x, enabled):
    return {"frame": frame, "enabled": enabled, "x": x, "y": 20, "width": 8, "height": 6, "rotation": 0}


SIZE = {"original_width": 600, "original_height": 403, "image_rotation": 0}
VERTICES = [
    {"id": "p", "x": 5, "y": 70, "isBezier": False},
    {"id": "q", "x": 60, "y": 85, "prevPointId": "p", "isBezier": False},
]
PROJECTS = {
    "text": (
        f"""<Text name="text" value="$text"/>
        <Choices name="tree" toName="text" allowNested="true" choice="multiple">{PETS}</Choices>
        <Choices name="flat" toName="text">{PETS}</Choices>
        <Choices name="city" toName="text" value="$options"/>
        <Choices name="old" toName="text">{YES_OR_NO}</Choices>
        <Rating name="age" toName="text"
          visibleWhen="choice-selected" whenTagName="old" whenChoiceValue="yes"/>
        <DateTime name="day" toName="text" only="date" format="%x"/>
        <Text name="spans" value="$text"/>
        <Taxonomy name="entity" toName="spans" labeling="true">{PETS}</Taxonomy>
        <List name="hits" value="$hits"/><Ranker name="order" toName="hits"/>
        <List name="sorted" value="$hits"/>
        <Ranker name="sort" toName="sorted"><Bucket name="keep" title="Keep"/></Ranker>
        <Repeater on="$turns"><Text name="turn_{{{{idx}}}}" value="$turns[{{{{idx}}}}].text"/>
          <Choices name="rude_{{{{idx}}}}" toName="turn_{{{{idx}}}}">{YES_OR_NO}</Choices></Repeater>""",
        [
            item("tree", "text", "choices", {"choices": [["Pet"], ["Pet", "Cat"]]}),
            item("flat", "text", "choices", {"choices": ["Pet"]}),
            item("city", "text", "choices", {"choices": ["no"]}),
            item("old", "text", "choices", {"choices": ["yes"]}),
            item("age", "text", "rating", {"rating": 4}),
            item("day", "text", "datetime", {"datetime": "3/7/2024"}),
            item(
                "entity", "spans", "taxonomy", {"start": 0, "end": 4, "text": "Rome", "taxonomy": [["Wild"]]}
            ),
            item("order", "hits", "ranker", {"ranker": {"order": ["c", "a", "b"]}}),
            item("sort", "sorted", "ranker", {"ranker": {"_": ["a"], "keep": ["c", "b"]}}),
            item("rude_0", "turn_0", "choices", {"choices": ["no"]}),
            item("rude_1", "turn_1", "choices", {"choices": ["yes"]}),
        ],
    ),
    "pictures": (
        f"""<Image name="photo" value="$image"/>
        <RectangleLabels name="box" toName="photo"><Label value="Wing"/></RectangleLabels>
        <VectorLabels name="path" toName="photo"><Label value="Cable"/></VectorLabels>
        <Relations><Relation value="beside"/></Relations>
        <Image name="pages" valueList="$pages"/>
        <Choices name="blank" toName="pages" perItem="true">{YES_OR_NO}</Choices>
        <Video name="clip" value="$video"/><VideoRectangle name="track" toName="clip"/>
        <Labels name="animal" toName="clip"><Label value="Opossum"/></Labels>""",
        [
            box("left", 10),
            box("right", 60),
            {
                "type": "relation",
                "from_id": "left",
                "to_id": "right",
                "direction": "right",
                "labels": ["beside"],
            },
            item(
                "path",
                "photo",
                "vectorlabels",
                {"closed": False, "vectorlabels": ["Cable"], "vertices": VERTICES},
                **SIZE,
            ),
            item("blank", "pages", "choices", {"choices": ["no"]}, item_index=0, id="first"),
            item("blank", "pages", "choices", {"choices": ["yes"]}, item_index=1, id="second"),
            item(
                "track",
                "clip",
                "videorectangle",
                {"labels": ["Opossum"], "sequence": [key_frame(5, 10, True), key_frame(15, 30, False)]},
            ),
        ],
    ),
}
# The editor and we each make these anew.
_DERIVED = ("id", "prevPointId", "from_id", "to_id", "time", "framesCount", "duration")


def essence(value):
    if isinstance(value, dict):
        return {key: essence(entry) for key, entry in value.items() if key not in _DERIVED}
    if isinstance(value, list):
        return list(map(essence, value))
    return round(value, 3) if isinstance(value, float) else value


def answers(result):
    held = {}
    for each in result:
        value = each.get("value") or {key: each[key] for key in ("direction", "labels")}
        held.setdefault((each.get("from_name", "relation"), each.get("item_index")), []).append(
            essence(value)
        )
    return held


@pytest.mark.parametrize("name", PROJECTS)
def test_what_people_agree_on_is_written_and_opens_as_it_was_given(label_studio, new_project, cli, name):
    config, given = PROJECTS[name]
    if RELEASE <= (1, 16) and "<Vector" in config:
        pytest.skip("that release has no Vector")
    project = new_project(f"<View>{config}</View>", [DATA], show_collab_predictions=False)
    task_id = project.tasks()[0]["id"]
    for person in label_studio.annotators(3):
        person.submit(task_id, given)
    cli("sync", project)
    task = project.task(task_id)
    assert (task["data"]["consensus_agreement"], answers(ours(task)[0]["result"])) == (1, answers(given))

    with editor(label_studio) as browser:
        browser.open(project, task_id)
        browser.page.wait_for_function("[...document.querySelectorAll('video')].every((v) => v.readyState)")
        assert answers(browser.result()) == answers(given)
