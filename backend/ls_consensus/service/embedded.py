"""What `ConsensusModel` does when it is called, in the process of whoever calls it."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.state import read_state
from ls_consensus.records import Json
from ls_consensus.service.events import named_job
from ls_consensus.service.predict import Predictor
from ls_consensus.service.settings import Settings
from ls_consensus.service.store import Store
from ls_consensus.service.worker.connection_check import ConnectionCheck, NotConnectedError
from ls_consensus.service.worker.lock import WriterLock
from ls_consensus.service.worker.project_worker import ProjectWorker

# Marks an event that the worker has been given already. The model may get it in another process.
QUEUED = "ls_consensus_queued"

_PATIENCE_SECONDS = 600


def predict(settings: Settings, tasks: Any, config: Any, extra_params: Any = None) -> list[Any]:
    return Predictor(settings, Store(settings.folder)).predict(tasks, config, extra_params=extra_params)[0]


def handle_event(settings: Settings, action: str, data: Mapping[str, Any]) -> Json:
    """Bring the project that the event names up to date, if it has a backend of ours."""
    if data.get(QUEUED):
        return {"status": "queued"}
    try:
        job = named_job({**data, "action": action})
    except InputError as error:
        return {"status": "ignored", "reason": str(error)}
    if job is None or not settings.has_server:
        return {"status": "ignored"}
    # Events take turns. `serve` on the same store never lets go, and does the work itself.
    lock = WriterLock(settings.folder)
    if not lock.acquire(_PATIENCE_SECONDS):
        return {"status": "busy"}
    try:
        with closing(Client(settings.url, settings.api_key)) as client:
            state, connection = read_state(client, job.project), ConnectionCheck(client, instance=None)
            connection.check(state.backends)
            worker = ProjectWorker(client, state, connection, Store(settings.folder), settings)
            worker.inbox.put(job)
            worker.run_once()
    except NotConnectedError as error:
        return {"status": "ignored", "reason": str(error)}
    finally:
        lock.release()
    return {"status": "synced"}
