"""People and files taken out of messages and task data."""

from collections.abc import Mapping, Sequence
from typing import Any

import regex

from ls_consensus.records import Project

NOBODY = "(unknown person)"
_ADDRESS = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_WHOLE_WORD = r"(?<![^\W_])(?:{})(?![^\W_])"
# Fields of the task data that say who worked on the task.
_PERSON_FIELD = regex.compile(
    r"(?i)assign(ed|ee)|annotator|labell?er|reviewer|transcriber|worker|(?<![a-z])(rater|coder|owner|checker)"
    r"|user.?(name|id)|ed.?by$"
)
_SHORTEST = 3  # of a name that is looked for inside a longer text


class Scrubber:
    """Knows every name and address of the people in some projects, and the files that these came from."""

    def __init__(self, projects: Sequence[Project], aliases: Mapping[str, str]) -> None:
        known = [(who, who) for who in aliases]
        known += [entry for each in projects for entry in (*each.names.items(), *each.emails.items())]
        self._called: dict[str, list[str]] = {}
        for who, name in known:
            self._called.setdefault(name.casefold(), []).append(aliases[who])
        # "Zelda" and "zq", for Zelda Quill at zq@corp.example.
        parts = {
            part: aliases[who]
            for who, name in known
            for part in (name.partition("@")[0], *name.split())
            if len(part) >= _SHORTEST and not part.isdigit()
        }
        self._aliases = {part.casefold(): alias for part, alias in parts.items()}
        self._aliases |= {name: found[0] for name, found in self._called.items()}
        self._files: dict[str, str] = {}
        for number, path in enumerate(dict.fromkeys(p for each in projects for p in each.paths), 1):
            for start in range(len(steps := path.split("/"))):
                self._files.setdefault("/".join(steps[start:]), f"file {number}")
        names = {name for _, name in known if name and not name.isdigit()}
        numbered = r"(?:(?<=annotator )|(?<=user )|(?<=by ))\d+"
        self._in_message = regex.compile(
            _WHOLE_WORD.format(rf"(?P<file>\L<files>)|(?i:{_ADDRESS}|\L<names>|{numbered})"),
            files=[*filter(None, self._files), "\0"],
            names=[*names, "\0"],
        )
        self._in_data = regex.compile(
            _WHOLE_WORD.format(r"\L<names>"),
            names=[*(name for name in names if len(name) >= _SHORTEST), *parts, "\0"],
        )
        controls = projects[0].controls
        self._shown = {key for control in controls for key in (control.data_key, *control.compared_keys)}
        self._strangers: dict[str, str] = {}

    def people(self, names: Sequence[str]) -> list[str]:
        return [alias for name in names for alias in self._called.get(name.casefold(), [NOBODY])]

    def message(self, text: str) -> str:
        """A bare number is a person only after "annotator", "user" or "by"."""
        return self._in_message.sub(
            lambda found: self._files[found[0]] if found["file"] else self._alias(found), text
        )

    def data(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """What annotators were shown stays as it is, since the answers quote it and count its characters."""
        return {
            name: value if name in self._shown else self._value(name, value) for name, value in data.items()
        }

    def _value(self, field: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._value(name, entry) for name, entry in value.items()}
        if isinstance(value, list):
            return [self._value(field, entry) for entry in value]
        if type(value) in (str, int) and value != "" and _PERSON_FIELD.search(field):
            name = str(value).casefold()
            return self._aliases.get(name) or self._strangers.setdefault(name, f"P{len(self._strangers) + 1}")
        if isinstance(value, str) and not value.startswith("data:"):
            return self._in_data.sub(self._alias, value)
        return value

    def _alias(self, found: regex.Match[str]) -> str:
        return self._aliases.get(found[0].casefold(), found[0] if found[0].isdigit() else NOBODY)
