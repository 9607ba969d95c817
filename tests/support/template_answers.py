"""An invented task, and an answer to every control, for any labeling config."""

TEXT = "Marie Curie left Warsaw for Paris"
OPTIONS = [{"value": "first"}, {"value": "second"}]
SIZE = {"original_width": 40, "original_height": 20, "image_rotation": 0}
ANSWERS = ("choices", "taxonomy", "textarea", "rating", "number", "datetime", "pairwise", "ranker")
CONTENT = {
    "paragraphs": [{"author": "A", "text": TEXT}],
    "list": [{"id": id, "title": id} for id in "abc"],
    "chatmessage": [],
}


def data_for(controls):
    data = {c.data_key: CONTENT.get(c.target_tag, TEXT) for c in controls if c.data_key}
    dynamic = (c.attributes.get("value", "") for c in controls if c.tag != "chatmessage")
    return {value[1:]: OPTIONS for value in dynamic if value.startswith("$")} | data


def answer(controls, varied=None):
    """Each control that draws has one region, and per-region controls answer the first on their object."""
    items, regions = [], {}
    for control in sorted(controls, key=lambda c: (c.per_region, bool(c.conditions), c.tag == "labels")):
        other = int(control.name == varied)
        item = {"from_name": control.name, "to_name": control.target, "type": control.tag, "id": control.name}
        item |= SIZE if control.target_tag == "image" else {}
        label, region = _label(control, controls, other), regions.get(control.target)
        if control.tag in ANSWERS:
            if not _is_shown(control, items, region):
                continue
            item["value"] = _value(control, label, other)
            if control.per_region:
                item |= {"id": region["id"], "value": {**_geometry(region), **item["value"]}}
        elif control.tag == "labels" and control.target_tag == "video":
            region["value"]["labels"] = [label]
            continue
        elif control.tag == "labels" and control.target_tag == "image":
            bare = [each for each in items if each["to_name"] == control.target and each["type"] in _SHAPES]
            items += [
                {**item, "id": each["id"], "value": {**each["value"], "labels": [label]}} for each in bare
            ]
            continue
        else:
            item["value"] = _shape(control, other) | (
                {control.tag: [label]} if control.tag.endswith("labels") else {}
            )
            regions.setdefault(control.target, item)
        items.append(item)
    return items


def _label(control, controls, other):
    """The one that shows the controls which depend on it, or else another."""
    wanted = {
        value
        for c in controls
        for each in c.conditions
        if each.control == control.name
        for value in each.values
    }
    wanted |= {c.attributes.get("whenlabelvalue") for c in controls}
    leaves = [path[-1] for path in control.paths if not any(longer[:-1] == path for longer in control.paths)]
    labels = sorted(leaves or [option["value"] for option in OPTIONS], key=lambda label: label not in wanted)
    return labels[other % len(labels)]


def _is_shown(control, items, region):
    for condition in control.conditions:
        chosen = {
            label
            for each in items
            if each["from_name"] == condition.control
            for label in each["value"]["choices"]
        }
        if condition.selected != bool(chosen & set(condition.values) if condition.values else chosen):
            return False
    label = control.attributes.get("whenlabelvalue")
    return not (control.per_region and label) or any(
        one in region["value"][region["type"]] for one in label.split(",")
    )


def _value(control, label, other):
    path = next((list(path) for path in control.paths if path[-1] == label), [label])
    return {
        "choices": {"choices": [path if control.is_on("allownested") else label]},
        "taxonomy": {"taxonomy": [path]},
        "textarea": {"text": [("the ship came in", "the sheep came in")[other]]},
        "rating": {"rating": 1 + other},
        "number": {"number": 1 + other},
        "datetime": {"datetime": f"2020-02-0{1 + other}T10:00"},
        "pairwise": {"selected": ("left", "right")[other]},
        "ranker": {"ranker": {(*control.labels, control.name)[0]: list(("bac", "cba")[other])}},
    }[control.tag]


_SHAPES = {
    "rectangle": lambda x: {"x": x, "y": 20, "width": 15, "height": 10, "rotation": 0},
    "ellipse": lambda x: {"x": x, "y": 20, "radiusX": 8, "radiusY": 5, "rotation": 0},
    "polygon": lambda x: {"points": [[x, 60], [x + 15, 60], [x + 5, 90]], "closed": True},
    "keypoint": lambda x: {"x": x, "y": 50, "width": 0.5},
}


def _shape(control, other):
    tag, x = control.tag.removesuffix("labels"), 10 + 50 * other
    start, end = ((0, 11), (17, 23))[other]
    span = {"start": start, "end": end, "text": TEXT[start:end]}
    offsets = {"startOffset": start, "endOffset": end, "text": span["text"]}
    if tag in _SHAPES:
        return _SHAPES[tag](x)
    if tag == "brush":
        import numpy as np
        from label_studio_sdk.converter.brush import mask2rle

        mask = np.zeros((20, 40), np.uint8)
        mask[5:15, 20 * other : 20 * other + 10] = 255
        return {"format": "rle", "rle": mask2rle(mask)}
    frames = [
        {**_SHAPES["rectangle"](x), "frame": frame, "enabled": frame == 1, "time": frame / 25}
        for frame in (1, 9)
    ]
    return {
        "": {"start": start, "end": end, "channel": 0} if control.target_tag == "audio" else span,
        "hypertext": {
            **offsets,
            "start": "/text()[1]",
            "end": "/text()[1]",
            "globalOffsets": {"start": start, "end": end},
        },
        "paragraph": {**offsets, "start": "0", "end": "0"},
        "timeseries": {"start": start, "end": end, "instant": False},
        "timeline": {"ranges": [{"start": start + 1, "end": end}]},
        "videorectangle": {"sequence": frames, "framesCount": 50, "duration": 2},
        "ocr": {
            "x": x / 100,
            "y": 0.2,
            "width": 0.1,
            "height": 0.1,
            "rotation": 0,
            "pageIndex": 1,
            "ocrtext": "a",
        },
        "chatmessage": {
            "chatmessage": {"role": "assistant", "content": TEXT[start:], "createdAt": 1760000000000}
        },
    }[tag]


def _geometry(region):
    return {key: value for key, value in region["value"].items() if not key.endswith("labels")}
