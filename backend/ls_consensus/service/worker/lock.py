"""The right to be the one writer: a lock on an empty file beside the store, which needs no disk space."""

import os
from pathlib import Path

from filelock import FileLock, Timeout

_FILE_NAME = "writer.lock"


class WriterLock:
    """The system releases it when its process ends."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE_NAME
        self._lock = FileLock(self._path)
        self._locked_file: os.stat_result | None = None

    def acquire(self, patience: float = 0) -> bool:
        """False if another holder keeps it for `patience` seconds."""
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._lock.acquire(patience)
        except Timeout:
            return False
        self._locked_file = self._file()
        return True

    def release(self) -> None:
        self._locked_file = None
        self._lock.release()

    def is_free(self) -> bool:
        if free := self.acquire():
            self.release()
        return free

    def still_held(self) -> bool:
        """False once the file has been deleted, since another process could then lock a new one."""
        locked, current = self._locked_file, self._file()
        return locked is not None and current is not None and os.path.samestat(locked, current)

    def _file(self) -> os.stat_result | None:
        try:
            return self._path.stat()
        except OSError:
            return None
