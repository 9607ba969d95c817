"""A large project of simulated transcripts. Importing it is slow, so its database is kept and copied."""

import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from examples.logbook import CONFIG, TYPISTS, Line, read_lines
from examples.server import launcher
from examples.server.client import Admin, Json, LiveProject
from examples.server.processes import ServerProcess

ANNOTATIONS = 5
TEAM = 24
# Extra tasks at the end, with one annotation each, on which a further submit makes a visible change.
SPARE = 40

_SAMPLE = list(read_lines().values())
_CHUNK = 250


def line(number: int) -> Line:
    """The start of one sample line and the end of another, so that few tasks are alike."""
    first, second = random.Random(number).sample(_SAMPLE, 2)
    return Line(number, first.topic, " ".join(first.text.split()[:7] + second.text.split()[-7:]))


@contextmanager
def fresh_copy(size: int) -> Iterator[tuple[ServerProcess, LiveProject]]:
    """The project on a server of its own, as it was before any sync."""
    database = _database(size)
    with TemporaryDirectory() as folder:
        shutil.copyfile(database, Path(folder, launcher.DATABASE))
        with launcher.label_studio(Path(folder)) as server:
            yield server, LiveProject(Admin(server.url), 1)


def _database(size: int) -> Path:
    kept = launcher.CACHE / f"project-{size}-{launcher.VERSION}.sqlite3"
    if not kept.exists():
        print(f"Importing {size:,} tasks (once)", file=sys.stderr)
        with TemporaryDirectory() as folder:
            with launcher.label_studio(Path(folder)) as server:
                _fill(Admin(server.url), size)
            shutil.move(Path(folder, launcher.DATABASE), kept)
    return kept


def _fill(admin: Admin, size: int) -> None:
    people = [{"email": f"simulated-crowd-{n}@example.com", "username": f"crowd-{n}"} for n in range(TEAM)]
    team = [admin.call("POST", "/api/users/", person)["id"] for person in people]
    project = admin.create_project(CONFIG, maximum_annotations=ANNOTATIONS)
    tasks = [_task(number, team, ANNOTATIONS if number < size else 1) for number in range(size + SPARE)]
    for start in range(0, len(tasks), _CHUNK):
        project.import_tasks(tasks[start : start + _CHUNK])


def _task(number: int, team: list[int], answers: int) -> Json:
    annotations = []
    for user in random.Random(-number).sample(team, answers):
        typist = replace(TYPISTS[user % len(TYPISTS)], name=f"user {user}")
        annotations.append({"completed_by": user, "ground_truth": False, **typist.annotation(line(number))})
    return {"data": {"line": number, "scan": f"s3://scans/{number}.png"}, "annotations": annotations}
