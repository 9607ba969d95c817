"""Whether a project is connected to this very backend. Only the server's word counts."""

from http import HTTPStatus

from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.backends import versions_of
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.state import Backend


class NotConnectedError(InputError):
    pass


class ConnectionCheck:
    def __init__(self, client: Client, instance: str | None) -> None:
        """Without an instance, any backend of ours will do: a caller of `model.py` has no /versions."""
        self._client, self._instance = client, instance
        self._proven: tuple[int, str] | None = None

    def check(self, backends: tuple[Backend, ...]) -> None:
        ours = [backend for backend in backends if backend.looks_ours]
        if any((backend.id, backend.url) == self._proven for backend in ours):
            return
        silent = None
        for backend in ours:
            try:
                if self._instance is None or self._instance in versions_of(self._client, backend):
                    self._proven = backend.id, backend.url
                    return
            except RefusedError as error:
                silent = f"Label Studio gets no answer from its backend at {backend.url} ({error.status})."
                if error.status == HTTPStatus.UNAUTHORIZED:
                    silent = (
                        f"Label Studio lacks the password of its backend at {backend.url}. Run "
                        "`ls-consensus connect` again, with BASIC_AUTH_USER and BASIC_AUTH_PASS."
                    )
        if silent:  # it may be this one, so this is worth another try
            raise ServerError(silent)
        raise NotConnectedError("The project is not connected to this backend.")
