"""`sayso chat`: a conversation in the terminal, or through a pipe."""

import asyncio
import sys
import threading
from argparse import Namespace
from contextlib import aclosing, nullcontext, suppress

from sayso.cli.terminal import Terminal
from sayso.events import Cancelled, Ready, Stamped
from sayso.slash import VOICE

_EXITS = ("exit", "quit", "/exit", "/quit", ".exit", ".quit")


def run(arguments: Namespace) -> int:
    return asyncio.run(_chat(arguments))


async def _chat(arguments: Namespace) -> int:
    async with aclosing(Terminal(arguments)) as terminal:
        terminal.show(Stamped(Ready()))
        terminal.pipeline.stay()
        keyboard = None
        if sys.stdin.isatty():
            from sayso.cli.keyboard import Keyboard

            print("Type a request, or press Alt+M to speak one. /help lists the commands.", file=sys.stderr)
            keyboard = Keyboard()
        next_line = keyboard.line if keyboard else _piped_lines().get
        while (line := await next_line()) is not None and (word := line.strip().lower()) not in _EXITS:
            terminal.pipeline.ringing.hush()
            if word:
                with keyboard.during_turn(terminal.pipeline.cancel) if keyboard else nullcontext():
                    final = await (terminal.hear(None) if word in VOICE else terminal.ask(line.strip()))
                if isinstance(final, Cancelled) and terminal.was_signalled:
                    return 130
    return 0


def _piped_lines() -> asyncio.Queue[str | None]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # Not through sys.stdin, whose lock a blocked thread would hold against the interpreter's exit.
        with (
            suppress(RuntimeError),
            open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream,
        ):
            for line in stream:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
