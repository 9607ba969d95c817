"""Checking a project and setting it up. Running it again changes only what differs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ls_consensus import marks
from ls_consensus.analysis.controls import supported_controls
from ls_consensus.errors import InputError, ServerError
from ls_consensus.labelstudio.addresses import NO_SERVER, Login
from ls_consensus.labelstudio.backends import attach_backend, detach_backend, versions_of
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.disconnect import restore_prefill
from ls_consensus.labelstudio.own_items import overlap_mark
from ls_consensus.labelstudio.people import read_people
from ls_consensus.labelstudio.state import (
    COHORT,
    OVERLAP,
    PREFILL,
    SHOWN_VERSION,
    ProjectState,
    change_settings,
    migrated,
    read_state,
)
from ls_consensus.labelstudio.stored_settings import delete_settings, save_settings
from ls_consensus.labelstudio.sync_options import SyncOptions, as_text, parse_sync_options, stored_values
from ls_consensus.labelstudio.tabs import TABS, add_tabs
from ls_consensus.labelstudio.tasks import scan
from ls_consensus.labelstudio.writeback.requeue import original_overlap
from ls_consensus.options import flag
from ls_consensus.readers.config import parse_config
from ls_consensus.records import Json

Say = Callable[[str], None]


@dataclass(frozen=True)
class ConnectRequest:
    """What the user asked of `connect`."""

    default_url: str
    backend_url: str | None = None  # otherwise the one that the project has, or the default
    no_backend: bool = False
    login: Login | None = None
    overlap: int | None = None
    options: Json = field(default_factory=dict)
    defaults: Json = field(default_factory=dict)  # for options that the project has not chosen
    reset_options: bool = False


def connect(client: Client, project: int, request: ConnectRequest, say: Say) -> None:
    state = read_state(client, project)
    options = _options(state, request)
    sync_options = parse_sync_options(options)
    if request.options.get("budget") is not None and not sync_options.requeue:
        raise InputError("--budget limits what --requeue spends, so it needs --requeue too.")
    controls = supported_controls(parse_config(state.config), sync_options.options)
    found = ", ".join(f"{control.name} ({control.tag})" for control in controls)
    say(f"Project {project}, {state.settings['title']!r}, has these controls for us: {found}.")
    state = migrated(client, state)
    setup = _Setup(client, state)
    try:
        setup.note(stage="connecting")
        told = [setup.stop_prefill(), *setup.attach(request, options)]
    except ServerError:
        with suppress(ServerError):
            setup.undo(state)
        raise
    for line in told:
        say(line)
    setup.note(options=options, in_extra_params=not request.no_backend)
    say(f"Options: {as_text(options)}." if options else "Options: the defaults.")
    for warning in _unknown_people(client, sync_options):
        say(warning)
    if setup.state.prefill and {"all", setup.state.shown_version} & set(sync_options.options.models):
        say(
            f"Warning: pre-fill shows {setup.state.shown_version!r}, so people will correct its draft. "
            "A model counts for more as a witness that they have not seen: turn pre-fill off for that."
        )
    setup.set_overlap(request.overlap)
    say(_overlap_advice(setup.state, sync_options))
    for tab in add_tabs(client, setup.state):
        setup.note(tabs=[*setup.state.record.tabs, tab])
    say(_storage_advice(setup.state))
    say(f"The Data Manager has the tabs {' and '.join(map(repr, TABS))}.")
    setup.note(stage="ready")
    setup.announce()


class _Setup:
    """Each setting's original value is on the server before the setting changes."""

    def __init__(self, client: Client, state: ProjectState) -> None:
        self.client = client
        self.state = state

    def note(self, **entries: Any) -> None:
        record = save_settings(self.client, self.state.id, replace(self.state.record, **entries))
        self.state = replace(self.state, record=record)

    def reread(self) -> None:
        self.state = read_state(self.client, self.state.id, self.state)

    def remember(self, **changed: Any) -> None:
        record = self.state.record
        original = {name: self.state.settings[name] for name in changed} | record.original
        self.note(original=original, changed=record.changed | changed)

    def stop_prefill(self) -> str:
        state = self.state
        # With no version chosen, the server would choose our backend as soon as it is added.
        if state.prefill and (state.leaks or not state.shown_version):
            self.remember(**{PREFILL: False, SHOWN_VERSION: marks.MODEL_VERSION})
            change_settings(self.client, state.id, **{PREFILL: False})
            self.reread()
            return (
                "Turned off pre-fill ('Use predictions to prelabel tasks'): it would show each annotator "
                "the consensus of those before them."
            )
        if state.prefill:
            return f"Left pre-fill on: it shows {state.shown_version!r}, not our prediction."
        if not state.shown_version:
            self.remember(**{SHOWN_VERSION: marks.MODEL_VERSION})
        return "Pre-fill is off, so annotators do not see our prediction in the labeling stream."

    def attach(self, request: ConnectRequest, options: Json) -> list[str]:
        old = self.state.our_backend
        url = request.backend_url or (old.url.rstrip("/") if old else request.default_url)
        if request.no_backend:
            told = [f"No backend: run `ls-consensus sync --project {self.state.id}` from cron."]
            if old:
                detach_backend(self.client, self.state.id, old)
                told.insert(0, f"Removed our backend at {old.url}, and its webhook.")
            self.reread()
            return told
        has_webhook = attach_backend(self.client, self.state, url, request.login, options)
        self.reread()
        told = [f"Connected the backend at {url}{', with its webhook' if has_webhook else ''}."]
        if not has_webhook:
            told.append(
                "Warning: Label Studio refuses webhooks to a host name without a dot or with an underscore, "
                "so changes will show only at the next catch-up. For updates at once, give the backend a "
                "name such as consensus.internal, and run this again with that in --backend-url."
            )
        with suppress(RefusedError):
            if (ours := self.state.our_backend) and NO_SERVER in versions_of(self.client, ours):
                told.append(
                    "Warning: that backend was started without LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY, "
                    "so it can write nothing. Restart it with both."
                )
        if not self.state.backends[0].looks_ours:
            told.append(
                f"'Retrieve predictions' asks only the first backend, {self.state.backends[0].title!r}."
            )
        return told

    def set_overlap(self, overlap: int | None) -> None:
        if overlap is None:
            return
        project, settings = self.state.id, self.state.settings
        if OVERLAP not in self.state.record.original:
            odd = {str(id): n for id, n in self._overlaps().items() if n != settings[OVERLAP]}
            if overlap == settings[OVERLAP] and not odd:
                return
            self.note(odd_overlaps=odd)
        self.remember(**{OVERLAP: overlap})
        change_settings(self.client, project, **{OVERLAP: overlap})
        # The server passes over tasks at 1 when others are higher, unless all start from 1.
        if settings[COHORT] == 100 and set(self._overlaps().values()) - {overlap}:
            for step in (2, 1) if overlap == 1 else (1, overlap):
                change_settings(self.client, project, **{OVERLAP: step})
        self.reread()

    def announce(self) -> None:
        """Any change of the project sends a webhook, at which the service reads its settings again."""
        backend = self.state.our_backend
        if backend is not None:
            # Our version fills the Data Manager's score column. The server takes a backend's title for one.
            named = self.state.lacks_our_version and backend.title == marks.MODEL_VERSION
            change_settings(self.client, self.state.id, **({SHOWN_VERSION: backend.title} if named else {}))

    def undo(self, before: ProjectState) -> None:
        if before.record.location is None or not before.record.changed:
            self.reread()
            restore_prefill(self.client, self.state)
        if before.record.location is None:
            delete_settings(self.client, self.state.id)
        else:
            self.note(stage=before.record.stage)

    def _overlaps(self) -> dict[int, int]:
        """Each task's overlap, as it would be without requeueing."""
        pages = scan(self.client, self.state.id, fields=("id", "overlap", "meta"))
        tasks = (task for page in pages for task in page)
        return {t["id"]: original_overlap(t["overlap"], overlap_mark(t), self.state) for t in tasks}


def _options(state: ProjectState, request: ConnectRequest) -> Json:
    """What was given, over what the project has. Values are kept in their parsed form."""
    try:
        values = {
            **request.defaults,
            **({} if request.reset_options else stored_values(state)),
            **request.options,
        }
    except InputError as error:
        raise InputError(f"{error} Use --reset-options to start again from the defaults.") from None
    parsed = parse_sync_options({**state.record.defaults, **values}).options.to_json()
    return {name: parsed.get(name, value) for name, value in values.items() if value is not None}


def _unknown_people(client: Client, sync_options: SyncOptions) -> list[str]:
    """A warning for each person whom an option names and who has no account on the server."""
    named = {
        "reviewers": sync_options.options.reviewers,
        "exclude_annotator": sync_options.options.exclude_annotator,
    }
    if not any(named.values()) or (people := read_people(client)) is None:
        return []
    known = {called.casefold() for names in people for pair in names.items() for called in pair}
    return [
        f"Warning: {flag(option)} names {name!r}, but nobody on the server has that id, name or address."
        for option, names in named.items()
        for name in names
        if name.casefold() not in known
    ]


def _storage_advice(state: ProjectState) -> str:
    location = state.record.location
    place = "a webhook that is switched off, under Settings > Webhooks"
    if location is not None and location.sort == "project":
        place = f"an empty project, number {location.id}, since the server refuses a webhook to hold them"
    return f"Options and original settings are kept in {place}. `disconnect` removes it."


def _overlap_advice(state: ProjectState, sync_options: SyncOptions) -> str:
    overlap, least = state.settings[OVERLAP], sync_options.options.min_annotators
    told = f"Overlap: each task goes to {'one person' if overlap == 1 else f'{overlap} people'}"
    if state.settings[COHORT] < 100:
        told += f" (on {state.settings[COHORT]}% of tasks)"
    if sync_options.requeue:
        limit = (
            ""
            if sync_options.budget is None
            else f", within a budget of {sync_options.budget} extra annotations"
        )
        return f"{told} at first. One that needs more is requeued{limit}, and a settled one closes early."
    if overlap < least:
        return (
            f"{told}, too few for a consensus, and the settings page cannot change that. "
            f"Run this again with --overlap {max(least, 3)}, or with --requeue."
        )
    if overlap > (most := sync_options.options.max_annotators):
        return f"{told}, although no task is flagged for more than {most} (--max-annotators)."
    return f"{told}."
