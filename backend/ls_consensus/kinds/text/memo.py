"""A function's results as a dict, which `map` reads several times faster than it calls an `lru_cache`."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST = 100_000


class _Memo(dict[K, V]):
    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoized(function: Callable[[K], V]) -> Callable[[K], V]:
    """The function, remembering a bounded number of its results."""
    return _Memo(function).__getitem__
