from types import SimpleNamespace

import pytest

from tests.support.stored_service import client, service  # noqa: F401


@pytest.fixture(autouse=True)
def _isolated(no_settings_of_the_user):
    """No test here sees the user's own server or store."""


@pytest.fixture
def no_project():
    return SimpleNamespace(id=2**31 - 1)


@pytest.fixture
def requests_made(monkeypatch):
    """The method and path of each request that this process sends to Label Studio."""
    from ls_consensus.labelstudio.transport import Transport

    made, send = [], Transport.send

    def recorded(self, request, **how):
        made.append((request.method, request.url.path.lstrip("/")))
        return send(self, request, **how)

    monkeypatch.setattr(Transport, "send", recorded)
    return made
