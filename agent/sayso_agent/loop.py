"""The model's part of a turn: it replies, its calls run, and so on until the request is answered."""

import asyncio
from dataclasses import dataclass, replace
from itertools import groupby

from sayso_agent.errors import AgentError
from sayso_agent.events import Text, Usage
from sayso_agent.execution import Executor, returned
from sayso_agent.history import Call, Closed
from sayso_agent.models.model import Model, Request
from sayso_agent.tools.tool import COMPLETES, Outcome


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage


async def converse(model: Model, request: Request, executor: Executor, steps: int) -> Answer:
    """The request's own entries are already saved."""
    turn, entries, usage, gap = executor.turn, list(request.current), Usage(), ""

    def show(delta: str) -> None:
        nonlocal gap
        turn.emit(Text(gap + delta))
        gap = ""

    for _ in range(steps):
        reply = await model.reply(replace(request, current=entries), show, turn.emit)
        usage += reply.usage
        entries.append(reply.entry)
        turn.conversation.append(turn.id, reply.entry)
        calls = reply.entry.calls
        if not calls and not reply.paused:
            if len(entries) == len(request.current) + 1 and not reply.entry.text.strip():
                raise AgentError("empty_reply", "The model's reply was empty.", "Try again.", retryable=True)
            return Answer(reply.entry.text, usage)
        gap = "\n\n" if reply.entry.text else gap

        outcomes = await _execute_all(calls, executor)
        entries += map(returned, calls, outcomes)
        if calls and all(map(_completes, calls, outcomes)):
            text = "\n".join(outcome.text for outcome in outcomes)
            turn.conversation.append(turn.id, Closed(text))
            return Answer(text, usage)
    raise AgentError(
        "step_limit",
        f"The request was not finished after {steps} steps.",
        "Say “continue”, or raise SAYSO_MAX_STEPS.",
    )


async def _execute_all(calls: list[Call], executor: Executor) -> list[Outcome]:
    """In order, except that reads next to each other run at once."""
    outcomes: list[Outcome] = []
    for only_read, group in groupby(
        calls, lambda call: call.name in executor.tools and executor.tools[call.name].reads_only
    ):
        if only_read:
            outcomes += await asyncio.gather(*map(executor.execute, group))
        else:
            outcomes += [await executor.execute(call) for call in group]
    return outcomes


def _completes(call: Call, outcome: Outcome) -> bool:
    return call.arguments.get(COMPLETES) in ("yes", "standalone") and outcome.ok and outcome.final
