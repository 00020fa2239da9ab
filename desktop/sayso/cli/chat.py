"""`sayso chat`: a conversation in the terminal, or through a pipe."""

import asyncio
import sys
from argparse import Namespace
from contextlib import aclosing, nullcontext
from functools import partial

from sayso.cli.pipe import Pipe
from sayso.cli.terminal import Terminal
from sayso.events import Cancelled, Ready, Stamped
from sayso.pipeline import Pipeline
from sayso.protocol import Ask
from sayso.questions import how_to_answer
from sayso.slash import VOICE
from sayso_agent.events import Approval
from sayso_agent.trust import Verdict
from sayso_speech.events import Notice

_EXITS = ("exit", "quit", "/exit", "/quit", ".exit", ".quit")


def run(arguments: Namespace) -> int:
    return asyncio.run(_chat(arguments))


async def _chat(arguments: Namespace) -> int:
    pipe = None if sys.stdin.isatty() else Pipe(arguments)
    async with aclosing(Terminal(arguments, pipe.ask_user) if pipe else Terminal(arguments)) as terminal:
        terminal.show(Stamped(Ready()))
        terminal.pipeline.stay()
        if pipe:
            pipe.open(terminal.pipeline)
            keyboard, next_line = None, pipe.line
        else:
            from sayso.cli.keyboard import Keyboard

            print("Type a request, or press Alt+M to speak one. /help lists the commands.", file=sys.stderr)
            keyboard = Keyboard()
            next_line = keyboard.line
            terminal.pipeline.teamwork.ask_user = partial(_ask_beside_the_prompt, terminal.pipeline)
        while (line := await next_line()) is not None:
            terminal.pipeline.ringing.hush()
            # A message is always a request, so that its sender can count on one final event.
            text, word = (line.text, None) if isinstance(line, Ask) else (line.strip(), line.strip().lower())
            if word in _EXITS:
                return 0
            if word != "":
                with keyboard.during_turn(terminal.pipeline.cancel) if keyboard else nullcontext():
                    final = await (terminal.hear(None) if word in VOICE else terminal.ask(text))
                if isinstance(final, Cancelled) and terminal.was_signalled:
                    return 130
        if pipe:
            await terminal.see_team_out(arguments.timeout)
        return 130 if terminal.was_signalled else 0


async def _ask_beside_the_prompt(pipeline: Pipeline, approval: Approval) -> Verdict:
    """The user may be typing a request, so a teammate's question does not take the keyboard."""
    pipeline.announce(Notice(how_to_answer(approval)))
    return await pipeline.questions.ask(approval)
