"""Simulated annotators on projects that have several kinds of control."""

from tests.support.build import item
from tests.support.exports import choice

TEXTS = [
    "Ada Lovelace met Babbage in London.",
    'She said: "=1+1; fine, Zoë".\nThen Paris.',
    "Grace Hopper 🙂 left New York",
    "Alan Turing wrote from Manchester",
]
TEXT_CONFIG = """<View><Text name="item" value="$text"/>
<TextArea name="typed" toName="item"/>
<Choices name="mood" toName="item"><Choice value="neg"/><Choice value="pos"/></Choices>
<Choices name="topics" toName="item" choice="multiple">
  <Choice value="a"/><Choice value="b"/><Choice value="c"/></Choices>
<Rating name="stars" toName="item"/>
<Labels name="names" toName="item"><Label value="LOC"/><Label value="PER"/></Labels></View>"""
IMAGE_CONFIG = """<View><Image name="item" value="$image"/>
<RectangleLabels name="boxes" toName="item"><Label value="sign"/><Label value="word"/></RectangleLabels>
<TextArea name="reads" toName="item" perRegion="true"/></View>"""


def text_result(rng, data):
    text = data["text"]
    typed = " ".join(word for word in text.split(" ") if rng.random() > 0.15)
    spans = [(0, text.index(" ") + rng.choice((0, 0, 3)), "PER"), (text.rindex(" ") + 1, len(text), "LOC")]
    return [
        item("textarea", {"text": [typed, "and more"][: rng.choice((1, 1, 2))]}, "typed"),
        choice(rng.choice(("pos", "pos", "neg")), control="mood"),
        choice(*sorted(rng.sample("abc", rng.choice((1, 2)))), control="topics"),
        item("rating", {"rating": rng.randint(1, 5)}, "stars"),
        *(
            item("labels", {"start": a, "end": b, "text": text[a:b], "labels": [label]}, "names", id=f"s{a}")
            for a, b, label in spans
            if rng.random() > 0.2
        ),
    ]


def image_result(rng, data):
    result = []
    for x in rng.sample((10, 40, 70), rng.randint(0, 3)):
        box = {"x": x + rng.randint(0, 3), "y": 20, "width": 20, "height": 10.5, "rotation": 0}
        beside = {"id": f"b{x}", "original_width": 640, "original_height": 480}
        label = rng.choice(("sign", "sign", "word"))
        result.append(item("rectanglelabels", {**box, "rectanglelabels": [label]}, "boxes", **beside))
        words = f"{rng.choice(('exit to', 'exit to', 'exit too', 'to'))} {data['image'][-5]}{x} street"
        result.append(item("textarea", {**box, "text": [words]}, "reads", **beside))
    return result


CASES = {
    "text": (TEXT_CONFIG, [{"text": text} for text in TEXTS], text_result),
    "image": (IMAGE_CONFIG, [{"image": f"/static/{name}.jpg"} for name in "abcd"], image_result),
}
