"""A seeded random schedule of faults, with simulated annotators and reviewers at work throughout."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Timer

from examples.server.processes import wait_until
from ls_consensus import Options
from tests.support import proxy, roles
from tests.support.proxy import WEBHOOKS, WRITES

_MOST_ACTIONS_A_FAULT = 20
_LONGEST_FAULT_SECONDS = 15


class Chaos:
    """The seed fixes the faults, their lengths and the annotators' actions. How they interleave varies."""

    def __init__(self, rig, project, seed):
        self.rig = rig
        self.project = project
        self.seed = seed
        self.faults = Counter()
        self.actions = Counter()
        self.ended = Event()
        self.store_damaged_at = 0.0
        self._hold = proxy.Hold()
        self._roles = [role(self) for role in roles.ALL]

    @classmethod
    def connected(cls, rig, seed, tasks, *options):
        project = rig.project(tasks)
        project.options = Options(reviewers=(str(project.expert.id),))
        return cls(rig, rig.connect(project, "--reviewers", project.expert.email, *options), seed)

    def run(self, length, seconds=(0.5, 2.0), turns=None, tell=lambda name: None):
        """Inject `length` faults in turn, every kind once before any comes again.

        `turns` is how often each of the roles in roles.py acts at most.
        """
        chance, kinds, deck = random.Random(self.seed), self._kinds(), []
        with ThreadPoolExecutor(1 + len(self._roles)) as pool:
            people = [pool.submit(role.work, turns or length) for role in self._roles]
            try:
                wait_until(lambda: all(role.ready for role in self._roles) or any(p.done() for p in people))
                people.append(pool.submit(self._annotate, _MOST_ACTIONS_A_FAULT * length))
                for _ in range(length):
                    deck = deck or chance.sample(list(kinds), len(kinds))
                    name = deck.pop()
                    tell(name)
                    kinds[name]()
                    self.faults[name] += 1
                    time.sleep(chance.uniform(*seconds))
                    # Sometimes the next fault comes on top of this one.
                    if chance.random() < 0.7:
                        self._heal()
            finally:
                self._heal()
                self.ended.set()
            for person in people:
                person.result()
        for rule in (rule for role in self._roles for rule in role.aimed):
            rule.times = 0
            self.faults["aimed at a role's write"] += rule.hits

    def assert_work_kept(self):
        """Whatever a person was told had been done is on the server."""
        tasks = {task["id"]: task for task in self.project.live.tasks()}
        for role in self._roles:
            role.assert_kept(tasks)

    def _kinds(self):
        rig, server, backend = self.rig, self.rig.to_server, self.rig.to_backend
        kinds = {
            "server down": server.stop,
            "server slow": lambda: server.inject(proxy.slow(0.7)),
            "401": lambda: server.inject(proxy.status(401)),
            "429": lambda: server.inject(proxy.status(429)),
            "500": lambda: server.inject(proxy.status(500)),
            "500 on writes": lambda: server.inject(proxy.status(500), WRITES),
            "token expires": lambda: proxy.expire_access_tokens(server),
            "replies lost": lambda: server.inject(proxy.lose_reply, WRITES),
            "gateway time-outs": lambda: server.inject(proxy.gateway_timeout, WRITES),
            "writes repeated": lambda: server.inject(proxy.repeat, WRITES),
            "webhooks dropped": lambda: backend.inject(proxy.drop, WEBHOOKS),
            "webhooks repeated": lambda: backend.inject(proxy.repeat, WEBHOOKS),
            "webhooks reordered": lambda: backend.inject(self._hold, WEBHOOKS),
            "killed in mid-write": self._kill_in_mid_write,
            "store deleted": lambda: self._damage_store(rig.delete_store),
            "store corrupt": lambda: self._damage_store(rig.corrupt_store),
            "cron sync": self._cron_sync,
        }
        return kinds | ({"disk full": rig.fill_disk} if sys.platform == "linux" else {})

    def _damage_store(self, damage):
        damage()
        self.store_damaged_at = time.monotonic()

    def _cron_sync(self):
        # A slow server left over from the last fault would otherwise stay slow for as long as the sync takes.
        relief = Timer(_LONGEST_FAULT_SECONDS, self.rig.heal)
        relief.start()
        try:
            self.rig.installation("cron").run("sync", "--project", self.project.id, check=False)
        finally:
            relief.cancel()

    def _kill_in_mid_write(self):
        self._heal()
        backend = self.rig.backend
        self.rig.to_server.inject(proxy.then(backend.kill), WRITES, times=1)
        with suppress(TimeoutError):
            wait_until(lambda: backend.process is None, timeout=8, every=0.1)
        self.rig.heal()
        backend.kill()
        backend.start()

    def _heal(self):
        self.rig.heal()
        self.rig.to_server.start()
        self.rig.fill_disk(False)
        self._hold.release_reversed()

    def _annotate(self, most):
        chance, project, deleting = random.Random(-self.seed), self.project, False
        for turn in range(most):
            if self.ended.wait(0.3):
                return
            task = chance.choice(project.unreserved())
            annotations = project.annotations_of(task)
            [action] = chance.choices(
                ["submit", "edit", "retract", "add task", "delete task"], [10, 4, 4, 1, 1]
            )
            if action == "add task" or len(project.unreserved()) < 3:
                # Among so many writers, an import often meets a locked database and drops its annotations.
                (new,) = project.add_tasks(1, answers=0)
                for _ in range(chance.randrange(4)):
                    project.submit(new)
            elif action == "delete task":
                deleting = True
            elif action == "submit" or not annotations:
                project.submit(task)
            elif action == "edit":
                project.edit(chance.choice(annotations), f"Typed again at turn {turn}.")
            else:
                project.retract(chance.choice(annotations))
            if action != "delete task":
                self.actions[action] += 1
            # Not while the browser has a task open, which would rightly show an error.
            if deleting and project.lock.acquire(blocking=False):
                project.delete_task(task)
                project.lock.release()
                self.actions["delete task"], deleting = self.actions["delete task"] + 1, False
