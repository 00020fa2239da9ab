"""`sayso ask`: one request."""

import asyncio
import gc
from argparse import Namespace
from contextlib import aclosing

from sayso.cli.terminal import Terminal
from sayso.events import Cancelled, Failed
from sayso_assets import recording_path


def run(arguments: Namespace) -> int:
    gc.set_threshold(100_000)  # Most of one request goes on imports, which leave no garbage worth the search.
    return asyncio.run(_ask(arguments))


async def _ask(arguments: Namespace) -> int:
    async with aclosing(Terminal(arguments)) as terminal:
        if arguments.audio or arguments.mic:
            final = await terminal.hear(arguments.audio and recording_path(arguments.audio))
        else:
            final = await terminal.ask(" ".join(arguments.text))
        if not isinstance(final, Cancelled):
            await terminal.see_team_out(arguments.timeout)
            if terminal.was_signalled:
                return 130
    return {Failed: 1, Cancelled: 130}.get(type(final), 0)
