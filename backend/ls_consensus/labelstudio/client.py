"""Calling Label Studio through the SDK's methods, and deciding which failed calls to repeat."""

import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from operator import attrgetter
from typing import Any, Self

import httpx
from label_studio_sdk.core.api_error import ApiError
from tenacity import RetryCallState, Retrying, stop_after_attempt, wait_exponential

from ls_consensus.errors import InputError
from ls_consensus.labelstudio.addresses import checked_url
from ls_consensus.labelstudio.pacing import server_time
from ls_consensus.labelstudio.sdk import Sdk
from ls_consensus.labelstudio.transport import (
    LimitedError,
    RefusedError,
    Replied,
    TokenRefusedError,
    Transport,
    UnavailableError,
)

__all__ = ["Client", "RefusedError", "UnavailableError"]

_ATTEMPTS, _BACKOFF = 4, wait_exponential(multiplier=0.2, exp_base=3)
_FRESH_SECONDS = 3  # for which a read is good enough to build a write on


class Client:
    """Calls to one Label Studio. Its errors are ours, and hold no secret.

    A call waits out a rate limit for up to `patience` seconds. It does so through `wait`, which is given the
    reason and the seconds, and which a caller replaces to show the wait or to end it by raising.
    """

    def __init__(self, url: str, api_key: str, patience: float = 150) -> None:
        self._url, self._api_key = checked_url(url, "LABEL_STUDIO_URL"), api_key.strip()
        if not re.fullmatch(r"[!-~]+", self._api_key):
            raise InputError("LABEL_STUDIO_API_KEY has spaces or letters that no token has. Copy it again.")
        self._transport = Transport(self._url, self._api_key)
        self.url = self._transport.url
        self.not_the_api = self._transport.not_the_api
        self.clock: float | None = None  # the server's own time at its last reply
        self.wait: Callable[[UnavailableError, float], None] = lambda _, seconds: time.sleep(seconds)
        self._patience = patience
        self._sdk: Sdk | None = None

    @classmethod
    def from_environment(cls, url: str | None = None, api_key: str | None = None) -> Self:
        url = url or os.environ.get("LABEL_STUDIO_URL", "").strip()
        api_key = api_key or os.environ.get("LABEL_STUDIO_API_KEY", "").strip()
        if not url:
            raise InputError("Set LABEL_STUDIO_URL to your server's address, such as http://localhost:8080.")
        if not api_key:
            raise InputError("Set LABEL_STUDIO_API_KEY to a token from Label Studio's Account & Settings.")
        return cls(url, api_key)

    def close(self) -> None:
        self._transport.close()

    def call(
        self,
        method: str,
        /,
        *arguments: Any,
        relays: bool = False,
        if_delayed: Callable[[], None] = lambda: None,
        **named: Any,
    ) -> Any:
        """The JSON reply to a method of `Sdk`, such as "views.list".

        A write is repeated only if it is known to have had no effect. `relays` says that this route passes a
        backend's error on under the backend's own status. `if_delayed` runs when a rate limit has held the
        call up, and raises if the write is out of date.
        """

        def send() -> Any:
            try:
                with self._open_sdk() as sdk:
                    attrgetter(method)(sdk)(*arguments, **named)
            except Replied as replied:
                return self._content(replied.reply, relays)
            raise AssertionError(f"{method} sent no request")

        attempts = Retrying(
            retry=_may_repeat, stop=stop_after_attempt(_ATTEMPTS), wait=_BACKOFF, reraise=True
        )
        return attempts(self._outlasting_limit, send, if_delayed)

    def delete(self, method: str, id: int, if_delayed: Callable[[], None] = lambda: None) -> None:
        """Call a method that deletes something, unless that is gone already."""
        try:
            self.call(method, id, if_delayed=if_delayed)
        except RefusedError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise

    def open_file(self, path: str, byte_range: str | None) -> httpx.Response:
        """The reply to a GET of any path, with its body unread. The caller closes it."""
        with self._open_sdk() as sdk:
            headers = {**sdk.auth_headers(), "Accept": "*/*", **({"Range": byte_range} if byte_range else {})}
            request = self._transport.build_request("GET", self._url + path, headers=headers)
            return self._transport.send(request, stream=True)

    def _outlasting_limit(self, send: Callable[[], Any], if_delayed: Callable[[], None]) -> Any:
        started = fresh = time.monotonic()
        while True:
            try:
                return send()
            except LimitedError as error:
                seconds = self._transport.pacer.hold
                if time.monotonic() + seconds - started > self._patience:
                    message = (
                        f"Label Studio is limiting our requests (429). Try again in {math.ceil(seconds)} s."
                    )
                    raise UnavailableError(message) from None
                self.wait(error, seconds)
            if time.monotonic() - fresh > _FRESH_SECONDS:
                if_delayed()
                fresh = time.monotonic()

    def _content(self, reply: httpx.Response, relays: bool) -> Any:
        try:
            content = self._transport.content(reply, relays)
        except TokenRefusedError:
            self._sdk = None  # its access token may have expired
            raise
        self.clock = server_time(reply.headers)
        return content

    @contextmanager
    def _open_sdk(self) -> Iterator[Sdk]:
        """The SDK, with what it can raise before a request is sent turned into our errors."""
        try:
            sdk = self._sdk = self._sdk or Sdk(self._url, self._api_key, self._transport)
            yield sdk
        except ApiError:  # a personal access token has expired
            raise TokenRefusedError from None
        except httpx.InvalidURL as error:
            raise self._transport.no_answer(error) from None
        except ValueError:  # the reply that should hold an access token does not
            raise self.not_the_api(None) from None


def _may_repeat(attempt: RetryCallState) -> bool:
    error = attempt.outcome and attempt.outcome.exception()
    if isinstance(error, RefusedError):
        # A fault is more often one task's, and finding that task takes many requests.
        return error.harmless and error.is_fault and attempt.attempt_number < _ATTEMPTS - 1
    return isinstance(error, UnavailableError) and error.harmless
