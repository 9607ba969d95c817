"""The files of `--out`, which are replaced whole or not at all."""

import errno
import os
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

import regex

from ls_consensus.errors import InputError
from ls_consensus.report.documents import write_document, write_gold
from ls_consensus.report.spreadsheets import write_annotators, write_tasks
from ls_consensus.results import Result

Writer = Callable[[Result, TextIO], None]


def write_outputs(result: Result, directory: str | Path) -> list[Path]:
    """Every file is written under a temporary name first, so a failure leaves the earlier set as it was."""
    directory = Path(directory)
    drafts: dict[Path, Path] = {}
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, writer in _writers(result).items():
            path = directory / name
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, f"{name} is a folder")
            drafts[path] = directory / f".{name}.{secrets.token_hex(4)}.tmp"
            _write(drafts[path], writer, result)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write to {directory}: {cause}. Choose another --out.") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return list(drafts)


def _write(path: Path, writer: Writer, result: Result) -> None:
    # Half an emoji, which browsers do send, has no UTF-8 form. Its escape is valid in JSON.
    with path.open("x", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer(result, stream)
        stream.flush()
        os.fsync(stream.fileno())


def _writers(result: Result) -> dict[str, Writer]:
    writers: dict[str, Writer] = {
        "report.html": _write_report,
        "result.json": write_document,
        "gold.json": write_gold,
        "tasks.csv": write_tasks,
        "annotators.csv": write_annotators,
    }
    texts: dict[str, dict[str, str]] = {}  # by suffix and control
    for name, control in result.controls.items():
        for suffix, export in control.kind.formats.items():
            if text := export([c for task in result.tasks for c in task.consensuses.get(control.kind, ())]):
                texts.setdefault(suffix, {})[name] = text
    for suffix, by_control in texts.items():
        for name, text in by_control.items():
            file = f"gold.{suffix}" if len(by_control) == 1 else _file_name(name, suffix, writers)
            writers[file] = partial(_write_text, text)
    return writers


def _file_name(control: str, suffix: str, taken: Collection[str]) -> str:
    """A control's name may hold slashes, or differ from another's only in case."""
    stem = "gold." + regex.sub(r"[^\w-]+", "_", control)[:50]
    while f"{stem}.{suffix}".casefold() in map(str.casefold, taken):
        stem += "_"
    return f"{stem}.{suffix}"


def _write_text(text: str, result: Result, stream: TextIO) -> None:
    stream.write(text)


def _write_report(result: Result, stream: TextIO) -> None:
    from ls_consensus.report.html import render_report

    stream.write(render_report(result))
