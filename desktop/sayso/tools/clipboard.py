"""The clipboard."""

import asyncio
import re
from typing import Protocol

from sayso.tools.pointing import points_at
from sayso_agent.errors import ToolError
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Context, Outcome, Tool
from sayso_agent.trust import Question

_READING = (
    r"clipboard|\b(?:what|text|link|code|thing|words) i(?:'ve| have)? (?:just )?copied|\bthe copied (?:text|link)"
)
_WRITING = (
    r"clipboard|\bcopy (?:it|that|this|them|those|the (?:answer|result|text|link))\b(?! (?:file|folder|to|into)\b)"
)


class Clipboard(Protocol):
    """Both may block."""

    def read(self) -> str: ...
    def write(self, text: str) -> None: ...


def _ask_to_read(context: Context) -> Question | None:
    # "Copy that to the clipboard" is no leave to read what is there now.
    words = re.sub(r"\b(?:to|onto|into) (?:the |my )?clipboard", "", context.request, flags=re.IGNORECASE)
    return None if points_at(words, _READING) else Question("Send what is on your clipboard to the model?", "")


def _ask_to_write(context: Context, text: str) -> Question | None:
    return None if points_at(context.request, _WRITING) else Question("Put this on your clipboard?", text)


def clipboard_tools(clipboard: Clipboard) -> list[Tool]:
    async def clipboard_read(_: Context) -> Outcome:
        """Read the text on the clipboard."""
        text = await asyncio.to_thread(clipboard.read)
        if not text:
            raise ToolError("There is no text on the clipboard.")
        return Outcome(clipped(text), final=False, summary=f"Sent from the clipboard: {clipped(text, 400)}")

    async def clipboard_write(_: Context, text: str) -> Outcome:
        """Put text on the clipboard."""
        await asyncio.to_thread(clipboard.write, text)
        return Outcome(f"Copied: {clipped(text, 200)}")

    return [Tool(clipboard_read, reads_only=True, question=_ask_to_read), Tool(clipboard_write, question=_ask_to_write)]
