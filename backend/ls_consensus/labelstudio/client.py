"""Requests to Label Studio, through the SDK's authenticated transport.

The SDK's typed methods are not used: they parse slowly, and repeat a create whose reply was lost.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from typing import Any, Self

import httpx
from label_studio_sdk.base_client import LabelStudioBase
from label_studio_sdk.core.api_error import ApiError
from tenacity import RetryCallState, Retrying, stop_after_attempt, wait_exponential

from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.addresses import checked_url, redact, without_login

_CONNECT_SECONDS, _REPLY_SECONDS = 5, 60
_ATTEMPTS, _BACKOFF = 4, wait_exponential(multiplier=0.2, exp_base=3)
_LONGEST_PAUSE = 30.0
_GATEWAY_FAULTS = (408, 502, 503, 504)
_TOKEN_REMEDY = (
    "Label Studio refused the token. Set LABEL_STUDIO_API_KEY to a personal access token from "
    "Account & Settings. A legacy token works only where the organization allows legacy tokens."
)
_URL_REMEDY = "Check that LABEL_STUDIO_URL is the address of Label Studio's home page, and that it is up."


class UnavailableError(ServerError):
    """The server as a whole is out of reach, so any other request would fail too."""

    def __init__(self, message: str, *, harmless: bool = False, pause: float = 0) -> None:
        super().__init__(message)
        self.harmless = harmless  # the request is known to have had no effect
        self.pause = pause


class RefusedError(ServerError):
    """The server answered this one request with an error."""

    def __init__(self, message: str, status: int, detail: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail

    @property
    def is_fault(self) -> bool:
        """The server broke, rather than objected."""
        return self.status >= HTTPStatus.INTERNAL_SERVER_ERROR


class Client:
    """JSON requests to one Label Studio. Its errors are ours, and hold no secret."""

    def __init__(self, url: str, api_key: str) -> None:
        self._url, self._api_key = checked_url(url, "LABEL_STUDIO_URL"), api_key.strip()
        if not re.fullmatch(r"[!-~]+", self._api_key):
            raise InputError("LABEL_STUDIO_API_KEY has spaces or letters that no token has. Copy it again.")
        self.url = without_login(self._url)
        self.clock: float | None = None  # the server's own time at its last reply
        # A redirect would turn a write into a GET that looks like a success.
        self._http = httpx.Client(timeout=_REPLY_SECONDS, follow_redirects=False)
        self._sdk: Any = None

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
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, None, **query)

    def delete(self, path: str) -> None:
        """Delete something, unless it is gone already."""
        try:
            self.request("DELETE", path)
        except RefusedError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        patience: float = 0,
        relays: bool = False,
        **query: Any,
    ) -> Any:
        """The JSON reply. A write is repeated only if it is known to have had no effect.

        `patience` is how many seconds longer than usual the reply may take. `relays` says that this route
        passes a backend's error on under the backend's own status, even 401.
        """
        timeout = httpx.Timeout(_REPLY_SECONDS + patience, connect=_CONNECT_SECONDS)
        attempts = Retrying(
            retry=partial(_may_repeat, method),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        return attempts(
            lambda: self._parse(method, path, self._send(method, path, body, query, timeout), relays)
        )

    def _parse(self, method: str, path: str, reply: httpx.Response, relays: bool) -> Any:
        if not (relays and reply.content.startswith(b'{"error"')):
            self._raise_for_server(reply.status_code, reply.headers)
        try:
            content = reply.json() if reply.status_code != HTTPStatus.NO_CONTENT else None
        except ValueError:
            if method == "GET" and reply.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise self.not_the_api(reply.status_code) from None
            content = None
        if not reply.is_success:
            detail = self._redact(_detail(content) or reply.reason_phrase)[:600]
            message = f"Label Studio answered {method} /{path} with {reply.status_code}: {detail}"
            raise RefusedError(message, reply.status_code, detail)
        self.clock = _server_time(reply.headers)
        return content

    def open_file(self, path: str, byte_range: str | None) -> httpx.Response:
        """The reply to a GET of any path, with its body unread. The caller closes it."""
        with self._transport() as transport:
            headers = {**transport.get_headers(), **({"Range": byte_range} if byte_range else {})}
            return self._http.send(
                self._http.build_request("GET", self._url + path, headers=headers), stream=True
            )

    def _send(
        self, method: str, path: str, body: Any, query: dict[str, Any], timeout: httpx.Timeout
    ) -> httpx.Response:
        with self._transport() as transport:
            reply: httpx.Response = transport.httpx_client.request(
                path,
                method=method,
                params=query,
                content=None if body is None else json.dumps(body).encode(),
                request_options={
                    "max_retries": 0,
                    "timeout_in_seconds": timeout,
                    "additional_headers": {"Accept": "application/json", "Content-Type": "application/json"},
                },
                json=None,
            )
            return reply

    @contextmanager
    def _transport(self) -> Iterator[Any]:
        """The SDK's part that adds and refreshes the token, with its errors turned into ours."""
        try:
            self._sdk = self._sdk or LabelStudioBase(
                base_url=self._url, api_key=self._api_key, httpx_client=self._http
            )
            yield self._sdk._client_wrapper
        except ApiError as error:  # from exchanging a personal access token
            self._raise_for_server(error.status_code, httpx.Headers())
            if error.status_code in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN):
                raise UnavailableError(_TOKEN_REMEDY) from None
            raise self.not_the_api(error.status_code) from None
        except ValueError:
            raise self.not_the_api(None) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self._redact(str(error)).rstrip(".") or type(error).__name__
            harmless = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            message = f"No answer from Label Studio at {self.url} ({cause}). {_URL_REMEDY}"
            raise UnavailableError(message, harmless=harmless) from None

    def _raise_for_server(self, status: int, headers: httpx.Headers) -> None:
        if status == HTTPStatus.UNAUTHORIZED:
            self._sdk = None  # its access token may have expired
            raise UnavailableError(_TOKEN_REMEDY, harmless=True)
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            asked = headers.get("Retry-After", "")
            pause = min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0
            raise UnavailableError("Label Studio is limiting our requests (429).", harmless=True, pause=pause)
        if status in _GATEWAY_FAULTS:
            raise UnavailableError(f"Label Studio at {self.url} is not available ({status}).")
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
            target = self._redact(headers.get("Location", "").partition("?")[0])
            raise UnavailableError(f"{self.url} redirects to {target}. {_URL_REMEDY}")

    def not_the_api(self, status: int | None) -> UnavailableError:
        seen = "" if status is None else f" (status {status})"
        return UnavailableError(f"{self.url} does not answer like Label Studio's API{seen}. {_URL_REMEDY}")

    def _redact(self, text: str) -> str:
        return " ".join(redact(text, [self._api_key]).split())


def _may_repeat(method: str, attempt: RetryCallState) -> bool:
    error = attempt.outcome and attempt.outcome.exception()
    if isinstance(error, UnavailableError):
        return method == "GET" or error.harmless
    # A fault is more often one task's, and finding that task takes many requests.
    is_fault = isinstance(error, RefusedError) and error.is_fault
    return method == "GET" and is_fault and attempt.attempt_number < _ATTEMPTS - 1


def _pause(attempt: RetryCallState) -> float:
    error = attempt.outcome and attempt.outcome.exception()
    return max(_BACKOFF(attempt), error.pause if isinstance(error, UnavailableError) else 0)


def _detail(content: Any) -> str:
    """The server's explanation, without the traceback that it may send along."""
    if not isinstance(content, dict):
        return ""
    errors = content.get("validation_errors")
    if isinstance(errors, dict):
        lists = (entry if isinstance(entry, list) else [entry] for entry in errors.values())
        return " ".join(str(message) for messages in lists for message in messages)
    return str(content.get("detail") or content.get("error") or "")


def _server_time(headers: httpx.Headers) -> float:
    try:
        return parsedate_to_datetime(headers.get("Date", "")).timestamp()
    except ValueError:
        return time.time()
