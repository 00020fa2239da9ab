"""Typing on X11. A character that the layout lacks is lent a spare key for a moment, so the clipboard is untouched."""

import asyncio
import re
import time
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from Xlib import XK, X
from Xlib.error import XError
from Xlib.protocol.event import ClientMessage

from sayso.platform.typist import cannot_type, wait_for_keys
from sayso.platform.x11 import Xkb, active_window, connection, keys_down, next_event
from sayso.platform.x11_layout import Stroke, keysym_of, spare_keys, strokes

_TERMINALS = re.compile(r"term|konsole|kitty|alacritty|tilix|ghostty|ptyxis|kgx|rxvt", re.IGNORECASE)
_ANSWER_S = 3
_SETTLE_S = 0.03
_HANDOVER_S = 0.005  # The hotkey gives the keyboard back when this same loop sees the last release.
_UNANSWERING_S = 0.15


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
        # Faked keys have a layout of their own, which shows only once one of them has been pressed.
        _tap(display, *(blank := spare_keys(display)[:1]))
        # That one is never lent, since a slow app would look it up afterwards and find a character.
        spare = [key for key in spare_keys(display) if key not in blank]
        xkb, shift = Xkb(display), display.keysym_to_keycode(XK.XK_Shift_L)
        state = xkb.state()
        known = strokes(display, state.group)
        if not (spare or known.keys() >= set(line)):
            return False
        xkb.lock(caps=False)
        lent: set[int] = set()
        try:
            for run, missing in _runs(line, known, 2 * len(spare)):
                loans = {c: Stroke(spare[at // 2], bool(at % 2), keysym_of(c)) for at, c in enumerate(missing)}
                lent |= {loan.key for loan in loans.values()}
                _lend(display, list(loans.values()))
                for stroke in map((known | loans).__getitem__, run):
                    _tap(display, *[shift] * stroke.is_shifted, stroke.key)
                if loans:
                    _let_app_catch_up(display)
        finally:
            for key in lent:
                display.change_keyboard_mapping(key, [(X.NoSymbol, X.NoSymbol)])
            xkb.lock(caps=bool(state.locked_mods & X.LockMask))
    return True


def _runs(line: str, known: Container[str], room: int) -> Iterator[tuple[str, str]]:
    """Parts of the line, each with those of its characters that need a spare key."""
    run = missing = ""
    for character in line:
        if character not in known and character not in missing:
            if len(missing) == room:
                yield run, missing
                run = missing = ""
            missing += character
        run += character
    yield run, missing


def _lend(display: Any, loans: list[Stroke]) -> None:
    for key in {loan.key for loan in loans}:
        keysyms = [loan.keysym for loan in loans if loan.key == key]
        display.change_keyboard_mapping(key, [(keysyms[0], keysyms[-1])])  # Alone, a capital would come out small.
    if loans:
        _let_app_catch_up(display)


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
