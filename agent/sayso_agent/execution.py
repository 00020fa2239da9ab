"""The one way in which a tool runs, whoever called it: validated, approved, journalled, reported."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sayso_agent.changes import Changes
from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError, ToolError
from sayso_agent.events import Approval, Emit, ToolCall, ToolResult
from sayso_agent.history import Call, Returned
from sayso_agent.journal import Journal
from sayso_agent.store import Store
from sayso_agent.tools.tool import COMPLETES, Context, Outcome, Tool

Approver = Callable[[Approval], Awaitable[bool]]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    id: str
    conversation: Conversation
    emit: Emit
    approve: Approver | None = None  # With nobody to ask, the answer is no.


class Executor:
    def __init__(self, store: Store, tools: Mapping[str, Tool]) -> None:
        self._store, self.tools = store, tools

    async def execute(self, call: Call, turn: Turn) -> Outcome:
        given = {name: value for name, value in call.arguments.items() if name != COMPLETES}
        turn.emit(ToolCall(call.id, call.name, given))
        context = Context(self._store, Changes(self._store), Journal(self._store, turn.conversation.id))
        try:
            if (tool := self.tools.get(call.name)) is None:
                raise ToolError(f"There is no tool named {call.name}.")
            arguments = tool.validate(given)
            if question := tool.question(context, arguments):
                approval = Approval(call.id, call.name, given, question.text, question.detail)
                turn.emit(approval)
                if turn.approve is None or not await turn.approve(approval):
                    raise ToolError("That was not allowed, so it was not done.")
            run = self._run_inside if tool.is_local else self._run_outside
            outcome = await run(tool, call, arguments, context, turn)
        except AgentError:
            raise
        except Exception as error:  # A faulty tool fails its call, not the conversation.
            if not isinstance(error, ToolError):
                _log.exception("%s failed", call.name)
            outcome = Outcome(str(error) or type(error).__name__, ok=False, final=False)
            turn.conversation.append(turn.id, Returned(call.id, False, outcome.text))
        turn.emit(ToolResult(call.id, call.name, outcome.ok, outcome.text, outcome.ok and bool(context.changes.made)))
        return outcome

    async def _run_inside(
        self, tool: Tool, call: Call, arguments: dict[str, Any], context: Context, turn: Turn
    ) -> Outcome:
        """The change, its journal row and its result commit together."""
        with self._store.transaction(durable=not tool.reads_only):
            outcome: Outcome = tool.run(context, **arguments)
            if context.changes.made:
                context.journal.finish(context.journal.begin(turn.id, call), "done", outcome.text, context.changes.made)
            turn.conversation.append(turn.id, Returned(call.id, outcome.ok, outcome.text))
        return outcome

    async def _run_outside(
        self, tool: Tool, call: Call, arguments: dict[str, Any], context: Context, turn: Turn
    ) -> Outcome:
        """The journal row comes first, so that after a crash the action is known of, and never repeated."""
        row = None
        if not tool.reads_only:
            with self._store.transaction(durable=True):
                row = context.journal.begin(turn.id, call)
        try:
            outcome: Outcome = await tool.run(context, **arguments)
        except ToolError as error:
            outcome = Outcome(str(error), ok=False, final=False)
        with self._store.transaction():
            if row is not None:
                context.journal.finish(row, "done" if outcome.ok else "failed", outcome.text, context.changes.made)
            turn.conversation.append(turn.id, Returned(call.id, outcome.ok, outcome.text))
        return outcome
