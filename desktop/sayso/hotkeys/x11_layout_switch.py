"""Where Alt+Shift switches the layout, X11 does so before the M of Alt+Shift+M, and hides the second modifier."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from Xlib import XK, X
from Xlib.error import ConnectionClosedError

from sayso.platform.x11 import Xkb, keys_down, open_display

MASKS = {"shift": X.ShiftMask, "ctrl": X.ControlMask, "alt": X.Mod1Mask, "super": X.Mod4Mask}
_KEYSYMS = {
    XK.string_to_keysym(f"{name}_{side}"): MASKS[modifier]
    for name, modifier in (("Shift", "shift"), ("Control", "ctrl"), ("Alt", "alt"), ("Super", "super"))
    for side in "LR"
}
_CHECK_S = 0.01


class LayoutSwitch:
    """While the keys that switched the layout are down, `held` is what they are, and `seen` what X11 admits to."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.held = self.seen = 0
        self._on_change = on_change
        self._display = open_display()  # Its own: a client of XKB is no longer told of new keymaps in the old way.
        self._xkb = Xkb(self._display)
        self._xkb.watch_group()
        self._group = self._before = self._xkb.state().locked_group
        self._checking: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._descriptor = self._display.fileno()
        self._loop.add_reader(self._descriptor, self._look)

    def undo(self) -> None:
        """Those keys turned out to begin a hotkey."""
        if self.held:
            self._group = self._before
            self._xkb.lock(group=self._before)

    def close(self) -> None:
        self._loop.remove_reader(self._descriptor)
        if self._checking:
            self._checking.cancel()
        with suppress(ConnectionClosedError):
            self._display.close()

    def _look(self) -> None:
        if self._checking:
            self._checking.cancel()
        try:
            while self._display.pending_events():
                self._display.next_event()
            down, state = keys_down(self._display), self._xkb.state()
        except ConnectionClosedError:
            self.close()
            return
        if has_switched := state.locked_group != self._group:
            self._before, self._group = self._group, state.locked_group
        held = sum({_KEYSYMS.get(self._display.keycode_to_keysym(key, 0), 0) for key in down})
        seen = state.mods & sum(MASKS.values())
        now = (held, seen) if held != seen and seen and (has_switched or self.held) else (0, 0)
        if now != (self.held, self.seen):
            self.held, self.seen = now
            self._on_change()
        if self.held or self._display.pending_events():
            self._checking = self._loop.call_later(_CHECK_S, self._look)
