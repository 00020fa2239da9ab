"""The tools that reach into the desktop: the clipboard, the selection and the screen."""

import asyncio
import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sayso.errors import SaysoError
from sayso.platform.selection import read_selection
from sayso.tools.clipboard import Clipboard, clipboard_tools
from sayso.tools.pointing import SCREEN, SELECTION, THIS, points_at
from sayso_agent.errors import ToolError
from sayso_agent.history import Image
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Context, Outcome, Tool
from sayso_agent.trust import Question


def desktop_tools(clipboard: Clipboard, environment: Mapping[str, str]) -> list[Tool]:
    async def ask_for_selection(context: Context) -> Question | None:
        with _as_a_failed_call():
            selection = await asyncio.to_thread(read_selection, environment)
        if not selection.text.strip():
            raise ToolError("No text is selected, or the app does not share its selection.")
        context.found["text"] = text = clipped(selection.text)
        if points_at(context.request, SELECTION) or (selection.is_at_hand and points_at(context.request, THIS)):
            return None
        return Question("Send this selected text to the model?", text)

    async def selection_read(context: Context) -> Outcome:
        """Read the text that is selected on screen: what "this" means when nothing in the conversation fits."""
        text = context.found["text"]
        return Outcome(text, final=False, summary=f"Sent from the selection: {clipped(text, 400)}")

    def ask_for_screen(context: Context) -> Question | None:
        return (
            None if points_at(context.request, SCREEN) else Question("Send a picture of your screen to the model?", "")
        )

    async def screen_read(_: Context) -> Outcome:
        """Look at a screenshot of the user's screen."""
        from sayso.platform.screenshot import take_screenshot

        with _as_a_failed_call():
            jpeg = await take_screenshot(environment)
        image = Image("image/jpeg", base64.b64encode(jpeg).decode())
        return Outcome("The screen:", final=False, summary="Sent a picture of your screen.", images=[image])

    return [
        *clipboard_tools(clipboard),
        Tool(selection_read, reads_only=True, question=ask_for_selection),
        Tool(screen_read, reads_only=True, question=ask_for_screen),
    ]


@contextmanager
def _as_a_failed_call() -> Iterator[None]:
    try:
        yield
    except SaysoError as error:
        raise ToolError(f"{error.message} {error.remedy}") from error
