"""Timers, alarms and reminders that fall due, and which process rings them."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from sayso_agent.events import Rang
from sayso_agent.locks import file_lock
from sayso_agent.spoken.durations import duration_text
from sayso_agent.spoken.moments import moment_text
from sayso_agent.spoken.repeats import next_after
from sayso_agent.store import Store, StoreError

if TYPE_CHECKING:
    from filelock import BaseFileLock

Ringer = Literal["tray", "terminal"]

_CHECK_S = 1.0  # Other processes set them too, and a sleep would not end with the machine's.
_LATE_S = 90
_DUE = "SELECT * FROM alarms WHERE due <= ? ORDER BY due"

_log = logging.getLogger(__name__)


def timer_name(timer: Any) -> str:
    return f"{timer['label']} timer" if timer["label"] else f"timer for {duration_text(timer['length'])}"


def take_due(store: Store, now: datetime, unrecorded: set[tuple[int, float]] | None = None) -> list[Rang]:
    """Each is given out once, to one process, however many of its times were missed.

    A full disk must not silence one. It is then given out all the same, and kept in `unrecorded` until there is room.
    """
    unrecorded = set() if unrecorded is None else unrecorded
    if not (due := store.rows(_DUE, now.timestamp())):
        return []
    try:
        taken = _record(store, now)
    except StoreError:
        taken = [(0, alarm) for alarm in due]
    fresh = [(id, alarm) for id, alarm in taken if (alarm["id"], alarm["due"]) not in unrecorded]
    unrecorded.update((alarm["id"], alarm["due"]) for id, alarm in fresh if not id)
    return [Rang(id, alarm["kind"], _announcement(alarm, now)) for id, alarm in fresh]


def _record(store: Store, now: datetime) -> list[tuple[int, Any]]:
    """Moves what is due to `rung`, and gives each with its id there."""
    with store.transaction(durable=True):
        due = store.rows(_DUE, now.timestamp())
        for alarm in due:
            if alarm["rule"]:
                start = datetime.fromisoformat(alarm["start"]).replace(tzinfo=now.tzinfo)
                following = next_after(alarm["rule"], start, now).timestamp()
                store.rows("UPDATE alarms SET due = ? WHERE id = ?", following, alarm["id"])
            else:
                store.rows("DELETE FROM alarms WHERE id = ?", alarm["id"])
        query = "INSERT INTO rung (kind, label, length, time) VALUES (?, ?, ?, ?) RETURNING id"
        store.rows("DELETE FROM rung WHERE time < ?", now.timestamp() - 86_400)
        ids = [store.rows(query, a["kind"], a["label"], a["length"], now.timestamp())[0][0] for a in due]
    return list(zip(ids, due, strict=True))


async def keep_watch(store: Store, ringer: Ringer, now: Callable[[], datetime], ring: Callable[[Rang], None]) -> None:
    """Rings until cancelled. A terminal leaves it to the tray app, if that is running."""
    post = _post(store, ringer)
    unrecorded: set[tuple[int, float]] = set()
    try:
        while True:
            wait_s = _CHECK_S
            try:
                if _take(post) and (ringer == "tray" or not _is_manned(store, "tray")):
                    for rang in take_due(store, now(), unrecorded):
                        ring(rang)
                    latest = max((due for _, due in unrecorded), default=0)
                    if (soonest := store.rows("SELECT min(due) FROM alarms WHERE due > ?", latest)[0][0]) is not None:
                        wait_s = min(wait_s, max(0.01, soonest - now().timestamp()))
            except (StoreError, OSError):
                _log.exception("Cannot look for alarms")
            await asyncio.sleep(wait_s)
    finally:
        post.release(force=True)


def will_ring(store: Store) -> bool:
    return _is_manned(store, "tray") or _is_manned(store, "terminal")


def _post(store: Store, ringer: Ringer) -> "BaseFileLock":
    """Not among `Locks`, whose free files are removed, even while somebody is about to take one."""
    return file_lock(store.path.with_name(f"ringer-{ringer}.lock"))


def _take(post: "BaseFileLock") -> bool:
    try:
        if not post.is_locked:
            post.acquire(blocking=False)
    except TimeoutError:
        return False
    return True


def _is_manned(store: Store, ringer: Ringer) -> bool:
    post = _post(store, ringer)
    is_free = _take(post)
    post.release()
    return not is_free


def _announcement(alarm: Any, now: datetime) -> str:
    kind, label = alarm["kind"], alarm["label"]
    text = f"Your {timer_name(alarm)} is done" if kind == "timer" else f"{kind.title()}{': ' * bool(label)}{label}"
    if now.timestamp() - alarm["due"] > _LATE_S:
        text += f" (due {moment_text(datetime.fromtimestamp(alarm['due'], now.tzinfo), now)})"
    return text
