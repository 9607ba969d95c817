"""Vowel signs and accents are part of their word, which the standard `re` module's \\w does not know."""

from dataclasses import replace

from ls_consensus import Options, analyze
from ls_consensus.analysis.pseudonyms import analyze_with_pseudonyms
from ls_consensus.records import Problem
from ls_consensus.report.files import write_outputs
from tests.support import regions, spans
from tests.support.build import annotation, item, project, task, transcribed


def test_words_survive_peoples_different_cuts():
    words = ["राम", "ने", "काम", "की", "नीम", "में"]
    cuts = [(0, 1), (1, 3), (3, 4), (4, 6)], [(1, 2), (2, 5), (5, 6)]
    answers = ([regions.segment(a, b, text=" ".join(words[a:b])) for a, b in own] for own in cuts)
    assert " ".join(regions.texts(regions.analyzed(regions.SPEECH, *answers))).split() == words


def test_names_of_fields_and_controls_stay_whole(tmp_path):
    names = ["नाम", "नीम"]
    controls = "".join(f'<Labels name="{name}" toName="item">{spans.LABELS}</Labels>' for name in names)
    marks = [item("labels", {"start": 0, "end": 3, "labels": ["PER"]}, name) for name in names]
    marked = task(1, annotation(1, *marks), annotation(2, *marks), data={"पाठ": "राम आया"})
    result = analyze(project(marked, config=f'<View><Text name="item" value="$पाठ"/>{controls}</View>'))
    assert result.project.controls[0].data_key == "पाठ"
    assert result.tasks[0].gold[0]["value"]["text"] == "राम"
    assert {f"gold.{name}.conll" for name in names} <= {path.name for path in write_outputs(result, tmp_path)}


def test_pseudonyms_replace_whole_names_and_addresses():
    problem = Problem("read", "राम, रामायण and सीता@corp.example")
    named = replace(project(transcribed(1, "a")), names={"1": "राम"}, problems=(problem,))
    message = analyze_with_pseudonyms(named, Options()).problems[0].message
    assert message.startswith("A1, रामायण and ")
    assert "सी" not in message
