"""A project's settings, backends and record, as they stand on the server."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any, NamedTuple

from ls_consensus import marks
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.stored_settings import StoredSettings, migrate_settings, read_settings

PREFILL, SHOWN_VERSION, OVERLAP = "show_collab_predictions", "model_version", "maximum_annotations"
COHORT = "overlap_cohort_percentage"
# Asking by name spares the server its counts, and us the project's storage password.
_SETTINGS = (
    "id",
    "title",
    "created_at",
    "label_config",
    "skip_queue",
    PREFILL,
    SHOWN_VERSION,
    OVERLAP,
    COHORT,
)


class ProjectGoneError(ServerError):
    """The project does not exist, or no longer does."""


class Backend(NamedTuple):
    """An ML backend in a project's settings."""

    id: int
    title: str
    url: str
    model_version: str  # as its /setup last reported
    extra_params: Any

    @property
    def looks_ours(self) -> bool:
        return marks.MODEL_VERSION in (self.model_version, self.title)


@dataclass(frozen=True)
class ProjectState:
    settings: Mapping[str, Any]
    backends: tuple[Backend, ...] = ()  # oldest first
    record: StoredSettings = field(default_factory=StoredSettings)

    @property
    def id(self) -> int:
        return int(self.settings["id"])

    @property
    def config(self) -> str:
        return str(self.settings["label_config"] or "")

    @property
    def our_backend(self) -> Backend | None:
        return next((backend for backend in self.backends if backend.looks_ours), None)

    @property
    def prefill(self) -> bool:
        return bool(self.settings[PREFILL])

    @property
    def shown_version(self) -> str:
        return str(self.settings[SHOWN_VERSION] or "")

    @property
    def leaks(self) -> bool:
        """Whether the labeling stream would pre-fill the form with our prediction."""
        if not self.prefill:
            return False
        if self.shown_version == marks.MODEL_VERSION:
            return True
        # The server checks that some backend has that title, and then asks the first one.
        named = any(backend.title == self.shown_version for backend in self.backends)
        return named and self.backends[0].looks_ours

    @property
    def lacks_our_version(self) -> bool:
        """Whether `connect` chose our model version, which is blank now and safe to choose again."""
        return SHOWN_VERSION in self.record.changed and not self.prefill and not self.shown_version

    @property
    def skips_count(self) -> bool:
        """Whether a skip counts towards a task's overlap."""
        return bool(self.settings["skip_queue"] == "IGNORE_SKIPPED")

    def refuse_if_leaving(self) -> None:
        if self.record.stage == "disconnecting":
            raise InputError(
                f"Project {self.id} is being disconnected. Run `ls-consensus disconnect` to finish that, "
                "or `ls-consensus connect` to carry on."
            )


def read_state(client: Client, project: int, known: ProjectState | None = None) -> ProjectState:
    reply = read_fields(client, project, *_SETTINGS)
    settings = {name: reply.get(name) for name in _SETTINGS}
    record = read_settings(client, project, known.record if known else None)
    return ProjectState(settings, read_backends(client, project), record)


def migrated(client: Client, state: ProjectState) -> ProjectState:
    """The state once its stored settings are in today's format. Every writer starts with this."""
    return replace(state, record=migrate_settings(client, state.id, state.record))


def read_fields(client: Client, project: int, *names: str) -> Mapping[str, Any]:
    query = {"include": ",".join(names)}
    try:
        reply = client.call("projects.get", project, request_options={"additional_query_parameters": query})
    except RefusedError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        _check_is_label_studio(client)
        raise ProjectGoneError(
            f"There is no project {project} at {client.url} for this token. "
            "A project's id is the number after /projects/ in its address."
        ) from None
    if not isinstance(reply, dict) or names[0] not in reply:
        raise client.not_the_api(None)
    return reply


def _check_is_label_studio(client: Client) -> None:
    """Any other JSON service, or a proxy that has lost its route, answers 404 as well."""
    try:
        client.call("users.whoami")
    except RefusedError as error:
        raise client.not_the_api(error.status) from None


def read_backends(client: Client, project: int) -> tuple[Backend, ...]:
    reply = client.call("list_backends", project)
    backends = (
        Backend(row["id"], row["title"] or "", row["url"], row["model_version"] or "", row["extra_params"])
        for row in reply["live"] or ()
    )
    return tuple(sorted(backends, key=lambda backend: backend.id))


def change_settings(client: Client, project: int, **settings: Any) -> None:
    client.call("projects.update", project, **settings)
