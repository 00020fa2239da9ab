"""The keyboard hook on Windows."""

import sys
import time
from typing import Any

from pynput.keyboard import Listener

from sayso.hotkeys.hook_keys import named_code
from sayso.hotkeys.matcher import Matcher

assert sys.platform == "win32"
from sayso.platform.windows_keys import is_down, modifiers_down, tap, user32  # noqa: E402

_RELEASED = 0x80
_UNASSIGNED, _RIGHT_ALT = 0xE8, 0xA5


def is_trusted() -> bool:
    return True


def code_of(key: str) -> int | None:
    if len(key) > 1:
        return named_code(key)
    if key.isascii() and key.isalnum():  # These keep their codes in every layout, Latin or not.
        return ord(key.upper())
    code = int(user32.VkKeyScanW(ord(key))) & 0xFF
    return None if code == 0xFF else code


def listener(matcher: Matcher) -> Any:
    def judge(_: int, event: Any) -> bool:
        is_press, modifiers = not event.flags & _RELEASED, modifiers_down()
        if "ctrl" in modifiers and is_down(_RIGHT_ALT):  # That is how AltGr arrives.
            modifiers.add("altgr")
        if matcher.swallows(event.vkCode, is_press, modifiers, time.monotonic()):
            if is_press and modifiers:
                # Or the modifiers would seem to be pressed alone, which opens a menu or switches the layout.
                tap(_UNASSIGNED)
            hook.suppress_event()
        return False  # pynput's own reading of a key would spoil dead keys.

    hook = Listener(win32_event_filter=judge)
    return hook
