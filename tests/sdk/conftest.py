from contextlib import closing

import httpx
import pytest

from examples.server.processes import LOOPBACK
from ls_consensus.labelstudio import pacing
from ls_consensus.labelstudio.client import Client
from tests.support.proxy import Proxy


class Stub(Proxy):
    """A proxy with no server behind it: what no fault answers gets `reply`."""

    def __init__(self):
        super().__init__(f"http://{LOOPBACK}")
        self.reply = {"id": 1}

    def forward(self, request):
        return httpx.Response(200, json=self.reply)


@pytest.fixture
def stub():
    with Stub() as started:
        yield started
    pacing.pacer_for.cache_clear()  # the next one may get the same port


@pytest.fixture
def client(stub):
    with closing(Client(stub.url, "a-legacy-token")) as opened:
        yield opened


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Sleeping moves the clock, and takes no time."""

    class Clock:
        now = 1000.0

        def sleep(self, seconds):
            self.now += seconds

    fake = Clock()
    monkeypatch.setattr("time.monotonic", lambda: fake.now)
    monkeypatch.setattr("time.sleep", fake.sleep)
    return fake
