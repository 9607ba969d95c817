"""What we keep on the server about a project, since `connect`, cron and the service may share no disk."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from ls_consensus.errors import InputError
from ls_consensus.labelstudio import settings_storage
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.label_registry import delete_labels, our_labels
from ls_consensus.labelstudio.settings_storage import Location
from ls_consensus.records import Json

# Format 1 has the same fields, and was kept in the label registry.
FORMAT = 2


@dataclass(frozen=True)
class StoredSettings:
    """A project's options, and what `disconnect` has to restore. All but `location` is stored as JSON."""

    location: Location | None = None  # None until it is saved
    stage: Literal["connecting", "ready", "disconnecting"] = "ready"
    options: Json = field(default_factory=dict)
    in_extra_params: bool = False  # the options were handed to a backend, where an admin may edit them
    defaults: Json = field(default_factory=dict)  # the service's CONSENSUS_* variables
    original: Json = field(default_factory=dict)  # settings as they were before we changed them
    changed: Json = field(default_factory=dict)  # what we changed them to
    odd_overlaps: dict[str, int] = field(default_factory=dict)  # tasks that differed from the project's
    tabs: list[int] = field(default_factory=list)


def read_settings(client: Client, project: int, known: StoredSettings | None = None) -> StoredSettings:
    """The project's settings, or empty ones. Writes nothing. Given those last read, it asks for less."""
    in_registry = known is None or (known.location is not None and known.location.sort == "label")
    # The registry first: another writer's migration empties it only after saving the settings elsewhere.
    labels = our_labels(client, project) if in_registry else []
    old = [(Location("label", label["id"]), label["description"]) for label in labels if label["description"]]
    found = settings_storage.find(client, project) or old
    return _parse(*found[0]) if found else StoredSettings()


def save_settings(client: Client, project: int, settings: StoredSettings) -> StoredSettings:
    content = {name: value for name, value in asdict(settings).items() if name != "location"}
    text = json.dumps({"format": FORMAT, **content})
    return replace(settings, location=settings_storage.write(client, project, settings.location, text))


def delete_settings(client: Client, project: int) -> None:
    for location, _ in settings_storage.find(client, project):
        settings_storage.delete(client, location)


def migrate_settings(client: Client, project: int, settings: StoredSettings) -> StoredSettings:
    """Move settings of format 1 out of the label registry, and delete the editor's copies of them."""
    if settings.location is not None and settings.location.sort == "label":
        moved = read_settings(client, project, StoredSettings())  # by another writer, meanwhile
        settings = (
            moved if moved.location else save_settings(client, project, replace(settings, location=None))
        )
    if labels := our_labels(client, project):
        settings_storage.keep_oldest(client, project)  # the move may have been cut short
        delete_labels(client, labels)
    return settings


def _parse(location: Location, text: str) -> StoredSettings:
    try:
        content = json.loads(text)
        if (version := content.pop("format")) <= FORMAT:
            return StoredSettings(location, **content)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"Our settings for this project are damaged. Delete them with DELETE /{location.path} "
            "on Label Studio, and run `ls-consensus connect` again."
        ) from None
    raise InputError(
        f"This project was set up by a newer ls-consensus (format {version}; this one reads {FORMAT}). "
        "Upgrade this installation."
    )
