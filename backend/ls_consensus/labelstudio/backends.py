"""Our entry among a project's ML backends, and its webhook."""

import json
from http import HTTPStatus

from ls_consensus import marks
from ls_consensus.errors import ServerError
from ls_consensus.labelstudio.addresses import Login, redact
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.state import (
    SHOWN_VERSION,
    Backend,
    ProjectState,
    change_settings,
    read_backends,
    read_fields,
)
from ls_consensus.records import Json


def attach_backend(client: Client, state: ProjectState, url: str, login: Login | None, options: Json) -> bool:
    """Add our backend, or take over the one that is there. False if the server allows it no webhook."""
    old = state.our_backend or next((b for b in state.backends if b.url.rstrip("/") == url), None)
    body: Json = {
        "project": state.id,
        "url": url,
        "title": old.title if old else marks.MODEL_VERSION,
        # As text, which is the only form that the settings page can show and save again.
        "extra_params": json.dumps(options),
        "auth_method": "BASIC_AUTH" if login else "NONE",
    }
    if login:
        body |= {"basic_auth_user": login.user, "basic_auth_pass": login.password}
    try:
        if old:
            client.call("ml.update", old.id, **body)
        else:
            client.call("ml.create", **body)
        if old and old.url.rstrip("/") != url:
            _remove_webhooks(client, state.id, old.url)
        _ensure_webhook(client, state.id, url, login)
    except RefusedError as error:
        if "api/webhooks" in str(error) and "valid URL" in error.detail:
            return False
        if old is None:  # a refused webhook leaves the new backend behind
            for backend in read_backends(client, state.id):
                if backend.url.rstrip("/") == url:
                    detach_backend(client, state.id, backend)
        raise ServerError(redact(_explain(error, url), [login.password] if login else [])) from None
    return True


def detach_backend(client: Client, project: int, backend: Backend) -> None:
    _remove_webhooks(client, project, backend.url)
    client.delete("ml.delete", backend.id)
    # The server does not always clear the project's choice of it.
    chosen = read_fields(client, project, SHOWN_VERSION)[SHOWN_VERSION]
    if chosen == backend.title != marks.MODEL_VERSION:
        change_settings(client, project, **{SHOWN_VERSION: ""})


def versions_of(client: Client, backend: Backend) -> list[str]:
    """What the backend tells the server of itself, which shows where the entry really leads."""
    return list(client.call("ml.list_model_versions", backend.id, relays=True).get("versions") or ())


def revive_webhook(client: Client, state: ProjectState) -> bool:
    """Switch our backend's webhook back on. True if it was off, as a newer server leaves one that fails."""
    backend = state.our_backend
    if backend is None or state.record.stage != "ready":
        return False
    try:
        hooks = _webhooks(client, state.id, backend.url)
        if not hooks or any(hook["is_active"] for hook in hooks):
            return False
        # Unless it names them, a change of a webhook drops its actions.
        client.call("webhooks.update", hooks[0]["id"], is_active=True, actions=hooks[0]["actions"])
    except RefusedError as error:
        if error.is_fault:
            raise
        return False
    return True


def _ensure_webhook(client: Client, project: int, url: str, login: Login | None) -> None:
    # The webhook that the server makes for a backend carries no password.
    headers = {"Authorization": login.for_webhooks().header()} if login else {}
    body: Json = {"headers": headers, "is_active": True, "send_payload": True, "send_for_all_actions": True}
    hooks = _webhooks(client, project, url)
    if not hooks:
        client.call("webhooks.create", project=project, url=f"{url}/webhook", **body)
    elif any(hooks[0][name] != value for name, value in body.items()):
        client.call("webhooks.update", hooks[0]["id"], **body)


def _remove_webhooks(client: Client, project: int, url: str) -> None:
    for hook in _webhooks(client, project, url):
        client.delete("webhooks.delete", hook["id"])


def _webhooks(client: Client, project: int, url: str) -> list[Json]:
    hooks = client.call("webhooks.list", project=project)
    return [
        hook for hook in hooks if hook["project"] == project and hook["url"] == f"{url.rstrip('/')}/webhook"
    ]


def _explain(error: RefusedError, url: str) -> str:
    detail = error.detail
    if error.status == HTTPStatus.FORBIDDEN and ("URL" in detail or "address" in detail):
        return (
            f"Label Studio blocks local and private addresses such as {url}. Restart it with "
            "ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false; the second also lifts that guard "
            "from its other outbound requests, such as imports by URL. "
            "Or use --no-backend, and `sync` from cron."
        )
    if "authentication parameters" in detail or "401 Client Error" in detail:
        return (
            f"The backend at {url} refused the password. Set BASIC_AUTH_USER and BASIC_AUTH_PASS here to "
            "the values that it was started with."
        )
    if "health check failed" in detail or "resolve hostname" in detail:
        return (
            f"Label Studio cannot reach the backend at {url}. Start it with `ls-consensus serve`, and give "
            "--backend-url as the server sees it: inside a container, localhost is that container, and the "
            "backend needs --host 0.0.0.0. Or use --no-backend, and `sync` from cron."
        )
    if "valid ML backend" in detail:
        reason = detail.partition("Reason: ")[2].partition(" Check the ML")[0]
        return f"{url} answers, but not as our backend ({reason}) Check --backend-url, and the backend's log."
    return str(error)
