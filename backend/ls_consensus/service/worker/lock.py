"""The right to be the one writer: a lock on the store's folder, which needs no space on the disk."""

import os
from contextlib import ExitStack
from pathlib import Path

from filelock import lock_descriptor
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed


def acquire(folder: Path, patience: float = 0) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process keeps it."""
    attempts = Retrying(
        retry=retry_if_result(lambda descriptor: descriptor is None),
        stop=stop_after_delay(patience),
        wait=wait_fixed(0.1),
        retry_error_callback=lambda _: None,
    )
    return attempts(_lock, folder)


def _lock(folder: Path) -> int | None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as unless_locked:
        descriptor = os.open(folder, os.O_RDONLY)
        unless_locked.callback(os.close, descriptor)
        if not lock_descriptor(descriptor, blocking=False):
            return None
        unless_locked.pop_all()
        return descriptor


def still_held(descriptor: int, folder: Path) -> bool:
    """False once the folder has been deleted, since another process could then lock a new one."""
    try:
        return os.path.samestat(os.fstat(descriptor), folder.stat())
    except OSError:
        return False
