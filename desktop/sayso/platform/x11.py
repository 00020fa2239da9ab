"""The connection to X11, and the little of its keyboard extension that python-xlib lacks."""

import select
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import Xlib.threaded  # noqa: F401  # Several threads each have a connection, and the library's caches are shared.
from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError
from Xlib.protocol import rq

from sayso.errors import SaysoError

_CORE_KEYBOARD = 0x100
_STATE_NOTIFY, _GROUP_LOCK = 1 << 2, 1 << 7


def open_display() -> Any:
    try:
        return Display()
    except (DisplayError, OSError, OverflowError) as error:
        raise SaysoError("no_display", "The X11 display does not answer.", "Check DISPLAY.") from error


@contextmanager
def connection() -> Iterator[Any]:
    display = open_display()
    try:
        yield display
    finally:
        with suppress(ConnectionClosedError):
            display.close()


def keys_down(display: Any) -> set[int]:
    keymap = display.query_keymap()
    return {key for key in range(256) if keymap[key // 8] >> key % 8 & 1}


def modifier_keys(display: Any) -> set[int]:
    return {key for keys in display.get_modifier_mapping() for key in keys if key}


def active_window(display: Any) -> Any:
    """None if no window has the focus."""
    named = display.screen().root.get_full_property(display.get_atom("_NET_ACTIVE_WINDOW"), X.AnyPropertyType)
    if named and named.value[0]:
        return display.create_resource_object("window", named.value[0])
    focus = display.get_input_focus().focus
    return None if isinstance(focus, int) else focus


def next_event(display: Any, is_wanted: Callable[[Any], bool], timeout_s: float) -> Any:
    """None if it does not come in time."""
    deadline = time.monotonic() + timeout_s
    display.flush()
    while display.pending_events() or select.select([display], [], [], max(0, deadline - time.monotonic()))[0]:
        if display.pending_events() and is_wanted(event := display.next_event()):
            return event
    return None


def _request(minor: int, *fields: Any) -> Any:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)


def _reply(*fields: Any) -> Any:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


class _UseExtension(rq.ReplyRequest):
    _request = _request(0, rq.Card16("major"), rq.Card16("minor"))
    _reply = _reply(rq.Pad(24))


class _SelectStateEvents(rq.Request):
    _request = _request(1, rq.Card16("device"), rq.Card16("which"), rq.Pad(8), rq.Card16("of"), rq.Card16("wanted"))


class _GetState(rq.ReplyRequest):
    _request = _request(4, rq.Card16("device"), rq.Pad(2))
    _reply = _reply(
        rq.Card8("mods"), rq.Pad(2), rq.Card8("locked_mods"), rq.Card8("group"), rq.Card8("locked_group"), rq.Pad(18)
    )


class _LatchLockState(rq.Request):
    _request = _request(
        5, rq.Card16("device"), rq.Card8("of"), rq.Card8("mods"), rq.Bool("locks_group"), rq.Card8("group"), rq.Pad(6)
    )


class Xkb:
    """A group is one of the layouts that the user switches between."""

    def __init__(self, display: Any) -> None:
        self._display = display
        self._to = {"display": display.display, "opcode": display.query_extension("XKEYBOARD").major_opcode}
        _UseExtension(**self._to, major=1, minor=0)

    def state(self) -> Any:
        return _GetState(**self._to, device=_CORE_KEYBOARD)

    def watch_group(self) -> None:
        _SelectStateEvents(**self._to, device=_CORE_KEYBOARD, which=_STATE_NOTIFY, of=_GROUP_LOCK, wanted=_GROUP_LOCK)

    def lock(self, *, group: int | None = None, caps: bool | None = None) -> None:
        mods: dict[str, Any] = {"of": X.LockMask * (caps is not None), "mods": X.LockMask * bool(caps)}
        _LatchLockState(**self._to, device=_CORE_KEYBOARD, **mods, locks_group=group is not None, group=group or 0)
        self._display.sync()
