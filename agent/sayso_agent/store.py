"""The one SQLite file, which several processes share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from sayso_agent.errors import AgentError
from sayso_agent.migrations import MIGRATIONS

_BUSY_S = 10


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
            self._db = sqlite3.connect(path, timeout=_BUSY_S, isolation_level=None)
            self._db.row_factory = sqlite3.Row
            self._db.execute("PRAGMA foreign_keys = ON")
            if self._version() != len(MIGRATIONS):
                self._migrate()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """A `durable` one also survives a power cut, at the cost of waiting for the disk. Never await inside."""
        if self._db.in_transaction:
            yield
            return
        with self._explained():
            self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._db.rollback()

    def fact(self, name: str) -> str | None:
        row = self.row("SELECT value FROM facts WHERE name = ?", name)
        return row[0] if row else None

    def set_fact(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def close(self) -> None:
        self._db.close()

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        # SQLite does not wait its turn to change the journal mode, so processes that start together must.
        with FileLock(f"{self.path}.lock"):
            if self._version() > len(MIGRATIONS):
                raise AgentError("store_too_new", f"{self.path} was written by a newer Sayso.", "Upgrade Sayso.")
            self._db.execute("PRAGMA journal_mode = WAL")
            with self.transaction(durable=True):
                for statement in ";".join(MIGRATIONS[self._version() :]).split(";"):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise AgentError(
                "store_failed",
                f"Sayso's data in {self.path} cannot be used: {error}.",
                "Check that the disk has room and the folder is writable. If the file is damaged, move it aside.",
            ) from error
