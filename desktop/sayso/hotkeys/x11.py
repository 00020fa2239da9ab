"""Hotkeys on X11, by grabbing them, so that the focused app never sees the chord."""

import asyncio
from collections.abc import Callable
from typing import Any

from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import BadAccess, CatchError, ConnectionClosedError

from sayso.errors import SaysoError
from sayso.hotkeys.keyboard import OnKey

_MODIFIERS = {"shift": X.ShiftMask, "ctrl": X.ControlMask, "alt": X.Mod1Mask, "super": X.Mod4Mask}
_MODIFIERS |= {"control": X.ControlMask, "win": X.Mod4Mask, "meta": X.Mod4Mask}
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)  # A grab is exact, so CapsLock and NumLock count.
# Where the letters lie on a US keyboard, for layouts that have no Latin ones.
_US_KEYS = {
    letter: first + offset
    for first, row in ((24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm"))
    for offset, letter in enumerate(row)
}


class X11Keyboard:
    def __init__(self) -> None:
        self._display = Display()
        self._root = self._display.screen().root
        self._chords: dict[str, OnKey] = {}
        self._grabs: dict[tuple[int, int], OnKey] = {}
        self._down: dict[int, OnKey] = {}
        self._on_escape: Callable[[], None] | None = None
        self._loop = asyncio.get_running_loop()
        self._descriptor = self._display.fileno()
        self._loop.add_reader(self._descriptor, self._drain)

    def bind(self, chord: str, on_key: OnKey) -> None:
        key = self._parse(chord)
        if not self._grab(*key):
            message = f"Another program already uses {chord}."
            raise SaysoError("no_hotkey", message, "Free it there, or set talk_key or window_key in settings.toml.")
        self._chords[chord] = self._grabs[key] = on_key

    def on_escape(self, action: Callable[[], None] | None) -> None:
        self._on_escape = action
        (self._grab if action else self._ungrab)(self._keycode("Escape"), 0)

    def close(self) -> None:
        self._loop.remove_reader(self._descriptor)

    def _parse(self, chord: str) -> tuple[int, int]:
        *modifiers, key = (part.strip().lower() for part in chord.split("+"))
        keycode = self._keycode(key)
        takes_typing = (len(key) == 1 or key == "space") and set(modifiers) <= {"shift"}
        if not keycode or takes_typing or not set(modifiers) <= set(_MODIFIERS):
            remedy = "Write it like Alt+M, Ctrl+Shift+Space or F9."
            raise SaysoError("bad_settings", f"“{chord}” cannot be used as a hotkey.", remedy)
        return keycode, sum({_MODIFIERS[name] for name in modifiers})

    def _keycode(self, key: str) -> int:
        keysym = XK.string_to_keysym(key) or XK.string_to_keysym(key.title()) or (ord(key) if len(key) == 1 else 0)
        return (keysym and self._display.keysym_to_keycode(keysym)) or _US_KEYS.get(key, 0)

    def _grab(self, keycode: int, mask: int) -> bool:
        refusal = CatchError(BadAccess)
        for lock in _LOCKS:
            self._root.grab_key(keycode, mask | lock, False, X.GrabModeAsync, X.GrabModeAsync, onerror=refusal)
        self._sync()
        return refusal.get_error() is None

    def _ungrab(self, keycode: int, mask: int) -> None:
        for lock in _LOCKS:
            self._root.ungrab_key(keycode, mask | lock)
        self._sync()

    def _sync(self) -> None:
        self._display.sync()
        self._loop.call_soon(self._drain)  # Events that came with the reply will not wake the reader.

    def _drain(self) -> None:
        try:
            while self._display.pending_events():
                self._handle(self._display.next_event())
        except ConnectionClosedError:
            self.close()

    def _handle(self, event: Any) -> None:
        if event.type == X.MappingNotify:
            self._display.refresh_keyboard_mapping(event)
            self._follow_layout()
        elif event.type == X.KeyPress and self._on_escape and event.detail == self._keycode("Escape"):
            self._on_escape()
        elif event.type == X.KeyPress and event.detail not in self._down:
            if on_key := self._grabs.get((event.detail, event.state & sum(set(_MODIFIERS.values())))):
                self._down[event.detail] = on_key
                on_key(True, event.time / 1000)
        # Auto-repeat sends releases too, but the key stays down in the keymap.
        elif event.type == X.KeyRelease and event.detail in self._down and not self._is_down(event.detail):
            self._down.pop(event.detail)(False, event.time / 1000)

    def _is_down(self, keycode: int) -> bool:
        return bool(self._display.query_keymap()[keycode // 8] >> keycode % 8 & 1)

    def _follow_layout(self) -> None:
        wanted = {self._parse(chord): on_key for chord, on_key in self._chords.items()}
        for key in self._grabs.keys() - wanted.keys():
            self._ungrab(*key)
        for key in wanted.keys() - self._grabs.keys():
            self._grab(*key)
        self._grabs = wanted
