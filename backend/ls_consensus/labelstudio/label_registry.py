"""Our entries in the server's label registry, where settings of format 1 were kept.

None may stay there. The editor saves a copy of each label at every submit, and the event for that breaks
Submit in any project that has a webhook for all actions.
"""

from itertools import count

from ls_consensus import marks
from ls_consensus.labelstudio.client import Client
from ls_consensus.records import Json

_TITLE = f"{marks.MODEL_VERSION} settings of project "


def our_labels(client: Client, project: int) -> list[Json]:
    """Ours has the settings as its description. The editor's copies of it have none."""
    labels = []
    for page in count(1):
        reply = client.call("list_label_links", project, page)
        labels += [link["label"] for link in reply["results"] if link["from_name"] == marks.META_KEY]
        if not reply.get("next"):
            break
    return [label for label in labels if _TITLE in label["title"]]


def delete_labels(client: Client, labels: list[Json]) -> None:
    for label in labels:
        client.delete("delete_label", label["id"])
