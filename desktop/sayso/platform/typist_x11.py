"""Typing on X11. A character that the layout lacks is lent a spare key for a moment, so the clipboard is untouched."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from Xlib import XK, X
from Xlib.error import XError
from Xlib.protocol.event import ClientMessage

from sayso.platform.typist import cannot_type, wait_for_keys
from sayso.platform.x11 import Xkb, active_window, connection, keys_down, keysym_of, layout, modifier_keys, next_event

_TERMINALS = re.compile(r"term|konsole|kitty|alacritty|tilix|ghostty|ptyxis|kgx|rxvt", re.IGNORECASE)
_ANSWER_S = 3
_SETTLE_S = 0.03
_HANDOVER_S = 0.005  # The hotkey gives the keyboard back when this same loop sees the last release.
_UNANSWERING_S = 0.15
_FIRST_KEYCODE = 9  # Some apps take 8 for no key at all.

Stroke = tuple[int, bool]  # A keycode, and whether with Shift.


class X11Typist:
    async def check(self) -> str:
        with connection() as display:
            _check(display)
        return "Types through X11."

    async def type(self, line: str) -> bool:
        await self._get_ready()
        return await asyncio.to_thread(_type, line)

    async def paste(self) -> None:
        await self._get_ready()
        with connection() as display:
            window, names = active_window(display), ""
            with suppress(XError):
                names = " ".join(window.get_wm_class() or ())
            keysyms = [XK.XK_Control_L, *[XK.XK_Shift_L] * bool(_TERMINALS.search(names))]
            _tap(display, *map(display.keysym_to_keycode, keysyms), display.keysym_to_keycode(XK.XK_v) or 55)

    async def _get_ready(self) -> None:
        with connection() as display:
            _check(display)
            await wait_for_keys(lambda: keys_down(display))
            if not active_window(display):
                raise cannot_type("No window has the focus.", "Click where the words should go first.")
        await asyncio.sleep(_HANDOVER_S)


def _check(display: Any) -> None:
    if not display.has_extension("XTEST"):
        raise cannot_type("This X server lets no program type.", "Switch on its XTEST extension.")


def _type(line: str) -> bool:
    with connection() as display:
        if spare := _spare_keys(display):
            # Faked keys have a layout of their own, which shows only once one of them has been pressed.
            _tap(display, spare[0])
        spare, shift = _spare_keys(display), display.keysym_to_keycode(XK.XK_Shift_L)
        xkb = Xkb(display)
        state = xkb.state()
        strokes = {} if state.group else _strokes(layout(display))  # Only the first group has fixed columns.
        if not (spare or all(keysym_of(character) in strokes for character in line)):
            return False
        xkb.lock(caps=False)
        lent: set[int] = set()
        try:
            for keysyms, missing in _batches(line, strokes, 2 * len(spare)):
                loans = {keysym: (spare[index // 2], bool(index % 2)) for index, keysym in enumerate(missing)}
                for key, index in zip(spare, range(0, len(missing), 2), strict=False):
                    lent.add(key)
                    display.change_keyboard_mapping(key, [(missing[index : index + 2] * 2)[:2]])
                if loans:
                    _let_app_catch_up(display)
                for key, is_shifted in map((strokes | loans).__getitem__, keysyms):
                    _tap(display, *[shift] * is_shifted, key)
                if loans:
                    _let_app_catch_up(display)
        finally:
            for key in lent:
                display.change_keyboard_mapping(key, [(X.NoSymbol, X.NoSymbol)])
            xkb.lock(caps=bool(state.locked_mods & X.LockMask))
    return True


def _spare_keys(display: Any) -> list[int]:
    used = modifier_keys(display)
    return [key for key, row in layout(display).items() if key >= _FIRST_KEYCODE and not any(row) and key not in used]


def _strokes(keys: dict[int, list[int]]) -> dict[int, Stroke]:
    """The lowest keycode wins, since the keys of the main block come first."""
    return {row[level]: (key, bool(level)) for key, row in reversed(keys.items()) for level in (1, 0) if key < 128}


def _batches(line: str, strokes: dict[int, Stroke], room: int) -> Iterator[tuple[list[int], list[int]]]:
    """Runs of keysyms, each with those among them that need a spare key."""
    keysyms: list[int] = []
    missing: list[int] = []
    for keysym in map(keysym_of, line):
        if keysym not in strokes and keysym not in missing:
            if len(missing) == room:
                yield keysyms, missing
                keysyms, missing = [], []
            missing.append(keysym)
        keysyms.append(keysym)
    yield keysyms, missing


def _tap(display: Any, *keys: int) -> None:
    for key in keys:
        display.xtest_fake_input(X.KeyPress, key)
    for key in reversed(keys):
        display.xtest_fake_input(X.KeyRelease, key)
    display.sync()


def _let_app_catch_up(display: Any) -> None:
    """An app looks a key up when it gets round to it, so the keymap must stay until then. A ping queues behind."""
    window, root, ping = active_window(display), display.screen().root, display.get_atom("_NET_WM_PING")
    wait_s = _UNANSWERING_S
    with suppress(XError):
        if window and ping in window.get_wm_protocols():
            root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)  # Toolkits differ.
            stamp = time.monotonic_ns() % 2**31
            data = (32, [ping, stamp, window.id, 0, 0])
            window.send_event(ClientMessage(window=window, client_type=display.get_atom("WM_PROTOCOLS"), data=data))
            next_event(display, lambda e: e.type == X.ClientMessage and list(e.data[1][:2]) == [ping, stamp], _ANSWER_S)
            wait_s = _SETTLE_S  # An input method may be a step behind its app.
    display.sync()
    time.sleep(wait_s)
