"""An analysis holds its whole project in memory, so large ones take turns."""

import ctypes
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE = 2000  # tasks
_turn = threading.Lock()


@contextmanager
def room_for(tasks: int) -> Iterator[None]:
    """A small project never waits, since a submit may be waiting for its fit."""
    if tasks < _LARGE:
        yield
        return
    with _turn:
        try:
            yield
        finally:
            _give_back()


def _give_back() -> None:
    gc.collect()  # a rendered template keeps its whole context in a cycle
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)
