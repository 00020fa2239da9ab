"""Typing on macOS, where a key's event can carry any text."""

import asyncio

from sayso.platform.macos import Quartz, modifiers_in
from sayso.platform.permissions import has_accessibility, no_accessibility
from sayso.platform.typist import wait_for_keys

_AT_ONCE = 10  # An event carries 20 units of UTF-16.
_GAP_S = 0.004
_V = 9


class MacTypist:
    async def check(self) -> str:
        if not has_accessibility():
            raise no_accessibility("type into other apps")
        return "Types through macOS."

    async def type(self, line: str) -> bool:
        await self._get_ready()
        for start in range(0, len(line), _AT_ONCE):
            _tap(0, 0, line[start : start + _AT_ONCE])
            await asyncio.sleep(_GAP_S)
        return True

    async def paste(self) -> None:
        await self._get_ready()
        _tap(_V, Quartz.kCGEventFlagMaskCommand, "v")

    async def _get_ready(self) -> None:
        await self.check()
        keyboard = Quartz.kCGEventSourceStateHIDSystemState
        await wait_for_keys(lambda: modifiers_in(Quartz.CGEventSourceFlagsState(keyboard)))


def _tap(code: int, flags: int, text: str) -> None:
    for is_down in (True, False):
        event = Quartz.CGEventCreateKeyboardEvent(None, code, is_down)
        Quartz.CGEventSetFlags(event, flags)
        Quartz.CGEventKeyboardSetUnicodeString(event, len(text.encode("utf-16-le")) // 2, text)
        Quartz.CGEventPost(Quartz.kCGSessionEventTap, event)
