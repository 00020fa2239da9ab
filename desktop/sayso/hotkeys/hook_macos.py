"""The event tap on macOS."""

import os
import time
from importlib import import_module
from typing import Any

from pynput.keyboard import Listener

from sayso.hotkeys.hook_keys import named_code
from sayso.hotkeys.matcher import Matcher
from sayso.platform.macos import Quartz, modifiers_in
from sayso.platform.permissions import has_accessibility

_US_KEYS = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"  # By their codes.


def is_trusted() -> bool:
    return has_accessibility(ask=True)


def code_of(key: str) -> int | None:
    if len(key) > 1:
        return named_code(key)
    # Where a sign is on the keypad too, the main key is the one that is meant.
    code = import_module("pynput._util.darwin").get_unicode_to_keycode_map().get(key, len(_US_KEYS))
    return code if code < len(_US_KEYS) else _US_KEYS.index(key) if key in _US_KEYS else None


def listener(matcher: Matcher) -> Any:
    def judge(kind: int, event: Any) -> Any:
        if kind == Quartz.kCGEventTapDisabledByTimeout:
            os._exit(1)  # pynput cannot switch its tap on again, but Sayso starts a new child.
        if kind not in (Quartz.kCGEventKeyDown, Quartz.kCGEventKeyUp):
            return event
        code = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventKeycode)
        modifiers = modifiers_in(Quartz.CGEventGetFlags(event))
        return None if matcher.swallows(code, kind == Quartz.kCGEventKeyDown, modifiers, time.monotonic()) else event

    return Listener(darwin_intercept=judge)
