"""What the keys of the user's layout type."""

import ctypes
from typing import Any, NamedTuple

from sayso.platform.x11 import modifier_keys

_FUNCTIONS = range(0xFE00, 0x10000)  # Dead keys and the keypad, whose keysyms are no plain characters.
_MAIN_BLOCK = range(9, 136)
_FIRST_KEYCODE = 9  # Some apps take 8 for no key at all.


class Stroke(NamedTuple):
    key: int
    is_shifted: bool
    keysym: int


def strokes(display: Any, group: int) -> dict[str, Stroke]:
    """By character. Only the first two groups have fixed columns in the keymap."""
    to_character = ctypes.CDLL("libxkbcommon.so.0").xkb_keysym_to_utf32
    found: dict[str, Stroke] = {}
    for key, row in _keymap(display).items():
        for level, keysym in enumerate(row[2 * group : 2 * group + 2] if group < 2 and key in _MAIN_BLOCK else []):
            if keysym not in _FUNCTIONS and (code := to_character(keysym)):
                found.setdefault(chr(code), Stroke(key, bool(level), keysym))
    return found


def spare_keys(display: Any) -> list[int]:
    used = modifier_keys(display)
    return [key for key, row in _keymap(display).items() if key >= _FIRST_KEYCODE and not any(row) and key not in used]


def keysym_of(character: str) -> int:
    return ord(character) if ord(character) < 0x100 else 0x1000000 + ord(character)


def _keymap(display: Any) -> dict[int, list[int]]:
    first, last = display.display.info.min_keycode, display.display.info.max_keycode
    return dict(enumerate(map(list, display.get_keyboard_mapping(first, last - first + 1)), first))
