"""The right to be the one writer: a lock on the store's folder, which needs no space on the disk."""

import fcntl
import os
import time
from pathlib import Path


def acquire(folder: Path, patience: float = 0) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process keeps it."""
    deadline = time.monotonic() + patience
    while True:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if not isinstance(error, BlockingIOError):
                raise
        else:
            return descriptor
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.1)


def still_held(descriptor: int, folder: Path) -> bool:
    """False once the folder has been deleted, since another process could then lock a new one."""
    try:
        return os.path.samestat(os.fstat(descriptor), folder.stat())
    except OSError:
        return False
