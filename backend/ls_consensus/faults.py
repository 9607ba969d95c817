"""Finding the items that make a whole batch fail."""

from collections.abc import Callable, Iterator, Sequence
from traceback import clear_frames
from typing import TypeVar

T = TypeVar("T")
E = TypeVar("E", bound=Exception)


def find_faults(
    items: Sequence[T], attempt: Callable[[Sequence[T]], object], catch: type[E]
) -> Iterator[tuple[T, E]]:
    """Attempt the items, halving whatever fails, and yield each item that fails alone with its error.

    Once the iterator is exhausted, every other item has been part of exactly one attempt that succeeded.
    """
    try:
        if items:
            attempt(items)
        return
    except catch as error:
        clear_frames(error.__traceback__)  # they may hold a whole analysis
        failure = error
    if len(items) == 1:
        yield items[0], failure
    else:
        yield from find_faults(items[: len(items) // 2], attempt, catch)
        yield from find_faults(items[len(items) // 2 :], attempt, catch)
