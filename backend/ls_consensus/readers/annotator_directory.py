"""Who annotated: ids, names and addresses."""

import re
from typing import Any

from ls_consensus.errors import BadAnswerError
from ls_consensus.readers.results import describe

UNNAMED = "unnamed"

# The server writes "First Last address, id".
_USERNAME = re.compile(r"(?:(.*)\s)?([^\s@]+@\S+), \d+")


class AnnotatorDirectory:
    """Collects the names and addresses that annotations reveal, by annotator id."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.emails: dict[str, str] = {}
        self.ids: dict[int | str, str] = {}  # one shared string for each user

    def identify(self, user: Any, username: Any = None) -> str | None:
        """The annotator's id from a user id, an address or a user object; None if none is given."""
        if isinstance(user, dict):
            return self._from_object(user)
        if user is None:
            return None
        if not isinstance(user, int | float | str):
            raise BadAnswerError(f"its user is {describe(user)}, not an id")
        who = str(user).strip().removesuffix(".0" if isinstance(user, float) else "")
        if not who:
            return None
        if isinstance(user, int | str):
            who = self.ids.setdefault(user, who)
        if isinstance(username, str) and (match := _USERNAME.fullmatch(username[:1000].strip())):
            self._learn(who, match[1], match[2])
        return who

    def _from_object(self, user: dict[str, Any]) -> str | None:
        email = user.get("email") if isinstance(user.get("email"), str) else None
        id = user.get("id")
        who = self.identify(id if isinstance(id, int | str) else email)
        if who is not None:
            parts = user.get("first_name"), user.get("last_name")
            self._learn(who, " ".join(part for part in parts if isinstance(part, str)), email)
        return who

    def _learn(self, who: str, name: str | None, email: str | None) -> None:
        if email:
            self.emails[who] = email
        if shown := (name or "").strip() or email:
            self.names[who] = shown


def is_unnamed(annotator: str) -> bool:
    """Whether this is the id that we gave to an annotation without a user."""
    return annotator.rstrip("0123456789") == f"{UNNAMED} "
