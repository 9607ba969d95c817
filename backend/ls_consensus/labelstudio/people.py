"""The people who have an account on the server."""

from http import HTTPStatus
from typing import NamedTuple

from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.records import Json


class People(NamedTuple):
    names: dict[str, str]  # by id
    emails: dict[str, str]


def read_people(client: Client) -> People | None:
    """None if the token may not list them."""
    try:
        users = {str(user["id"]): user for user in client.call("users.list")}
    except RefusedError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        return None
    emails = {id: user.get("email") or "" for id, user in users.items()}
    return People({id: _name(user) for id, user in users.items()}, emails)


def _name(user: Json) -> str:
    full = f"{user.get('first_name') or ''} {user.get('last_name') or ''}".strip()
    return str(full or user.get("email") or user.get("username") or user["id"])
