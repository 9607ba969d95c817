"""The live result document and its tasks, for QA loops."""

import math
import time
from typing import get_args

from flask import Response, request, url_for

from ls_consensus.errors import InputError
from ls_consensus.records import Json
from ls_consensus.results import Decision
from ls_consensus.service.dashboard.data import DashboardData
from ls_consensus.service.dashboard.replies import json_reply
from ls_consensus.service.snapshots import TaskFilter
from ls_consensus.slots import GoldOrigin

_PAGE_SIZE, _LARGEST_PAGE, _LAST_PAGE = 100, 1000, 10**9
_CHOICES = {"decision": (*get_args(Decision), "none"), "source": get_args(GoldOrigin)}


class Api:
    def __init__(self, data: DashboardData) -> None:
        self._data = data

    def document(self, project_id: int) -> Response:
        """The result document with a page of its tasks."""
        page = self._page(project_id)
        return json_reply(**{**(self._data.snapshots.document(project_id) or {}), **page})

    def tasks(self, project_id: int) -> Response:
        return json_reply(**self._page(project_id))

    def _page(self, project: int) -> Json:
        known = ("page", "page_size", *TaskFilter._fields)
        for name in request.args.keys() - known:
            raise InputError(f"There is no parameter {name!r}. There are: {', '.join(known)}.")
        page, size = _whole("page", 1, _LAST_PAGE), _whole("page_size", _PAGE_SIZE, _LARGEST_PAGE)
        wanted = TaskFilter._make(map(_condition, TaskFilter._fields))
        snapshot = self._data.any_snapshot(project, fresh=True)
        tasks, total = self._data.snapshots.task_results(project, wanted, (page - 1) * size, size)
        following: Json = {**request.args.to_dict(), "page": page + 1}
        status = self._data.status(project)
        return {
            "tasks": tasks,
            "total": total,
            "page": page,
            "page_size": size,
            "next": url_for(".tasks", project_id=project, **following) if page * size < total else None,
            "as_of": snapshot.built,
            "current": snapshot.shows(status.revision) and not status.lag(time.time()),
        }


def _whole(name: str, default: int, most: int) -> int:
    text = request.args.get(name, str(default))
    if not (text.isascii() and text.isdecimal() and len(text) <= 10 and 1 <= int(text) <= most):
        raise InputError(f"{name} takes a whole number from 1 to {most}.")
    return int(text)


def _condition(name: str) -> str | float | None:
    if name not in request.args:
        return None
    if len(request.args.getlist(name)) > 1:
        raise InputError(f"{name} is given more than once.")
    if name in _CHOICES:
        if request.args[name] not in _CHOICES[name]:
            raise InputError(f"{name} takes one of {', '.join(_CHOICES[name])}.")
        return request.args[name]
    number = request.args.get(name, math.nan, type=float)
    if not math.isfinite(number):
        raise InputError(f"{name} takes a number.")
    return number
