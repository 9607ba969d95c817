"""Setting one of our columns on many tasks, by the best route that the server offers.

Releases after 1.23.2 have a data-column route, which takes a value for each task. The Data Manager's
add_data_field action takes one value a call, and is experimental. Both can be switched off.
"""

import time
from collections.abc import Container, Iterator, Mapping
from http import HTTPStatus
from typing import Any, Literal

from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.tasks import read_tasks

Values = Mapping[int, Any]  # by task

_NO_ROUTE = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)
_JOB_SECONDS, _POLL_SECONDS = 60, 0.25


class NotOfferedError(Exception):
    """The server lacks the route that was tried, and has written nothing. The next route is chosen now."""


class BulkColumns:
    def __init__(self, client: Client, project: int) -> None:
        self.route: Literal["data-column", "action"] | None = "data-column"
        self._client, self._project = client, project

    def next_call(self, values: Values) -> Values:
        """As many of the values as one request can set."""
        first = next(iter(values.values()))
        return values if self.route == "data-column" else {id: v for id, v in values.items() if v == first}

    def send(self, name: str, values: Values) -> bool:
        """One request. False if the server has only queued a job for it."""
        first = next(iter(values.values()))
        value_type = "String" if isinstance(first, str) else "Number"
        try:
            if self.route == "data-column":
                self._client.call("set_data_column", self._project, name, value_type, values)
                return True
            body = {"value_name": name, "value_type": value_type, "value": first}
            reply = self._client.call(
                "actions.create",
                id="add_data_field",
                project=self._project,
                selected_items={"all": False, "included": list(values)},
                request_options={"additional_body_parameters": body},
            )
        except RefusedError as error:
            if self.route == "data-column" and error.status in _NO_ROUTE:
                self.route = "action"
            elif self.route == "action" and (not error.is_fault or "registered actions" in error.detail):
                self.route = None
            else:
                raise
            raise NotOfferedError from None
        return not (isinstance(reply, dict) and reply.get("async"))

    def await_job(self, name: str, values: Values, pending: Container[int]) -> Iterator[None]:
        """Pause until a queued job has run. The job for a new column nulls what is written before that."""
        deadline = time.monotonic() + _JOB_SECONDS
        while ids := sorted(id for id in values if id in pending):  # the others have changed since
            ends = read_tasks(self._client, self._project, sorted({ids[0], ids[-1]}), bare=True)
            if all(task["data"].get(name) == values[task["id"]] for task in ends):
                return
            if time.monotonic() > deadline:  # no worker takes the server's jobs
                self.route = None
                return
            time.sleep(_POLL_SECONDS)
            yield
