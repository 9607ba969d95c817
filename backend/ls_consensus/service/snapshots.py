"""A project's pages, results and review queue in the store: the worker builds, any web process serves.

A snapshot has the whole project. A task that changed after it was built is served from its own update.
"""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from ls_consensus.records import Json
from ls_consensus.report.html import Pages
from ls_consensus.report.packing import as_json
from ls_consensus.service.database import ROWS_AT_ONCE, SNAPSHOT_TABLES, TASK_TABLES, Database
from ls_consensus.version import __version__

_CONNECTED = "WHERE EXISTS (SELECT 1 FROM projects WHERE id = ?1)"
_OF_TASK = "AND id = coalesce(?, id)"
_UPDATE = -1  # in `built`, for the rows of an update
# So that a page which is open when a snapshot replaces them misses none.
_UPDATES_KEPT_SECONDS = 600
_QUICK_BUILD_SECONDS = 0.7
_TESTS = {
    "decision": "coalesce(decision, 'none') = ?",
    "source": "source = ?",
    "min_confidence": "confidence >= ?",
    "max_confidence": "confidence <= ?",
    "min_agreement": "agreement >= ?",
    "max_agreement": "agreement <= ?",
}

Row = tuple[object, ...]  # a table's own columns, and last the content


class TaskFilter(NamedTuple):
    """What a task's result must be like. None lets any pass."""

    decision: str | None = None
    source: str | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None
    min_agreement: float | None = None
    max_agreement: float | None = None


class Snapshot(NamedTuple):
    revision: int = 0  # of the project, as the pages show it; 0 if there are none
    built: float = 0.0  # when it was read for them, in seconds since the epoch
    tried: float = 0.0  # when the last build began
    failure: str | None = None  # why that one failed
    seconds: float = 0.0  # of CPU time that the pages took

    @property
    def is_quick(self) -> bool:
        """Whether a reader may as well wait for the next one."""
        return self.seconds < _QUICK_BUILD_SECONDS

    def shows(self, revision: int) -> bool:
        return self.revision == revision and not self.failure


class Snapshots:
    """Every method raises StoreError when the file cannot be used."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder, patience=5)
        self._transaction = self._database.transaction

    def latest(self, project: int) -> Snapshot:
        # Pages that another version built may not suit this one's script.
        with self._transaction() as db:
            row = db.execute(
                "SELECT revision, built, tried, failure, coalesce(seconds, 0) FROM snapshots "
                "LEFT JOIN documents USING (project, built) WHERE (project, version) = (?, ?)",
                (project, __version__),
            ).fetchone()
        return Snapshot(*row) if row else Snapshot()

    def pages(self, project: int) -> Pages | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT packed FROM snapshots WHERE (project, version) = (?, ?)", (project, __version__)
            ).fetchone()
        with self._database.decoding():
            return Pages(**json.loads(zlib.decompress(row[0]))) if row and row[0] else None

    def task_page(self, project: int, task: int) -> bytes | None:
        """As JSON."""
        return next(iter(self._select("task_pages", project, "AND id = ?", str(task))), None)

    def document(self, project: int) -> Json | None:
        """The result document, without its tasks."""
        return next(map(json.loads, self._select("documents", project)), None)

    def task_results(
        self, project: int, wanted: TaskFilter, offset: int, limit: int
    ) -> tuple[list[Json], int]:
        """Entries of the result document's `tasks` by id, and how many pass the filter."""
        tests = [_TESTS[name] for name, value in wanted._asdict().items() if value is not None]
        where, values = "".join(f"AND {test} " for test in tests), [v for v in wanted if v is not None]
        rows = self._select(
            "task_results", project, f"{where}ORDER BY id LIMIT ? OFFSET ?", *values, limit, offset
        )
        return list(map(json.loads, rows)), self._count("task_results", project, where, *values)

    def disputes(self, project: int, task: int | None = None) -> Iterator[Json]:
        """The review queue, or one task's part of it, best first."""
        label_list = cache(partial(self._label_list, project))
        for start in count(0, ROWS_AT_ONCE):
            order = "ORDER BY gain DESC, id, rank LIMIT ? OFFSET ?"
            rows = self._select("disputes", project, f"{_OF_TASK} {order}", task, ROWS_AT_ONCE, start)
            for dispute in map(json.loads, rows):
                if isinstance(dispute["other"], dict):
                    dispute["other"] = label_list(dispute["other"]["digest"])
                yield dispute
            if len(rows) < ROWS_AT_ONCE:
                return

    def count_disputes(self, project: int, task: int | None = None) -> int:
        return self._count("disputes", project, _OF_TASK, task)

    def updates(self, project: int, since: float) -> tuple[list[Json], float]:
        """What the task list shows of the tasks that were updated since then, and the time of the last."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT packed, at FROM task_updates WHERE project = ? AND at > ? ORDER BY at, task",
                (project, since),
            ).fetchall()
        with self._database.decoding():
            return [json.loads(zlib.decompress(row[0])) for row in rows], rows[-1][1] if rows else since

    def add_rows(self, table: str, project: int, built: float, rows: Iterable[Row]) -> None:
        """Nobody sees them until their snapshot is saved."""
        rows = iter(rows)
        while some := _packed_rows(islice(rows, ROWS_AT_ONCE), project, built):
            with self._transaction() as db:
                _insert(db, table, some)

    def update(self, project: int, listed: Mapping[int, Json], tables: Mapping[str, Iterable[Row]]) -> None:
        """Replace every row of the tasks in `listed`, which has each one's entry for the task list."""
        now = time.time()
        packed = {table: _packed_rows(rows, project, _UPDATE) for table, rows in tables.items()}
        packed["task_updates"] = _packed_rows(((id, now, entry) for id, entry in listed.items()), project)
        with self._transaction() as db:
            _delete_updates(db, project, listed)
            for table, rows in packed.items():
                _insert(db, table, rows)

    def save(self, project: int, snapshot: Snapshot, pages: Pages | None) -> None:
        packed = pages and _packed(pages._asdict())
        with self._transaction() as db:
            db.execute(
                f"REPLACE INTO snapshots SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 {_CONNECTED}",
                (project, __version__, *snapshot[:4], packed),
            )
            before = min(snapshot.built, time.time() - _UPDATES_KEPT_SECONDS)
            old = db.execute("SELECT task FROM task_updates WHERE project = ? AND at < ?", (project, before))
            _delete_updates(db, project, [task for (task,) in old])
        for table in SNAPSHOT_TABLES:
            while self._drop_rows(table, project, but=snapshot.built):
                time.sleep(0.01)  # whoever waits for the file polls, and needs a gap to get it

    def _label_list(self, project: int, digest: str) -> list[str] | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT packed FROM label_lists WHERE (project, digest) = (?, ?)", (project, digest)
            ).fetchone()
        with self._database.decoding():
            return row and list(json.loads(zlib.decompress(row[0])))

    def _select(self, table: str, project: int, rest: str = "", *values: object) -> list[bytes]:
        with self._transaction() as db:
            rows = db.execute(f"SELECT rows.packed {_current(table)} {rest}", (project, *values)).fetchall()
        with self._database.decoding():
            return [zlib.decompress(packed) for (packed,) in rows]

    def _count(self, table: str, project: int, rest: str = "", *values: object) -> int:
        with self._transaction() as db:
            return int(
                db.execute(f"SELECT count(*) {_current(table)} {rest}", (project, *values)).fetchone()[0]
            )

    def _drop_rows(self, table: str, project: int, but: float) -> int:
        with self._transaction() as db:
            return db.execute(
                f"DELETE FROM {table} WHERE rowid IN "
                f"(SELECT rowid FROM {table} WHERE project = ? AND built NOT IN (?, {_UPDATE}) LIMIT ?)",
                (project, but, ROWS_AT_ONCE),
            ).rowcount


def _current(table: str) -> str:
    if table not in TASK_TABLES:
        return f"FROM snapshots JOIN {table} AS rows USING (project, built) WHERE project = ?"
    return (
        f"FROM snapshots AS s CROSS JOIN {table} AS rows "
        f"ON rows.project = s.project AND rows.built IN (s.built, {_UPDATE}) "
        "LEFT JOIN task_updates AS u ON u.project = s.project AND task = id AND at > s.built "
        f"WHERE s.project = ? AND (rows.built = {_UPDATE}) = (at IS NOT NULL)"
    )


def _insert(db: sqlite3.Connection, table: str, rows: list[Row]) -> None:
    if rows:
        places = ", ".join(f"?{number}" for number in range(1, len(rows[0]) + 1))
        db.executemany(f"REPLACE INTO {table} SELECT {places} {_CONNECTED}", rows)


def _delete_updates(db: sqlite3.Connection, project: int, tasks: Iterable[int]) -> None:
    keys = [(project, task) for task in tasks]
    db.executemany("DELETE FROM task_updates WHERE project = ? AND task = ?", keys)
    for table in TASK_TABLES:
        db.executemany(f"DELETE FROM {table} WHERE project = ? AND built = {_UPDATE} AND id = ?", keys)


def _packed_rows(rows: Iterable[Row], *first: object) -> list[Row]:
    return [(*first, *columns, _packed(content)) for *columns, content in rows]


def _packed(content: object) -> bytes:
    return zlib.compress(as_json(content).encode(errors="replace"), 1)
