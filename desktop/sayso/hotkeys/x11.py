"""Hotkeys on X11, by grabbing them, so that the focused app never sees the chord."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from Xlib import XK, X
from Xlib.error import BadAccess, CatchError, ConnectionClosedError

from sayso.hotkeys.chords import Chord, Shortcut
from sayso.hotkeys.keyboard import Binding, Chords, OnKey, absent, taken
from sayso.hotkeys.x11_layout_switch import MASKS, LayoutSwitch
from sayso.platform.x11 import keys_down, modifier_keys, open_display

_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)  # A grab is exact, so CapsLock and NumLock count.
# Where the letters lie on a US keyboard, for layouts that have no Latin ones.
_US_KEYS = {
    letter: first + offset
    for first, row in ((24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm"))
    for offset, letter in enumerate(row)
}

Grab = tuple[int, int]  # A keycode, and a mask of modifiers.


class X11Keyboard:
    def __init__(self) -> None:
        self._display = open_display()
        self._root = self._display.screen().root
        self._chords: dict[Shortcut, Chord] = {}
        self._grabs: dict[Grab, Shortcut] = {}
        self._down: dict[int, Shortcut] = {}
        self._has_keyboard = self._is_closed = False
        self._on_key: OnKey = lambda *_: None
        self._on_escape: Callable[[], None] | None = None
        self._switch = LayoutSwitch(self._regrab)
        self._loop = asyncio.get_running_loop()
        self._descriptor = self._display.fileno()
        self._loop.add_reader(self._descriptor, self._drain)

    async def bind(self, chords: Chords, on_key: OnKey) -> dict[Shortcut, Binding]:
        self._on_key = on_key
        return {shortcut: self._bind(shortcut, chord) for shortcut, chord in chords.items()}

    def on_escape(self, action: Callable[[], None] | None) -> None:
        self._on_escape = action
        if not self._is_closed:
            (self._grab if action else self._ungrab)(self._keycode("Escape"), 0)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._loop.remove_reader(self._descriptor)
            self._switch.close()
            with suppress(ConnectionClosedError):
                # Closing frees them too, but perhaps only after the next keyboard has asked for them.
                self._root.ungrab_key(X.AnyKey, X.AnyModifier)
                self._display.sync()
                self._display.close()

    def _bind(self, shortcut: Shortcut, chord: Chord) -> Binding:
        grab = self._place(chord)
        if not grab[0]:
            return absent(shortcut, chord)
        if not self._grab(*grab):
            self._ungrab(*grab)
            return taken(shortcut, chord)
        self._chords[shortcut], self._grabs[grab] = chord, shortcut
        return Binding(True, str(chord))

    def _place(self, chord: Chord) -> Grab:
        return self._keycode(chord.key), sum(MASKS[name] for name in chord.modifiers)

    def _keycode(self, key: str) -> int:
        keysym = ord(key) if len(key) == 1 else XK.string_to_keysym(key)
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
            while not self._is_closed and self._display.pending_events():
                self._handle(self._display.next_event())
        except ConnectionClosedError:
            self.close()

    def _handle(self, event: Any) -> None:
        if event.type == X.MappingNotify:
            self._display.refresh_keyboard_mapping(event)
            self._regrab()
        elif event.type == X.KeyPress and self._on_escape and event.detail == self._keycode("Escape"):
            self._on_escape()
        elif event.type == X.KeyPress and event.detail not in self._down:
            self._press(event)
        elif event.type == X.KeyRelease:
            self._release(event)

    def _press(self, event: Any) -> None:
        if shortcut := self._grabs.get((event.detail, event.state & sum(MASKS.values()))):
            self._down[event.detail] = shortcut
            # Until the modifiers are up too: an app that saw Alt go down and up alone would open its menu bar.
            self._root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
            self._has_keyboard = True
            self._switch.undo()
            self._on_key(shortcut, True, event.time / 1000)
        elif not self._down and event.detail not in modifier_keys(self._display):
            self._give_back()  # With Alt still down, the user has gone on to something else.

    def _release(self, event: Any) -> None:
        """It goes by the keymap: auto-repeat sends releases too, and a real one can be lost, as in sleep."""
        down = keys_down(self._display)
        released = [self._down.pop(key) for key in self._down.keys() - down]
        if not (self._down or down & modifier_keys(self._display)):
            self._give_back()
        for shortcut in released:
            self._on_key(shortcut, False, event.time / 1000)

    def _give_back(self) -> None:
        if self._has_keyboard:
            self._has_keyboard = False
            self._display.ungrab_keyboard(X.CurrentTime)
            self._sync()

    def _regrab(self) -> None:
        """The layout has changed, or the keys that switch it are hiding a modifier."""
        wanted = {grab: shortcut for shortcut, chord in self._chords.items() if (grab := self._place(chord))[0]}
        if held := self._switch.held:
            wanted |= {(key, self._switch.seen): name for (key, mask), name in wanted.items() if mask == held}
        for grab in self._grabs.keys() - wanted.keys():
            self._ungrab(*grab)
        for grab in wanted.keys() - self._grabs.keys():
            self._grab(*grab)
        self._grabs = wanted
