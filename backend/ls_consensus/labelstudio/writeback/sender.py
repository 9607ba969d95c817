"""Sending changes: in bulk where the server allows, and in requests short enough to stall no annotator."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ls_consensus import marks
from ls_consensus.labelstudio.client import RefusedError, UnavailableError
from ls_consensus.labelstudio.pull import Puller
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.labelstudio.tasks import patch_task
from ls_consensus.labelstudio.transport import REPLY_SECONDS
from ls_consensus.labelstudio.writeback.accept import send_acceptance
from ls_consensus.labelstudio.writeback.changes import Change
from ls_consensus.labelstudio.writeback.columns import BulkColumns, NotOfferedError, Values
from ls_consensus.records import Json

Pending = dict[int, Change]

_ADDED, _SET = "predictions added", "column values set"
# By how often a task was in a failed request: smaller batches find the one at fault. Each import makes
# the server recount every task of the project, so imports must be few.
_BATCHES = {_SET: (400, 20, 1), _ADDED: (2500, 2500, 200, 1)}
_MOST_IMPORTS = 4  # for a project too large for that many batches
_RECOUNTS_PER_CREATE = 60  # tasks, in the time that it takes to add one prediction by itself
_HARMLESS_RECOUNT = 2000  # tasks; a longer one holds up a submit for seconds
_ANNOTATING_SECONDS = 900  # after a submit, in which the next is likely
_RECOUNTS_PER_SECOND = 20  # on the slowest server that we wait for
_MOST_FAILURES_IN_A_ROW = 20


class Sender:
    """Nothing is repeated here: whatever a request touched is marked stale, to be read and compared again."""

    def __init__(self, puller: Puller, plan_one: Callable[[int], Change | None]) -> None:
        self.written: Counter[str] = Counter()
        self.errors: dict[int, str] = {}
        self._puller = puller
        self._client = puller.client
        self._plan_one = plan_one
        self._failures: defaultdict[str, Counter[int]] = defaultdict(Counter)  # by kind of write
        self._failures_in_a_row = 0
        self._annotating_until = 0.0
        self._columns = BulkColumns(puller.client, puller.project)

    def send(self, pending: Pending, state: ProjectState) -> Iterator[None]:
        """Pauses after each request. A task taken out of `pending` meanwhile is passed over."""
        yield from self._delete_predictions(pending)
        yield from self._add_predictions(pending, state)
        yield from self._update_predictions(pending)
        yield from self._patch_tasks(pending, state)
        yield from self._set_columns(pending, state)
        yield from self._accept(pending, state)

    def note_submit(self) -> None:
        """People are at work, so a large project's predictions are added singly for a while."""
        self._annotating_until = time.monotonic() + _ANNOTATING_SECONDS

    def settled(self, id: int) -> None:
        for failures in self._failures.values():
            failures.pop(id, None)
        self.errors.pop(id, None)

    def _delete_predictions(self, pending: Pending) -> Iterator[None]:
        # One by one: the bulk routes take other models' predictions too, or lock the database for long.
        for id, change in self._each(pending, lambda change: change.delete):
            with self._writing([id], "predictions deleted"):
                for prediction in change.delete:
                    self._client.delete("predictions.delete", prediction)
            yield

    def _add_predictions(self, pending: Pending, state: ProjectState) -> Iterator[None]:
        new = [id for id, change in pending.items() if change.desired and change.replaces is None]
        for ids in self._batches(pending, new, _ADDED):
            if self._should_import(len(ids)):
                self._import({id: pending[id].prediction for id in ids}, state)
                yield
                continue
            for id in (id for id in ids if id in pending):
                with self._writing([id], _ADDED):
                    self._client.call("predictions.create", task=id, **pending[id].prediction)
                yield

    def _should_import(self, predictions: int) -> bool:
        tasks = len(self._puller.mirror.cached)
        stalls_people = tasks > _HARMLESS_RECOUNT and time.monotonic() < self._annotating_until
        return predictions > max(1, tasks // _RECOUNTS_PER_CREATE) and not stalls_people

    def _import(self, predictions: Mapping[int, Json], state: ProjectState) -> None:
        ids, body = list(predictions), [{**prediction, "task": id} for id, prediction in predictions.items()]
        options = {
            "timeout_in_seconds": REPLY_SECONDS + len(self._puller.mirror.cached) // _RECOUNTS_PER_SECOND
        }
        with self._writing(ids, _ADDED):
            reply = self._client.call(
                "projects.import_predictions", state.id, request=body, request_options=options
            )
            created = reply["created"]
            # An import silently drops what the SDK's validator does not know, such as nested choices.
            if created < len(ids):
                self.written[_ADDED] -= len(ids) - created
                self._failures[_ADDED].update(dict.fromkeys(ids, len(_BATCHES[_ADDED])))
            else:
                self._puller.note_import(predictions)

    def _update_predictions(self, pending: Pending) -> Iterator[None]:
        for id, change in self._each(pending, lambda change: change.replaces):
            with self._writing([id], "predictions updated"):
                self._client.call("predictions.update", change.replaces, task=id, **change.prediction)
            yield

    def _patch_tasks(self, pending: Pending, state: ProjectState) -> Iterator[None]:
        for id, _ in self._each(pending, lambda change: change.row):
            self._patch(id, state, with_columns=False)
            yield

    def _set_columns(self, pending: Pending, state: ProjectState) -> Iterator[None]:
        # The flag goes last, so that whoever acts on it finds the rest in place.
        for name in (marks.AGREEMENT, marks.STATUS, marks.FLAG):
            values = {id: change.columns[name] for id, change in pending.items() if name in change.columns}
            for ids in self._batches(pending, sorted(values, key=values.__getitem__), _SET):
                yield from self._set_column(pending, name, {id: values[id] for id in ids}, state)

    def _set_column(self, pending: Pending, name: str, left: Values, state: ProjectState) -> Iterator[None]:
        failing = self._failures[_SET][next(iter(left))] >= len(_BATCHES[_SET]) - 1
        while left and self._columns.route and not failing:
            sent, done = self._columns.next_call(left), True
            try:
                with self._writing(list(sent), _SET):
                    done = self._columns.send(name, sent)
            except NotOfferedError:
                continue
            yield
            if not done:
                yield from self._columns.await_job(name, sent, pending)
            left = {id: value for id, value in left.items() if id in pending and id not in sent}
        for id in (id for id in left if id in pending):
            self._patch(id, state, with_columns=True)
            pending[id].columns.clear()
            yield

    def _accept(self, pending: Pending, state: ProjectState) -> Iterator[None]:
        for id, _ in self._each(pending, lambda change: change.acceptance):
            change = self._fresh(id)
            if change and change.acceptance:
                with self._writing([id], "accepted annotations written"):
                    send_acceptance(
                        self._client, state, self._puller.mirror.cached[id].task, change.acceptance
                    )
            yield

    def _patch(self, id: int, state: ProjectState, with_columns: bool) -> None:
        change = self._fresh(id)
        if change is None:
            return
        task, fields = self._puller.mirror.cached[id].task, dict(change.row)
        if with_columns and change.columns:
            fields["data"] = {**(fields.get("data") or task["data"]), **change.columns}
        if fields:
            with self._writing([id], "overlaps set" if "is_labeled" in fields else "tasks patched"):
                self._puller.keep(id, patch_task(self._client, state, task, fields))

    def _fresh(self, id: int) -> Change | None:
        """A PATCH replaces whole objects, so it must never be built on an old read."""
        self._puller.read([id])
        return None if id in self._puller.unreadable else self._plan_one(id)

    def _each(self, pending: Pending, wanted: Callable[[Change], object]) -> Iterator[tuple[int, Change]]:
        for id in sorted(pending, key=lambda id: id in self.errors):
            if id in pending and wanted(pending[id]):
                yield id, pending[id]

    def _batches(self, pending: Pending, ids: Iterable[int], what: str) -> Iterator[list[int]]:
        """Never an empty one, which the server would take for every task."""
        sizes, by_size = _BATCHES[what], defaultdict(list)
        if what == _ADDED:
            sizes = max(sizes[0], math.ceil(len(self._puller.mirror.cached) / _MOST_IMPORTS)), *sizes[1:]
        for id in ids:
            by_size[sizes[min(self._failures[what][id], len(sizes) - 1)]].append(id)
        for size, group in sorted(by_size.items(), reverse=True):
            for start in range(0, len(group), size):
                if batch := [id for id in group[start : start + size] if id in pending]:
                    yield batch

    @contextmanager
    def _writing(self, ids: Sequence[int], what: str) -> Iterator[None]:
        if what in _BATCHES:
            self._puller.bulk_written.update(id for id in ids if id not in self._puller.stale)
        self._puller.stale.update(ids)
        try:
            yield
        except RefusedError as error:
            self._failures[what].update(ids)
            self.errors.update(dict.fromkeys(ids, str(error)))
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                self._failures_in_a_row = 0
                raise UnavailableError(f"Every write is failing. {error}") from None
        else:
            self._failures_in_a_row = 0
            self.written[what] += len(ids)
