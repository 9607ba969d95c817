"""What tests against a real Label Studio import. The fixtures are in conftest.py."""

import os

import pytest

from examples.server import launcher
from examples.server.backend import Installation
from examples.server.client import Admin, Annotator, LiveProject
from examples.server.processes import ServerProcess, free_port, wait_until

__all__ = [
    "Admin",
    "Annotator",
    "Installation",
    "LiveProject",
    "LoggedServer",
    "ServerProcess",
    "free_port",
    "need_own_server",
    "unavailable",
    "wait_until",
]


class LoggedServer(Admin):
    """Label Studio as its admin, with the file that it logs to."""

    def __init__(self, url, log):
        super().__init__(url)
        self.log = log


def unavailable(reason):
    """Skip for want of a server, browser or environment, except in CI, where a skip would hide a gap."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_own_server():
    if not launcher.is_installed():
        unavailable("Label Studio is not installed: run `make test`")
