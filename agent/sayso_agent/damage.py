"""A damaged store is moved to a folder of its own, and every row that can still be read is copied to a new one."""

import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from sayso_agent.errors import AgentError
from sayso_agent.store import UNREADABLE, tables
from sayso_agent.tools.replies import series

_PREFIX = "damaged-"
_ACCOUNT = "README.txt"  # Written last, so a rescue that was cut short is made again.
_MOST_PROBES = 10_000
_PROBES_A_STRIDE = 500  # More than the rows on one page.
_KNOWN_AS = {
    "lists": "lists",
    "list_items": "lists",
    "notes": "notes",
    "alarms": "timers and reminders",
    "events": "calendar",
    "routines": "routines",
    "rules": "approvals",
}


def set_aside(store: Path) -> None:
    folder = Path(tempfile.mkdtemp(prefix=time.strftime(f"{_PREFIX}%Y-%m-%d-"), dir=store.parent))
    try:
        for name in (f"{store.name}-wal", f"{store.name}-shm", store.name):
            with suppress(FileNotFoundError):
                store.with_name(name).rename(folder / name)
    finally:
        with suppress(OSError):  # It is empty if Windows refused, because another process has the files open.
            folder.rmdir()


def copies(store: Path) -> list[Path]:
    """The files that have been set aside."""
    return sorted(store.parent.glob(f"{_PREFIX}*/{store.name}"))


def awaiting_rescue(store: Path) -> Path | None:
    return next((file for file in copies(store) if not file.with_name(_ACCOUNT).exists()), None)


def rescue(damaged: Path, new: sqlite3.Connection) -> list[str] | None:
    """Gives the tables that lost rows, or None if nothing could be read."""
    with closing(sqlite3.connect(f"{damaged.absolute().as_uri()}?mode=ro", uri=True)) as old:
        old.row_factory = sqlite3.Row
        try:
            old.execute("PRAGMA writable_schema = ON")  # Or a file that was cut short would be refused whole.
            readable = tables(old)
        except UNREADABLE:
            return None
        return [table for table in tables(new) if table not in readable or not _copy(table, old, new)]


def account_for(damaged: Path, gaps: list[str] | None) -> AgentError:
    if gaps is None:
        fate = "Nothing in it could be read, so your lists, reminders and history start empty."
    elif gaps:
        names = dict.fromkeys(_KNOWN_AS.get(table, "history") for table in gaps)
        fate = f"What could be read has been rescued, but part of your {series([*names])} is missing."
    else:
        fate = "Everything in it has been rescued."
    message = f"Sayso's data file was damaged, and is now kept as {damaged}. {fate}"
    damaged.with_name(_ACCOUNT).write_text(f"{message}\n", encoding="utf-8")
    remedy = "If you have a backup of sayso.db, quit Sayso and put it back." * (gaps != [])
    return AgentError("store_damaged", message, remedy, retryable=True)


def _copy(table: str, old: sqlite3.Connection, new: sqlite3.Connection) -> bool:
    """Row by row, feeling its way past the pages that cannot be read. Says whether every row was copied."""
    after, probes, is_whole = 0, 0, True
    while probes < _MOST_PROBES:
        try:
            row = old.execute(
                f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1", [after]
            ).fetchone()
        except (*UNREADABLE, MemoryError):  # A damaged length can ask for any amount.
            row = ()
        if row is None:
            break
        if not row or row[0] <= after:
            after, probes, is_whole = after + 2 ** (probes // _PROBES_A_STRIDE), probes + 1, False
            continue
        (after, *values), probes = row, 0
        try:
            new.execute(
                f"INSERT INTO {table} ({', '.join(row.keys()[1:])}) VALUES (?{', ?' * len(values[1:])})", values
            )
        except sqlite3.DatabaseError as error:
            # Unless it is garbled, or what it belongs to was lost, the fault is the new file's.
            if error.sqlite_errorcode & 0xFF not in (
                sqlite3.SQLITE_CONSTRAINT,
                sqlite3.SQLITE_MISMATCH,
                sqlite3.SQLITE_ERROR,
            ):
                raise
            is_whole = False
    return is_whole
