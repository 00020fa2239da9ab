"""Changes to the store that record how to undo themselves, so that no tool has to."""

import sqlite3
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
        if _read(store, self.table, self.id) != self.after:
            raise changed_since()
        try:
            _write(store, self.table, self.id, self.before)
        except sqlite3.IntegrityError:
            raise changed_since() from None


Change = RowChange


class Changes:
    """The changes made by one call. Table and column names come from code, never from a user or a model."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.made: list[Change] = []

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


def _read(store: Store, table: str, id: int) -> Row | None:
    row = store.row(f"SELECT * FROM {table} WHERE id = ?", id)
    return dict(row) if row else None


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
