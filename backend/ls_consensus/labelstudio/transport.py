"""The HTTP client that the SDK sends through. It paces requests, and turns failures into our errors."""

import json
from http import HTTPStatus
from typing import Any

import httpx

from ls_consensus.errors import ServerError
from ls_consensus.labelstudio.addresses import redact, without_login
from ls_consensus.labelstudio.pacing import pacer_for

REPLY_SECONDS, _CONNECT_SECONDS = 60, 5
_GATEWAY_FAULTS = (408, 502, 503, 504)
_TOKEN_REMEDY = (
    "Label Studio refused the token. Set LABEL_STUDIO_API_KEY to a personal access token from "
    "Account & Settings. A legacy token works only where the organization allows legacy tokens."
)
_URL_REMEDY = "Check that LABEL_STUDIO_URL is the address of Label Studio's home page, and that it is up."


class UnavailableError(ServerError):
    """The server as a whole is out of reach, so any other request would fail too."""

    def __init__(self, message: str, *, harmless: bool = False) -> None:
        super().__init__(message)
        self.harmless = harmless  # the request is known to have changed nothing


class TokenRefusedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__(_TOKEN_REMEDY, harmless=True)


class LimitedError(UnavailableError):
    """The server has answered 429, and wants no request for a while."""

    def __init__(self) -> None:
        super().__init__("Label Studio is limiting our requests (429), so we wait between them.")


class RefusedError(ServerError):
    """The server answered this one request with an error."""

    def __init__(self, message: str, status: int, detail: str = "", *, harmless: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail
        self.harmless = harmless

    @property
    def is_fault(self) -> bool:
        """The server broke, rather than objected."""
        return self.status >= HTTPStatus.INTERNAL_SERVER_ERROR


class Replied(Exception):
    """Carries a reply out of an SDK method, before that makes typed models of it.

    Those take five times as long as the JSON, and rewrite the timestamps that we compare and store.
    """

    def __init__(self, reply: httpx.Response) -> None:
        self.reply = reply


class Transport(httpx.Client):
    def __init__(self, url: str, api_key: str) -> None:
        super().__init__(
            timeout=REPLY_SECONDS,
            follow_redirects=False,  # a redirect would turn a write into a GET that looks like a success
            headers={"Accept": "application/json"},
            # On a connection that is kept open, `label-studio start` answers each request 40 ms late.
            limits=httpx.Limits(max_keepalive_connections=20 if url.startswith("https") else 0),
        )
        self.url, self._api_key = without_login(url), api_key
        self.pacer = pacer_for(self.url)

    def build_request(self, method: str, url: httpx.URL | str, **parts: Any) -> httpx.Request:
        # httpx's own encoder fails on half of a surrogate pair, which a task's text can hold.
        if (body := parts.pop("json", None)) is not None:
            parts["content"] = json.dumps(body).encode()
            parts["headers"] = httpx.Headers(parts.get("headers"))
            parts["headers"]["Content-Type"] = "application/json"
        request = super().build_request(method, url, **parts)
        request.extensions["timeout"]["connect"] = _CONNECT_SECONDS
        return request

    def send(self, request: httpx.Request, **how: Any) -> httpx.Response:
        """Only a streamed reply or a new access token is returned. Any other is raised as `Replied`."""
        refreshes = request.url.path.endswith("/api/token/refresh/")
        if self.pacer.hold:
            raise LimitedError
        self.pacer.take_turn(request.url.path)
        try:
            reply = super().send(request, **how)
        except httpx.HTTPError as error:
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise self.no_answer(error, harmless=unsent or refreshes or request.method == "GET") from None
        self.pacer.note(reply)
        if refreshes:
            return self._checked_token(reply)
        if how.get("stream"):
            return reply
        raise Replied(reply)

    def content(self, reply: httpx.Response, relays: bool = False) -> Any:
        """The JSON of a successful reply. `relays` says that an error may be a backend's, even a 401."""
        method, status = reply.request.method, reply.status_code
        if not (relays and reply.content.startswith(b'{"error"')):
            self._raise_for_server(reply, harmless=method == "GET")
        try:
            content = reply.json() if status != HTTPStatus.NO_CONTENT else None
        except ValueError:
            if method == "GET" and status < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise self.not_the_api(status) from None
            content = None
        if not reply.is_success:
            detail = self._redact(_detail(content) or reply.reason_phrase)[:600]
            message = f"Label Studio answered {method} {reply.request.url.path} with {status}: {detail}"
            raise RefusedError(message, status, detail, harmless=method == "GET")
        return content

    def no_answer(self, error: Exception, harmless: bool = False) -> UnavailableError:
        cause = self._redact(str(error)).rstrip(".") or type(error).__name__
        message = f"No answer from Label Studio at {self.url} ({cause}). {_URL_REMEDY}"
        return UnavailableError(message, harmless=harmless)

    def not_the_api(self, status: int | None) -> UnavailableError:
        seen = "" if status is None else f" (status {status})"
        message = f"{self.url} does not answer like Label Studio's API{seen}. {_URL_REMEDY}"
        return UnavailableError(message, harmless=True)

    def _checked_token(self, reply: httpx.Response) -> httpx.Response:
        self._raise_for_server(reply, harmless=True)
        if reply.status_code in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN):
            raise TokenRefusedError
        if reply.status_code != HTTPStatus.OK:
            raise self.not_the_api(reply.status_code)
        return reply

    def _raise_for_server(self, reply: httpx.Response, harmless: bool) -> None:
        status = reply.status_code
        if status == HTTPStatus.UNAUTHORIZED:
            raise TokenRefusedError
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            raise LimitedError
        if status in _GATEWAY_FAULTS:
            raise UnavailableError(
                f"Label Studio at {self.url} is not available ({status}).", harmless=harmless
            )
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
            target = self._redact(reply.headers.get("Location", "").partition("?")[0])
            raise UnavailableError(f"{self.url} redirects to {target}. {_URL_REMEDY}")

    def _redact(self, text: str) -> str:
        return " ".join(redact(text, [self._api_key]).split())


def _detail(content: Any) -> str:
    """The server's explanation, without the traceback that it may send along."""
    if not isinstance(content, dict):
        return ""
    errors = content.get("validation_errors")
    if isinstance(errors, dict):
        lists = (entry if isinstance(entry, list) else [entry] for entry in errors.values())
        return " ".join(str(message) for messages in lists for message in messages)
    return str(content.get("detail") or content.get("error") or "")
