"""pynput's codes for the keys that have names."""

from pynput.keyboard import Key

_OTHER_NAMES = {"Return": "enter", "Escape": "esc", "Print": "print_screen"}


def named_code(key: str) -> int | None:
    known = getattr(Key, _OTHER_NAMES.get(key, key.lower()), None)
    return known.value.vk if known else None
