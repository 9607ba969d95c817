"""A project's options, resolved alike by every writer."""

import difflib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ls_consensus.errors import InputError
from ls_consensus.options import SPECS, Options, given_in, option_name
from ls_consensus.records import Json

if TYPE_CHECKING:
    from ls_consensus.labelstudio.state import ProjectState

NAMES = (*SPECS, "requeue", "budget")


@dataclass(frozen=True)
class SyncOptions:
    """The analysis options, and those that only a writer has."""

    options: Options
    requeue: bool = False
    budget: int | None = None  # of annotations beyond the tasks' original overlap


def parse_sync_options(values: Mapping[str, Any]) -> SyncOptions:
    values = dict(values)
    requeue, budget = values.pop("requeue", None), values.pop("budget", None)
    if requeue not in (None, True, False, "true", "false"):
        raise InputError(f"requeue takes true or false, not {requeue!r}.")
    if budget is not None and not str(budget).isdecimal():
        raise InputError(f"budget takes a whole number from 0 up, not {budget!r}.")
    return SyncOptions(
        Options().updated(values), requeue in (True, "true"), None if budget is None else int(budget)
    )


def parse_extra_params(extra: Any) -> Json:
    """Our options among a backend's extra params, which the settings page stores as text."""
    if isinstance(extra, str):
        try:
            extra = json.loads(extra) if extra.strip() else None
        except (ValueError, RecursionError):
            raise InputError('The extra params must be JSON, such as {"max_annotators": 4}.') from None
    if extra is None:
        return {}
    if not isinstance(extra, dict):
        raise InputError('The extra params must be a JSON object, such as {"max_annotators": 4}.')
    values = {option_name(name): value for name, value in extra.items()}
    # A key unlike any of ours may be meant for something else, but a near miss is a typing error.
    for name in values.keys() - NAMES:
        if near := difflib.get_close_matches(name, NAMES, n=1, cutoff=0.75):
            raise InputError(f"The extra params name {name!r}, which is no option. Did you mean {near[0]}?")
    return {name: value for name, value in values.items() if name in NAMES}


def as_text(values: Json) -> str:
    """Options in one line, with a word in place of a style's whole content."""
    return json.dumps({**values, **({"style": "(stored)"} if "style" in values else {})}, ensure_ascii=False)


def stored_values(state: "ProjectState") -> Json:
    """The options that were chosen for this project."""
    record, backend = state.record, state.our_backend
    extra = parse_extra_params(backend.extra_params) if backend else {}
    return extra if extra and record.in_extra_params else {**record.options, **extra}


def project_values(state: "ProjectState", defaults: Mapping[str, Any] | None = None) -> Json:
    """The project's options over the CONSENSUS_* variables: the service's, where it has a service."""
    if defaults is None:
        defaults = state.record.defaults if state.our_backend else given_in(os.environ)
    return {**defaults, **stored_values(state)}
