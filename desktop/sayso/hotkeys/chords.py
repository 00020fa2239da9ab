"""The three shortcuts, and their chords as people write them."""

import re
from dataclasses import dataclass
from enum import StrEnum

from sayso.errors import SaysoError
from sayso.settings import Settings

MODIFIERS = ("ctrl", "alt", "shift", "super")
_OTHER_NAMES = {"control": "ctrl", "option": "alt", "opt": "alt", "strg": "ctrl"}
_OTHER_NAMES |= dict.fromkeys(("win", "windows", "meta", "cmd", "command", "logo"), "super")

# Keys go by X11's names, which the portal and GNOME use too.
_EDITING = {"space", "Return", "Tab", "BackSpace", "Delete", "Escape", "Home", "End", "Page_Up", "Page_Down"}
_EDITING |= {"Left", "Right", "Up", "Down"}
_KEYS = {name.replace("_", "").lower(): name for name in (*_EDITING, "Insert", "Pause", "Print", "Scroll_Lock", "Menu")}
_KEYS |= {f"f{number}": f"F{number}" for number in range(1, 25)}
_KEYS |= {"enter": "Return", "esc": "Escape", "del": "Delete", "ins": "Insert", "pgup": "Page_Up"}
_KEYS |= {"pgdown": "Page_Down", "spacebar": "space", "printscreen": "Print"}
_SIGNS = {",": "comma", ".": "period", "/": "slash", ";": "semicolon", "'": "apostrophe", "`": "grave", "-": "minus"}
_SIGNS |= {"=": "equal", "[": "bracketleft", "]": "bracketright", "\\": "backslash", "+": "plus", "#": "numbersign"}
_KEYS |= {name: sign for sign, name in _SIGNS.items()}


class Shortcut(StrEnum):
    """Each value is the name of its setting."""

    TALK = "talk_key"
    DICTATION = "dictation_key"
    WINDOW = "window_key"

    @property
    def command(self) -> str:
        """The `sayso` command that does the same."""
        return {Shortcut.TALK: "toggle", Shortcut.DICTATION: "dictate", Shortcut.WINDOW: "show"}[self]

    @property
    def purpose(self) -> str:
        return {Shortcut.TALK: "Talk", Shortcut.DICTATION: "Dictate", Shortcut.WINDOW: "Open the window"}[self]


@dataclass(frozen=True)
class Chord:
    modifiers: tuple[str, ...]  # In the order of `MODIFIERS`.
    key: str  # One character in lower case, or a key's name.

    @classmethod
    def parse(cls, written: str) -> "Chord":
        *names, last = (part.strip().lower() for part in re.split(r"\+(?!\s*$)", written))
        modifiers = {_OTHER_NAMES.get(name, name) for name in names}
        key = last if len(last) == 1 else _KEYS.get(re.sub(r"[ _]", "", last), "")
        takes_typing = (len(key) == 1 or key in _EDITING) and modifiers <= {"shift"}
        if not key or takes_typing or not modifiers <= set(MODIFIERS):
            remedy = "Write it like Alt+M, Ctrl+Shift+Space or F9."
            raise SaysoError("bad_settings", f"“{written}” cannot be used as a hotkey.", remedy)
        return cls(tuple(name for name in MODIFIERS if name in modifiers), key)

    @property
    def keysym_name(self) -> str:
        is_named = len(self.key) > 1 or (self.key.isascii() and self.key.isalnum())
        return self.key if is_named else _SIGNS.get(self.key, f"U{ord(self.key):04X}")

    def __str__(self) -> str:
        return "+".join(part.title().replace("_", "") for part in (*self.modifiers, self.key))


def chords_of(settings: Settings) -> tuple[dict[Shortcut, Chord], dict[Shortcut, SaysoError]]:
    """Those that can be used, and what is wrong with the rest. One that is set to `none` is in neither."""
    chords: dict[Shortcut, Chord] = {}
    faults = {}
    for shortcut in Shortcut:
        if (written := getattr(settings, shortcut)).lower() == "none":
            continue
        try:
            if (chord := Chord.parse(written)) in chords.values():
                raise SaysoError("bad_settings", f"Two hotkeys are set to {chord}.", f"Choose another {shortcut}.")
            chords[shortcut] = chord
        except SaysoError as error:
            faults[shortcut] = error
    return chords, faults
