"""An export as one download, a file or a folder."""

import io
import zipfile
from collections.abc import Collection
from pathlib import Path

from ls_consensus.errors import InputError
from ls_consensus.report.export.formats import Export
from ls_consensus.report.files import replace_files
from ls_consensus.report.formatting import count


def as_download(export: Export) -> tuple[str, bytes]:
    """A file's name and content. A format with a file for each task comes as a ZIP archive."""
    if export.folder:
        return "gold.zip", _zipped(export)
    [(name, text)] = export.files.items()
    return name, encoded(text)


def save(export: Export, out: Path, inputs: Collection[Path] = ()) -> list[str]:
    """Write to a file, a folder or a .zip, whole or not at all. Returns warnings about what else is there."""
    suffixes = {Path(name).suffix for name in export.files}
    one_file = len(export.files) == 1 and (not export.folder or out.suffix.lower() in suffixes)
    if out.exists() and not (out.is_file() or out.is_dir()):
        raise InputError(f"{out} is a device or a pipe. Leave out --out, and the gold is printed.")
    if out.suffix.lower() == ".zip":
        replace_files(out.parent, {out.name: _zipped(export)}, inputs)
    elif one_file and not out.is_dir():
        replace_files(out.parent, {out.name: encoded(*export.files.values())}, inputs)
    else:
        replace_files(out, {name: encoded(text) for name, text in export.files.items()}, inputs)
        if export.folder and (strays := _strays(export, out, suffixes)):
            return [f"{out} also holds {count(len(strays), 'file')} not of this export, such as {strays[0]}."]
    return []


def encoded(text: str) -> bytes:
    # Half an emoji, which browsers do send, has no UTF-8 form. Its escape is valid in JSON.
    return text.encode(errors="backslashreplace")


def _strays(export: Export, out: Path, suffixes: set[str]) -> list[str]:
    """Such as the file of a task that was done at the last export, and no longer is."""
    written = {out / name for name in export.files}
    found = (path for folder in {path.parent for path in written} for path in folder.iterdir())
    return sorted(path.name for path in found if path.suffix in suffixes and path not in written)


def _zipped(export: Export) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in export.files.items():
            archive.writestr(name, encoded(text))
    return buffer.getvalue()
