"""Everything in the store as open files: Markdown and iCalendar to read, and JSON Lines with every row."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path

import msgspec

from sayso_agent.history import Asked, Closed, Entry, Replied
from sayso_agent.spoken.durations import duration_text
from sayso_agent.spoken.repeats import rule_text
from sayso_agent.store import Store, tables

_JSON_COLUMNS = ("body", "changes", "lesson", "calls")
_AT_ONCE = 500

_decode = msgspec.json.Decoder(Entry).decode


def export(store: Store, folder: Path) -> None:
    """`folder` is empty. The files show one moment, whatever other processes write meanwhile."""
    pages = {
        "lists.md": _lists,
        "notes.md": _notes,
        "reminders.md": _reminders,
        "conversations.md": _conversations,
        "calendar.ics": _calendar,
    }
    (folder / "data").mkdir(mode=0o700)
    with store.transaction(reading=True):
        for name, page in pages.items():
            _write(folder / name, page(store))
        for table in tables(store):
            if table != "said":  # It is only an index of the entries.
                _write(folder / "data" / f"{table}.jsonl", map(_as_json, _every_row(store, table)))


def _write(path: Path, lines: Iterable[str]) -> None:
    ending = "\r\n" if path.suffix == ".ics" else "\n"
    with open(
        path, "x", encoding="utf-8", newline=ending, opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        file.writelines(f"{line}\n" for line in lines)


def _every_row(store: Store, table: str) -> Iterator[dict[str, object]]:
    after = 0
    while rows := store.rows(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?", after, _AT_ONCE):
        yield from (dict(zip(row.keys()[1:], row[1:], strict=True)) for row in rows)
        after = rows[-1][0]


def _as_json(row: dict[str, object]) -> str:
    nested = {name: msgspec.Raw(text) for name in _JSON_COLUMNS if isinstance(text := row.get(name), str) and text}
    return msgspec.json.encode(row | nested).decode()


def _lists(store: Store) -> Iterator[str]:
    yield "# Lists"
    query = "SELECT name, text, ticked FROM lists LEFT JOIN list_items i ON list = lists.id ORDER BY name, i.id"
    for name, items in groupby(store.rows(query), lambda item: item["name"]):
        yield f"\n## {name}\n"
        yield from (f"- [{'x' if item['ticked'] else ' '}] {item['text']}" for item in items if item["text"])


def _notes(store: Store) -> Iterator[str]:
    yield "# Notes"
    yield from (f"\n## {_moment(note['time'])}\n\n{note['text']}" for note in store.rows("SELECT * FROM notes"))


def _reminders(store: Store) -> Iterator[str]:
    yield "# Timers, alarms and reminders\n"
    yield from map(_reminder, store.rows("SELECT * FROM alarms ORDER BY due"))


def _reminder(alarm: sqlite3.Row) -> str:
    when = _moment(alarm["due"]) if alarm["due"] else f"Paused with {duration_text(alarm['remaining'])} left"
    repeat = f", {rule_text(alarm['rule'])}" if alarm["rule"] else ""
    return f"- {when}{repeat} ({alarm['kind']}) {alarm['label']}".rstrip()


def _conversations(store: Store) -> Iterator[str]:
    yield "# Conversations"
    for id, channel in store.rows("SELECT id, channel FROM conversations ORDER BY updated"):
        entries = store.rows("SELECT body FROM entries WHERE conversation = ? ORDER BY id", id)
        yield from [f"\n## {id} ({channel})"] * bool(entries)
        for (body,) in entries:
            match entry := _decode(body):
                case Asked():
                    files = "".join(f" [{attachment.name}]" for attachment in entry.attachments)
                    yield f"\n**You** ({entry.when}): {entry.text}{files}"
                case Replied() | Closed() if entry.text:
                    yield f"\n**Sayso**: {entry.text}"


def _calendar(store: Store) -> Iterator[str]:
    from sayso_agent.calendars.parsing import parse

    events = [text.replace("\r\n", "\n") for (text,) in store.rows("SELECT ics FROM events")]
    yield "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Sayso//EN"
    # Other programs want each zone described, and one event that names it is enough to have that done.
    naming = {zone: text for text in events for zone in re.findall(r";TZID=([^:;]+)", text)}
    if naming:
        calendar = parse("\n".join(naming.values()))
        calendar.add_missing_timezones()
        yield from (line for zone in calendar.timezones for line in zone.to_ical().decode().splitlines())
    yield from (event for text in events for event in re.findall(r"^BEGIN:VEVENT$.*?^END:VEVENT$", text, re.S | re.M))
    yield "END:VCALENDAR"


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().strftime("%Y-%m-%d %H:%M %Z")
