"""Keeping a mirror up to date. Long jobs are generators that pause between requests."""

import os
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress

from ls_consensus.errors import InputError, ServerError
from ls_consensus.faults import find_faults
from ls_consensus.labelstudio.addresses import public_url
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.mirror import Mirror, ProjectInfo, pack, stamp, unpack
from ls_consensus.labelstudio.people import read_people
from ls_consensus.labelstudio.state import ProjectState, read_fields, read_state
from ls_consensus.labelstudio.sync_options import project_values
from ls_consensus.labelstudio.tasks import read_next, read_tasks, scan, timestamp
from ls_consensus.options import SPECS
from ls_consensus.records import Json, Project

# A change is stamped before it is committed, so each scan reaches this many seconds further back.
_MARGIN = 30
_REREAD_SIZE = 25
_READ_BACK_FROM = 10  # tasks; for fewer, a second request would cost more than it saves


class Puller:
    """Reads a project's tasks into a mirror, and tracks which of them must be read again."""

    def __init__(self, client: Client, project: int) -> None:
        self.client = client
        self.project = project
        self.mirror = Mirror()
        self.stale: set[int] = set()  # to be read before anything is decided about them
        self.bulk_written: set[int] = set()  # stale only through our own writes in bulk
        self.unverified: set[int] = set()  # not read in full by this run, so to be read before a write
        self.unreadable: dict[int, str] = {}
        self.unseen = 0  # tasks that the first pull has yet to reach
        self.seen_until: float | None = None  # by the server's clock; None until a scan has finished
        self.names: dict[str, str] = {}
        self.emails: dict[str, str] = {}
        self._page_size = page_size()
        self._imported: dict[int, bytes] = {}  # packed by task, until it is read back
        self._known_people: set[int] = set()
        self._reread_until = 0

    def info(self, state: ProjectState) -> ProjectInfo:
        url = public_url(self.client.url)
        return ProjectInfo(
            self.project, state.settings["title"] or "", state.config, url, self.names, self.emails
        )

    def mark_stale(self, ids: Collection[int]) -> None:
        """Have these tasks read again in full."""
        self.stale.update(ids)
        self.bulk_written.difference_update(ids)

    def note_import(self, predictions: Mapping[int, Json]) -> None:
        """The server has just taken these, by task. It does not tell their ids."""
        stamped = {"id": None, "updated_at": timestamp(self.client.clock or 0)}
        self._imported.update({id: pack({**prediction, **stamped}) for id, prediction in predictions.items()})

    @property
    def progress(self) -> tuple[int, int]:
        """How many tasks are read, and of how many."""
        done = len(self.mirror.cached.keys() - self.stale)
        return done, done + len(self.stale) + self.unseen

    def scan_all(self) -> Iterator[None]:
        """Find every task that is new, changed or deleted."""
        started, missing = self.client.clock, set(self.mirror.cached)
        # Listing tasks costs the server a quarter of reading them, and tells nothing while all are new.
        first = self.seen_until is None and not self.unverified and len(missing) < self._page_size
        reached = (yield from self._read_in_order(missing)) if first else 0
        pages = () if reached is None else scan(self.client, self.project, after=reached)
        for page in pages:
            missing -= {task["id"] for task in page}
            self.stale |= self._differing(page)
            yield
        for id in missing:
            self.mirror.drop(id)
        self.seen_until = started

    def recent_changes(self) -> set[int]:
        """Tasks that were changed since the last scan, and are now stale."""
        if self.seen_until is None:
            return set()
        started = self.client.clock
        pages = scan(self.client, self.project, self.seen_until - _MARGIN)
        changed = {id for page in pages for id in self._differing(page)} - self.stale
        self.stale |= changed
        self.seen_until = started
        return changed

    def surplus(self) -> tuple[int, int]:
        """How many more tasks and predictions the server has. A scan for changes shows no deletions."""
        counts = read_fields(self.client, self.project, "task_number", "total_predictions_number")
        cached = self.mirror.cached
        return (
            counts["task_number"] - len(cached),
            counts["total_predictions_number"] - sum(entry.predictions for entry in cached.values()),
        )

    def reread_some(self) -> None:
        """Read the next few tasks in turn, since some bulk changes leave no trace on a task."""
        ids = sorted(self.mirror.cached, key=lambda id: (id <= self._reread_until, id))[:_REREAD_SIZE]
        if ids:
            self._reread_until = ids[-1]
            self.read([id for id in ids if id not in self.stale and id not in self.unreadable])

    def read_stale(self, among: Iterable[int] | None = None) -> Iterator[None]:
        ids = sorted(self.stale if among is None else self.stale.intersection(among))
        for start in range(0, len(ids), self._page_size):
            page = ids[start : start + self._page_size]
            if len(written := [id for id in page if id in self.bulk_written]) >= _READ_BACK_FROM:
                self._read_back(written)
            self.read([id for id in page if id in self.stale])
            yield

    def read(self, ids: Sequence[int]) -> None:
        """Read these tasks in full. One that the server cannot serve holds up no other."""
        for id, error in find_faults(ids, self._read_together, RefusedError):
            if not error.is_fault:
                raise error
            read_tasks(self.client, self.project, [0])  # fails too, if the fault is not a task's
            self.stale.discard(id)
            self.unreadable[id] = str(error)

    def keep(self, id: int, task: Json | None) -> None:
        """Take a task that was just read, or its absence."""
        if task is None:
            self.mirror.drop(id)
        else:
            self.mirror.put(task)
        self.stale.discard(id)
        self.bulk_written.discard(id)
        self.unverified.discard(id)
        self._imported.pop(id, None)
        self.unreadable.pop(id, None)

    def read_people(self) -> None:
        if (people := read_people(self.client)) and people != (self.names, self.emails):
            self.names, self.emails = people
            self.mirror.revision += 1

    def _read_in_order(self, missing: set[int]) -> Generator[None, None, int | None]:
        """Returns the id after which the server refused a page, or None once every task is read."""
        last = 0
        try:
            while True:
                tasks, self.unseen = read_next(self.client, self.project, last, self._page_size)
                for task in tasks:
                    self.keep(last := task["id"], task)
                    missing.discard(last)
                self._read_new_people(tasks)
                if not (tasks and self.unseen):
                    return None
                yield
        except RefusedError:  # reading the rest by their ids finds the task at fault
            return last
        finally:
            self.unseen = 0

    def _read_new_people(self, tasks: Iterable[Json]) -> None:
        people = {annotation["completed_by"] for task in tasks for annotation in task["annotations"]}
        if people - self._known_people:
            self.read_people()
            self._known_people |= people

    def _read_back(self, ids: Sequence[int]) -> None:
        """Bulk writes leave updated_at as it was. Where it moved, or a count is off, the task stays stale."""
        with suppress(RefusedError):  # reading them in full finds the task at fault
            for task in read_tasks(self.client, self.project, ids, bare=True):
                id = task["id"]
                known = self.mirror.cached[id].task if id in self.mirror.cached else None
                if known is None or known["updated_at"] != task["updated_at"]:
                    continue
                imported = [unpack(self._imported[id])] if id in self._imported else []
                predictions = known["predictions"] + imported
                if len(predictions) == task["total_predictions"]:
                    self.keep(id, {**task, "annotations": known["annotations"], "predictions": predictions})
                    if any(prediction["id"] is None for prediction in predictions):
                        self.unverified.add(id)

    def _read_together(self, ids: Sequence[int]) -> None:
        tasks = {task["id"]: task for task in read_tasks(self.client, self.project, ids)}
        for id in ids:
            self.keep(id, tasks.get(id))
        self._read_new_people(tasks.values())

    def _differing(self, page: list[Json]) -> set[int]:
        cached = self.mirror.cached
        return {t["id"] for t in page if t["id"] not in cached or cached[t["id"]].stamp != stamp(t)}


def finish(steps: Iterator[None]) -> None:
    """Run a job that pauses between requests to its end."""
    for _ in steps:
        pass


def pull_all(client: Client, project: int) -> Puller:
    """Every task of the project, or an error."""
    puller = Puller(client, project)
    finish(puller.scan_all())
    finish(puller.read_stale())
    for id, reason in puller.unreadable.items():
        raise ServerError(f"Task {id} could not be read. {reason}")
    return puller


def read_project(project_id: int, url: str | None = None, api_key: str | None = None) -> tuple[Project, Json]:
    """A live project's records, and its stored analysis options. Settings default to the environment."""
    with closing(Client.from_environment(url, api_key)) as client:
        state = read_state(client, project_id)
        options = {name: value for name, value in project_values(state).items() if name in SPECS}
        puller = pull_all(client, project_id)
    tasks = (entry.task for _, entry in sorted(puller.mirror.cached.items()))
    return puller.info(state).project(tasks), options


def page_size() -> int:
    text = os.environ.get("CONSENSUS_PAGE_SIZE", "").strip() or "200"
    if not text.isdecimal() or not 1 <= int(text) <= 500:
        raise InputError(f"CONSENSUS_PAGE_SIZE takes a whole number from 1 to 500, not {text!r}.")
    return int(text)
