"""The model's part of a turn: it replies, its calls run, and so on until the request is answered."""

from dataclasses import dataclass

from sayso_agent.errors import AgentError
from sayso_agent.events import Text, Usage
from sayso_agent.execution import Executor, Turn
from sayso_agent.history import Call, Closed, Entry, Returned
from sayso_agent.models.model import Model, Request
from sayso_agent.tools.tool import COMPLETES, Outcome


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage


async def converse(
    model: Model,
    system: str,
    earlier: list[list[Entry]],
    entries: list[Entry],
    executor: Executor,
    turn: Turn,
    steps: int,
) -> Answer:
    """`entries` are this turn's so far, and are already saved."""
    tools = [executor.tools[name] for name in sorted(executor.tools)]
    usage = Usage()
    gap = ""

    def show(delta: str) -> None:
        nonlocal gap
        turn.emit(Text(gap + delta))
        gap = ""

    for _ in range(steps):
        reply = await model.reply(Request(system, tools, earlier, entries), show, turn.emit)
        usage += reply.usage
        entries.append(reply.entry)
        turn.conversation.append(turn.id, reply.entry)
        calls = reply.entry.calls
        if not calls and not reply.paused:
            return Answer(reply.entry.text, usage)
        gap = "\n\n" if reply.entry.text else gap

        outcomes = [await executor.execute(call, turn) for call in calls]
        entries += [Returned(call.id, o.ok, o.text) for call, o in zip(calls, outcomes, strict=True)]
        if calls and all(map(_completes, calls, outcomes)):
            text = "\n".join(outcome.text for outcome in outcomes)
            turn.conversation.append(turn.id, Closed(text))
            return Answer(text, usage)
    raise AgentError(
        "step_limit",
        f"The request was not finished after {steps} steps.",
        "Say “continue”, or raise SAYSO_MAX_STEPS.",
    )


def _completes(call: Call, outcome: Outcome) -> bool:
    return call.arguments.get(COMPLETES) in ("yes", "standalone") and outcome.ok and outcome.final
