"""Puts text into the focused app: typed if it can be, else pasted, else copied."""

import asyncio
import math
import re
import shutil
import time
import unicodedata
from collections.abc import Mapping

from sayso.errors import SaysoError
from sayso.platform.clipboard import SystemClipboard
from sayso.platform.display import session_kind
from sayso.platform.typist import system_typist
from sayso_agent.errors import ToolError

TYPED = "Typed."
_RUNS_ON_S = 30  # A sentence that follows another this soon needs a space before it.


class Inserter:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._one_at_a_time = asyncio.Lock()
        self._sentence_ended_s = -math.inf

    async def dictate(self, text: str) -> str:
        """On one line, since Enter would send a message or run a command."""
        runs_on = time.monotonic() - self._sentence_ended_s < _RUNS_ON_S
        report = await self.insert(" " * runs_on + (line := " ".join(text.split())))
        self._sentence_ended_s = time.monotonic() if report == TYPED and line.endswith((*".!?",)) else -math.inf
        return report

    async def insert(self, text: str) -> str:
        """Says what became of it."""
        text = "".join(c for c in text.rstrip("\r\n") if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs"))
        async with self._one_at_a_time:
            try:
                typist = system_typist(self._environment)
                # Typed, a line break or a tab would act as that key.
                if not re.search(r"[\n\t]", text) and await typist.type(text):
                    return TYPED
                await self._copy(text)
                await typist.paste()
            except SaysoError as error:
                await self._copy(text)
                return f"Copied, for you to paste. {error.message} {error.remedy}"
            return "Pasted. It is on your clipboard too."

    async def _copy(self, text: str) -> None:
        kind = session_kind(self._environment)
        has_wl_copy = shutil.which("wl-copy", path=self._environment.get("PATH"))
        try:
            if kind == "x11" or (kind == "wayland" and not has_wl_copy and self._environment.get("DISPLAY")):
                from sayso.platform.x11_selection import hold_on_clipboard

                await asyncio.to_thread(hold_on_clipboard, text)
            else:
                await asyncio.to_thread(SystemClipboard(self._environment).write, text)
        except ToolError as error:
            raise SaysoError("cannot_type", f"This could be neither typed nor copied: “{text}”", str(error)) from error
