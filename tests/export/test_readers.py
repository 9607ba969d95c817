"""Each format is loaded by a reader from its own ecosystem."""

import io
import json

import numpy as np
import pandas
import pytest

from benchmarks.tracks import CONFIG, track
from ls_consensus import InputError, analyze, read
from ls_consensus.kinds.regions.codec.masks import encode_mask
from ls_consensus.report.export.formats import export_gold
from ls_consensus.report.export.saving import save
from tests.support import spans
from tests.support.build import annotation, item, project, task
from tests.support.regions import BOXES, LINES, SIZE, SPEECH, box, config, region, segment


def agreed(id, drawn, shown):
    items = [each for own in drawn for each in own]
    return task(id, *(annotation(who, *items) for who in (1, 2, 3)), data={"text": shown})


@pytest.fixture
def saved(tmp_path):
    def saved(result, format, name):
        save(export_gold(result, format, "all"), tmp_path / name)
        return tmp_path / name

    return saved


@pytest.fixture(params=["voted", "inferred", "ground truth"])
def talk(request):
    said = [
        segment(3661.9996, 3663, "B", text="Tom & <laugh> --> Jerry\n\nagain"),
        segment(0.5, 2.25, "A", text="Hello there"),
    ]
    tasks = [agreed(1, said, "/data/upload/1/my talk.wav")]
    if request.param == "ground truth":
        tasks = [agreed(1, [segment(9, 10, text="wrong")], "/data/upload/1/my talk.wav")]
        tasks[0]["annotations"].append(annotation(4, *said[0], *said[1], ground_truth=True))
    return analyze(read(tasks) if request.param == "inferred" else project(*tasks, config=SPEECH))


def test_srt(talk, saved):
    import srt

    cues = srt.parse(saved(talk, "srt", "talk.srt").read_text())
    assert [(cue.index, cue.start.total_seconds(), cue.end.total_seconds(), cue.content) for cue in cues] == [
        (1, 0.5, 2.25, "Hello there"),
        (2, 3662, 3663, "Tom & <laugh> --> Jerry\nagain"),
    ]


def test_webvtt(talk, saved):
    import webvtt

    first, second = webvtt.read(saved(talk, "vtt", "subtitles") / "my talk.vtt")
    assert (first.start, first.end, first.voice, first.text) == (
        "00:00:00.500",
        "00:00:02.250",
        "A",
        "Hello there",
    )
    assert (second.start, second.raw_text) == (
        "01:01:02.000",
        "<v B>Tom &amp; &lt;laugh&gt; --&gt; Jerry\nagain",
    )


def test_rttm_and_text(talk, saved):
    from pyannote.database.util import load_rttm

    turns = load_rttm(saved(talk, "rttm", "gold.rttm"))["my_talk"].itertracks(yield_label=True)
    assert [(turn.start, turn.end, who) for turn, _, who in turns] == [(0.5, 2.25, "A"), (3662, 3663, "B")]
    assert saved(talk, "text", "talk.txt").read_text().startswith("A: Hello there\nB: Tom & <laugh>")


@pytest.mark.slow
def test_conll(saved, monkeypatch):
    import nltk
    from nltk.corpus.reader import ConllCorpusReader

    items = [spans.span("Marie Curie", "PER"), spans.span("Warsaw", "LOC")]
    path = saved(spans.analyzed(spans.marked(1, items, items)), "conll", "gold.conll")
    monkeypatch.setattr(nltk.data, "path", [str(path.parent)])
    tagged = ConllCorpusReader(str(path.parent), [path.name], ("words", "pos")).tagged_words()
    assert tagged[:4] == [("Marie", "B-PER"), ("Curie", "I-PER"), ("left", "O"), ("Warsaw", "B-LOC")]


@pytest.fixture(params=[False, True], ids=["flat", "nested"])
def spacy_doc(request, saved):
    text = " 🙂  Ada\n Lovelace's nonToxic  "
    marked = [("Ada\n Lovelace", "PER"), ("Toxic", "ORG"), *[("Lovelace", "LOC")] * request.param]
    items = [spans.span(*each, text=text) for each in marked]
    result = spans.analyzed(spans.marked(1, items, items, text=text))
    [doc] = json.loads(saved(result, "spacy", "gold.json").read_text())
    return doc, sorted(marked), request.param


def test_spacys_tokens_rebuild_the_text_and_meet_every_span(spacy_doc):
    doc, marked, nested = spacy_doc
    text, tokens = doc["text"], [(token["start"], token["end"]) for token in doc["tokens"]]
    assert "".join(text[start:end] + " " * text.startswith(" ", end) for start, end in tokens) == text
    assert sorted((text[s["start"] : s["end"]], s["label"]) for s in doc["spans"]["sc"]) == marked
    assert all(s["start"] in dict(tokens) and s["end"] in dict(tokens).values() for s in doc["spans"]["sc"])
    assert ("ents" in doc) != nested


def test_spacy_itself_where_it_is_installed(spacy_doc):
    spacy = pytest.importorskip("spacy")
    given, marked, nested = spacy_doc
    doc = spacy.tokens.Doc(spacy.blank("xx").vocab).from_json(given, validate=True)
    assert doc.text == given["text"]
    assert sorted((span.text, span.label_) for span in (doc.spans["sc"] if nested else doc.ents)) == marked


@pytest.fixture
def photos():
    drawn = [box(10, 20, 30, 40, "B", text="exit"), box(90, 50, 20, 25, "C", text="way out")]
    return analyze(project(agreed(1, drawn, "/a/cat.jpg"), agreed(2, [], "/a/empty.jpg"), config=LINES))


def test_coco_boxes(photos, saved):
    from pycocotools.coco import COCO

    coco = COCO(saved(photos, "coco", "gold.json"))
    found = [(coco.cats[a["category_id"]]["name"], a["bbox"], a["attributes"]) for a in coco.imgToAnns[1]]
    assert found == [
        ("B", [80, 80, 240, 160], {"text": "exit"}),
        ("C", [720, 200, 80, 100], {"text": "way out"}),
    ]
    assert [(image["file_name"], image["width"]) for image in coco.imgs.values()] == [
        ("cat.jpg", 800),
        ("empty.jpg", 0),
    ]


def test_yolo_boxes(photos, saved):
    import yaml
    from globox import Annotation

    folder = saved(photos, "yolo", "set")
    names = yaml.safe_load((folder / "data.yaml").read_text())["names"]
    boxes = Annotation.from_yolo_v5(folder / "labels/cat.txt", image_size=(800, 400)).boxes
    assert [names[int(each.label)] for each in boxes] == ["B", "C"]
    assert np.allclose([each.ltwh for each in boxes], [(80, 80, 240, 160), (720, 200, 80, 100)])
    assert (folder / "labels/empty.txt").read_text() == ""


def test_a_turned_box_keeps_its_corners(saved):
    turned = analyze(project(agreed(1, [box(50, 25, 25, 25, rotation=90)], "/a/b.png"), config=BOXES))
    [shape] = json.loads(saved(turned, "coco", "gold.json").read_text())["annotations"]
    assert (shape["bbox"], shape["area"]) == ([300, 100, 100, 200], 20_000)
    line = (saved(turned, "yolo", "set") / "labels/b.txt").read_text()
    assert list(map(float, line.split())) == [0, 0.5, 0.25, 0.5, 0.75, 0.375, 0.75, 0.375, 0.25]


@pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
def test_coco_holds_masks_and_polygons_of_two_controls_and_yolo_says_it_has_no_masks(saved):
    from pycocotools.coco import COCO

    pixels = np.zeros((20, 40), dtype=bool)
    pixels[:5, :7] = pixels[12:, 30:33] = True
    size = {**SIZE, "original_width": 40, "original_height": 20}
    mask = region("brushlabels", {"format": "rle", "rle": encode_mask(pixels)}, **size)
    [outline] = region("polygonlabels", {"points": [[50, 0], [100, 0], [100, 50], [50, 50]]}, "D", **size)
    more = '<PolygonLabels name="outlines" toName="item"><Label value="D"/></PolygonLabels>'
    tasks = agreed(1, [mask, [{**outline, "from_name": "outlines"}]], "/a/b.png")
    result = analyze(project(tasks, config=config("BrushLabels", more=more)))
    coco = COCO(saved(result, "coco", "gold.json"))
    painted, drawn = map(coco.annToMask, coco.imgToAnns[1])
    assert (painted == pixels).all()
    assert drawn[:10, 20:].all() and drawn.sum() == 200
    assert export_gold(result, "yolo").notes[-1] == "Not in this file: 'answer'."


def test_preference():
    config = """<View><Text name="q" value="$question"/><Text name="item" value="$one"/>
    <Text name="other" value="$two"/><Pairwise name="answer" toName="item,other"/></View>"""

    def compared(id, *sides):
        votes = (annotation(who, item("pairwise", {"selected": side})) for who, side in enumerate(sides, 1))
        return task(id, *votes, data={"two": "No.", "one": "Yes.", "question": f"Q{id}?", "model": "m"})

    tasks = [compared(1, "right", "right"), compared(2, "left", "left"), compared(3, "left", "right")]
    made = export_gold(analyze(project(*tasks, config=config)), "preference", "all")
    table = pandas.read_json(io.StringIO(made.files["gold.jsonl"]), lines=True)
    assert table[["prompt", "chosen", "rejected"]].values.tolist() == [
        ["Q1?", "No.", "Yes."],
        ["Q2?", "Yes.", "No."],
    ]
    assert made.left_out == {"with neither side preferred": 1}
    with pytest.raises(InputError, match="which field was on the left"):
        export_gold(analyze(read(tasks)), "preference")
    assert (
        export_gold(analyze(read(tasks)), "preference", "all", fields={"left": "one", "right": "two"}) == made
    )


def test_motmetrics_reads_mot(saved):
    import motmetrics

    drawn = track([(2, 2, 10, 10, 10), (3, 3, 10, 10, 10)])
    video = {"video": "/v/street.mp4", "width": 200, "height": 100}
    tasks = task(1, *(annotation(who, drawn) for who in (1, 2, 3)), data=video)
    boxes = motmetrics.io.loadtxt(
        saved(analyze(project(tasks, config=CONFIG)), "mot", "gold") / "street/gt/gt.txt", fmt="mot16"
    )
    assert boxes.index.tolist() == [(2, 1), (3, 1)]
    # It counts pixels from 0, and MOT from 1.
    assert boxes[["X", "Y", "Width", "Height"]].to_numpy().tolist() == [[4, 10, 20, 10], [6, 10, 20, 10]]
