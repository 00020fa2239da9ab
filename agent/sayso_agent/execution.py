"""The one way in which a tool runs, whoever called it: validated, approved, journalled, reported."""

import asyncio
import inspect
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from sayso_agent import trust
from sayso_agent.changes import Changes
from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError, ToolError
from sayso_agent.events import Answered, Approval, Emit, ToolCall, ToolResult
from sayso_agent.history import Call, Returned
from sayso_agent.journal import Journal, State
from sayso_agent.store import StoreError
from sayso_agent.tools.tool import COMPLETES, Arguments, Commit, Context, Outcome, Scene, Tool
from sayso_agent.trust import Approver, Question

if TYPE_CHECKING:
    from sayso_agent.team.team import Team

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    id: str
    conversation: Conversation
    emit: Emit
    approve: Approver | None = None  # With nobody to ask, the answer is no.
    team: "Team | None" = None
    one_question: asyncio.Lock = field(default_factory=asyncio.Lock)  # Its researchers share it.


def returned(call: Call, outcome: Outcome) -> Returned:
    return Returned(call.id, outcome.ok, outcome.text, outcome.summary, list(outcome.images))


@dataclass
class _Action:
    call: Call
    changes: Changes
    is_journalled: bool
    row: int | None = None


class Executor:
    """For one turn."""

    def __init__(self, scene: Scene, tools: Mapping[str, Tool], request: str, turn: Turn) -> None:
        self._scene, self.tools, self._request, self.turn = scene, tools, request, turn
        self._store = scene.store
        self._journal = Journal(scene.store, turn.conversation.id)

    async def execute_all(self, calls: Sequence[Call]) -> list[Outcome]:
        """In order, except that reads next to each other run at once."""
        outcomes: list[Outcome] = []
        for only_read, group in groupby(
            calls, lambda call: call.name in self.tools and self.tools[call.name].reads_only
        ):
            if only_read and len(calls) > 1:
                outcomes += await asyncio.gather(*map(self.execute, group))
            else:
                outcomes += [await self.execute(call) for call in group]
        return outcomes

    async def execute(self, call: Call) -> Outcome:
        given = {name: value for name, value in call.arguments.items() if name != COMPLETES}
        self.turn.emit(ToolCall(call.id, call.name, given))
        tool, changes = self.tools.get(call.name), Changes(self._store)
        context = Context(
            self._store,
            self._scene.surroundings,
            self._request,
            self.turn,
            changes,
            self._journal,
            self.tools,
        )
        action = _Action(call, changes, is_journalled=tool is not None and tool.journalled and not tool.reads_only)
        try:
            if tool is None:
                raise ToolError(f"There is no tool named {call.name}.")
            arguments = tool.validate(given)
            question = tool.question(context, **arguments) if tool.question else None
            await self._approve(call, given, await question if inspect.isawaitable(question) else question)
            if tool.is_local:
                outcome = self._commit(action, partial(tool.run, context, **arguments), None)
            else:
                # The journal row comes first, so that after a crash the action is known of, and never repeated.
                changes.save = partial(self._note, action)
                changes.save()
                done: Outcome | Commit = await tool.run(context, **arguments)
                outcome = self._commit(action, done, "done") if callable(done) else self._record(action, done)
        except AgentError:
            raise
        except Exception as error:  # A faulty tool fails its call, not the conversation.
            is_foreseen = isinstance(error, ToolError | OSError)
            if not is_foreseen:
                _log.exception("%s failed", call.name)
            changes.made.clear()
            failure = Outcome(str(error) or type(error).__name__, ok=False, final=False)
            outcome = self._commit(action, lambda: failure, None if is_foreseen or action.row is None else "unknown")
        undoable = outcome.ok and bool(changes.made)
        self.turn.emit(ToolResult(call.id, call.name, outcome.ok, outcome.text, undoable, outcome.summary))
        return outcome

    async def _approve(self, call: Call, given: Arguments, question: Question | None) -> None:
        async with self.turn.one_question:
            if question is None or trust.is_allowed(self._store, question):
                return
            text, detail, *always = map(
                trust.visible, [question.text, question.detail, *(r.label for r in question.rules)]
            )
            approval = Approval(call.id, call.name, given, text, detail, always)
            self.turn.emit(approval)
            verdict = await self.turn.approve(approval) if self.turn.approve else trust.Verdict(False)
            self.turn.emit(Answered(call.id))
            if not verdict.allowed:
                raise ToolError("That was not allowed, so it was not done.")
            if verdict.always is not None:
                trust.keep_rule(self._store, question.rules[verdict.always])

    def _commit(self, action: _Action, work: Commit, outside: State | None) -> Outcome:
        """The change, its journal row and its result commit together. `outside` is the state of an outside action."""
        with self._store.transaction(durable=action.is_journalled):
            outcome = work()
            if action.is_journalled:
                state = outside or ("done" if action.changes.made else "idle")
                row = action.row or self._journal.begin(self.turn.id, action.call)
                self._journal.record(row, state, outcome.summary or outcome.text, action.changes.made)
            self.turn.conversation.append(self.turn.id, returned(action.call, outcome))
        return outcome

    def _record(self, action: _Action, outcome: Outcome) -> Outcome:
        """It has happened. If that cannot be recorded, the user must still hear of it, or would repeat it."""
        try:
            return self._commit(action, lambda: outcome, "done")
        except StoreError:
            call = action.call
            self.turn.emit(ToolResult(call.id, call.name, outcome.ok, outcome.text, False, outcome.summary))
            raise

    def _note(self, action: _Action) -> None:
        if action.is_journalled:
            with self._store.transaction(durable=True):
                action.row = action.row or self._journal.begin(self.turn.id, action.call)
                self._journal.record(action.row, "unknown", action.call.name, action.changes.made)
