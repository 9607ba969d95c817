"""A seeded random schedule of faults, with simulated annotators at work throughout."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Timer

from examples.server.processes import wait_until
from tests.support import proxy
from tests.support.proxy import TASK_WRITES, WEBHOOKS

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
        self._hold = proxy.Hold()

    def run(self, length, seconds=(0.5, 2.0), tell=lambda name: None):
        """Inject `length` faults in turn, every kind once before any comes again."""
        chance, kinds, deck = random.Random(self.seed), self._kinds(), []
        finished = Event()
        with ThreadPoolExecutor(1) as pool:
            annotators = pool.submit(self._annotate, finished, _MOST_ACTIONS_A_FAULT * length)
            try:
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
                finished.set()
            annotators.result()
        self._heal()

    def _kinds(self):
        rig, server, backend = self.rig, self.rig.to_server, self.rig.to_backend
        kinds = {
            "server down": server.stop,
            "server slow": lambda: server.inject(proxy.slow(0.7)),
            "401": lambda: server.inject(proxy.status(401)),
            "429": lambda: server.inject(proxy.status(429)),
            "500": lambda: server.inject(proxy.status(500)),
            "500 on writes": lambda: server.inject(proxy.status(500), TASK_WRITES),
            "token expires": lambda: proxy.expire_access_tokens(server),
            "replies lost": lambda: server.inject(proxy.lose_reply, TASK_WRITES),
            "gateway time-outs": lambda: server.inject(proxy.gateway_timeout, TASK_WRITES),
            "writes repeated": lambda: server.inject(proxy.repeat, TASK_WRITES),
            "webhooks dropped": lambda: backend.inject(proxy.drop, WEBHOOKS),
            "webhooks repeated": lambda: backend.inject(proxy.repeat, WEBHOOKS),
            "webhooks reordered": lambda: backend.inject(self._hold, WEBHOOKS),
            "killed in mid-write": self._kill_in_mid_write,
            "store deleted": rig.delete_store,
            "store corrupt": rig.corrupt_store,
            "cron sync": self._cron_sync,
        }
        return kinds | ({"disk full": rig.fill_disk} if sys.platform == "linux" else {})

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
        self.rig.to_server.inject(proxy.then(backend.kill), TASK_WRITES, times=1)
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

    def _annotate(self, finished, most):
        chance, project = random.Random(-self.seed), self.project
        for turn in range(most):
            if finished.wait(0.3):
                return
            task = chance.choice(list(project.data))
            annotations = project.annotations_of(task)
            [action] = chance.choices(
                ["submit", "edit", "retract", "add task", "delete task"], [10, 4, 4, 1, 1]
            )
            if action == "add task" or len(project.data) < 3:
                project.add_tasks(1, answers=chance.randrange(4))
            elif action == "delete task":
                project.delete_task(task)
            elif action == "submit" or not annotations:
                project.submit(task)
            elif action == "edit":
                project.edit(chance.choice(annotations), f"Typed again at turn {turn}.")
            else:
                project.retract(chance.choice(annotations))
            self.actions[action] += 1
