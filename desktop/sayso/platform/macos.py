"""macOS's own frameworks, which come with pynput and have no type stubs."""

from importlib import import_module
from typing import Any

Quartz: Any = import_module("Quartz")
Services: Any = import_module("HIServices")

_FLAGS = {
    "shift": Quartz.kCGEventFlagMaskShift,
    "ctrl": Quartz.kCGEventFlagMaskControl,
    "alt": Quartz.kCGEventFlagMaskAlternate,
    "super": Quartz.kCGEventFlagMaskCommand,
}


def modifiers_in(flags: int) -> set[str]:
    return {name for name, flag in _FLAGS.items() if flags & flag}
