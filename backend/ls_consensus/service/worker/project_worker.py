"""Keeping one project up to date: named tasks first, and the long jobs a request at a time in between."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from ls_consensus.labelstudio.backends import revive_webhook
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.pull import finish
from ls_consensus.labelstudio.state import ProjectGoneError, ProjectState, migrated
from ls_consensus.labelstudio.stored_settings import migrate_settings, read_settings, save_settings
from ls_consensus.labelstudio.writeback import visibility
from ls_consensus.labelstudio.writeback.planner import ProjectFit
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from ls_consensus.service.outbox import Outbox
from ls_consensus.service.settings import Settings
from ls_consensus.service.snapshots import Snapshots
from ls_consensus.service.store import Job, Store
from ls_consensus.service.worker.choice_writer import write_choices
from ls_consensus.service.worker.connection_check import ConnectionCheck, NotConnectedError
from ls_consensus.service.worker.memory import one_large_at_a_time
from ls_consensus.service.worker.mirror_saver import MirrorSaver
from ls_consensus.service.worker.page_updater import PageUpdater
from ls_consensus.service.worker.status_log import StatusLog

log = logging.getLogger(__name__)

# More changed tasks than this are an import or a bulk action, and wait for a refit.
_FEW_TASKS = 50
# Refits take at most a fifth of the time.
_REST_PER_FIT_SECOND = 4
_TICK = 0.05


class ProjectWorker:
    def __init__(
        self,
        client: Client,
        state: ProjectState,
        connection: ConnectionCheck,
        store: Store,
        settings: Settings,
    ) -> None:
        self.inbox: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._client, self._settings = client, settings
        self._reconciler = Reconciler(
            client,
            migrated(client, state),
            defaults=settings.consensus_defaults,
            guard=lambda new: connection.check(new.backends),
        )
        self._outbox = Outbox(settings.folder)
        self._mirror_saver = MirrorSaver(store, self._reconciler)
        self._page_updater = PageUpdater(store, Snapshots(settings.folder), self._reconciler)
        self._status_log = StatusLog(self._reconciler, settings)
        self._work: list[Job] = []
        self._job: Iterator[None] | None = None
        self._next_pass = time.monotonic() + settings.consensus_catch_up_seconds
        self._next_fit = 0.0
        self._unfit: object = None  # the state under which the last fit failed
        self._surplus, self._surplus_seen = (0, 0), 0
        self._pulled = False
        self._tidied = 0  # at this revision of the mirror

    @property
    def fit(self) -> ProjectFit | None:
        return self._reconciler.planner.fit

    def run(self, stop: threading.Event) -> None:
        """Until told to stop, or the project is deleted or disconnected."""
        self._mirror_saver.restore()
        self._page_updater.start()
        self.inbox.put(Job(self._reconciler.state.id, "choices"))  # an earlier run may have left some
        backoff, self._client.wait = 0.0, partial(self._wait_out, stop)
        while not stop.is_set():
            try:
                if not self._step():
                    self._receive(0.25)
                backoff = 0.0
            except (ProjectGoneError, NotConnectedError) as error:
                log.info("project %d: left alone from now on: %s", self._reconciler.state.id, error)
                self._mirror_saver.forget()
                return
            except Exception as error:  # whatever it is, the next attempt starts from the server's state
                backoff = self._settings.longer(backoff)
                self._job = None
                self._status_log.failed(error)
                self._save()
                self._back_off(backoff, stop)
            self._save()
            self._page_updater.step()

    def run_once(self) -> None:
        """Do what the inbox names and whatever else is outstanding, then return."""
        self._mirror_saver.restore()
        try:
            while self._step():
                pass
            self._revive_webhook()
        finally:
            self._save()

    def _step(self) -> bool:
        """One short piece of work. False if there is none."""
        self._receive(0)
        passing = time.monotonic() >= self._next_pass
        if self._work or passing:
            self._handle_events(passing)
        if self._job is None and self._behind():
            self._job = self._converge()
        if self._job is None:
            self._status_log.caught_up()
            return False
        if next(self._job, True):
            self._job = None
        return True

    def _handle_events(self, passing: bool) -> None:
        reconciler, puller = self._reconciler, self._reconciler.puller
        kinds = {work.kind for work in self._work}
        ids = {work.task for work in self._work if work.kind == "task"}
        if ids:
            reconciler.sender.note_submit()
        reconciler.check_settings()
        if "resync" in kinds:
            log.info("project %d: reading every task again", reconciler.state.id)
            self._job, reconciler.needs_scan = None, True
            puller.mark_stale(reconciler.mirror.cached)
            puller.read_people()
        looking = passing or "changes" in kinds
        if looking:
            ids |= puller.recent_changes()
        ids.update(write_choices(self._outbox, reconciler))
        reconciler.invalidate(ids)
        self._work.clear()
        if 0 < len(ids) <= _FEW_TASKS:
            self._update(ids)
        if looking and self._job is None and not reconciler.needs_scan and not puller.stale:
            self._compare_counts()
        if passing:
            self._next_pass = time.monotonic() + self._settings.consensus_catch_up_seconds
            self._unfit = None
            if self._job is None:
                with self._status_log.step("routine"):
                    self._routine()

    def _update(self, ids: set[int]) -> None:
        """Write these tasks at once, by the current abilities."""
        reconciler = self._reconciler
        finish(reconciler.puller.read_stale(ids))
        fit = reconciler.planner.fit
        if fit and fit.is_quick and self._job is None and self._outdated():
            finish(self._refit())
        finish(reconciler.push(ids))
        self._status_log.report_writes(ids)

    def _compare_counts(self) -> None:
        """Deletions and others' bulk writes show only in the counts. A scan finds most; reading, the rest."""
        reconciler = self._reconciler
        surplus = reconciler.puller.surplus()
        self._surplus_seen = self._surplus_seen + 1 if surplus == self._surplus else 1
        self._surplus = surplus
        if any(surplus) and self._surplus_seen == 1:
            reconciler.needs_scan = True
        elif any(surplus) and self._surplus_seen == 2:
            reconciler.puller.mark_stale(reconciler.mirror.cached)

    def _routine(self) -> None:
        reconciler, state = self._reconciler, self._reconciler.state
        self._revive_webhook()
        reconciler.puller.reread_some()
        reconciler.invalidate(reconciler.failures.keys())
        visibility.restore_scores(reconciler)
        if self._tidied != reconciler.mirror.revision:
            visibility.restore_columns(reconciler)
            # An editor that was opened before the settings were migrated saves a copy at each submit.
            migrate_settings(self._client, state.id, read_settings(self._client, state.id))
            self._tidied = reconciler.mirror.revision
        # So that `sync` from cron, which has an environment of its own, uses the same options.
        defaults = self._settings.consensus_defaults
        if state.record.defaults != defaults and state.record.stage == "ready":
            reconciler.check_settings()
            record = replace(reconciler.state.record, defaults=defaults)
            save_settings(self._client, state.id, record)

    def _revive_webhook(self) -> None:
        state = self._reconciler.state
        if revive_webhook(self._client, state):
            log.warning("project %d: our webhook was switched off, and is now on again.", state.id)

    def _behind(self) -> bool:
        reconciler = self._reconciler
        return bool(
            reconciler.needs_scan or reconciler.puller.stale or reconciler.mirror.due or self._fit_due()
        )

    def _outdated(self) -> bool:
        fit = self._reconciler.planner.fit
        return fit is None or fit.revision != self._reconciler.mirror.revision

    def _fit_due(self) -> bool:
        reconciler = self._reconciler
        if not self._outdated() or self._unfit == reconciler.state:
            return False
        pressing = reconciler.planner.fit is None or len(reconciler.mirror.due) > _FEW_TASKS
        return pressing or time.monotonic() >= self._next_fit

    def _converge(self) -> Iterator[None]:
        reconciler = self._reconciler
        yield from reconciler.pull()
        if not self._pulled:
            reconciler.puller.read_people()
            self._pulled, self._next_pass = True, min(self._next_pass, self._first_pass())
        if self._fit_due():
            if reconciler.state.leaks and reconciler.planner.fit is None:
                yield from reconciler.push()  # withdrawals need no fit, and cannot wait for one
            yield from self._refit()
        yield from reconciler.push()
        self._status_log.report_writes()

    def _first_pass(self) -> float:
        unpublished = self._reconciler.state.record.defaults != self._settings.consensus_defaults
        return time.monotonic() + 1 if unpublished else self._next_pass

    def _refit(self) -> Iterator[None]:
        """Fit in another thread, so that submits are served meanwhile."""
        reconciler, state = self._reconciler, self._reconciler.state
        try:
            with self._status_log.step("fit"):
                fitting = _in_thread(reconciler.prepare_fit(), len(reconciler.mirror.cached))
                while not wait([fitting], _TICK).done:
                    yield
                fit = fitting.result()
        except Exception as error:  # what can be done without a new fit goes on
            self._unfit = state
            self._status_log.failed(error)
            return
        self._next_fit = time.monotonic() + max(1.0, _REST_PER_FIT_SECOND * fit.seconds)
        if reconciler.applies(fit):
            reconciler.planner.adopt(fit)

    def _receive(self, timeout: float) -> None:
        try:
            self._work.append(self.inbox.get(timeout=timeout) if timeout else self.inbox.get_nowait())
            while True:
                self._work.append(self.inbox.get_nowait())
        except queue.Empty:
            self._status_log.waiting(self._work)

    def _back_off(self, seconds: float, stop: threading.Event) -> None:
        """A webhook shows that the server is back, and cuts a long wait short."""
        started = time.monotonic()
        while not stop.wait(_TICK) and (rested := time.monotonic() - started) < seconds:
            if rested > 2 and not self.inbox.empty():
                return

    def _wait_out(self, stop: threading.Event, limit: Exception, seconds: float) -> None:
        """Show a rate limit while it lasts, and give the request up at a shutdown."""
        self._status_log.failed(limit)
        self._save()
        if stop.wait(seconds):
            raise limit

    def _save(self) -> None:
        self._mirror_saver.save(self._status_log.status(self._work), complete=self._pulled)


def _in_thread(fit: Callable[[], ProjectFit], tasks: int) -> Future[ProjectFit]:
    """An executor would hold up shutdown until the fit ends."""
    future: Future[ProjectFit] = Future()

    def run() -> None:
        try:
            with one_large_at_a_time(tasks):
                future.set_result(fit())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
