"""Paths, folders, archives and streams as plain files."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from ls_consensus.charsets import NotTextError, decode_text
from ls_consensus.errors import InputError, LimitError
from ls_consensus.readers import limits
from ls_consensus.records import Problem

STANDARD_INPUT = "standard input"
EXPECTED = "Give a JSON, JSON-MIN, CSV or TSV export, or a table of task, annotator and answer."

# In a folder, only these are opened. Storage sync has written files with no suffix.
_SUFFIXES = ("", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xml", ".gz", ".zip")
_OUR_OUTPUTS = frozenset(("report.html", "result.json", "gold.json", "tasks.csv", "annotators.csv"))
_DAMAGED = (EOFError, zlib.error, zipfile.BadZipFile, OSError, ValueError)


class NotAnExportError(InputError):
    """A sound file that holds no annotations. In a folder it is skipped."""


@dataclass
class File:
    """The bytes of one file, unpacked from any archive."""

    path: PurePath  # through any archive: exports.zip/anna.json
    content: bytes
    named: bool  # by the user, rather than found in a folder or an archive
    workbook: bool = False

    def take_text(self, problems: list[Problem]) -> str:
        """The text, after which the bytes are let go."""
        # Some Windows tools end a file with Ctrl-Z.
        content, self.content = self.content.removesuffix(b"\x1a"), b""
        try:
            decoded = decode_text(content, str(self.path))
        except NotTextError as error:
            raise NotAnExportError(f"{error} {EXPECTED}") from None
        if decoded.is_guessed:
            message = (
                f"{self.path.name} was read as {decoded.encoding}. If its text looks wrong, save it as UTF-8."
            )
            problems.append(Problem("guessed_encoding", message))
        return decoded.text


def files_at(source: str | os.PathLike[str] | IO[Any], unnamed: str = "stream") -> Iterator[File]:
    """Every file in a path, an open stream or "-". Streams are told apart by their names."""
    if not isinstance(source, str | os.PathLike):
        return _unpacked(_from_stream(PurePath(str(getattr(source, "name", unnamed))), source))
    if str(source) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("- reads standard input, but nothing is piped in.")
        return _unpacked(_from_stream(PurePath(STANDARD_INPUT), getattr(sys.stdin, "buffer", sys.stdin)))
    path = Path(source)
    return _in_folder(path) if os.path.isdir(path) else _unpacked(from_path(path))  # noqa: PTH112


def from_path(path: Path, named: bool = True) -> File:
    try:
        if path.is_file():
            _check_size(path, path.stat().st_size)
            return File(path, path.read_bytes(), named)
        with path.open("rb") as pipe:
            return _from_stream(path, pipe)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {str(path)[:200]}: {cause}. Check the path.") from None


def _from_stream(path: PurePath, stream: IO[Any]) -> File:
    buffer = io.BytesIO()
    while chunk := stream.read(limits.MIB):
        buffer.write(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
        _check_size(path, buffer.tell())
    return File(path, buffer.getvalue(), named=True)


def _check_size(path: PurePath, size: int) -> None:
    if size > limits.MAX_BYTES:
        raise LimitError(
            f"{path} is over the limit of {limits.MAX_BYTES // limits.MIB} MiB. Export the project in parts."
        )


def _in_folder(folder: Path) -> Iterator[File]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        ours = _OUR_OUTPUTS if _OUR_OUTPUTS.issubset(names) else ()
        paths += (
            Path(parent, name) for name in sorted(names) if name not in ours and _is_wanted(PurePath(name))
        )
        _check_count(folder, len(paths))
    for path in filter(Path.is_file, paths):
        yield from _unpacked(from_path(path, named=False))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _is_wanted(path: PurePath) -> bool:
    return path.suffix.lower() in _SUFFIXES and not any(_is_hidden(p) for p in path.parts if p != "..")


def _check_count(path: PurePath, count: int) -> None:
    if count > limits.MAX_FILES:
        raise LimitError(f"{path} holds more than the limit of {limits.MAX_FILES:,} files. Use one export.")


class _UnpackLimit:
    """How much one file may unpack to, however many archives it nests."""

    def __init__(self, file: File) -> None:
        self.path = file.path
        self.limit = min(limits.MAX_BYTES, max(limits.FREE_BYTES, limits.MAX_RATIO * len(file.content)))
        self.used = 0

    def spend(self, size: int) -> None:
        self.used += size
        if self.used > self.limit:
            raise LimitError(
                f"{self.path} unpacks to more than {self.limit // limits.MIB} MiB, the limit for an archive "
                "of its size. If it is an export, unpack it first."
            )


def _unpacked(file: File, limit: _UnpackLimit | None = None, depth: int = 0) -> Iterator[File]:
    zipped = file.content.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if not zipped and not file.content.startswith(b"\x1f\x8b"):
        yield file
        return
    if depth == limits.MAX_ARCHIVE_DEPTH:
        raise LimitError(f"{file.path} nests archives deeper than the limit of {depth}. Unpack it first.")
    limit = limit or _UnpackLimit(file)
    try:
        for inner in _unzipped(file, limit) if zipped else [_gunzipped(file, limit)]:
            yield from [inner] if inner.workbook else _unpacked(inner, limit, depth + 1)
    except InputError:
        raise
    except RuntimeError:
        raise InputError(f"{file.path} is encrypted or packed in an unusual way. Unpack it first.") from None
    except _DAMAGED:
        raise InputError(
            f"{file.path} is a cut-short or damaged archive. Download or copy it again."
        ) from None


def _gunzipped(file: File, limit: _UnpackLimit) -> File:
    buffer = io.BytesIO()
    with gzip.open(io.BytesIO(file.content)) as stream:
        while chunk := stream.read(limits.MIB):
            limit.spend(buffer.write(chunk))
    return File(file.path, buffer.getvalue(), file.named)


def _unzipped(file: File, limit: _UnpackLimit) -> Iterator[File]:
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        entries = sorted((e for e in archive.infolist() if not e.is_dir()), key=lambda entry: entry.filename)
        _check_count(file.path, len(entries))
        if any(entry.filename == "xl/workbook.xml" for entry in entries):
            limit.spend(sum(entry.file_size for entry in entries))
            yield File(file.path, file.content, file.named, workbook=True)
            return
        entries = [entry for entry in entries if _is_wanted(PurePath(entry.filename))]
        limit.spend(sum(entry.file_size for entry in entries))
        for entry in entries:
            with archive.open(entry) as stream:
                path = file.path if len(entries) == 1 else file.path / entry.filename.lstrip("/")
                yield File(path, stream.read(entry.file_size + 1), file.named and len(entries) == 1)
