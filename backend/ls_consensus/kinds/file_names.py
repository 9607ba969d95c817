"""File names for delivered tasks, made from their media's addresses."""

from base64 import urlsafe_b64decode
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote

import regex

from ls_consensus.records import Control, Task

_MOST_BYTES = 150  # of a stem; file systems allow 255 in a name
_DEVICES = regex.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", regex.IGNORECASE)


def media_address(task: Task, control: Control, index: int = -1) -> str | None:
    """What the control's target shows, if that is a linked file. `index` picks one of a list."""
    shown = task.data.get(control.data_key or "")
    if isinstance(shown, list):
        shown = shown[max(index, 0)] if max(index, 0) < len(shown) else None
    if not isinstance(shown, str) or control.target_tag in ("text", "hypertext", "paragraphs"):
        return None
    return None if shown.startswith("data:") else shown


def file_names(sources: Sequence[tuple[str, str | None]]) -> list[PurePosixPath]:
    """A name for each id and address: the media's own where it can be, and unique without its suffix."""
    names = [
        _own_name(address) or PurePosixPath(safe_stem(f"task-{id}").replace(".", "_"))
        for id, address in sources
    ]
    times = Counter(name.stem.casefold() for name in names)
    taken = {stem for stem, count in times.items() if count == 1}
    for place, ((id, _), name) in enumerate(zip(sources, names, strict=True)):
        if times[name.stem.casefold()] > 1:
            stem, number = f"{name.stem}-{safe_stem(id).replace('.', '_')[:20]}", 1
            while (unique := stem + f"-{number}" * (number > 1)).casefold() in taken:
                number += 1
            taken.add(unique.casefold())
            names[place] = PurePosixPath(unique + name.suffix)
    return names


def safe_stem(text: str) -> str:
    """Never a path, a hidden file, an option, a formula or a Windows device."""
    stem = regex.sub(r"[^\w .,()+-]+", "_", text).lstrip(" .+-")
    stem = stem.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip(" .")
    return f"_{stem}" if not stem or _DEVICES.match(stem) else stem


def _own_name(address: str | None) -> PurePosixPath | None:
    if not address:
        return None
    path, _, query = address.partition("?")
    asked = parse_qs(query)
    if "d" in asked and "local-files" in path:
        path = asked["d"][0]
    elif "fileuri" in asked:  # cloud storage, through Label Studio
        try:
            path = urlsafe_b64decode(asked["fileuri"][0] + "==").decode()
        except ValueError:
            path = asked["fileuri"][0]
    else:
        path = unquote(path)
    found = regex.fullmatch(r"(?s)(.+)(\.[A-Za-z0-9]{1,5})", path.replace("\\", "/").rpartition("/")[2])
    return PurePosixPath(safe_stem(found[1]) + found[2]) if found else None


def task_stems(tasks: Sequence[Task], control: Control) -> list[str]:
    """Each task's file name without a suffix."""
    return [name.stem for name in file_names([(str(t.id), media_address(t, control)) for t in tasks])]
