"""A TextArea's result items as lists of entries."""

from collections.abc import Sequence

from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.text.transcript import is_unspaced
from ls_consensus.records import Control, Item


def decode_entries(items: Sequence[Item], control: Control) -> list[str] | None:
    """A blank box or a wholly empty submission says "nothing here"; no box is no answer."""
    own = [_entries(item) for item in items if item.control == control.name]
    if not own and (items or control.per_region):
        return None
    if len(own) == 1:
        return own[0]
    entries: list[str] = []
    for more in filter(None, own):
        if entries and control.per_region:  # one line, drawn as several regions
            left, right = entries.pop().rstrip(), more[0].lstrip()
            more[0] = left + ("" if is_unspaced(left[-1]) and is_unspaced(right[0]) else " ") + right
        entries += more
    return entries


def _entries(item: Item) -> list[str]:
    text = item.value.get("text")
    entries = text if isinstance(text, list) else [text]
    if len(entries) == 1 and isinstance(entries[0], str):
        return [entries[0]] if entries[0].strip() else []
    # A spreadsheet may have turned a transcript into a number.
    if "text" not in item.value or not all(
        entry is None or type(entry) in (str, int, float) for entry in entries
    ):
        raise BadAnswerError("a TextArea's value needs `text`, holding a string or a list of strings")
    return [str(entry) for entry in entries if entry is not None and str(entry).strip()]
