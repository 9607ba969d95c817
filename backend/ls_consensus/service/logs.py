"""One line an event, with no secret in it."""

import logging
import sys

from ls_consensus.labelstudio.addresses import redact
from ls_consensus.service.settings import Settings


class _Formatter(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z")
        self._secrets = secrets

    def formatMessage(self, record: logging.LogRecord) -> str:
        # A line break in a title or an error must not pass for another event.
        return " ".join(super().formatMessage(record).splitlines())

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(settings.secrets))
    logger = logging.getLogger("ls_consensus")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(settings.log_level)
    # These would log every request, and at DEBUG its headers.
    for name in ("httpx", "httpcore"):
        logging.getLogger(name).setLevel(logging.WARNING)


def describe(error: BaseException, settings: Settings) -> str:
    """An error as one line that is safe to log, store and show."""
    ours = type(error).__module__.startswith("ls_consensus")
    return redact(str(error) if ours else f"{type(error).__name__}: {error}", settings.secrets)
