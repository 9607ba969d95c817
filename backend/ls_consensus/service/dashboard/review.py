"""A reviewer's routes: the queue of disputes, choices on them, and picking a whole annotation."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from flask import Response, request
from werkzeug.exceptions import BadGateway, Conflict, ServiceUnavailable

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.choices import checked_change, choices_of, slot_of, with_changes
from ls_consensus.labelstudio.own_items import our_mark
from ls_consensus.records import Json, display_name
from ls_consensus.service.access import AccessControl
from ls_consensus.service.dashboard.data import MOST_WAITING, DashboardData
from ls_consensus.service.dashboard.replies import json_reply
from ls_consensus.service.store import Job

if TYPE_CHECKING:
    from ls_consensus.labelstudio.state import ProjectState

_MOST_DISPUTES = 500  # in one request or reply
_MIRRORED_WITHIN_SECONDS = 15.0


class Review:
    def __init__(self, data: DashboardData, access: AccessControl) -> None:
        self._data, self._access = data, access
        self._resolving = threading.Semaphore(MOST_WAITING)

    def disputes(self, project_id: int) -> Response:
        """The best open disputes, and how the saving of choices stands."""
        data, limit = self._data, min(max(request.args.get("limit", 20, type=int), 0), _MOST_DISPUTES)
        data.any_snapshot(project_id, fresh="fresh" in request.args)
        only = request.args.get("task", type=_task_id)
        queue, unsaved = data.snapshots.disputes(project_id, only), data.outbox.changes(project_id)
        decided, left = 0, data.snapshots.count_disputes(project_id, only)

        @cache
        def decided_on(task_id: int) -> set[object] | None:
            task = data.store.task(project_id, task_id)
            if task is None:
                return None
            return set(map(slot_of, with_changes(choices_of(task), unsaved.get(task_id, ()))))

        def undecided() -> Iterator[Json]:
            nonlocal decided
            for dispute in queue:
                slots = decided_on(dispute["task"])
                if slots is not None and slot_of(dispute) not in slots:
                    yield dispute
                else:
                    decided += 1

        found = list(islice(undecided(), limit))
        saving, failures = data.outbox.progress(project_id)
        return json_reply(disputes=found, open=left - decided, saving=saving, failures=failures)

    def choices(self, project_id: int, task_id: int) -> Response:
        task = self._data.task(project_id, task_id)
        choices = with_changes(choices_of(task), self._data.outbox.changes(project_id).get(task_id, ()))
        names = self._names(project_id)
        named = [{**choice, "by": display_name(names, str(choice.get("by")))} for choice in choices]
        return json_reply(choices=named, resolved=our_mark(task).get(marks.RESOLVED))

    def choose(self, project_id: int, task_id: int) -> Response:
        """Queue choices, or their undoing, for the worker. A choice is replaced only once it is undone."""
        body, task = self._access.json_body(), self._data.task(project_id, task_id)
        given, by = body.get("choices"), body.get("by")
        if not isinstance(given, list) or not 0 < len(given) <= _MOST_DISPUTES:
            raise InputError(f"`choices` must be a list of 1 to {_MOST_DISPUTES} choices.")
        names = self._names(project_id)
        by = next((id for id, name in names.items() if name == by), by)
        changes = [checked_change(entry, by, time.time()) for entry in given]

        def check(unsaved: list[Json]) -> None:
            made = {slot_of(choice): choice for choice in with_changes(choices_of(task), unsaved)}
            for change in changes:
                other = made.get(slot_of(change))
                if other and "value" in change and other.get("value") != change["value"]:
                    who = display_name(names, str(other.get("by")))
                    raise Conflict(f"{who} has already decided this. The task's page can undo that.")

        self._data.outbox.add(project_id, task_id, changes, check)
        self._data.store.enqueue(Job(project_id, "choices"))
        return json_reply(202, queued=len(changes))

    def resolve(self, project_id: int, task_id: int) -> Response:
        from ls_consensus.labelstudio.resolve import resolve

        annotation = self._access.json_body().get("annotation")
        if type(annotation) is not int or annotation < 0:
            raise InputError('The body must be JSON such as {"annotation": 12}.')
        with self._writing(project_id) as state:
            approval = resolve(self._data.client, state, task_id, annotation)
            self._await_mirror(project_id, task_id, partial(_holds, approval))
        return json_reply(resolved=annotation)

    def unresolve(self, project_id: int, task_id: int) -> Response:
        from ls_consensus.labelstudio.resolve import unresolve

        with self._writing(project_id) as state:
            unresolve(self._data.client, state, task_id)
            self._await_mirror(project_id, task_id, lambda task: marks.RESOLVED not in our_mark(task))
        return json_reply(resolved=None)

    @contextmanager
    def _writing(self, project: int) -> Iterator["ProjectState"]:
        from ls_consensus.labelstudio.state import read_state
        from ls_consensus.service.worker.connection_check import ConnectionCheck

        self._data.status(project)
        if not self._resolving.acquire(blocking=False):
            raise ServiceUnavailable("Other tasks are being resolved. Try again in a moment.")
        try:
            state = read_state(self._data.client, project)
            ConnectionCheck(self._data.client, self._data.settings.instance).check(state.backends)
            yield state
        finally:
            self._resolving.release()

    def _await_mirror(self, project: int, task_id: int, shows_it: Callable[[Json], bool]) -> None:
        store, deadline = self._data.store, time.monotonic() + _MIRRORED_WITHIN_SECONDS
        store.enqueue(Job(project, "task", task_id))
        while time.monotonic() < deadline:
            task = store.task(project, task_id)
            time.sleep(0.1)  # also after a success: the new revision is saved just after the task
            if task and shows_it(task):
                return
        raise BadGateway("The decision is saved in Label Studio, but this page has yet to catch up with it.")

    def _names(self, project: int) -> dict[str, str]:
        info = self._data.store.info(project)
        return dict(info.names) if info else {}


def _task_id(text: str) -> int:
    """No task has the id 0."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else 0


def _holds(approval: Json, task: Json) -> bool:
    marked = [annotation["id"] for annotation in task["annotations"] if annotation["ground_truth"]]
    return our_mark(task).get(marks.APPROVED) == approval and approval["annotation"] in marked
