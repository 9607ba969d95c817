"""Shapes and segments in Label Studio's own JSON."""

from itertools import count

from ls_consensus import Options, analyze
from tests.support.build import annotation, item, project, task

LABELS = '<Label value="A"/><Label value="B"/><Label value="C"/>'
TEXT = '<TextArea name="text" toName="item" perRegion="true" required="true"/>'
SIZE = {"original_width": 800, "original_height": 400, "image_rotation": 0}

_ids = count(1)


def config(tag, target="Image", more="", attributes=""):
    control = f'<{tag} name="answer" toName="item">{LABELS}</{tag}>'
    return f'<View><{target} name="item" value="$text" {attributes}/>{control}{more}</View>'


BOXES, LINES = config("RectangleLabels"), config("RectangleLabels", more=TEXT)
SEGMENTS, SPEECH = config("Labels", "Audio"), config("Labels", "Audio", TEXT)


def region(tag, geometry, label="A", text=None, tied=(), **beside):
    """A region's items. `tied` has a (control, type, value) for each further per-region answer."""
    id = f"r{next(_ids)}"
    tied = [*tied, *([] if text is None else [("text", "textarea", {"text": [text]})])]
    return [
        item(tag, {**geometry, tag: [label]}, id=id, **beside),
        *(item(type, {**geometry, **value}, control, id=id, **beside) for control, type, value in tied),
    ]


def box(x, y, width, height, label="A", rotation=0, **more):
    geometry = {"x": x, "y": y, "width": width, "height": height, "rotation": rotation}
    return region("rectanglelabels", geometry, label, **(SIZE | more))


def segment(start, end, label="A", channel=0, **more):
    geometry = {"start": start, "end": end, "channel": channel}
    return region("labels", geometry, label, **({"original_length": 60} | more))


def drawn(id, *answers):
    """A task on which annotators 1, 2, 3... each drew a list of regions."""
    results = ([each for items in regions for each in items] for regions in answers)
    return task(id, *(annotation(who, *items) for who, items in enumerate(results, 1)))


def analyzed(config, *answers, **options):
    return analyze(project(drawn(1, *answers), config=config), Options(**options))


def gold(config, *answers, **options):
    """The values of the one task's regions."""
    items = analyzed(config, *answers, **options).tasks[0].gold
    return [each["value"] for each in items if each["from_name"] == "answer"]


def texts(result, task=0):
    return [" ".join(each["value"]["text"]) for each in result.tasks[task].gold if each["type"] == "textarea"]
