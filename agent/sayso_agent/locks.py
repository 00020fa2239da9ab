"""Named locks that hold across processes. The system frees those of one that dies.

Removing a lock's file while another process has it open would let two hold it, so files are opened and removed only
under one guard, whose own file stays.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_GUARD = "guard"
_POLL_S = 0.05


def file_lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # A cache hit takes no lock, and is spared the import.

    path.parent.mkdir(mode=0o700, exist_ok=True)
    return FileLock(path, mode=0o600)


class Locks:
    def __init__(self, store: Path) -> None:
        self._folder = store.parent / "locks"

    def take(self, name: str) -> Callable[[], None] | None:
        """Gives what releases it, or None if it is held."""
        with self._guard():
            lock = _taken(self._path(name))
        return (lambda: self._release(lock)) if lock else None

    def is_held(self, name: str) -> bool:
        with self._guard():
            return not _remove_if_free(self._path(name))

    @asynccontextmanager
    async def holding(self, name: str) -> AsyncIterator[None]:
        while (release := self.take(name)) is None:
            await asyncio.sleep(_POLL_S)
        try:
            yield
        finally:
            release()

    def _release(self, lock: "BaseFileLock") -> None:
        lock.release()
        with self._guard():
            for path in self._folder.iterdir():  # Those that a crash left go too.
                if path.name != _GUARD:
                    with suppress(OSError):
                        _remove_if_free(path)

    def _path(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode()).hexdigest()[:16]

    def _guard(self) -> "BaseFileLock":
        return file_lock(self._folder / _GUARD)


def _taken(path: Path) -> "BaseFileLock | None":
    lock = file_lock(path)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return None
    return lock


def _remove_if_free(path: Path) -> bool:
    if lock := _taken(path):
        lock.release()
        path.unlink(missing_ok=True)
    return lock is not None
