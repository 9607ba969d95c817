"""The simulated people who work during a schedule of faults. Told to try again, they do."""

import random
import time
from contextlib import closing
from dataclasses import replace

import httpx

from examples.logbook import TYPISTS, read_lines
from ls_consensus.errors import ServerError
from ls_consensus.labelstudio.audit import cancel_audit, start_audit
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.own_items import audit_order, our_mark
from ls_consensus.labelstudio.stored_settings import read_settings
from tests.support import proxy
from tests.support.editor import editor
from tests.support.live import labels_of_ours
from tests.support.released_project import released_project

_SECONDS_TO_FINISH = 90  # after the last fault
_SAMPLE = 3
_WRITE_FAULTS = proxy.lose_reply, proxy.gateway_timeout, proxy.repeat, proxy.status(500)
_MARK = "PATCH /api/tasks"


class Role:
    pause = 1.0  # between turns
    writes = ()  # in each turn, one of these meets a fault of its own, whatever the schedule has just then

    def __init__(self, chaos):
        self.chaos, self.rig, self.project = chaos, chaos.rig, chaos.project
        self.chance = random.Random(f"{chaos.seed} {type(self).__name__}")
        self.ready = False
        self.aimed = []

    def work(self, turns):
        """At least one turn, and more for as long as there are faults."""
        self.ready = True
        for _ in range(turns):
            if self.writes:
                fault, write = self.chance.choice(_WRITE_FAULTS), self.chance.choice(self.writes)
                self.aimed.append(self.rig.to_server.inject(fault, write, times=1, lasting=True))
            self.turn()
            if self.chaos.ended.wait(self.pause):
                return

    def assert_kept(self, tasks):
        pass

    def insist(self, attempt):
        """The first true result. An error that a fault explains, or a failed `assert`, means "try again"."""
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        while True:
            failure = None
            try:
                if result := attempt():
                    return result
            except (ServerError, httpx.HTTPError, AssertionError) as error:
                failure = error
            if not self.chaos.ended.is_set():
                deadline = time.monotonic() + _SECONDS_TO_FINISH
            if time.monotonic() > deadline:
                raise TimeoutError(f"{type(self).__name__} could not finish") from failure
            time.sleep(0.7)

    def dashboard(self, method, path, body=None):
        url = f"{self.rig.backend.url}/projects/{self.project.id}/{path}"
        return self.rig.http.request(method, url, json=body, headers={"X-Requested-With": "ls-consensus"})

    def count(self, action):
        self.chaos.actions[action] += 1


class BrowserAnnotator(Role):
    """Works in Label Studio's own editor, where no fault may cause a dialog or a failed request."""

    pause = 3.0

    def work(self, turns):
        with editor(self.rig.admin) as self.browser:
            self.browser.reads_log = False  # the server logs a traceback for each webhook that fails
            self.browser.log_in(self.project.in_browser.email)
            super().work(turns)

    def turn(self):
        browser, project = self.browser, self.project
        with project.lock:
            project.add_tasks(2 - len(project.reserved), answers=0, reserved=True)  # or the stream runs out
            task = browser.resume_stream(project.live)
            form = [item["value"] for item in browser.result()]
            assert form in ([], [{"text": ["a guess"]}]), f"not the other model's pre-fill: {form}"
            (browser.correct if form else browser.type)(f"Typed in the browser, on task {task}.")
            project.note(browser.submit())
            project.reserved.discard(task)
            browser.next_task(after=task)
            browser.page.goto("about:blank")
        self.count("submit in a browser")


class Chooser(Role):
    """Decides disputes at the workbench."""

    writes = (_MARK,)

    def __init__(self, chaos):
        super().__init__(chaos)
        self.saved = {}  # by task and dispute, which can come back after an edit and be decided anew

    def turn(self):
        if self.insist(self._choose) == "saved":
            self.count("choice")

    def assert_kept(self, tasks):
        for (task, *_), choice in self.saved.items():
            assert task not in tasks or _holds(tasks[task], choice), (task, choice)

    def _choose(self):
        disputes = self.dashboard("GET", "disputes").raise_for_status().json()["disputes"]
        if not disputes:
            return self.saved and "nothing to decide"
        dispute, asked_at = self.chance.choice(disputes), time.monotonic()
        task, value = dispute["task"], dispute["readings"][-1]["value"]
        choice = {"control": dispute["control"], "key": dispute["key"], "value": value}
        place = task, dispute["control"], dispute["key"]
        self.saved.pop(place, None)
        self.dashboard(
            "POST", f"tasks/{task}/choices", {"by": "Rita", "choices": [choice]}
        ).raise_for_status()

        def outcome():
            now = next((each for each in self.project.live.tasks() if each["id"] == task), None)
            if now and _holds(now, choice):
                return "saved"
            # Until it is saved, a choice is only in the store.
            return (now is None or self.chaos.store_damaged_at > asked_at) and "lost"

        if self.insist(outcome) == "lost":
            return None
        self.saved[place] = choice
        return "saved"


class Resolver(Role):
    """Makes an annotation its task's gold with the dashboard's button, and takes some of that back."""

    pause = 2.0
    writes = _MARK, "PATCH /api/annotations"

    def __init__(self, chaos):
        super().__init__(chaos)
        self.decided = {}  # by task: the annotation, or None once it is undone

    def turn(self):
        standing = [task for task, pick in self.decided.items() if pick]
        if standing and self.chance.random() < 0.4:
            task = self.chance.choice(standing)
            self.insist(lambda: self._send("DELETE", task, None))
            self.decided[task] = None
            return self.count("unresolve")
        free, annotations = self.project.unreserved(), self.project.annotations.copy().items()
        pick, task = self.chance.choice(
            [(id, each["task"]) for id, each in annotations if each["task"] in free]
        )
        self.project.picks.add(pick)
        self.decided.pop(task, None)
        if self.insist(lambda: self._send("POST", task, {"annotation": pick})).is_success:
            self.decided[task] = pick
            return self.count("resolve")
        return self.turn()

    def assert_kept(self, tasks):
        for task in self.decided.keys() & tasks.keys():
            assert our_mark(tasks[task]).get("resolved") == self.decided[task], task

    def _send(self, method, task, body):
        """The reply, once it is a success or says that there is no such task, annotation or decision."""
        reply = self.dashboard(method, f"tasks/{task}/resolve", body)
        assert reply.status_code in (200, 400), reply.text
        return reply


class Auditor(Role):
    """Draws a sample as `audit` does, answers one task as the expert, and cancels it in the next turn."""

    pause = 3.0
    writes = _MARK, "(POST|DELETE) /api/dm/views"
    sample = ()

    def turn(self):
        if self.sample:
            self.insist(lambda: self._run(cancel_audit))
            self.sample = ()
            return self.count("audit cancelled")
        [(sample, _)] = self.insist(lambda: self._run(start_audit, _SAMPLE, self.chaos.seed))
        self.sample = sample.ids
        with self.project.lock:
            for task in [id for id in self.sample if id in self.project.unreserved()][:1]:
                answer = TYPISTS[0].annotation(next(iter(read_lines().values())))
                self.project.note(self.project.expert.submit(task, **answer))
        return self.count("audit")

    def assert_kept(self, tasks):
        places = {id: audit_order(task) for id, task in tasks.items() if audit_order(task)}
        assert places == {
            id: t["data"]["consensus_audit_order"]
            for id, t in tasks.items()
            if "consensus_audit_order" in t["data"]
        }
        assert len(set(places.values())) == len(places), places
        # A draw that was cut short may have marked a task that a new task has pushed out since.
        assert places.keys() >= tasks.keys() & set(self.sample) and (self.sample or not places), places
        tabs = [tab for tab in self.project.live.tabs() if tab["data"]["title"] == "Audit"]
        assert len(tabs) == bool(self.sample)

    def _run(self, command, *arguments):
        with _client(self.rig.to_server.url, self.rig.api_key) as client:
            return [command(client, self.project.id, *arguments, lambda *_: None)]


class Upgrader(Role):
    """Gives the service a project as the first release left it, whose settings it must move."""

    pause = 10.0
    writes = "POST /api/webhooks", "DELETE /api/labels"

    def work(self, turns):
        self._first = self._released()
        super().work(turns)

    def _released(self):
        return released_project(self.rig.admin.create_project, labels=(0, 1))[0]

    def turn(self):
        admin, project, self._first = self.rig.admin, self._first or self._released(), None
        try:
            with _client(admin.url, admin.token) as client:
                old = read_settings(client, project.id)
                self.insist(lambda: project.backends() or project.add_backend(self.rig.to_backend.url))
                self.insist(lambda: not labels_of_ours(project))
                new = read_settings(client, project.id)
            assert new.location.sort == "webhook" and replace(new, location=old.location) == old
            self.insist(lambda: sum(not hook["is_active"] for hook in project.webhooks()) == 1)
        finally:
            project.delete()
        self.count("upgrade")


ALL = BrowserAnnotator, Chooser, Resolver, Auditor, Upgrader


def _client(url, token):
    return closing(Client(url, token))


def _holds(task, choice):
    return any(choice.items() <= made.items() for made in our_mark(task).get("choices", ()))
