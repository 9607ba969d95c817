"""Small invented files, and what was read from them."""

import csv
import io
import json
import zipfile
import zlib
from datetime import UTC, datetime, timedelta

from tests.support.build import item

TEXTS = ["The soup was cold.", "What a lovely day!", "Ça m'est égal.", "Never again.", "Five stars."]
CHOICE_CONFIG = """<View><Text name="item" value="$text"/>
<Choices name="answer" toName="item"><Choice value="pos"/><Choice value="neg"/></Choices></View>"""


def choice(*labels, control="answer", **beside):
    return item("choices", {"choices": list(labels)}, control, **beside)


def span(text, start, end, label, control="answer", **beside):
    return item(
        "labels", {"start": start, "end": end, "text": text[start:end], "labels": [label]}, control, **beside
    )


def own_export(person, answers, data=None, first_id=1, user=1):
    """One person's export from an installation of their own: ids and the user are the same as anyone's."""
    data = data or [{"text": text} for text in TEXTS]
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=zlib.crc32(person.encode()) / 1000)
    tasks = []
    for id, (answer, fields) in enumerate(zip(answers, data, strict=False), first_id):
        time = (start + timedelta(minutes=id)).isoformat()
        annotation = {
            "id": id,
            "completed_by": user,
            "updated_by": user,
            "created_at": time,
            "updated_at": time,
        }
        result = [choice(answer)] if isinstance(answer, str) else answer
        tasks.append(
            {"id": id, "project": 1, "data": fields, "annotations": [{**annotation, "result": result}]}
        )
    return tasks


def save(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def row(id, who, text="Ada in Rome", **answers):
    return {
        "text": text,
        "id": id,
        **answers,
        "annotator": who,
        "annotation_id": 10 * id + who,
        "lead_time": 1.5,
    }


def as_csv(rows, line_end="\r\n", index=False):
    header = sorted({name for entry in rows for name in entry})
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator=line_end, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([""] * index + header)
    for number, entry in enumerate(rows):
        cells = (entry.get(name, "") for name in header)
        writer.writerow(
            [number] * index + [json.dumps(c) if isinstance(c, list | dict) else c for c in cells]
        )
    return stream.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def said(project):
    """For each task, what each annotator answered, for controls whose value is one plain answer."""
    return [{a.annotator: _plain(a.items) for a in task.annotations} for task in project.tasks]


def _plain(items):
    values = [value for entry in items for value in entry.value.values()]
    values = [value[0] if isinstance(value, list) and len(value) == 1 else value for value in values]
    return values[0] if len(values) == 1 else values


def messages(project, code):
    return [problem.message for problem in project.problems if problem.code == code]
