"""Typing on Windows, which takes any character as it is."""

import sys

from sayso.platform.typist import cannot_type, wait_for_keys

assert sys.platform == "win32"
from sayso.platform.windows_keys import CONTROL, modifiers_down, send_text, tap  # noqa: E402


class WindowsTypist:
    async def check(self) -> str:
        return "Types through Windows."

    async def type(self, line: str) -> bool:
        await wait_for_keys(modifiers_down)
        _check(send_text(line))
        return True

    async def paste(self) -> None:
        await wait_for_keys(modifiers_down)
        _check(tap(CONTROL, ord("V")))


def _check(was_sent: bool) -> None:
    if not was_sent:
        raise cannot_type("Windows refused the keys.", "An app that runs as administrator takes none from Sayso.")
