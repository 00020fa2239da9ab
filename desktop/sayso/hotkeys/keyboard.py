"""What the app needs of the system's keyboard, and the backend that fits this desktop."""

import os
import sys
from collections.abc import Callable
from typing import Protocol

from sayso.errors import SaysoError

# Takes whether the key went down, and when, on a clock of the backend's own.
OnKey = Callable[[bool, float], None]


class Keyboard(Protocol):
    def bind(self, chord: str, on_key: OnKey) -> None:
        """The chord, such as `Alt+M`, no longer reaches other apps."""

    def on_escape(self, action: Callable[[], None] | None) -> None:
        """Takes Esc from other apps, or with None gives it back."""

    def close(self) -> None: ...


def open_keyboard() -> Keyboard:
    # Under Wayland, a grab would work only while an X11 app has the focus.
    if sys.platform == "linux" and os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        from sayso.hotkeys.x11 import X11Keyboard

        return X11Keyboard()
    raise SaysoError(
        "no_hotkey",
        "Sayso cannot take a global hotkey on this desktop.",
        "In the system's keyboard settings, bind a shortcut to `sayso toggle`.",
    )
