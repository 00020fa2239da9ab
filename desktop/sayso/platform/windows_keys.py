"""Reading and pressing keys on Windows."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import wintypes

assert sys.platform == "win32"
user32 = ctypes.WinDLL("user32")

CONTROL = 0x11
_MODIFIERS = {0x10: "shift", CONTROL: "ctrl", 0x12: "alt", 0x5B: "super", 0x5C: "super"}
_KEYBOARD, _UP, _UNICODE = 1, 2, 4


class _Key(ctypes.Structure):
    _fields_ = (
        ("code", wintypes.WORD),
        ("unit", wintypes.WORD),
        ("flags", wintypes.DWORD),
        ("time", wintypes.DWORD),
        ("extra", ctypes.c_size_t),
    )


class _Input(ctypes.Structure):
    _fields_ = (("type", wintypes.DWORD), ("key", _Key), ("room_for_a_mouse_event", ctypes.c_byte * 8))


def is_down(code: int) -> bool:
    return bool(user32.GetAsyncKeyState(code) & 0x8000)


def modifiers_down() -> set[str]:
    """Asked of the system each time, so that none can stick."""
    return {name for code, name in _MODIFIERS.items() if is_down(code)}


def tap(*codes: int) -> bool:
    """Presses these together."""
    return _send([*(_Key(code) for code in codes), *(_Key(code, 0, _UP) for code in reversed(codes))])


def send_text(text: str) -> bool:
    units = memoryview(text.encode("utf-16-le")).cast("H")
    return _send([_Key(0, unit, _UNICODE | direction) for unit in units for direction in (0, _UP)])


def _send(keys: Sequence[_Key]) -> bool:
    inputs = (_Input * len(keys))(*(_Input(_KEYBOARD, key) for key in keys))
    return bool(user32.SendInput(len(keys), inputs, ctypes.sizeof(_Input)) == len(keys))
