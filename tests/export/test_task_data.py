"""A task's data and labels reach the files as they are."""

import csv
import io
import json
from datetime import date

from ls_consensus import analyze, read
from ls_consensus.report.export.formats import export_gold
from ls_consensus.report.files import write_outputs
from tests.support.build import annotation, item, task


def test_a_date_in_the_data_and_a_negative_label_are_written_plainly(tmp_path):
    people = (annotation(who, item("choices", {"choices": ["-1"]})) for who in range(3))
    result = analyze(read([task(1, *people, data={"text": "a review", "day": date(2026, 3, 1)})]))
    [lines], [table] = (export_gold(result, format, "all").files.values() for format in ("jsonl", "csv"))
    [row] = csv.DictReader(io.StringIO(table))
    assert json.loads(lines)["data"]["day"] == row["data.day"] == "2026-03-01"
    assert row["gold.answer"] == "-1"
    write_outputs(result, tmp_path)
    assert json.loads((tmp_path / "gold.json").read_text())[0]["data"]["day"] == "2026-03-01"
