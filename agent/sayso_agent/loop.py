"""The model's part of a turn: it replies, its calls run, and so on until the request is answered."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sayso_agent.cache.answers import keep_answer
from sayso_agent.errors import AgentError
from sayso_agent.events import Emit, ModelCall, Text, Usage
from sayso_agent.execution import Executor, returned
from sayso_agent.fitting import fitted
from sayso_agent.history import Call, Closed, Entry, Replied, Returned
from sayso_agent.models.model import Model, Reply, Request
from sayso_agent.role import Role
from sayso_agent.stopwatch import ms_since
from sayso_agent.team.mail import deliver
from sayso_agent.tools.tool import COMPLETES, Outcome


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage
    entries: list[Entry]  # What the model and its calls added to the turn.
    had_mail: bool = False  # It may then answer more than the request.


async def converse(role: Role, request: Request, executor: Executor) -> Answer:
    """The request's own entries are already saved."""
    turn, usage, gap = executor.turn, Usage(), ""
    entries: list[Entry] = []
    outcomes: list[Outcome] = []
    had_mail = is_paused = False

    def show(delta: str) -> None:
        nonlocal gap
        turn.emit(Text(gap + delta))
        gap = ""

    for _ in range(role.steps):
        role.before_step()
        if not is_paused and (mail := await deliver(role.scene, turn)):
            entries += mail
            had_mail = True
        model = role.model()
        so_far = fitted(model, replace(request, current=[*request.current, *entries]))
        reply = await step(model, so_far, show, turn.emit)
        usage += reply.usage
        entries.append(reply.entry)
        turn.conversation.append(turn.id, reply.entry)
        calls, is_paused = reply.entry.calls, reply.paused
        if not calls and not is_paused:
            if len(entries) == len(request.current) == 1 and not reply.entry.text.strip():
                raise AgentError("empty_reply", "The model's reply was empty.", "Try again.", retryable=True)
            # A model with nothing to add leaves the results to speak for themselves.
            results = "\n".join(outcome.summary or outcome.text for outcome in outcomes)
            return Answer(reply.entry.text if reply.entry.text.strip() else results, usage, entries, had_mail)
        if asks_to_keep(reply.entry):
            turn.conversation.append(turn.id, *(Returned(call.id, True, "Noted.") for call in calls), Closed(""))
            return Answer(reply.entry.text, usage, entries, had_mail)
        gap = "\n\n" if reply.entry.text else gap

        outcomes = await executor.execute_all(calls)
        entries += map(returned, calls, outcomes)
        usage = sum((outcome.usage for outcome in outcomes), usage)
        if calls and not role.brief and all(map(_completes, calls, outcomes)):
            entries.append(closed := Closed("\n".join(outcome.text for outcome in outcomes)))
            turn.conversation.close_turn(turn.id, closed.text)
            return Answer(closed.text, usage, entries, had_mail)
    raise AgentError(
        "step_limit",
        f"The request was not finished after {role.steps} steps.",
        "Say “continue”, or raise SAYSO_MAX_STEPS.",
    )


async def step(model: Model, request: Request, show: Callable[[str], None], emit: Emit) -> Reply:
    started, usage, code = time.perf_counter(), Usage(), "cancelled"
    try:
        reply = await model.reply(request, show, emit)
        usage, code = reply.usage, ""
        return reply
    except AgentError as error:
        code = error.code
        raise
    finally:
        emit(ModelCall(model.name, model.provider, ms_since(started), usage, code))


def asks_to_keep(reply: Replied) -> bool:
    """Such a reply is the whole answer, so the call costs no second one."""
    return bool(reply.text.strip()) and {call.name for call in reply.calls} == {keep_answer.name}


def _completes(call: Call, outcome: Outcome) -> bool:
    return call.arguments.get(COMPLETES) in ("yes", "standalone") and outcome.ok and outcome.final
