"""The real editor takes our gold for every choice, number and date control, and saves it unchanged."""

import pytest

import ls_consensus
from ls_consensus.readers.tasks import parse_project
from tests.support.build import item
from tests.support.editor import editor
from tests.support.server import wait_until

FLAT = '<Choice value="a"/><Choice value="b"/><Choice value="c"/>'
TREE = '<Choice value="animal"><Choice value="cat"/><Choice value="dog"/></Choice><Choice value="plant"/>'
CAT, DOG = ["animal", "cat"], ["animal", "dog"]
# By control: its tag, attributes and children, three people's answers, and the gold.
CONTROLS = {
    "single": ("Choices", "", FLAT, [["a"], ["b"], ["b"]], ["b"]),
    "several": ("Choices", 'choice="multiple"', FLAT, [["c", "a"], ["a"], ["a", "c"]], ["a", "c"]),
    "nested": ("Choices", 'allowNested="true"', TREE, [[CAT], [DOG], [DOG]], [DOG]),
    "tree": ("Taxonomy", "", TREE, [[CAT], [CAT], [["plant"]]], [CAT]),
    "stars": ("Rating", "", "", [2, 4, 5], 4),
    "amount": ("Number", 'min="0" max="1" step="0.1"', "", [0.1, 0.3, 0.9], 0.3),
    "day": (
        "DateTime",
        'only="date" format="%d.%m.%Y"',
        "",
        ["01.03.2024", *["05.01.2024"] * 2],
        "05.01.2024",
    ),
    "moment": ("DateTime", "", "", ["2024-01-05T10:30"] * 3, "2024-01-05T10:30"),
    "hour": ("DateTime", 'only="time"', "", ["09:15", "10:00", "23:00"], "10:00"),
}
CONFIG = (
    '<View><Text name="item" value="$text"/><Text name="other" value="$other"/>'
    '<Pairwise name="better" toName="item,other"/>'
    + "".join(
        f'<{tag} name="{name}" toName="item" {attributes}>{children}</{tag}>'
        for name, (tag, attributes, children, _, _) in CONTROLS.items()
    )
    + "</View>"
)


def values_of(result):
    return {entry["from_name"]: next(iter(entry["value"].values())) for entry in result}


@pytest.mark.browser
def test_the_editor_saves_the_gold_as_it_is(label_studio, new_project):
    project = new_project(CONFIG)
    voted, shown = project.import_tasks([{"text": "one", "other": "two"}] * 2)
    people = label_studio.annotators(3)
    for at, person in enumerate(people):
        answers = [
            item(tag.lower(), {tag.lower(): given[at]}, name)
            for name, (tag, _, _, given, _) in CONTROLS.items()
        ]
        person.submit(voted, [*answers, item("pairwise", {"selected": "right"}, "better")])
    gold = ls_consensus.analyze(parse_project([project.task(voted)], CONFIG)).tasks[0].gold
    assert values_of(gold) == {"better": "right", **{name: row[-1] for name, row in CONTROLS.items()}}

    label_studio.call("POST", "/api/predictions/", {"task": shown, "result": gold, "model_version": "gold"})
    project.update(model_version="gold", show_collab_predictions=True)
    with editor(label_studio) as browser:
        browser.submit_prefilled(project, shown)
        (saved,) = wait_until(lambda: project.task(shown)["annotations"], "the annotation")
    assert values_of(saved["result"]) == values_of(gold)
