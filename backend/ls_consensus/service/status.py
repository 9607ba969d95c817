"""How the worker is doing on one project, as the dashboard and /metrics tell it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ls_consensus.records import Json

# How late a check of the server may be before that counts as an outage.
_GRACE_SECONDS = 10
_RECOVERY_SHOWN_SECONDS = 600


@dataclass(frozen=True)
class Status:
    """The fields' names are stored, and each has a default, so that an older store stays readable."""

    title: str = ""
    revision: int = 0  # 0 until the first pull is complete; then new with each change of the analysis
    options: Json | None = None  # None if the project's cannot be used
    prefill_off: bool = False
    leaking: bool = False
    warnings: Sequence[str] = ()
    checked_at: float = 0.0  # when the server was last asked for the settings, and answered
    check_seconds: float = 20.0  # the longest pause between two such checks
    tasks: int = 0
    waiting: int = 0
    waiting_since: float | None = None
    last_sync: float | None = None
    last_error: str | None = None
    last_error_at: float | None = None
    failing: bool = False
    failing_since: float | None = None
    unreachable: bool = False  # the last error was that the server as a whole is out of reach
    errors: int = 0
    written: Mapping[str, int] = field(default_factory=dict)

    def outage(self, now: float) -> float | None:
        """For how many seconds the server has not answered, or None if it does.

        A frozen server keeps the worker waiting and raises no error, so an overdue check counts too.
        """
        failed_at = (self.last_error_at or 0) if self.failing else 0
        refused = self.unreachable and failed_at > self.checked_at
        overdue = now - max(self.checked_at, failed_at) > self.check_seconds + _GRACE_SECONDS
        return max(0.0, now - self.checked_at) if self.checked_at and (refused or overdue) else None

    def lag(self, now: float) -> float:
        """For how many seconds a change may have gone unanswered."""
        return max(0.0, now - (self.waiting_since or now), self.outage(now) or 0.0)

    def has_just_recovered(self, now: float) -> bool:
        recent = self.last_error_at is not None and now - self.last_error_at < _RECOVERY_SHOWN_SECONDS
        return recent and not self.failing and self.outage(now) is None

    def with_error(self, message: str, unreachable: bool = False) -> Self:
        now = time.time()
        return replace(
            self,
            last_error=message,
            last_error_at=now,
            failing=True,
            failing_since=(self.failing and self.failing_since) or now,
            unreachable=unreachable,
            errors=self.errors + 1,
        )
