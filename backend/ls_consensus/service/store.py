"""What the web processes and the worker share: a queue of work, and each project's status and mirror."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal, NamedTuple

from ls_consensus.labelstudio.mirror import ProjectInfo, unpack
from ls_consensus.records import Json
from ls_consensus.service.database import ROWS_AT_ONCE, SNAPSHOT_TABLES, Database
from ls_consensus.service.status import Status

JobKind = Literal["task", "changes", "settings", "resync", "choices", "pages"]

# Requests can name any project and task, so what they leave here is bounded.
_LONGEST_QUEUE = 50_000
_MOST_SETUPS = 1000


class Job(NamedTuple):
    """Something to read from the server, or a request for the dashboard's pages. It carries no content."""

    project: int
    kind: JobKind
    task: int = 0
    since: float = 0.0


class Store:
    """Every method raises StoreError when the file cannot be used."""

    def __init__(self, folder: Path, patience: float = 5.0) -> None:
        self._database = Database(folder, patience)
        self._transaction = self._database.transaction

    def enqueue(self, job: Job, doubt_settings: bool = False) -> None:
        now = time.time()
        with self._transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO queue SELECT ?, ?, ?, ? WHERE (SELECT count(*) FROM queue) < ?",
                (job.project, job.kind, job.task, now, _LONGEST_QUEUE),
            )
            if doubt_settings:
                db.execute("UPDATE projects SET doubted_at = ? WHERE id = ?", (now, job.project))

    def take(self) -> list[Job]:
        """Empty the queue. Should the worker then die, its next start looks at everything."""
        with self._transaction() as db:
            rows = db.execute("SELECT project, kind, task, since FROM queue").fetchall()
            if rows:
                db.executemany(
                    "DELETE FROM queue WHERE (project, kind, task) = (?, ?, ?)", (r[:3] for r in rows)
                )
        return [Job(*row) for row in rows]

    def note_setup(self, project: int, options: Json) -> None:
        with self._transaction() as db:
            db.execute("REPLACE INTO setups VALUES (?, ?, ?)", (project, json.dumps(options), time.time()))
            db.execute(
                "DELETE FROM setups WHERE project IN "
                "(SELECT project FROM setups ORDER BY at DESC LIMIT -1 OFFSET ?)",
                (_MOST_SETUPS,),
            )

    def setup_options(self, project: int) -> Json | None:
        with self._transaction() as db:
            row = db.execute("SELECT options FROM setups WHERE project = ?", (project,)).fetchone()
        with self._database.decoding():
            return row and dict(json.loads(row[0]))

    def statuses(self) -> dict[int, Status]:
        """By project, with the work that the worker has yet to take."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT id, status, doubted_at, count(since), min(since) FROM projects "
                "LEFT JOIN queue ON project = id AND kind != 'pages' GROUP BY id ORDER BY id"
            ).fetchall()
        statuses = {}
        with self._database.decoding():
            for id, text, doubted_at, queued, since in rows:
                saved = Status(**json.loads(text))
                statuses[id] = replace(
                    saved,
                    # A webhook may have spoken of new settings since they were checked.
                    prefill_off=saved.prefill_off and saved.checked_at > doubted_at,
                    waiting=saved.waiting + queued,
                    waiting_since=saved.waiting_since or since,
                )
        return statuses

    def note_server_error(self, message: str | None) -> None:
        """One that belongs to no project, such as a refused token. None says that it is over."""
        with self._transaction() as db:
            db.execute("DELETE FROM server_error")
            db.execute("INSERT INTO server_error SELECT ?1 WHERE ?1 IS NOT NULL", (message,))

    def server_error(self) -> str | None:
        with self._transaction() as db:
            row = db.execute("SELECT message FROM server_error").fetchone()
        return str(row[0]) if row else None

    def holds(self, project: int, identity: str) -> bool:
        """Whether it has this very project. Another server, or a reset one, reuses ids."""
        with self._transaction() as db:
            found = db.execute("SELECT 1 FROM projects WHERE (id, identity) = (?, ?)", (project, identity))
            return found.fetchone() is not None

    def begin(self, project: int, identity: str) -> None:
        self.forget(project)
        with self._transaction() as db:
            status = json.dumps(asdict(Status()))
            db.execute(
                "REPLACE INTO projects (id, identity, status) VALUES (?, ?, ?)", (project, identity, status)
            )

    def forget(self, project: int) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM projects WHERE id = ?", (project,))
            for table in ("tasks", "outbox", "snapshots", "task_updates", *SNAPSHOT_TABLES):
                db.execute(f"DELETE FROM {table} WHERE project = ?", (project,))

    def save_status(self, project: int, status: Status, info: ProjectInfo | None = None) -> None:
        with self._transaction() as db:
            db.execute(
                "UPDATE projects SET status = ?, heading = coalesce(?, heading) WHERE id = ?",
                (json.dumps(asdict(status)), info and json.dumps(asdict(info)), project),
            )

    def save_tasks(self, project: int, tasks: Iterable[tuple[int, bytes | None]]) -> None:
        """None deletes a task."""
        rows = [(project, id, packed) for id, packed in tasks]
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            with self._transaction() as db:
                db.executemany("DELETE FROM tasks WHERE (project, id) = (?, ?)", (row[:2] for row in some))
                db.executemany("INSERT INTO tasks VALUES (?, ?, ?)", (row for row in some if row[2]))
            if len(rows) > ROWS_AT_ONCE:
                time.sleep(0.01)  # whoever waits for the file polls, and needs a gap to get it

    def info(self, project: int) -> ProjectInfo | None:
        with self._transaction() as db:
            row = db.execute("SELECT heading FROM projects WHERE id = ?", (project,)).fetchone()
        with self._database.decoding():
            return ProjectInfo(**json.loads(row[0])) if row and row[0] else None

    def task(self, project: int, id: int) -> Json | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT packed FROM tasks WHERE (project, id) = (?, ?)", (project, id)
            ).fetchone()
        with self._database.decoding():
            return unpack(row[0]) if row else None

    def tasks(self, project: int) -> Iterator[Json]:
        """By id."""
        after = 0
        while True:
            with self._transaction() as db:
                rows = db.execute(
                    "SELECT id, packed FROM tasks WHERE project = ? AND id > ? ORDER BY id LIMIT ?",
                    (project, after, ROWS_AT_ONCE),
                ).fetchall()
            if not rows:
                return
            with self._database.decoding():
                tasks = [unpack(packed) for _, packed in rows]
            yield from tasks
            after = rows[-1][0]
