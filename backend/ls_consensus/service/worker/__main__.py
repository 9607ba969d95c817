"""Started by the supervisor, which writes the settings on standard input, and later asks there for a stop."""

import json
import logging
import os
import signal
import sys
import threading

from ls_consensus.errors import ConsensusError
from ls_consensus.service.logs import start_logging
from ls_consensus.service.settings import SWITCH_SECONDS, load_settings
from ls_consensus.service.worker.dispatcher import Dispatcher
from ls_consensus.service.worker.lock import WriterLock

log = logging.getLogger(__package__)

_LOCK_PATIENCE_SECONDS = 1.0  # another supervisor may be looking whether it is free


def main() -> None:
    orders = _take_standard_input()
    with open(orders, "rb", buffering=0, closefd=False) as pipe:
        line = pipe.readline()
    if not line:
        return
    settings = load_settings(**json.loads(line))
    start_logging(settings)
    lock = WriterLock(settings.folder)
    if not lock.acquire(_LOCK_PATIENCE_SECONDS):
        return
    sys.setswitchinterval(SWITCH_SECONDS)
    dispatcher = Dispatcher(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: dispatcher.stop.set())
    threading.Thread(target=_follow_supervisor, args=(orders, dispatcher.stop), daemon=True).start()
    log.info("The worker (process %d) follows %s.", os.getpid(), settings.shown_url)
    try:
        dispatcher.run(lock)
    except ConsensusError as error:
        log.error("%s", error)
        sys.exit(2)
    log.info("The worker has stopped.")


def _take_standard_input() -> int:
    """On Windows, a thread that waits on standard input itself blocks the loading of some libraries."""
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123 (a device, not a path)
        os.dup2(nothing.fileno(), 0)
    return pipe


def _follow_supervisor(pipe: int, stop: threading.Event) -> None:
    """A byte asks for a clean stop. The pipe's end without one means that the supervisor was killed."""
    if not os.read(pipe, 1):
        os._exit(0)
    stop.set()


if __name__ == "__main__":
    main()
