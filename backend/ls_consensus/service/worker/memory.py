"""An analysis holds its whole project in memory, so large ones take turns."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE = 2000  # tasks
_large_analysis = threading.Lock()


@contextmanager
def one_large_at_a_time(tasks: int) -> Iterator[None]:
    """A small project never waits, since a submit may be waiting for its fit."""
    if tasks < _LARGE:
        yield
        return
    with _large_analysis:
        try:
            yield
        finally:
            _release_memory()


def _release_memory() -> None:
    gc.collect()  # a rendered template keeps its whole context in a cycle
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # glibc's
        trim(0)
