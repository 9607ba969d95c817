"""The service's settings, from the environment and flags. Nothing here ever comes from a request."""

import hashlib
import ipaddress
import os
import socket
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ls_consensus.errors import InputError
from ls_consensus.labelstudio.addresses import Login, checked_url, without_login
from ls_consensus.options import Options, given_in

# A request takes dozens of turns beside a thread that is analyzing, each of 5 ms by default.
SWITCH_SECONDS = 0.0005

_FIRST_BACKOFF_SECONDS = 0.5


class Settings(BaseSettings):
    """Each field is the environment variable of the same name."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, protected_namespaces=())

    label_studio_url: SecretStr = SecretStr("")  # it may hold a proxy's password
    label_studio_api_key: SecretStr = SecretStr("")
    basic_auth_user: str = ""
    basic_auth_pass: SecretStr = SecretStr("")
    port: int = Field(9090, ge=1, le=65535)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = "INFO"
    model_dir: Path | None = None

    consensus_host: str = "127.0.0.1"
    consensus_backend_url: str = ""
    consensus_allow_no_password: bool = False
    consensus_workers: int = Field(1, ge=1, le=64)
    consensus_catch_up_seconds: float = Field(20, gt=0, le=86_400)
    consensus_max_backoff_seconds: float = Field(20, gt=0, le=86_400)
    consensus_max_body_mb: float = Field(16, gt=0, le=4096)
    consensus_defaults: dict[str, Any] = Field(default_factory=lambda: dict(given_in(os.environ)))

    @field_validator("log_level", mode="before")
    @classmethod
    def _upper(cls, level: Any) -> Any:
        return level.upper() if isinstance(level, str) else level

    @property
    def url(self) -> str:
        return self.label_studio_url.get_secret_value().strip()

    @property
    def api_key(self) -> str:
        return self.label_studio_api_key.get_secret_value().strip()

    @property
    def has_server(self) -> bool:
        return bool(self.url and self.api_key)

    @property
    def shown_url(self) -> str:
        return without_login(self.url).rstrip("/")

    @property
    def login(self) -> Login | None:
        password = self.basic_auth_pass.get_secret_value()
        return Login(self.basic_auth_user, password) if password else None

    @property
    def secrets(self) -> list[str]:
        return [self.api_key, self.basic_auth_pass.get_secret_value()]

    @property
    def max_body_bytes(self) -> int:
        return int(self.consensus_max_body_mb * 2**20)

    @property
    def too_large(self) -> str:
        return f"The body is over {self.consensus_max_body_mb:g} MB, which CONSENSUS_MAX_BODY_MB sets."

    @property
    def folder(self) -> Path:
        """Where the store is."""
        if self.model_dir is not None:
            return self.model_dir.expanduser().absolute()
        state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
        return Path(state, "ls-consensus", str(self.port))

    @property
    def instance(self) -> str:
        """Tells this backend from any other ls-consensus that the server knows. It is no secret."""
        place = f"{socket.gethostname()} {self.folder}".encode(errors="replace")
        return f"instance-{hashlib.sha256(place).hexdigest()[:16]}"

    def longer(self, backoff: float) -> float:
        """The next wait after a failure, from 0 for the first."""
        return min(2 * backoff or _FIRST_BACKOFF_SECONDS, self.consensus_max_backoff_seconds)

    def check_host(self) -> None:
        if not (is_loopback(self.consensus_host) or self.login or self.consensus_allow_no_password):
            raise InputError(
                f"Refusing to listen on {self.consensus_host} without a password. Set BASIC_AUTH_USER and "
                "BASIC_AUTH_PASS, or use --allow-no-password on a network that you trust."
            )


def load_settings(**given: Any) -> Settings:
    """The environment, under any given value that is not None. Raises InputError."""
    try:
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        # Its own message would quote the values.
        faults = (f"{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise InputError(" ".join(faults)) from None
    if bool(settings.basic_auth_user) != bool(settings.login):
        raise InputError("Set both BASIC_AUTH_USER and BASIC_AUTH_PASS, or neither.")
    if settings.url:
        checked_url(settings.url, "LABEL_STUDIO_URL")
    Options().updated(settings.consensus_defaults)
    return settings


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
