"""Addresses and logins, and keeping their secrets out of messages."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from ls_consensus import marks
from ls_consensus.errors import InputError

# What a backend lists under /versions when it has no server to write to.
NO_SERVER = "no-server-configured"

_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_CREDENTIAL = re.compile(r"\beyJ[\w-]+\.[\w-]+\.[\w-]+|(?<=\bBasic )[A-Za-z0-9+/]{16,}=*")
# Hiding a shorter one would garble ordinary words, and give it away by the gaps.
_SHORTEST_SECRET = 4


class Login(NamedTuple):
    user: str
    password: str

    def __repr__(self) -> str:
        return f"Login({self.user!r})"

    def for_webhooks(self) -> "Login":
        """Any member can read a webhook's headers, so they hold a key that opens /webhook alone."""
        salt = f"{marks.MODEL_VERSION} webhook {self.user}".encode()
        return Login(self.user, hashlib.pbkdf2_hmac("sha256", self.password.encode(), salt, 200_000).hex())

    def header(self, encoding: str = "utf-8") -> str:
        return (
            "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode(encoding, "replace")).decode()
        )


def checked_url(url: str, name: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise InputError(f"{name} must be an address that starts with http:// or https://.")


def without_login(text: str) -> str:
    """The text without the `user:password@` of any address in it."""
    return _LOGIN.sub("", text)


def public_url(server: str) -> str:
    """The server as a browser reaches it, for links."""
    return without_login(os.environ.get("LABEL_STUDIO_PUBLIC_URL", "").strip() or server).strip().rstrip("/")


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[hidden]")
    return _CREDENTIAL.sub("[hidden]", without_login(text))
