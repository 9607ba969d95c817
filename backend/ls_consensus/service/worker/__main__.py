"""Started by the supervisor, which passes the settings on standard input and the lock as a descriptor."""

import json
import logging
import os
import signal
import sys

from ls_consensus.errors import ConsensusError
from ls_consensus.service.logs import start_logging
from ls_consensus.service.settings import SWITCH_SECONDS, load_settings
from ls_consensus.service.worker.dispatcher import Dispatcher

log = logging.getLogger(__package__)


def main() -> None:
    orders = json.load(sys.stdin)
    settings = load_settings(**orders["settings"])
    start_logging(settings)
    sys.setswitchinterval(SWITCH_SECONDS)
    dispatcher = Dispatcher(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: dispatcher.stop.set())
    log.info("The worker (process %d) follows %s.", os.getpid(), settings.shown_url)
    try:
        dispatcher.run(orders["parent"], orders["lock"])
    except ConsensusError as error:
        log.error("%s", error)
        sys.exit(2)
    log.info("The worker has stopped.")


if __name__ == "__main__":
    main()
