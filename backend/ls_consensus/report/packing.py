"""JSON packed for a page: gzip in base64, which is small and can hold no markup."""

import base64
import gzip
from typing import Any, NamedTuple

import ujson

_CHUNK_CHARACTERS = 400_000


class Chunk(NamedTuple):
    first: int  # the position of its first task
    tasks: int
    packed: str


def as_json(value: Any) -> str:
    return ujson.dumps(value, ensure_ascii=False, escape_forward_slashes=False, default=str)


def pack(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()


class Chunks:
    """Tasks' pages, packed a few hundred at a time, so that opening one unpacks little."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._chunks: list[Chunk] = []
        self._waiting: list[str] = []
        self._characters = self._added = 0

    @property
    def full(self) -> bool:
        return self._room <= 0

    def add(self, page: Any) -> None:
        self._waiting.append(as_json(page))
        self._characters += len(self._waiting[-1])
        if self._characters >= _CHUNK_CHARACTERS:
            self._close()

    def within(self, room: int) -> list[Chunk]:
        """As many of the first chunks as fit."""
        self._close()
        kept = []
        for chunk in self._chunks:
            room -= len(chunk.packed)
            if room < 0:
                break
            kept.append(chunk)
        return kept

    def _close(self) -> None:
        if self._waiting:
            packed = pack(f"[{','.join(self._waiting)}]")
            self._chunks.append(Chunk(self._added, len(self._waiting), packed))
            self._added += len(self._waiting)
            self._room -= len(packed)
            self._waiting, self._characters = [], 0
