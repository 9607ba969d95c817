"""The files of `--out`, which are replaced whole or not at all."""

import errno
import os
import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

import regex

from ls_consensus.errors import InputError
from ls_consensus.report.documents import write_document, write_gold
from ls_consensus.report.export.formats import report_texts
from ls_consensus.report.spreadsheets import write_annotators, write_tasks
from ls_consensus.results import Result

Writer = Callable[[Result, TextIO], None]
_MOST_SYNCED = 100  # waiting for the disk on each of thousands of small files takes minutes


def write_outputs(result: Result, directory: str | Path, inputs: Collection[Path] = ()) -> list[Path]:
    contents = {name: partial(each, result) for name, each in _writers(result).items()}
    return replace_files(Path(directory), contents, inputs)


def replace_files(
    directory: Path, contents: Mapping[str, bytes | Callable[[TextIO], None]], inputs: Collection[Path] = ()
) -> list[Path]:
    """Every file is written under a temporary name first, so a failure leaves the earlier set as it was.

    None may be among the `inputs`, the files that were read.
    """
    drafts: dict[Path, Path] = {}
    try:
        for name in contents:
            check_not_read(directory / name, inputs)
        directory.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            path = directory / name
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, f"{name} is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
            _write(drafts[path], content, sync=len(contents) <= _MOST_SYNCED)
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


def check_not_read(path: Path, inputs: Collection[Path]) -> None:
    if path.is_file() and any(os.path.isfile(file) and path.samefile(file) for file in inputs):  # noqa: PTH113
        raise InputError(f"{path} is one of the files to read. Choose another --out.")


def _write(path: Path, content: bytes | Callable[[TextIO], None], sync: bool) -> None:
    # Half an emoji, which browsers do send, has no UTF-8 form. Its escape is valid in JSON.
    with path.open("x", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            content(stream)
        stream.flush()
        if sync:
            os.fsync(stream.fileno())


def _writers(result: Result) -> dict[str, Writer]:
    writers: dict[str, Writer] = {
        "report.html": _write_report,
        "result.json": write_document,
        "gold.json": write_gold,
        "tasks.csv": write_tasks,
        "annotators.csv": write_annotators,
    }
    for suffix, by_control in report_texts(result).items():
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
