"""What an admin and simulated annotators do in Label Studio, by the requests that its own pages send.

This shares no code with the backend, so what it reads back is an independent view of the server.
"""

from collections.abc import Iterable, Mapping
from contextlib import closing
from itertools import count
from typing import Any
from uuid import uuid4

import httpx

from examples.server.launcher import ADMIN_TOKEN, PASSWORD

Json = dict[str, Any]

_PAGE_SIZE = 500
_IMPORT_ATTEMPTS = 3


class Account:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.token = token
        self.http = _http(url, {"Authorization": f"Token {token}"})

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        """The JSON reply to a request that must succeed."""
        return _checked(self.http.request(method, path, json=body, params=query or None))


class Admin(Account):
    def __init__(self, url: str, token: str = ADMIN_TOKEN) -> None:
        super().__init__(url, token)
        self._annotators: dict[str, Annotator] = {}

    def create_project(self, config: str, tasks: Iterable[Json] = (), **settings: Any) -> "LiveProject":
        """A project with Label Studio's default settings, except for those given."""
        body = {"title": f"Project {uuid4().hex[:8]}", "label_config": config, **settings}
        project = LiveProject(self, self.call("POST", "/api/projects/", body)["id"])
        project.import_tasks(tasks)
        return project

    def annotator(self, name: str) -> "Annotator":
        if name not in self._annotators:
            email = f"{name}@example.com"
            with closing(_signed_in(self.url, email)) as browser:
                token = _checked(browser.get("/api/current-user/token"))["token"]
            self._annotators[name] = Annotator(self.url, token)
        return self._annotators[name]

    def annotators(self, number: int) -> list["Annotator"]:
        return [self.annotator(f"simulated-{n}") for n in range(1, number + 1)]

    def personal_token(self) -> str:
        """A personal access token. An account gets only one, so it belongs to a new member."""
        return str(self.annotator(f"token-{uuid4().hex[:8]}").call("POST", "/api/token/")["token"])


class LiveProject:
    def __init__(self, admin: Admin, id: int) -> None:
        self.admin = admin
        self.id = id
        self.path = f"/api/projects/{id}/"

    def import_tasks(self, tasks: Iterable[Json]) -> list[int]:
        """Each task is its data, or `{"data": ..., "annotations": ...}`. Gives the new ids."""
        if not (body := list(tasks)):
            return []
        annotations = sum(len(task.get("annotations", ())) for task in body if "data" in task)
        for _ in range(_IMPORT_ATTEMPTS):
            reply = self.admin.call("POST", f"{self.path}import", body, return_task_ids="true")
            if reply["annotation_count"] == annotations:
                return list(reply["task_ids"])
            # When the server meets a locked database it imports again by itself, without the annotations.
            chosen = {"selectedItems": {"all": False, "included": reply["task_ids"]}}
            self.admin.call("POST", "/api/dm/actions", chosen, id="delete_tasks", project=self.id)
        raise RuntimeError(f"the import kept {reply['annotation_count']} of {annotations} annotations")

    def settings(self) -> Json:
        return dict(self.admin.call("GET", self.path))

    def update(self, **settings: Any) -> None:
        self.admin.call("PATCH", self.path, settings)

    def tasks(self) -> list[Json]:
        """All tasks by id, with annotations and predictions. Unlike opening one, this calls no backend."""
        tasks: list[Json] = []
        for page in count(1):
            query = {"project": self.id, "page": page, "page_size": _PAGE_SIZE}
            reply = self.admin.call("GET", "/api/tasks/", fields="all", resolve_uri="false", **query)
            tasks += reply["tasks"]
            if page * _PAGE_SIZE >= reply["total"]:
                break
        return sorted(tasks, key=lambda task: task["id"])

    def task(self, id: int) -> Json:
        return {task["id"]: task for task in self.tasks()}[id]

    def export(self) -> list[Json]:
        """What Export > JSON saves."""
        return list(
            self.admin.call("GET", f"{self.path}export", exportType="JSON", download_all_tasks="true")
        )

    def add_backend(self, url: str, title: str = "Consensus", **fields: Any) -> Json:
        """Connect a backend as the settings page does."""
        return dict(
            self.admin.call("POST", "/api/ml/", {"project": self.id, "url": url, "title": title, **fields})
        )

    def backends(self) -> list[Json]:
        return list(self.admin.call("GET", "/api/ml/", project=self.id))

    def webhooks(self) -> list[Json]:
        return list(self.admin.call("GET", "/api/webhooks/", project=self.id))

    def tabs(self) -> list[Json]:
        return list(self.admin.call("GET", "/api/dm/views/", project=self.id))

    def delete(self) -> None:
        self.admin.call("DELETE", self.path)


class Annotator(Account):
    """A simulated annotator with an account of their own."""

    def __init__(self, url: str, token: str) -> None:
        super().__init__(url, token)
        me = self.call("GET", "/api/current-user/whoami")
        self.id: int = me["id"]
        self.email: str = me["email"]

    def next_task(self, project: LiveProject) -> Json | None:
        """What the labeling stream offers next, with the `predictions` that would pre-fill the form."""
        reply = self.http.post("/api/dm/actions", params={"id": "next_task", "project": project.id}, json={})
        return None if reply.status_code == httpx.codes.NOT_FOUND else dict(_checked(reply))

    def submit(self, task_id: int, result: list[Json], **fields: Any) -> Json:
        return dict(self.call("POST", f"/api/tasks/{task_id}/annotations/", {"result": result, **fields}))

    def skip(self, task_id: int) -> Json:
        return self.submit(task_id, [], was_cancelled=True)

    def edit(self, annotation_id: int, result: list[Json]) -> Json:
        return dict(self.call("PATCH", f"/api/annotations/{annotation_id}/", {"result": result}))

    def delete(self, annotation_id: int) -> None:
        self.call("DELETE", f"/api/annotations/{annotation_id}/")


def _signed_in(url: str, email: str) -> httpx.Client:
    """Sign up, or log in where the account exists. Either form redirects when it accepts."""
    browser = _http(url)
    for form in ("/user/signup/", "/user/login/"):
        browser.get(form)
        fields = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        if browser.post(form, data=fields).is_redirect:
            return browser
    raise RuntimeError(f"{email} could neither sign up nor log in at {url}")


def _http(url: str, headers: Mapping[str, str] | None = None) -> httpx.Client:
    # No idle connections, so that a restart of the server breaks nothing.
    limits = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=url, headers=headers, timeout=300, limits=limits, trust_env=False)


def _checked(reply: httpx.Response) -> Any:
    if not reply.is_success:
        message = f"{reply.request.method} {reply.url.path}: {reply.status_code} {reply.text[:500]}"
        raise httpx.HTTPStatusError(message, request=reply.request, response=reply)
    return reply.json() if reply.content else None
