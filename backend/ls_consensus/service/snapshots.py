"""The dashboard's pages in the store: the worker builds them, and any web process serves them."""

import json
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ls_consensus.report.html import Pages
from ls_consensus.service.database import ROWS_AT_ONCE, Database
from ls_consensus.version import __version__

_CONNECTED = "WHERE EXISTS (SELECT 1 FROM projects WHERE id = ?1)"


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
        with self._transaction() as db:
            row = db.execute(
                "SELECT task_pages.packed FROM snapshots JOIN task_pages USING (project, built) "
                "WHERE (project, id) = (?, ?)",
                (project, str(task)),
            ).fetchone()
        with self._database.decoding():
            return zlib.decompress(row[0]) if row else None

    def add_task_pages(self, project: int, built: float, pages: Sequence[tuple[str, str]]) -> None:
        """Nobody sees them until their snapshot is saved."""
        rows = [(project, built, id, _packed(page)) for id, page in pages]
        with self._transaction() as db:
            db.executemany(f"REPLACE INTO task_pages SELECT ?1, ?2, ?3, ?4 {_CONNECTED}", rows)

    def save(self, project: int, snapshot: Snapshot, pages: Pages | None) -> None:
        packed = pages and _packed(json.dumps(pages._asdict()))
        with self._transaction() as db:
            db.execute(
                f"REPLACE INTO snapshots SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 {_CONNECTED}",
                (project, __version__, *snapshot, packed),
            )
        while self._drop_task_pages(project, but=snapshot.built):
            time.sleep(0.01)  # whoever waits for the file polls, and needs a gap to get it

    def _drop_task_pages(self, project: int, but: float) -> int:
        with self._transaction() as db:
            return db.execute(
                "DELETE FROM task_pages WHERE rowid IN "
                "(SELECT rowid FROM task_pages WHERE project = ? AND built != ? LIMIT ?)",
                (project, but, ROWS_AT_ONCE),
            ).rowcount


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(errors="replace"), 1)
