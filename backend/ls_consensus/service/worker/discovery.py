"""Finding connected projects that no request names, as after the store was deleted."""

import logging
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import closing, suppress
from itertools import count

from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.state import read_backends
from ls_consensus.service.database import StoreError
from ls_consensus.service.logs import describe
from ls_consensus.service.settings import Settings
from ls_consensus.service.store import Store

log = logging.getLogger(__name__)

_PASSES_PER_SEARCH = 15


def discover(
    settings: Settings, known: Container[int], found: Callable[[int], None], stop: threading.Event
) -> None:
    backoff, store = 0.0, Store(settings.folder)
    with closing(Client(settings.url, settings.api_key)) as client:
        while not stop.is_set():
            try:
                for project in _with_our_backend(client, known):
                    found(project)
                backoff, failure = 0.0, None
            except Exception as error:
                failure = f"The search for connected projects failed: {describe(error, settings)}"
                if not backoff:
                    log.error("%s", failure)
                backoff = settings.longer(backoff)
            with suppress(StoreError):
                store.note_server_error(failure)
            stop.wait(backoff or _PASSES_PER_SEARCH * settings.consensus_catch_up_seconds)


def _with_our_backend(client: Client, known: Container[int]) -> Iterator[int]:
    failure = None
    for page in count(1):
        reply = client.call("projects.list", include="id", ordering="-id", page=page, page_size=100)
        for project in (row["id"] for row in reply["results"] if row["id"] not in known):
            try:
                if any(backend.looks_ours for backend in read_backends(client, project)):
                    yield project
            except RefusedError as error:
                failure = error if error.is_fault else failure
        if not reply.get("next"):
            break
    if failure:
        raise failure
