"""Our Data Manager tabs."""

from collections.abc import Iterator

from ls_consensus import marks
from ls_consensus.labelstudio.client import Client
from ls_consensus.labelstudio.state import ProjectState
from ls_consensus.records import Json

TABS = {"Needs more annotators": (marks.FLAG, "yes"), "Needs review": (marks.STATUS, "review")}
AUDIT_TAB, _ALL_TASKS = "Audit", "All tasks"
_AGREEMENT = f"tasks:data.{marks.AGREEMENT}"
# A tab shows every column that it does not hide, and these hold everyone's answers.
_ANSWERS = ("tasks:annotations_results", "tasks:predictions_results")


def add_tabs(client: Client, state: ProjectState) -> Iterator[int]:
    """Add our tabs, or put their filters right. Yields the id of each new one."""
    views = client.call("views.list", project=state.id)
    hidden = _hidden_columns(client, state.id)
    # Otherwise a filtered tab would be the only one that annotators see.
    wanted: dict[str, Json] = {} if views else {_ALL_TASKS: {}}
    wanted |= {title: _filtered(*condition) for title, condition in TABS.items()}
    for title, settings in wanted.items():
        data = {
            "title": title,
            "hiddenColumns": hidden,
            "columnsDisplayType": {_AGREEMENT: "Number"},
            **settings,
        }
        old = next((view for view in views if _title(view) == title and _is_ours(view, state)), None)
        if old is None:
            yield client.call("views.create", project=state.id, data=data)["id"]
        elif not _filters_on_us(old):
            client.call("views.update", old["id"], project=state.id, data=data)


def add_audit_tab(client: Client, state: ProjectState) -> int:
    """The sample in its random order, with nothing of anybody's answers or of our figures. Gives its id."""
    if not _audit_tabs(client, state):
        client.call("views.create", project=state.id, data=_audit_settings(client, state))
    # A request that something on the way repeated leaves several.
    first, *others = sorted(view["id"] for view in _audit_tabs(client, state))
    for id in others:
        client.delete("views.delete", id)
    return int(first)


def _audit_settings(client: Client, state: ProjectState) -> Json:
    order = f"tasks:data.{marks.AUDIT_ORDER}"
    ours = [f"tasks:data.{name}" for name in marks.COLUMNS if name != marks.AUDIT_ORDER]
    hidden = _hidden_columns(client, state.id)
    condition = {"filter": f"filter:{order}", "operator": "greater", "type": "Number", "value": 0}
    return {
        "title": AUDIT_TAB,
        "hiddenColumns": {mode: [*ids, *ours, "tasks:predictions_score"] for mode, ids in hidden.items()},
        "columnsDisplayType": {order: "Number"},
        "filters": {"conjunction": "and", "items": [condition]},
        "ordering": [order],
    }


def remove_audit_tab(client: Client, state: ProjectState) -> None:
    for view in _audit_tabs(client, state):
        client.delete("views.delete", view["id"])


def remove_tabs(client: Client, state: ProjectState) -> int:
    views = [view for view in client.call("views.list", project=state.id) if _is_ours(view, state)]
    for view in views:
        client.delete("views.delete", view["id"])
    return len(views)


def listed_columns(client: Client, project: int) -> set[str]:
    """Those of our columns that the Data Manager offers."""
    columns = client.call("list_columns", project)["columns"]
    return {column["id"] for column in columns}.intersection(marks.COLUMNS)


def recount_columns(client: Client, project: int) -> None:
    """The server lists a column by its own count of tasks, which bulk writes upset."""
    client.call("recount_columns", project)


def _audit_tabs(client: Client, state: ProjectState) -> list[Json]:
    views = client.call("views.list", project=state.id)
    return [view for view in views if _title(view) == AUDIT_TAB and _filters_on_us(view)]


def _filtered(column: str, value: str) -> Json:
    condition = {
        "filter": f"filter:tasks:data.{column}",
        "operator": "equal",
        "type": "String",
        "value": value,
    }
    return {"filters": {"conjunction": "and", "items": [condition]}, "ordering": [_AGREEMENT]}


def _hidden_columns(client: Client, project: int) -> dict[str, list[str]]:
    """The server's own defaults, which a tab made through the API does not get."""
    columns = client.call("list_columns", project)["columns"]
    hidden = {}
    for mode in ("explore", "labeling"):
        unwanted = (c for c in columns if c.get("visibility_defaults", {}).get(mode) is False)
        ids = (
            f"tasks:{column['parent']}.{column['id']}" if column.get("parent") else f"tasks:{column['id']}"
            for column in unwanted
        )
        hidden[mode] = list(dict.fromkeys((*_ANSWERS, *ids)))
    return hidden


def _title(view: Json) -> object:
    return (view.get("data") or {}).get("title")


def _filters_on_us(view: Json) -> bool:
    items = ((view.get("data") or {}).get("filters") or {}).get("items") or ()
    return any(str(item.get("filter")).removeprefix("filter:tasks:data.") in marks.COLUMNS for item in items)


def _is_ours(view: Json, state: ProjectState) -> bool:
    if view["id"] in state.record.tabs:
        # Once renamed, the unfiltered tab is somebody's own.
        return _title(view) in (*TABS, _ALL_TASKS) or _filters_on_us(view)
    return _title(view) in (*TABS, AUDIT_TAB) and _filters_on_us(view)
