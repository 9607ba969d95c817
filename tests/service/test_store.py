import os
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from ls_consensus.cli.app import main
from ls_consensus.service import store as store_module
from ls_consensus.service.database import StoreError
from ls_consensus.service.store import Job, Store
from ls_consensus.service.worker.lock import WriterLock

WORK = Job(7, "task", 3)


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "store.sqlite3")) as connection, connection:
        connection.execute(statement)


def test_work_is_queued_once_taken_once_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "_LONGEST_QUEUE", 3)
    for task in (1, 1, 2, 3, 4):
        Store(tmp_path).enqueue(Job(7, "task", task))

    assert sorted(job.task for job in Store(tmp_path).take()) == [1, 2, 3]
    assert Store(tmp_path).take() == []


def test_a_project_of_another_server_with_the_same_id_inherits_nothing(tmp_path):
    store = Store(tmp_path)
    store.begin(7, "first server")
    store.save_tasks(7, [(id, zlib.compress(b'{"id": %d}' % id)) for id in range(1, 451)])
    store.save_tasks(7, [(2, None)])
    assert [task["id"] for task in store.tasks(7)] == [1, *range(3, 451)]

    assert store.holds(7, "first server") and not store.holds(7, "second server")
    store.begin(7, "second server")
    assert list(store.tasks(7)) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "store.sqlite3").write_bytes(b"not a database" * 100),
        lambda folder: os.truncate(folder / "store.sqlite3", 5000),
        lambda folder: execute(folder, "DROP TABLE tasks"),
        lambda folder: execute(folder, "UPDATE tasks SET packed = x'00'"),
    ],
    ids=["overwritten", "cut short", "table lost", "value garbled"],
)
def test_a_damaged_store_is_replaced(tmp_path, damage):
    store = Store(tmp_path)
    store.begin(7, "a project")
    store.save_tasks(7, [(1, zlib.compress(b"{}"))])
    damage(tmp_path)

    with pytest.raises(StoreError):
        list(store.tasks(7))

    assert not store.holds(7, "a project")
    store.enqueue(WORK)
    assert len(store.take()) == 1


def test_a_newer_store_is_refused_and_kept(tmp_path, capsys):
    Store(tmp_path).enqueue(WORK)
    execute(tmp_path, "PRAGMA user_version = 3")
    saved = (tmp_path / "store.sqlite3").read_bytes()

    with pytest.raises(SystemExit) as exit:
        main(["serve", "--check", "--model-dir", str(tmp_path)])

    assert exit.value.code == 2
    assert "newer ls-consensus" in capsys.readouterr().err
    assert (tmp_path / "store.sqlite3").read_bytes() == saved


def test_one_holder_has_the_lock_until_it_lets_go_or_the_folder_is_deleted(tmp_path):
    folder = tmp_path / "store"
    first, second = WriterLock(folder), WriterLock(folder)
    assert first.acquire() and not second.acquire() and not second.is_free()
    first.release()

    assert first.is_free() and second.acquire() and second.still_held()
    shutil.rmtree(folder)
    assert first.acquire() and not second.still_held()
