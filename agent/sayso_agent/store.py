"""The one SQLite file, which several processes share."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sayso_agent.errors import AgentError
from sayso_agent.locks import file_lock
from sayso_agent.migrations import MIGRATIONS

_BUSY_S = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DAMAGE_WITH_NO_CODE = ("Could not decode to UTF-8", "unsupported file format")
_VERSIONS = range(2**24)  # Any other is noise, and no newer Sayso's.
UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)  # SQLite's error may quote bytes that are not text.


class StoreError(AgentError):
    """The store could not be read or written."""


class Store:
    def __init__(self, path: Path, report: Callable[[AgentError], None] | None = None) -> None:
        """A damaged file is set aside only if there is somebody to `report` that to. The store can then be used."""
        self.path, self._report = path, report
        self._is_in_transaction = False
        try:
            self._open()
        except (*UNREADABLE, OSError) as error:
            self._recover(error)

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            if not self._is_in_transaction:
                self._follow()
            return self._db.execute(query, values).fetchall()
        except sqlite3.IntegrityError:
            raise
        except (*UNREADABLE, OSError) as error:
            self._recover(error)
            raise _interrupted() from error

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    @contextmanager
    def transaction(self, *, durable: bool = False, reading: bool = False) -> Iterator[None]:
        """A `durable` one also survives a power cut, at the cost of waiting for the disk. Never await inside.

        One that is only `reading` sees the store as it was at one moment, and holds up nobody.
        """
        if self._is_in_transaction:
            yield
            return
        self.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._is_in_transaction = True
        try:
            self.rows("BEGIN" if reading else "BEGIN IMMEDIATE")
            yield
            self.rows("COMMIT")
        finally:
            self._is_in_transaction = False
            with suppress(sqlite3.ProgrammingError):  # Damage has closed it.
                self._db.rollback()
        if _identity(self.path) != self._identity:  # It may have come too late to be rescued.
            raise _interrupted()

    def fact(self, name: str) -> str | None:
        row = self.row("SELECT value FROM facts WHERE name = ?", name)
        return row[0] if row else None

    def set_fact(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def close(self) -> None:
        self._db.close()

    def _follow(self) -> None:
        """Another process may have set the file aside, and what was then written to it would be lost."""
        if self._identity is None or _identity(self.path) != self._identity:
            self._db.close()
            self._open()

    def _open(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        elif self.path.stat().st_mode & 0o077:  # As a copy from a backup often is.
            with suppress(OSError):
                self.path.chmod(0o600)
        self._identity, self._opened = None, _identity(self.path)
        self._db = sqlite3.connect(self.path, timeout=_BUSY_S, isolation_level=None)
        self._db.row_factory = sqlite3.Row
        self._db.execute("PRAGMA foreign_keys = ON")
        news = self._migrate() if self._version() != len(MIGRATIONS) else None
        self._db.execute("PRAGMA synchronous = NORMAL")  # It also reads the schema, and so meets any damage there.
        self._identity = self._opened
        if news and self._report:
            self._report(news)

    def _version(self) -> int:
        if (version := int(self._db.execute("PRAGMA user_version").fetchone()[0])) not in _VERSIONS:
            raise sqlite3.DatabaseError("unsupported file format")
        return version

    def _migrate(self) -> AgentError | None:
        """A new file begins with what can be read of a damaged one."""
        from sayso_agent import damage

        # SQLite does not wait its turn to change the journal mode, so processes that start together must.
        with file_lock(Path(f"{self.path}.lock")):
            if (version := self._version()) > len(MIGRATIONS):
                raise StoreError("store_too_new", f"{self.path} was written by a newer Sayso.", "Upgrade Sayso.")
            self._db.execute("PRAGMA journal_mode = WAL")
            aside = None if version else damage.awaiting_rescue(self.path)
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                for statement in ";".join(MIGRATIONS[version:]).split(";"):
                    self._db.execute(statement)
                gaps = damage.rescue(aside, self._db) if aside else None
                self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            return damage.account_for(aside, gaps) if aside else None

    def _recover(self, error: Exception) -> None:
        """Raises, unless the error was damage and the store is now sound."""
        if not _is_damage(error) or self._report is None:
            raise _explained(self.path, error) from error
        from sayso_agent import damage

        self._identity = None
        try:
            self._db.close()
            with file_lock(Path(f"{self.path}.lock")):
                if _identity(self.path) == self._opened:  # Or else another process was first.
                    damage.set_aside(self.path)
            self._open()
        except (*UNREADABLE, OSError) as second:
            message = f"Sayso's data in {self.path} is damaged, and could not be rescued: {second}."
            remedy = "Quit every other Sayso, check that the disk has room, and start Sayso again."
            raise StoreError("store_failed", message, remedy) from second


def tables(db: sqlite3.Connection | Store) -> list[str]:
    """In the order of their making, without those in which SQLite keeps its own books."""
    query = """SELECT name FROM sqlite_master
        WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'said_*' ORDER BY rowid"""
    return [row[0] for row in (db.rows(query) if isinstance(db, Store) else db.execute(query))]


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _is_damage(error: Exception) -> bool:
    return (
        _code(error) in _DAMAGE or isinstance(error, UnicodeDecodeError) or str(error).startswith(_DAMAGE_WITH_NO_CODE)
    )


def _interrupted() -> StoreError:
    message = "Sayso's data had to be rescued from a damaged file, so this was not finished."
    return StoreError("store_damaged", message, "Check whether it was done, and if not, ask again.", retryable=True)


def _explained(path: Path, error: Exception) -> StoreError:
    if _code(error) == sqlite3.SQLITE_BUSY:
        message = f"Another program has kept {path} locked for {_BUSY_S} s."
        return StoreError("store_failed", message, "Close it, or try again.", retryable=True)
    remedy = "Check that the disk has room and the folder is writable."
    return StoreError("store_failed", f"Sayso's data in {path} cannot be used: {error}.", remedy)
