"""What the app needs of the system's keyboard, and the backend that fits this desktop."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from sayso.errors import SaysoError
from sayso.hotkeys.chords import Chord, Shortcut
from sayso.platform.display import session_kind

# Takes whether the key went down, and when, on a clock of the backend's own.
OnKey = Callable[[Shortcut, bool, float], None]
Chords = Mapping[Shortcut, Chord]


@dataclass(frozen=True)
class Binding:
    """What became of a shortcut, in words for the user."""

    ok: bool
    text: str
    remedy: str = ""
    is_the_desktops: bool = False  # It rests on a shortcut in the desktop's own settings, which can change at any time.

    @classmethod
    def failed(cls, error: SaysoError) -> "Binding":
        return cls(False, error.message, error.remedy)


class Keyboard(Protocol):
    async def bind(self, chords: Chords, on_key: OnKey) -> dict[Shortcut, Binding]:
        """Called once. The chords no longer reach other apps. Raises `SaysoError` if none can be had."""

    def on_escape(self, action: Callable[[], None] | None) -> None:
        """Takes Esc from other apps, or with None gives it back."""

    def close(self) -> None: ...


def open_keyboard(environment: Mapping[str, str], *, on_trial: bool = False) -> Keyboard:
    """A keyboard that is only on trial leaves nothing behind, and opens no dialog."""
    if sys.platform != "linux":
        from sayso.hotkeys.hooked import HookedKeyboard

        return HookedKeyboard(environment)
    # Under Wayland, a grab would work only while an X11 app has the focus.
    if (kind := session_kind(environment)) == "wayland":
        from sayso.hotkeys.wayland import WaylandKeyboard

        return WaylandKeyboard(on_trial=on_trial)
    if kind == "x11":
        from sayso.hotkeys.x11 import X11Keyboard

        return X11Keyboard()
    raise SaysoError("no_hotkey", "There is no desktop here, so no hotkeys.", "Run Sayso on a desktop.")


def taken(shortcut: Shortcut, chord: Chord) -> Binding:
    return Binding(False, f"Another program already uses {chord}.", f"Free it there, or choose another {shortcut}.")


def absent(shortcut: Shortcut, chord: Chord) -> Binding:
    return Binding(False, f"This keyboard has no key for {chord}.", f"Choose another {shortcut}.")
