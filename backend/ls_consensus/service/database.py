"""The store's SQLite file. All but unsaved review choices can be rebuilt, so a damaged one is replaced."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ls_consensus.errors import ConsensusError, InputError

log = logging.getLogger(__name__)

VERSION = 2
FILE_NAME = "store.sqlite3"
# Short transactions, so that a webhook never waits long for the file.
ROWS_AT_ONCE = 200
# Their rows belong to one build of a project's snapshot, or to a later update of one task.
TASK_TABLES = ("task_pages", "task_results", "disputes")
SNAPSHOT_TABLES = (*TASK_TABLES, "documents", "label_lists")

# Version 2 only adds tables, so running this again is the migration.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS queue (
    project INTEGER, kind TEXT, task INTEGER, since REAL, PRIMARY KEY (project, kind, task)
);
CREATE TABLE IF NOT EXISTS projects (
    id INTEGER PRIMARY KEY, identity TEXT, heading TEXT, status TEXT, doubted_at REAL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS tasks (project INTEGER, id INTEGER, packed BLOB, PRIMARY KEY (project, id));
CREATE TABLE IF NOT EXISTS setups (project INTEGER PRIMARY KEY, options TEXT, at REAL);
CREATE TABLE IF NOT EXISTS server_error (message TEXT);
CREATE TABLE IF NOT EXISTS snapshots (
    project INTEGER PRIMARY KEY, version TEXT, revision INTEGER, built REAL, tried REAL, failure TEXT,
    packed BLOB
);
CREATE TABLE IF NOT EXISTS task_pages (
    project INTEGER, built REAL, id TEXT, packed BLOB, PRIMARY KEY (project, built, id)
);
CREATE TABLE IF NOT EXISTS task_results (
    project INTEGER, built REAL, id INTEGER, decision TEXT, source TEXT, confidence REAL, agreement REAL,
    packed BLOB, PRIMARY KEY (project, built, id)
);
CREATE TABLE IF NOT EXISTS disputes (
    project INTEGER, built REAL, id INTEGER, rank INTEGER, gain REAL, packed BLOB,
    PRIMARY KEY (project, built, id, rank)
);
CREATE TABLE IF NOT EXISTS documents (
    project INTEGER, built REAL, seconds REAL, packed BLOB, PRIMARY KEY (project, built)
);
CREATE TABLE IF NOT EXISTS label_lists (
    project INTEGER, built REAL, digest TEXT, packed BLOB, PRIMARY KEY (project, digest, built)
);
CREATE TABLE IF NOT EXISTS task_updates (
    project INTEGER, task INTEGER, at REAL, packed BLOB, PRIMARY KEY (project, task)
);
CREATE TABLE IF NOT EXISTS outbox (project INTEGER, task INTEGER, change TEXT, finished REAL, failure TEXT);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# SQLITE_ERROR here means a missing table or column.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class StoreError(ConsensusError):
    """The store cannot be used just now. The catch-up finds the events that are lost with it."""


class Database:
    """Each use opens the file anew, so that it can be deleted or replaced under a running service."""

    def __init__(self, folder: Path, patience: float) -> None:
        self.path = folder / FILE_NAME
        self._patience = patience

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(
                sqlite3.connect(self.path, timeout=self._patience, isolation_level="IMMEDIATE")
            ) as connection:
                self._prepare(connection)
                with connection:
                    yield connection
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._discard(str(error))
            raise StoreError(f"The store at {self.path} cannot be used: {error}.") from None

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """SQLite notices damage to its own structure, but not inside a value."""
        try:
            yield
        except (ValueError, TypeError, KeyError, zlib.error) as error:
            self._discard(type(error).__name__)
            raise StoreError("The store was damaged, and is being rebuilt.") from None

    def _discard(self, reason: str) -> None:
        log.warning("The store is damaged (%s), and will be rebuilt, but for unsaved review choices.", reason)
        try:
            for path in (self.path.with_name(f"{FILE_NAME}-journal"), self.path):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"The damaged store at {self.path} cannot be replaced: {error}.") from None

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise InputError(
                f"The store at {self.path} was written by a newer ls-consensus (version {version}; this one "
                f"reads {VERSION}). Upgrade, or delete the file: it is rebuilt from Label Studio."
            )
        # Waiting for the disk would cost a webhook more than a rebuild after a power cut costs us.
        connection.execute("PRAGMA synchronous = OFF")
        if version < VERSION:
            connection.executescript(_SCHEMA)


def check_store(folder: Path, needed: bool) -> None:
    """A full disk or a damaged file is survived. A newer store, or a folder that cannot be made, is not."""
    try:
        with Database(folder, patience=5).transaction():
            pass
    except StoreError as error:
        if needed and not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises without permission)
            raise InputError(f"{error} Set MODEL_DIR to a folder that can be written.") from None
        log.warning("%s", error)
