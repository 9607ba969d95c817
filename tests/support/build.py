"""Small projects in Label Studio's own JSON."""

from itertools import count

from ls_consensus.readers.tasks import parse_project

TEXT_CONFIG = '<View><Text name="item" value="$text"/><TextArea name="answer" toName="item"/></View>'

_ids = count(1)


def item(type, value, control="answer", **beside):
    return {"from_name": control, "to_name": "item", "type": type, "value": value, **beside}


def transcript(*entries, control="answer", **beside):
    return item("textarea", {"text": list(entries)}, control, **beside)


def annotation(who, *items, **fields):
    return {"id": next(_ids), "completed_by": who, "result": list(items), **fields}


def task(id, *annotations, data=None, **fields):
    return {"id": id, "data": data or {"text": f"task {id}"}, "annotations": list(annotations), **fields}


def transcribed(id, *texts, **fields):
    """A task with one transcript each from annotators 1, 2, 3..."""
    return task(id, *(annotation(who, transcript(text)) for who, text in enumerate(texts, 1)), **fields)


def project(*tasks, config=TEXT_CONFIG):
    return parse_project(tasks, config)


def consensus_of(task_result):
    """Of a task with one whole-task control."""
    [[consensus]] = task_result.consensuses.values()
    return consensus


def error_of(control_result, answer, truth):
    return control_result.kind.errors([(answer, truth)], control_result.model)[0]
