"""`sayso chat`: a conversation in the terminal, or through a pipe."""

import asyncio
import sys
import threading
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from sayso.cli.terminal import Terminal
from sayso.events import Cancelled, Ready, Stamped

_EXITS = ("exit", "quit", "/exit", "/quit", ".exit", ".quit")


def run(arguments: Namespace) -> int:
    return asyncio.run(_chat(arguments))


async def _chat(arguments: Namespace) -> int:
    is_typed = sys.stdin.isatty()
    async with aclosing(Terminal(arguments)) as terminal:
        warming = asyncio.create_task(terminal.pipeline.agent.model.prepare())
        terminal.show(Stamped(Ready()))
        async for line in _typed_lines() if is_typed else _piped_lines():
            word = line.strip().lower()
            if word in _EXITS:
                break
            if word in ("/new", "/reset"):
                terminal.pipeline.new_conversation()
            elif word:
                final = await (terminal.hear(None) if word in ("/voice", "/v", ":v") else terminal.ask(line.strip()))
                if isinstance(final, Cancelled) and not is_typed:
                    return 130
        warming.cancel()
    return 0


async def _typed_lines() -> AsyncIterator[str]:
    from prompt_toolkit import PromptSession

    print("Type a request, /voice to speak one, /new to start afresh, or exit.", file=sys.stderr)
    prompt: PromptSession[str] = PromptSession(interrupt_exception=EOFError)
    while True:
        try:
            yield await prompt.prompt_async("› ")
        except EOFError:
            return


async def _piped_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        # Not through sys.stdin, whose lock a blocked thread would hold against the interpreter's exit.
        with (
            suppress(RuntimeError),
            open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream,
        ):
            for line in stream:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line
