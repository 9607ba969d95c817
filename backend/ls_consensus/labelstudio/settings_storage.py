"""Where on the server a project's stored settings are kept, as JSON text.

They are a header of a webhook that is switched off and has no actions. The editor neither loads nor writes
that, changing it fires no event, and it needs no backend. A server that blocks private addresses refuses
even such a webhook if its own address is one, and the text then goes into an empty project of its own.
"""

from contextlib import suppress
from http import HTTPStatus
from typing import Literal, NamedTuple

from ls_consensus import marks
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.records import Json

_HEADER = "X-LS-Consensus-Settings"
_PATH = f"/{marks.MODEL_VERSION}/settings-do-not-delete"
# For a server whose own name has no dot, which it refuses in a webhook. No host can have this one.
_RESERVED_ORIGIN = f"https://{marks.MODEL_VERSION}.invalid"
# The server cleans a project's instructions as HTML.
_NO_MARKUP = str.maketrans({letter: f"\\u{ord(letter):04x}" for letter in "<>&"})


class Location(NamedTuple):
    """The object on the server that holds a project's settings. Format 1 used a label."""

    sort: Literal["webhook", "project", "label"]
    id: int

    @property
    def path(self) -> str:
        return f"api/{self.sort}s/{self.id}/"


def find(client: Client, project: int) -> list[tuple[Location, str]]:
    """The settings' location and text. Two first writers at once can leave several: the oldest counts."""
    hooks = []
    try:
        hooks = client.call("webhooks.list", project=project)
    except RefusedError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
    ours = [hook for hook in hooks if hook["project"] == project and _HEADER in hook["headers"]]
    if ours:
        return sorted((Location("webhook", hook["id"]), hook["headers"][_HEADER]) for hook in ours)
    title = _title(project)
    rows = client.call("projects.list", title=title, include="id,title,expert_instruction", page_size=100)
    ours = [row for row in rows["results"] if row["title"] == title]
    return sorted((Location("project", row["id"]), row["expert_instruction"]) for row in ours)


def write(client: Client, project: int, location: Location | None, text: str) -> Location:
    if location is not None:
        fields = _webhook_fields if location.sort == "webhook" else _project_fields
        client.call(f"{location.sort}s.update", location.id, **fields(text))
        return location
    created = _create(client, project, text)
    return keep_oldest(client, project) or created


def keep_oldest(client: Client, project: int) -> Location | None:
    """Delete the records that a second writer or a repeated request has added."""
    found = [location for location, _ in find(client, project)]
    for location in found[1:]:
        delete(client, location)
    return found[0] if found else None


def delete(client: Client, location: Location) -> None:
    client.delete(f"{location.sort}s.delete", location.id)


def _create(client: Client, project: int, text: str) -> Location:
    def add_webhook(origin: str) -> Location:
        body = {**_webhook_fields(text), "project": project, "url": origin + _PATH}
        return Location("webhook", client.call("webhooks.create", **body)["id"])

    try:
        return add_webhook(client.url)
    except RefusedError as error:
        if error.is_fault and "resolve hostname" not in error.detail:
            raise
        if "valid URL" in error.detail:
            with suppress(RefusedError):
                return add_webhook(_RESERVED_ORIGIN)
    description = f"Kept by ls-consensus. Do not edit or delete it while project {project} is connected."
    body = {**_project_fields(text), "title": _title(project), "description": description}
    return Location("project", client.call("projects.create", **body)["id"])


def _webhook_fields(text: str) -> Json:
    switched_off = dict.fromkeys(("is_active", "send_for_all_actions", "send_payload"), False)
    return {**switched_off, "actions": [], "headers": {_HEADER: text}}


def _project_fields(text: str) -> Json:
    return {"expert_instruction": text.translate(_NO_MARKUP)}


def _title(project: int) -> str:
    return f"{marks.MODEL_VERSION} settings of project {project}"
