"""One use of each dependency, but for those that the Makefile lists beside this. It is run for each floor."""

import json

import httpx
import openpyxl
import pytest

from examples.logbook import CONFIG, SAMPLE
from ls_consensus import analyze, assemble
from ls_consensus.cli.app import main
from ls_consensus.service.worker.lock import WriterLock
from tests.support.build import annotation, item, project, task
from tests.support.server import Installation

ROWS = [("task", "annotator", "label")] + [
    (str(number), who, label)
    for number, label in enumerate(("хорошая погода", "сильный дождь", "густой туман"))
    for who in ("Анна", "Борис")
]


def status_of(*arguments):
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    return exit.value.code


def test_the_command_line_helps_refuses_and_reports(tmp_path, capsys):
    assert status_of("analyze", "--help") == 0 and "--out" in capsys.readouterr().out
    assert status_of("analyze", "--no-such-flag") == 2 and "--no-such-flag" in capsys.readouterr().err

    inputs = SAMPLE / "export.json", "--config", SAMPLE / "config.xml"
    assert status_of("analyze", *inputs, "--out", tmp_path) == 0
    assert "transcript" in capsys.readouterr().out
    assert len(json.loads((tmp_path / "result.json").read_text())["tasks"]) == 60
    assert (tmp_path / "report.html").read_text().lower().startswith("<!doctype html>")


def test_a_workbook_and_a_table_in_a_code_page_are_read(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    (tmp_path / "table.csv").write_bytes("".join(",".join(row) + "\n" for row in ROWS).encode("cp1251"))

    for name in ("table.xlsx", "table.csv"):
        assert "густой туман" in json.dumps(analyze(tmp_path / name).to_json(), ensure_ascii=False)


def test_numbers_and_spellings_agree_across_styles():
    texts = "the colour of twenty-one boats", "the color of 21 boats", "the colour of 21 boats"
    config = '<View><Text name="item" value="$text"/><TextArea name="answer" toName="item"/></View>'
    answers = (annotation(who, item("textarea", {"text": [text]})) for who, text in enumerate(texts, 1))

    assert analyze(project(task(1, *answers), config=config)).tasks[0].agreement == 1
    assert assemble(["a red fox", "a red fax", "the red fox"]).text == "a red fox"


def test_polygons_are_fused():
    config = """<View><Image name="item" value="$image"/>
        <PolygonLabels name="answer" toName="item"><Label value="Lake"/></PolygonLabels></View>"""

    def lake(shift):
        points = [[10 + shift, 10], [50 + shift, 10], [50 + shift, 50], [10 + shift, 50]]
        value = {"points": points, "polygonlabels": ["Lake"]}
        return item("polygonlabels", value, id=f"r{shift}", original_width=100, original_height=100)

    result = analyze(project(task(1, *(annotation(who, lake(who)) for who in (1, 2, 3))), config=config))
    assert len(result.tasks[0].gold) == 1


def test_one_process_has_the_lock(tmp_path):
    holder = WriterLock(tmp_path)
    assert holder.acquire() and holder.still_held() and not WriterLock(tmp_path).is_free()
    holder.release()


@pytest.mark.parametrize("workers", ["1", "2"], ids=["waitress", "gunicorn"])
def test_serve_answers(tmp_path, running, workers):
    backend = running(Installation(tmp_path, CONSENSUS_MAX_BODY_MB="0.01").backend("--workers", workers))
    with httpx.Client(base_url=backend.url, timeout=60, trust_env=False) as client:
        assert client.post("/setup", json={"project": "1.1", "schema": CONFIG}).is_success
        assert "ls_consensus_store_up 1" in client.get("/metrics").text
        assert client.get("/projects/").is_success
        assert "over 0.01 MB" in client.post("/predict", content=b" " * 11_000).json()["error"]
    assert backend.stop() == 0
