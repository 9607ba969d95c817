"""What releases after 1.23.2 do with columns, as faults for a proxy in front of the real server.

No such release can be installed yet, so this follows upstream's source and tests.
"""

import json

import httpx

DATA_COLUMN = r"POST /api/projects/\d+/tasks/data-column/"
ADD_DATA_FIELD = r"POST /api/dm/actions/\?id=add_data_field"


def data_column(project):
    def fault(request, forward):
        body, data = json.loads(request.body), _data_by_task(project)
        values = {int(id): value for id, value in body["values"].items()}
        types = {"String": (str,), "Number": (int, float)}[body["value_type"]]
        if not 0 < len(values) <= 1000 or any(type(value) not in types for value in values.values()):
            return httpx.Response(400, json={"detail": "Validation error"})
        for id in values.keys() & data.keys():
            _set(project, id, {**data[id], body["column_name"]: values[id]})
        found = {"updated_task_ids": values.keys() & data.keys(), "not_found_task_ids": values - data.keys()}
        return httpx.Response(200, json={name: sorted(ids) for name, ids in found.items()})

    return fault


class QueuedAction:
    """add_data_field, as a job that runs when the test says so. A new key is nulled on every other task."""

    def __init__(self, project):
        self.project = project
        self.jobs = []

    def __call__(self, request, forward):
        body = json.loads(request.body)
        is_new = not any(body["value_name"] in data for data in _data_by_task(self.project).values())
        self.jobs.append((body["value_name"], body["value"], body["selectedItems"]["included"], is_new))
        return httpx.Response(200, json={"async": True})

    def run_jobs(self):
        """The newest first, as several workers may."""
        while self.jobs:
            name, value, ids, is_new = self.jobs.pop()
            for id, data in _data_by_task(self.project).items():
                if id in ids or is_new:
                    _set(self.project, id, {**data, name: value if id in ids else None})


def _data_by_task(project):
    return {task["id"]: task["data"] for task in project.tasks()}


def _set(project, id, data):
    project.admin.call("PATCH", f"/api/tasks/{id}/", {"data": data})
