"""A project's pages, results and review queue in the store: the worker builds, any web process serves."""

import json
import time
import zlib
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from ls_consensus.records import Json
from ls_consensus.report.html import Pages
from ls_consensus.report.packing import as_json
from ls_consensus.service.database import ROWS_AT_ONCE, SNAPSHOT_TABLES, Database
from ls_consensus.version import __version__

_CONNECTED = "WHERE EXISTS (SELECT 1 FROM projects WHERE id = ?1)"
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
                "SELECT revision, built, tried, failure FROM snapshots WHERE (project, version) = (?, ?)",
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

    def disputes(self, project: int) -> Iterator[Json]:
        """The review queue, best first."""
        for start in count(0, ROWS_AT_ONCE):
            rows = self._select(
                "disputes", project, "AND rank >= ? ORDER BY rank LIMIT ?", start, ROWS_AT_ONCE
            )
            yield from map(json.loads, rows)
            if len(rows) < ROWS_AT_ONCE:
                return

    def count_disputes(self, project: int) -> int:
        return self._count("disputes", project)

    def add_rows(self, table: str, project: int, built: float, rows: Iterable[Row]) -> None:
        """Nobody sees them until their snapshot is saved."""
        rows = iter(rows)
        while some := [
            (project, built, *columns, _packed(content)) for *columns, content in islice(rows, ROWS_AT_ONCE)
        ]:
            places = ", ".join(f"?{number}" for number in range(1, len(some[0]) + 1))
            with self._transaction() as db:
                db.executemany(f"REPLACE INTO {table} SELECT {places} {_CONNECTED}", some)

    def save(self, project: int, snapshot: Snapshot, pages: Pages | None) -> None:
        packed = pages and _packed(pages._asdict())
        with self._transaction() as db:
            db.execute(
                f"REPLACE INTO snapshots SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 {_CONNECTED}",
                (project, __version__, *snapshot, packed),
            )
        for table in SNAPSHOT_TABLES:
            while self._drop_rows(table, project, but=snapshot.built):
                time.sleep(0.01)  # whoever waits for the file polls, and needs a gap to get it

    def _select(self, table: str, project: int, rest: str = "", *values: object) -> list[bytes]:
        with self._transaction() as db:
            rows = db.execute(
                f"SELECT {table}.packed {_current(table)} {rest}", (project, *values)
            ).fetchall()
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
                f"(SELECT rowid FROM {table} WHERE project = ? AND built != ? LIMIT ?)",
                (project, but, ROWS_AT_ONCE),
            ).rowcount


def _current(table: str) -> str:
    return f"FROM snapshots JOIN {table} USING (project, built) WHERE project = ?"


def _packed(content: object) -> bytes:
    return zlib.compress(as_json(content).encode(errors="replace"), 1)
