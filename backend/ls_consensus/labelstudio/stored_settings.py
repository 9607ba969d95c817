"""What we keep on the server about a project, since `connect`, cron and the service may share no disk.

It lives in a label of Label Studio's label registry, linked to the project under a name that no control
has. Unlike extra params or a tab, that needs no backend, and no settings page shows or overwrites it.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from http import HTTPStatus
from itertools import count
from typing import Literal

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.records import Json


@dataclass(frozen=True)
class StoredSettings:
    label: int | None = None  # the id of the label that holds it; None until it is saved
    stage: Literal["connecting", "ready", "disconnecting"] = "ready"
    options: Json = field(default_factory=dict)
    in_extra_params: bool = False  # the options were handed to a backend, where an admin may edit them
    defaults: Json = field(default_factory=dict)  # the service's CONSENSUS_* variables
    original: Json = field(default_factory=dict)  # settings as they were before we changed them
    changed: Json = field(default_factory=dict)  # what we changed them to
    odd_overlaps: dict[str, int] = field(default_factory=dict)  # tasks that differed from the project's
    tabs: list[int] = field(default_factory=list)


def read_record(client: Client, project: int, known: StoredSettings | None = None) -> StoredSettings:
    """The project's record, or an empty one. Finding it scans all annotations, so pass a known one."""
    try:
        if known is not None and known.label is not None:
            return _parse(client.get(f"api/labels/{known.label}/"))
    except RefusedError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
    for page in count(1):
        reply = client.get("api/label_links/", project=project, expand="label", page=page)
        for link in reply["results"]:
            if link["from_name"] == marks.META_KEY:
                return _parse(link["label"])
        if not reply.get("next"):
            break
    return StoredSettings()


def save_record(client: Client, project: int, created_at: str, record: StoredSettings) -> StoredSettings:
    content = {name: value for name, value in asdict(record).items() if name != "label"}
    body = {"description": json.dumps({"format": marks.FORMAT, **content})}
    label = record.label
    if label is None:
        title = f"{marks.MODEL_VERSION} settings of project {project}, created {created_at}"
        new = {**body, "title": title, "value": [title], "project": project, "from_name": marks.META_KEY}
        # The server reuses a label with the same title, so a repeat makes no second one.
        label = client.request("POST", "api/labels/", [new])[0]["id"]
    client.request("PATCH", f"api/labels/{label}/", body)
    return replace(record, label=label)


def delete_record(client: Client, record: StoredSettings) -> None:
    if record.label is not None:
        client.delete(f"api/labels/{record.label}/")


def _parse(label: Json) -> StoredSettings:
    try:
        content = json.loads(label["description"])
        if (version := content.pop("format")) <= marks.FORMAT:
            return StoredSettings(label["id"], **content)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"Our settings for this project are damaged. Delete them with DELETE /api/labels/{label['id']}/ "
            "on Label Studio, and run `ls-consensus connect` again."
        ) from None
    raise InputError(
        f"This project was set up by a newer ls-consensus (format {version}; this one reads "
        f"{marks.FORMAT}). Upgrade this installation."
    )
