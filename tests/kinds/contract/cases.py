"""An example of each kind of control, for the shared suite. A new kind or tag adds one case."""

from typing import NamedTuple

from tests.support.build import annotation, item, project, task

TEXT = "Marie Curie left Warsaw for Paris in 1891"
SIZE = {"original_width": 800, "original_height": 600, "image_rotation": 0}
HEADLINES = {
    "text": ["word_agreement", "char_agreement", "alpha"],
    "choices": ["alpha", "percent", "cohen_kappa", "fleiss_kappa", "gwet_ac"],
    "numbers": ["alpha", "percent", "cohen_kappa", "fleiss_kappa", "gwet_ac"],
    "ranking": ["alpha", "kendall_tau"],
    "chat": ["f1"],
    "spans": ["f1", "f1_overlap", "alpha_u", "token_kappa", "pooled_kappa"],
    "regions": ["f1", "iou", "alpha"],
    "tracks": ["f1", "iou", "idf1"],
}


class Case(NamedTuple):
    kind: str
    tag: str
    answers: list  # three that differ, each a list of values
    attributes: str = ""
    children: str = ""
    target: str = "Text"

    @property
    def config(self):
        if self.tag == "Chat":  # which is its own object
            return '<View><Chat name="answer" value="$text"/></View>'
        control = f'<{self.tag} name="answer" toName="item" {self.attributes}>{self.children}</{self.tag}>'
        return f'<View><{self.target} name="item" value="$text"/>{control}</View>'

    def items(self, values):
        beside = {"Image": SIZE, "Audio": {"original_length": 30}}.get(self.target, {})
        return [item(self.tag.lower(), value, id=f"r{n}", **beside) for n, value in enumerate(values)]

    def task(self, id, *results):
        return task(id, *(annotation(who, *items) for who, items in enumerate(results)), data={"text": TEXT})

    def project(self, *tasks):
        """Each task is the indexes of its annotators' answers."""
        built = (self.task(n, *(self.items(self.answers[i]) for i in picks)) for n, picks in enumerate(tasks))
        return project(*built, config=self.config)


def each(key, *values):
    return [[{key: value}] for value in values]


def span(start, end, label):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}


def segment(start, end, label):
    return {"start": start, "end": end, "channel": 0, "labels": [label]}


def shapes(key, shape):
    """Answers that agree on one shape, differ on the label of a second, and one of which adds a third."""

    def at(x, label):
        return {**shape(x), key: [label]}

    return [[at(10, "A"), at(50, "B")], [at(11, "A"), at(51, "A")], [at(10.5, "A"), at(50, "B"), at(80, "A")]]


def message(text):
    return {"chatmessage": {"role": "assistant", "content": text, "createdAt": ord(text)}}


def box(x):
    return {"x": x, "y": 20, "width": 15, "height": 10, "rotation": 0}


def ellipse(x):
    return {"x": x, "y": 20, "radiusX": 8, "radiusY": 5, "rotation": 0}


def triangle(x):
    return {"points": [[x, 10], [x + 15, 10], [x + 5, 40]], "closed": True}


def point(x):
    return {"x": x, "y": 20, "width": 0.5}


def path(x):
    first, last = {"id": "p", "x": x, "y": 10}, {"id": "q", "x": x + 5, "y": 60, "prevPointId": "p"}
    return {"closed": False, "vertices": [{**vertex, "isBezier": False} for vertex in (first, last)]}


def track(x):
    keys = [
        {"frame": frame, "enabled": frame < 20, "time": frame / 25, **box(x + frame / 4)} for frame in (4, 20)
    ]
    return {"sequence": keys, "framesCount": 50, "duration": 2}


CHOICES = '<Choice value="A"/><Choice value="B"/><Choice value="C"/>'
TREE = '<Choice value="A"><Choice value="B"/></Choice><Choice value="C"/>'
LABELS = '<Label value="A"/><Label value="B"/>'
SPANS = [
    [span(0, 11, "A"), span(17, 23, "B")],
    [span(6, 11, "A"), span(17, 23, "A"), span(28, 33, "B")],
    [span(0, 11, "A"), span(28, 33, "B")],
]
SEGMENTS = [[segment(1, 4, "A"), segment(6, 9, "B")], [segment(1.2, 4, "A")], [segment(1, 4.4, "B")]]
ORDERS = "bacd", "abcd", "badc"
BUCKETS = '<Bucket name="keep"/><Bucket name="drop"/>'
SORTED = [
    {"_": [], "keep": list(keep), "drop": list(drop)}
    for keep, drop in (("ab", "c"), ("ba", "c"), ("abc", ""))
]
CASES = {
    "transcript": Case("text", "TextArea", each("text", ["Ab, cd ef."], ["ab cx ef"], ["Ab cy", "ef gh"])),
    "choice": Case("choices", "Choices", each("choices", ["A"], ["B"], ["C"]), "", CHOICES),
    "multiple": Case(
        "choices", "Choices", each("choices", ["A", "B"], ["B"], ["A", "C"]), 'choice="multiple"', CHOICES
    ),
    "taxonomy": Case("choices", "Taxonomy", each("taxonomy", [["A", "B"]], [["A"]], [["C"]]), "", TREE),
    "pairwise": Case("choices", "Pairwise", each("selected", "left", "right", "right")),
    "rating": Case("numbers", "Rating", each("rating", 2, 3, 5)),
    "number": Case("numbers", "Number", each("number", 12, 30, 77), 'min="0" max="100"'),
    "date": Case(
        "numbers", "DateTime", each("datetime", "2020-02-28", "2020-03-01", "2021-01-01"), 'only="date"'
    ),
    "order": Case(
        "ranking", "Ranker", each("ranker", *({"answer": list(ids)} for ids in ORDERS)), "", "", "List"
    ),
    "buckets": Case("ranking", "Ranker", each("ranker", *SORTED), "", BUCKETS, "List"),
    "chat": Case("chat", "Chat", [list(map(message, said)) for said in ("ab", "abc", "abd")]),
    "spans": Case("spans", "Labels", SPANS, "", LABELS),
    "segments": Case("regions", "Labels", SEGMENTS, "", LABELS, "Audio"),
    "boxes": Case("regions", "RectangleLabels", shapes("rectanglelabels", box), "", LABELS, "Image"),
    "ellipses": Case("regions", "EllipseLabels", shapes("ellipselabels", ellipse), "", LABELS, "Image"),
    "polygons": Case("regions", "PolygonLabels", shapes("polygonlabels", triangle), "", LABELS, "Image"),
    "vectors": Case("regions", "VectorLabels", shapes("vectorlabels", path), "", LABELS, "Image"),
    "tracks": Case("tracks", "VideoRectangle", shapes("labels", track), target="Video"),
    "keypoints": Case("regions", "KeyPointLabels", shapes("keypointlabels", point), "", LABELS, "Image"),
}
MIXED = (0, 0, 1), (0, 1, 2), (2, 2, 2), (1, 2), (0,)


def values(items):
    return sorted((item["value"] for item in items), key=lambda value: (value.get("start", 0), str(value)))
