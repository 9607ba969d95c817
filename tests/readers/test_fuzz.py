"""Damaged files end in a result or in a message, never in a traceback. FUZZ_RUNS=5000 makes a long run."""

import gzip
import json
import os
import random
from contextlib import suppress
from copy import deepcopy

import pytest

from ls_consensus import InputError, Options, analyze, read
from ls_consensus.readers.reading import require_overlap
from ls_consensus.report.files import write_outputs
from tests.support.build import annotation, item, task
from tests.support.exports import as_csv, row, save, zipped
from tests.support.mixed_projects import CASES

RUNS = int(os.environ.get("FUZZ_RUNS", "60"))
ODD = [
    None,
    True,
    0,
    -1,
    2.5,
    10**30,
    10**400,
    1e308,
    "",
    " ",
    "x",
    "7",
    "\ud83d",
    "\0",
    [],
    {},
    [[]],
    [None],
    ["a", 1],
    {"a": {}},
]
SCRAPS = [b'"', b",", b";", b"\n", b"\r", b"[", b"}", b"\0", b"\xff", b"\xe9", b"1e999", b"NaN", b"-", b"\\"]


def export(rng):
    config, data, result_for = CASES[rng.choice(sorted(CASES))]
    fields = {
        "created_at": "2026-01-01T00:00:00Z",
        "lead_time": 3,
        "updated_by": 1,
        "parent_annotation": None,
    }
    others = [
        item("number", {"number": 2.5}, "size"),
        item("datetime", {"datetime": "2026-01-01"}, "day"),
        item("taxonomy", {"taxonomy": [["a", "b"]]}, "tree"),
        item("polygonlabels", {"points": [[1, 1], [9, 1], [9, 9]], "polygonlabels": ["a"]}, "outline"),
        {
            **item("labels", {"start": 0.5, "end": 2.5, "channel": 0, "labels": ["a"]}, "turns"),
            "to_name": "sound",
        },
        {"type": "relation", "from_id": "s0", "to_id": "s0", "direction": "right", "labels": ["a"]},
    ]
    other = rng.choice(others)
    tasks = [
        task(
            id,
            *(
                annotation(who, *result_for(rng, shown), other, id=3 * id + who, **fields)
                for who in (1, 2, 3)
            ),
            data=shown,
            meta={},
            predictions=[1],
        )
        for id, shown in enumerate(data[:2])
    ]
    return json.loads(json.dumps(tasks)), config


def flattened(tasks):
    rows = []
    for entry in tasks:
        for given in entry["annotations"]:
            cells = {}
            for result in (result for result in given["result"] if "value" in result):
                plain = result["value"].get("text" if result["type"] == "textarea" else "choices", [])
                cells.setdefault(result["from_name"], []).append(
                    plain[0] if len(plain) == 1 else result["value"]
                )
            rows.append(
                {**entry["data"], **row(entry["id"], given["completed_by"], **cells), **entry["data"]}
            )
    return rows


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_odd_values(rng, records):
    for _ in range(rng.choice((1, 3, 10))):
        holder, key = rng.choice(list(places(records)) or [([None], 0)])
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(rng.choice(ODD)))
    return records


def with_odd_bytes(rng, content):
    for _ in range(rng.choice((1, 2, 5))):
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.choice(SCRAPS) + content[at + rng.choice((0, 1, 1, 9, len(content))) :]
    return content


def damaged_file(rng, tasks):
    answers = rng.choice((["a", "b"], [1, 2.5], ["one two", "one too"]))
    long = [{"task": n // 3, "worker": n % 3, "label": rng.choice(answers)} for n in range(9)]
    records = rng.choice((tasks, tasks, tasks, flattened(tasks), long))
    if rng.random() < 0.7:
        return json.dumps(with_odd_values(rng, deepcopy(records))).encode()
    content = (json.dumps if records is tasks else as_csv)(records).encode()
    pack = rng.choice(
        (bytes, bytes, bytes, lambda c: gzip.compress(c, mtime=0), lambda c: zipped({"a.json": c}))
    )
    return with_odd_bytes(rng, pack(content))


def attempt(seed, folder):
    rng = random.Random(seed)
    tasks, config = export(rng)
    paths = [save(folder / f"{n}.json", damaged_file(rng, tasks)) for n in range(rng.choice((1, 1, 2)))]
    config = rng.choice(
        (None, None, config, save(folder / "config.xml", with_odd_bytes(rng, config.encode())))
    )
    with suppress(InputError):
        project = read(paths, config=config if rng.random() < 0.8 else None)
        require_overlap(project, "files")
        write_outputs(analyze(project, Options(max_annotators=3)), folder / "out")
        json.loads((folder / "out" / "result.json").read_text(), parse_constant=pytest.fail)
        return True
    return False


@pytest.mark.slow
def test_no_damaged_file_ends_in_a_traceback(tmp_path):
    analyzed = sum(attempt(seed, tmp_path) for seed in range(RUNS))
    assert RUNS / 5 < analyzed < RUNS
