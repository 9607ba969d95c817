"""Reviewers' changes on their way from the web processes to the worker, which alone writes them.

A change stays for a while after it is saved. Label Studio saves a task's whole row, so an annotator's edit at
the same moment can undo it, and the worker then writes it again.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ls_consensus.records import Json
from ls_consensus.service.database import Database

_KEPT_SECONDS = 120


class Outbox:
    """Every method raises StoreError when the file cannot be used."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder, patience=5)
        self._transaction = self._database.transaction

    def add(
        self, project: int, task: int, changes: Sequence[Json], check: Callable[[list[Json]], None]
    ) -> None:
        """`check` sees the task's earlier changes, with no other request in between, and raises to refuse."""
        with self._transaction() as db:
            db.execute("BEGIN IMMEDIATE")
            check(self._changes(db, project).get(task, []))
            rows = [(project, task, json.dumps(change)) for change in changes]
            db.executemany("INSERT INTO outbox (project, task, change) VALUES (?, ?, ?)", rows)

    def changes(self, project: int) -> dict[int, list[Json]]:
        """By task, the oldest first. Those that the server refused are left out."""
        with self._transaction() as db:
            return self._changes(db, project)

    def finish(self, project: int, task: int, changes: Sequence[Json], failure: str | None = None) -> None:
        rows = [(time.time(), failure, project, task, json.dumps(change)) for change in changes]
        with self._transaction() as db:
            db.executemany(
                "UPDATE outbox SET finished = coalesce(finished, ?), failure = ? "
                "WHERE (project, task, change) = (?, ?, ?)",
                rows,
            )
            db.execute("DELETE FROM outbox WHERE finished < ?", (time.time() - _KEPT_SECONDS,))

    def progress(self, project: int) -> tuple[int, list[str]]:
        """How many changes are not saved yet, and why recent ones could not be."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT finished, failure FROM outbox WHERE project = ? AND coalesce(finished, ?2) >= ?2",
                (project, time.time() - _KEPT_SECONDS),
            ).fetchall()
        return sum(finished is None for finished, _ in rows), sorted({why for _, why in rows if why})

    def _changes(self, db: sqlite3.Connection, project: int) -> dict[int, list[Json]]:
        rows = db.execute(
            "SELECT task, change FROM outbox WHERE project = ? AND failure IS NULL "
            "AND coalesce(finished, ?2) >= ?2 ORDER BY rowid",
            (project, time.time() - _KEPT_SECONDS),
        ).fetchall()
        changes: dict[int, list[Json]] = {}
        with self._database.decoding():
            for task, change in rows:
                changes.setdefault(task, []).append(json.loads(change))
        return changes
