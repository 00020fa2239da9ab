"""One stretch of a teammate's work, from being woken until it has nothing more to do: a single turn of the loop."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from msgspec import structs

from sayso_agent.consulting import take_turn
from sayso_agent.conversation import DELEGATED, Conversation
from sayso_agent.errors import AgentError
from sayso_agent.events import AgentEvent, Approval, Emit, ModelCall, TeammateNews, ToolCall, ToolResult
from sayso_agent.execution import Turn
from sayso_agent.prompt import TEAMMATE_PROMPT
from sayso_agent.team.briefing import opening
from sayso_agent.team.mail import unread
from sayso_agent.team.roster import Roster, Teammate
from sayso_agent.trust import Verdict

if TYPE_CHECKING:
    from sayso_agent.team.team import Team

_LOOK_S = 0.5
_LONGEST_RECEIPT = 200


@dataclass(frozen=True)
class Limits:
    """All but the first are for one teammate, and count from when the lead last set it to work."""

    teammates: int = 4
    steps: int = 60
    tokens: int = 1_000_000  # Those read from the provider's cache count a tenth, as they cost.
    messages: int = 10


class Host(Protocol):
    """What the program does for teammates."""

    def announce(self, news: TeammateNews) -> None: ...

    async def approve(self, approval: Approval) -> Verdict:
        """Shows the question too."""

    def watch(self, turn: str, conversation: str) -> AbstractContextManager[Emit]:
        """Takes all the events of one shift, for counts and traces."""


class Shift:
    def __init__(self, team: "Team", roster: Roster, mate: Teammate, limits: Limits) -> None:
        self._team, self.roster, self.mate, self._limits = team, roster, mate, limits

    @property
    def is_wanted(self) -> bool:
        """False once any process has stopped it."""
        return self.roster.has_run(self.mate.run)

    async def work(self) -> str | None:
        """Gives the report, or None if it was stopped from elsewhere."""
        turn = asyncio.create_task(self._turn())
        try:
            while self.is_wanted:
                if (await asyncio.wait([turn], timeout=_LOOK_S))[0]:
                    return turn.result()
            return None
        finally:
            turn.cancel()
            await asyncio.gather(turn, return_exceptions=True)

    async def _turn(self) -> str:
        mate, store, parent = self.mate, self.roster.scene.store, await self._team.role(self.roster.scene)
        role = replace(
            parent,
            prompt=TEAMMATE_PROMPT,
            tools={name: parent.tools[name] for name in mate.tools.split() if name in parent.tools},
            hosted=[name for name in parent.hosted if name in mate.tools.split()],
            steps=self._limits.steps + 1,  # The allowance ends it first, and says so in its own words.
            brief=f"Your name is {mate.name}, and your role is: {mate.role}\nYour brief:\n{mate.brief}",
            before_step=self._check_allowance,
        )
        work = "\n".join([mate.brief, *(message["text"] for message in unread(store, mate.conversation))])
        asked = opening(work, Conversation(store, "", mate.lead))
        conversation = Conversation(store, DELEGATED, mate.conversation)
        with self._team.host.watch(mate.run, conversation.id) as watch:
            turn = Turn(mate.run, conversation, self._emitter(watch), self._approve, self._team)
            return (await take_turn(role, [asked], turn, "")).text

    def _emitter(self, watch: Emit) -> Callable[[AgentEvent], None]:
        def emit(event: AgentEvent) -> None:
            if isinstance(event, ToolCall) and not self.is_wanted:  # No call starts after a stop, however recent.
                raise AgentError("cancelled", "It was stopped.", "")
            watch(event)
            if isinstance(event, ModelCall):
                tokens = event.usage.total - event.usage.cache_read_input_tokens * 9 // 10
                self.roster.count(self.mate.name, steps=1, tokens=tokens)
            elif isinstance(event, ToolResult) and self.is_wanted:
                receipt = (event.summary or event.text).strip().partition("\n")[0][:_LONGEST_RECEIPT]
                self.roster.change(self.mate.name, text=receipt)
                self._team.host.announce(TeammateNews(self.mate.name, "working", receipt))

        return emit

    async def _approve(self, approval: Approval) -> Verdict:
        # Some providers number their calls from 0, and an answer must never reach another's question.
        id = f"{self.mate.run}-{approval.id}"
        self.roster.change(self.mate.name, text=f"It asks: {approval.question}")
        return await self._team.host.approve(structs.replace(approval, id=id, asker=self.mate.name))

    def _check_allowance(self) -> None:
        mate, limits = self.roster.find(self.mate.name) or self.mate, self._limits
        for unit, used, most in (("steps", mate.steps, limits.steps), ("tokens", mate.tokens, limits.tokens)):
            if used >= most:
                remedy = f"Ask for {mate.name} to carry on, or raise `teammate_{unit}`."
                raise AgentError("step_limit", f"It has used its allowance of {most:,} {unit}.", remedy)
