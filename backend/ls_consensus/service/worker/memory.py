"""An analysis holds its whole project in memory, so large ones take turns."""

import threading
from contextlib import AbstractContextManager, nullcontext

_LARGE = 2000  # tasks
_turn = threading.Lock()


def room_for(tasks: int) -> AbstractContextManager[object]:
    """A small project never waits, since a submit may be waiting for its fit."""
    return _turn if tasks >= _LARGE else nullcontext()
