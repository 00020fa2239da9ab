"""pynput on X11, where it cannot keep a chord from other apps. It lets the child process be tested on Linux."""

import time
from typing import Any

from pynput.keyboard import Key, Listener

from sayso.hotkeys.hook_keys import named_code
from sayso.hotkeys.matcher import Matcher

# By keysym. With Shift down, Alt is Meta.
_MODIFIERS = {0xFFE1: "shift", 0xFFE3: "ctrl", 0xFFE7: "alt", 0xFFE9: "alt", 0xFFEB: "super"}
_MODIFIERS |= {left + 1: name for left, name in _MODIFIERS.items()} | {0xFE03: "altgr"}


def is_trusted() -> bool:
    return True


def code_of(key: str) -> int | None:
    return named_code(key) if len(key) > 1 else ord(key)


def listener(matcher: Matcher) -> Any:
    modifiers: set[str] = set()

    def judge(is_down: bool, key: Any) -> None:
        key = key.value if isinstance(key, Key) else key
        if key is None:
            return
        if key.vk in _MODIFIERS:
            (modifiers.add if is_down else modifiers.discard)(_MODIFIERS[key.vk])
        else:
            matcher.swallows(ord(key.char.lower()[0]) if key.char else key.vk, is_down, modifiers, time.monotonic())

    return Listener(lambda key: judge(True, key), lambda key: judge(False, key))
