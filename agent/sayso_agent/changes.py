"""Changes to the store and to files that record how to undo themselves, so that no tool has to."""

import hashlib
import os
import shutil
import sqlite3
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from sayso_agent.errors import ToolError
from sayso_agent.store import Store

Row = dict[str, Any]


def changed_since() -> ToolError:
    return ToolError("That cannot be undone, because it has been changed again since.")


class RowChange(Struct, frozen=True, tag="row"):
    table: str
    id: int
    before: Row | None
    after: Row | None

    def revert(self, store: Store) -> None:
        if _substance(_read(store, self.table, self.id)) != _substance(self.after):
            raise changed_since()
        try:
            _write(store, self.table, self.id, self.before)
        except sqlite3.IntegrityError:
            raise changed_since() from None


class FileChange(Struct, frozen=True, tag="file"):
    path: str
    before: bytes | None
    after: str  # Its SHA-256.

    def is_intact(self) -> bool:
        path = Path(self.path)
        return path.resolve() == path and path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.after

    def revert(self, _: Store) -> None:
        if self.before is None:
            Path(self.path).unlink()
        else:
            _replace(Path(self.path), self.before)


class FolderChange(Struct, frozen=True, tag="folder"):
    path: str

    def revert(self, _: Store) -> None:
        Path(self.path).rmdir()


Change = RowChange | FileChange | FolderChange


def revert(store: Store, changes: list[Change]) -> None:
    """Within a transaction. Files cannot be rolled back, so they are checked first and touched last."""
    on_disk = [change for change in changes if not isinstance(change, RowChange)]
    latest = {change.path: change for change in on_disk}
    for change in latest.values():
        if isinstance(change, FileChange):
            is_intact = change.is_intact()
        else:
            is_intact = Path(change.path).is_dir() and all(str(p) in latest for p in Path(change.path).iterdir())
        if not is_intact:
            raise changed_since()
    for each in reversed([*on_disk, *(change for change in changes if isinstance(change, RowChange))]):
        each.revert(store)


class Changes:
    """The changes made by one call. Table and column names come from code, never from a user or a model."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.made: list[Change] = []
        self.save: Callable[[], None] = lambda: None  # Puts `made` safely in the journal.

    def make_folder(self, path: Path) -> None:
        for folder in [*reversed(path.parents), path]:
            if not folder.exists():
                folder.mkdir()
                self.made.append(FolderChange(str(folder)))

    def write_file(self, path: Path, before: bytes | None, content: bytes) -> None:
        if before is not None and not os.access(path, os.W_OK):
            raise ToolError(f"{path.name} is read-only.")
        self.make_folder(path.parent)
        self.made.append(FileChange(str(path), before, hashlib.sha256(content).hexdigest()))
        self.save()
        _replace(path, content)

    def insert(self, table: str, **row: object) -> int:
        after = _insert(self._store, table, row)
        self.made.append(RowChange(table, after["id"], None, after))
        return int(after["id"])

    def update(self, table: str, id: int, **columns: object) -> None:
        before = _read(self._store, table, id)
        self._change(RowChange(table, id, before, {**(before or {}), **columns}))

    def delete(self, table: str, id: int) -> None:
        self._change(RowChange(table, id, _read(self._store, table, id), None))

    def _change(self, change: RowChange) -> None:
        _write(self._store, change.table, change.id, change.after)
        self.made.append(change)


def _replace(path: Path, content: bytes) -> None:
    """All or nothing, whatever befalls the disk or the process."""
    draft = path.with_name(f".sayso-{uuid.uuid4().hex[:8]}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read(store: Store, table: str, id: int) -> Row | None:
    row = store.row(f"SELECT * FROM {table} WHERE id = ?", id)
    return dict(row) if row else None


def _substance(row: Row | None) -> Row | None:
    """That a task has been offered to its owner is no change to it."""
    return row and {name: value for name, value in row.items() if name != "offered"}


def _insert(store: Store, table: str, row: Row) -> Row:
    query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING *"
    return dict(store.rows(query, *row.values())[0])


def _write(store: Store, table: str, id: int, row: Row | None) -> None:
    if row is None:
        store.rows(f"DELETE FROM {table} WHERE id = ?", id)
    elif _read(store, table, id) is None:
        _insert(store, table, row)
    else:
        store.rows(f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in row)} WHERE id = ?", *row.values(), id)
