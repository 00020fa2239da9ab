"""Typing on Windows, which takes any character as it is."""

import asyncio
import re
import sys

from sayso.platform.typist import cannot_type, wait_for_keys

assert sys.platform == "win32"
from sayso.platform.windows_keys import CONTROL, modifiers_down, send_text, tap  # noqa: E402

_CATCH_UP_S = 0.15


class WindowsTypist:
    async def check(self) -> str:
        return "Types through Windows."

    async def type(self, line: str) -> bool:
        await wait_for_keys(modifiers_down)
        for number, part in enumerate(filter(None, re.split("([\U00010000-\U0010ffff]+)", line))):
            # A Qt app takes an emoji at once, ahead of the letters that it still has in its queue.
            await asyncio.sleep(_CATCH_UP_S * bool(number))
            _check(send_text(part))
        return True

    async def paste(self) -> None:
        await wait_for_keys(modifiers_down)
        _check(tap(CONTROL, ord("V")))


def _check(was_sent: bool) -> None:
    if not was_sent:
        raise cannot_type("Windows refused the keys.", "An app that runs as administrator takes none from Sayso.")
