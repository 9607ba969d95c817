"""A project's transcription conventions, as its style file states them. kinds/text/style applies them."""

import difflib
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from ls_consensus.charsets import decode_text
from ls_consensus.errors import InputError, LimitError

VERSION = 1
MAX_BYTES = 64 * 1024
MAX_TERM = 100
# Sounds of hesitation only: "mm", "ah" and "uh-huh" can be answers.
FILLERS = {
    "da": ("øh", "øhm"),
    "de": ("äh", "ähm", "öh", "öhm"),
    "en": ("um", "umm", "uh", "uhh", "uhm", "er", "erm"),
    "fr": ("euh", "heu"),
    "it": ("ehm",),
    "nl": ("eh", "ehm", "uh", "uhm"),
}
NUMBER_LANGUAGES = ("da", "de", "en", "es", "fr", "it", "nl", "pt")

_CHOICES = {
    "read": ("verbatim", "clean"),
    "numbers": ("any", "exact", "digits", "words"),
    "spelling": ("any", "exact", "british", "american"),
    "contractions": ("any", "exact"),
}
_LISTS = ("fillers", "omit", "unclear", "glossary")


@dataclass(frozen=True, kw_only=True)
class Style:
    """A project's transcription conventions. docs/style.md describes the file, whose keys these are.

    `Options(style=...)` makes one from a `pathlib.Path`, from the file's text or from a mapping.

    >>> Style.of({"version": 1, "language": "en", "read": "clean"}).read
    'clean'

    Attributes:
        language: A code such as "en". Without it, each task's language is recognised from its words.
        read: "clean" leaves out fillers and stutters, and "verbatim" makes contractions count.
        numbers: "any" lets digits equal words, and "exact" does not. "digits" and "words" also say
            which of them the gold takes.
        spelling: "any" lets British equal American spelling, and "exact" does not. "british" and
            "american" also say which of them the gold takes.
        contractions: "any" lets "don't" equal "do not", and "exact" does not.
        fillers: What a clean read leaves out, in place of the language's own list.
        omit: Further words, phrases and tags to leave out.
        unclear: Further markers for unclear speech. A `*` inside one stands for any text.
        glossary: Names and terms as the gold must write them.
        equivalents: Pairs of what the gold writes and what people may type for it.
    """

    language: str | None = None
    read: str | None = None
    numbers: str = "any"
    spelling: str = "any"
    contractions: str | None = None
    fillers: tuple[str, ...] | None = None
    omit: tuple[str, ...] = ()
    unclear: tuple[str, ...] = ()
    glossary: tuple[str, ...] = ()
    equivalents: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, value: "Style | Path | str | Mapping[str, Any]") -> "Style":
        """Check a style, in whichever form it is given.

        Args:
            value: A file's path, its text, or its settings. A string is never opened as a path,
                because options also arrive over HTTP.

        Raises:
            InputError: It cannot be used. The message has the line and the remedy.
        """
        if isinstance(value, Style):
            return cls.of(value.to_json())
        if isinstance(value, Path):
            return cls._from_text(_read(value), str(value))
        if isinstance(value, str) and "=" in value:
            return cls._from_text(value, "The style")
        if isinstance(value, Mapping):
            _check_size(len(json.dumps(dict(value), ensure_ascii=False, default=str)) // 2, "The style")
            return cls(**_StyleChecker("The style", "").checked(value))
        raise InputError(
            'The style must be given as its settings here, such as {"version": 1, "numbers": "exact"}, not '
            f"as {value!r:.80}. A file is read only from --style, CONSENSUS_STYLE or a pathlib.Path."
        )

    @classmethod
    def _from_text(cls, text: str, name: str) -> Self:
        import tomllib

        _check_size(len(text), name)
        text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
        try:
            settings = tomllib.loads(text + "\n")
        except RecursionError:
            raise InputError(f"{name} nests lists too deeply.") from None
        except ValueError as error:
            cause, _, place = str(error).partition(" (at ")
            line = int(place.split()[1].rstrip(",")) if "line" in place else text.rstrip().count("\n") + 1
            raise InputError(
                f'{name}, line {line}: {cause}. A style is TOML: write name = "value" or name = ["a", "b"], '
                "with straight quotes, and each name once."
            ) from None
        return cls(**_StyleChecker(name, text).checked(settings))

    @property
    def digest(self) -> str:
        """A short hash of the settings, which stands for them in a result's signature."""
        return hashlib.sha256(json.dumps(self.to_json()).encode()).hexdigest()[:12]

    def to_json(self) -> dict[str, Any]:
        """The settings that differ from the defaults, as `Style.of` takes them."""
        settings: dict[str, Any] = {"version": VERSION}
        for setting in fields(self):
            if (value := getattr(self, setting.name)) != setting.default:
                settings[setting.name] = list(value) if isinstance(value, tuple) else value
        if self.equivalents:
            settings["equivalents"] = {form: list(variants) for form, variants in self.equivalents}
        return settings


_SETTINGS = ("version", *(setting.name for setting in fields(Style)))


def _read(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the style file {path!s:.200}: {cause}. Check the path.") from None
    _check_size(len(content), str(path))
    return decode_text(content, str(path)).text


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"{name} is over the limit of {MAX_BYTES // 1024} KiB for a style.")


class _StyleChecker:
    """Turns parsed settings into a Style's fields, and names the line of any that is wrong."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._lines = name, text.split("\n")

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        version = str(given.get("version"))
        if re.fullmatch(r"[0-9]{1,9}", version) and int(version) > VERSION:
            raise self._error("version", f"it has version {version}, and needs a newer ls-consensus")
        settings = {key: self._setting(key, value) for key, value in given.items() if key != "version"}
        if version != str(VERSION):
            raise self._error("version", f"it must begin with version = {VERSION}")
        self._check_language(settings)
        return settings

    def _setting(self, key: str, value: Any) -> Any:
        if key in _LISTS:
            return self._terms(key, value)
        if key == "equivalents":
            return self._equivalents(value)
        word = value.strip().lower() if isinstance(value, str) else ""
        if key == "language":
            if code := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", word):
                return code[1]
            raise self._error(key, f'language takes a code such as "en" or "fr", not {value!r:.80}')
        if key not in _CHOICES:
            near = difflib.get_close_matches(str(key).lower(), _SETTINGS, n=1)
            hint = f"Use {near[0]}" if near else f"The settings are {', '.join(_SETTINGS)}"
            raise self._error(key, f"there is no setting {key!r:.80}. {hint}")
        if word not in _CHOICES[key]:
            raise self._error(key, f"{key} takes one of {', '.join(_CHOICES[key])}, not {value!r:.80}")
        return word

    def _terms(self, key: str, value: Any) -> tuple[str, ...]:
        terms = [value] if isinstance(value, str) else value
        if not isinstance(terms, list | tuple) or not all(isinstance(term, str) for term in terms):
            raise self._error(key, f'{key} takes a list of texts in quotes, such as ["a", "b"]')
        terms = [" ".join(term.split()) for term in terms]
        for term in terms:
            if not term.strip("* -") or len(term) > MAX_TERM or not term.isprintable():
                raise self._error(
                    key, f"each entry of {key} needs 1 to {MAX_TERM} printable characters", term
                )
            if key == "unclear" and (term != term.strip("*") and "*" in term.strip("*")):
                raise self._error(key, "a * stands for any text only inside a marker, as in ((*))", term)
        return tuple(dict.fromkeys(terms))

    def _equivalents(self, table: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
        if not isinstance(table, Mapping):
            raise self._error("equivalents", 'write [equivalents], and under it lines such as okay = ["ok"]')
        written: dict[str, str] = {}
        pairs = []
        for key, value in table.items():
            if key in _SETTINGS:
                raise self._error(key, f"{key} must come before [equivalents]")
            if isinstance(value, Mapping):
                raise self._error(key, "put a form that has a full stop in quotes")
            (form,), variants = self._terms(key, key), self._terms(key, value)
            for term in (form, *variants):
                if (other := written.setdefault(term.casefold(), form)) != form:
                    raise self._error(key, f"{term!r} cannot be written both as {other!r} and as {form!r}")
            pairs.append((form, variants))
        return tuple(sorted(pairs))

    def _check_language(self, settings: Mapping[str, Any]) -> None:
        """Rewriting a word that everybody typed is safe only in a known language."""
        language, clean = settings.get("language"), settings.get("read") == "clean"
        if clean and "fillers" not in settings and language not in FILLERS:
            known = ", ".join(FILLERS)
            raise self._error("read", f"a clean read needs a list of fillers, or a language among {known}")
        if "fillers" in settings and not clean:
            raise self._error("fillers", 'fillers are left out only with read = "clean"; or else use omit')
        if settings.get("numbers") == "digits" and language not in NUMBER_LANGUAGES:
            raise self._error("numbers", f"digits needs a language among {', '.join(NUMBER_LANGUAGES)}")
        if settings.get("spelling") in ("british", "american") and language != "en":
            raise self._error("spelling", 'this spelling needs language = "en"')

    def _error(self, key: str, message: str, term: str | None = None) -> InputError:
        if self._lines == [""]:
            return InputError(f"{self._name}: {message}.")
        names_key = re.compile(rf"""\s*[\["']*{re.escape(key)}["']?\s*[=.\]]""").match
        first = next((number for number, line in enumerate(self._lines) if names_key(line)), 0)
        quoting = (n for n in range(first, len(self._lines)) if f'"{term}"' in self._lines[n])
        return InputError(f"{self._name}, line {next(quoting, first) + 1}: {message}.")
