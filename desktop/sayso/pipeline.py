"""Where a typed or spoken request goes: to a waiting question, a command, the cache or the model."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sayso.assembly import Channel, Options, assemble, child_environment, open_store
from sayso.caller import Caller
from sayso.chores import Chores
from sayso.errors import SaysoError
from sayso.events import Cancelled, Event, Final, Hushed, Publish, Stamped, Started
from sayso.model_choice import Providers, make_model
from sayso.platform.clipboard import SystemClipboard
from sayso.questions import Questions
from sayso.ringing import Ringing
from sayso.settings import Sources
from sayso.slash import find_command
from sayso.teamwork import Teamwork
from sayso.tools.clipboard import Clipboard
from sayso.tracing.tracer import open_tracer
from sayso.turns import Emit, Turns
from sayso_agent.agent import disputable
from sayso_agent.alarms import Ringer, keep_watch
from sayso_agent.conversation import Conversation
from sayso_agent.events import Approval, Rang, Result, Text, Usage
from sayso_agent.execution import Turn
from sayso_agent.history import Attachment, Call
from sayso_agent.models.model import Model
from sayso_agent.store import StoreError
from sayso_agent.team.team import Team
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.replies import series
from sayso_agent.trust import Approver, Verdict
from sayso_speech.events import Report, Transcript

Hear = Callable[[Report], Awaitable[Transcript]]
Work = Callable[[Turn, Report, float], Awaitable[Result]]

_WRONG = "That's wrong"
_STOP = re.compile(r"\W*(please )?(stop|cancel|never ?mind|forget it)( it| that)?(,? please)?\W*", re.IGNORECASE)


class Pipeline:
    def __init__(
        self,
        sources: Sources,
        options: Options,
        channel: Channel,
        publish: Publish,
        clipboard: Clipboard | None = None,
        ask_user: Approver | None = None,
    ) -> None:
        """With no `ask_user`, a question waits in `questions` for its answer."""
        self.sources, self._options, self._channel, self._publish = sources, options, channel, publish
        self.questions = Questions(are_prominent=channel == "tray")
        self._ask_user = ask_user or self.questions.ask
        clipboard = clipboard or SystemClipboard(child_environment(sources, options))
        self._store = open_store(self.announce)
        self._assemble = partial(assemble, sources, self._store, options, channel, clipboard, self.announce)
        self.agent = self._assemble()
        self.usage = Usage()
        self.on_new_conversation: Callable[[], None] = lambda: None
        self.turns = Turns(options.timeout_s, "`timeout`" if channel == "python" else "--timeout", self._end)
        self._tracer = open_tracer(sources, self.announce)
        self.teamwork = Teamwork(self, self._ask_user, options.approve, self._tracer.take if self._tracer else None)
        self.team = Team(lambda: self.agent, self.teamwork)
        self._switched_from: str | None = None  # The `model` setting, when the user chose another for now.
        self._answering = ""  # The latest turn that was only an answer to a question.
        self._chores = Chores(self.announce)
        self._models = [self.agent.model]
        self.ringing = Ringing()
        self._conversation = Conversation(self._store, channel, options.conversation)
        if not (options.conversation or options.new):
            self._conversation = Conversation.latest(self._store, channel)

    @property
    def conversation(self) -> Conversation:
        with suppress(StoreError):  # The turn meets the same fault, and ends with it.
            if not (self._options.conversation or self.turns.running) and self._conversation.has_lapsed():
                self.new_conversation()
        return self._conversation

    def new_conversation(self) -> None:
        self.open_conversation("")

    def open_conversation(self, id: str) -> None:
        self._conversation = Conversation(self._store, self._channel, id)
        self._conversation.touch()
        self.on_new_conversation()

    def announce(self, event: Event) -> None:
        """What belongs to no turn."""
        self._publish(Stamped(event))

    def reconfigure(self) -> None:
        """Takes up the settings and `mcp.json` as they now are. A turn that is running ends with the old ones."""
        old, new = self.agent, self._assemble()
        if self._switched_from == self.sources.settings().model:
            new.model = self._renewed(old.model)
        else:
            self._switched_from = None
        self.agent = new
        self._models.append(new.model)
        new.toolbox.take_over(old.toolbox)
        self.prepare()
        self._chores.start(self._retire(old.toolbox, {*self.turns.tasks, *self.team.shifts}))

    def switch_model(self, name: str) -> None:
        """It holds until the `model` setting changes."""
        self.agent.model = make_model(self.sources, self._store, name)
        self._switched_from = self.sources.settings().model
        self._models.append(self.agent.model)  # A turn may still be using the last one.

    def stay(self) -> None:
        """For a program that keeps running: rings what falls due, and gets the model and the MCP servers ready."""

        def ring(rang: Rang) -> None:
            self._publish(Stamped(rang))
            self.ringing.start(rang)

        ringer: Ringer = "tray" if self._channel == "tray" else "terminal"
        self._chores.start(keep_watch(self._store, ringer, self.agent.scene.surroundings.now, ring))
        self.prepare()
        self.team.call_roll()

    def prepare(self) -> None:
        async def read_the_cache() -> None:  # As a chore, so that the model's has started by then.
            self.agent.cache.prepare()

        self._chores.start(self.agent.model.prepare())
        self._chores.start(read_the_cache())
        self.agent.toolbox.start()

    def is_complete(self, text: str) -> bool:
        return (
            self.questions.is_answer(text) or bool(_STOP.fullmatch(text)) or self.agent.knows(text, self._conversation)
        )

    def ask(
        self, text: str, attachments: Sequence[Attachment] = (), caller: Caller | None = None
    ) -> asyncio.Future[Final]:
        guest_of = caller.conversation if caller else ""

        async def work(turn: Turn, _: Report, begun: float) -> Result:
            if attachments:
                return await self._consult(text, turn, attachments)
            if not (found := find_command(text)):
                return await self._answer(text, turn, begun, guest_of)
            if guest_of:  # They would reach into the other guests' conversations.
                raise SaysoError("bad_command", "The server takes no /commands.", "Ask in plain words.")
            command, words = found
            if reply := await command(self, turn, words):
                turn.emit(Text(reply))
            return Result(reply, "cache", 0)

        return self._start(Started(text), work, caller)

    def ask_again(self, text: str) -> asyncio.Future[Final]:
        """Past the cache."""
        return self._start(Started(text), lambda turn, *_: self._consult(text, turn))

    def dispute(self, hit: str) -> asyncio.Future[Final]:
        """Says "That's wrong" of that turn, and never of another that has since become the latest."""

        async def work(turn: Turn, _: Report, begun: float) -> Result:
            last = disputable(turn.conversation)
            if last is None or last[0] != hit:
                message = "That is no longer the latest request, so nothing was changed."
                raise SaysoError("not_undone", message, "Use its Undo, and forget its rule under Learned commands.")
            return await self._answer(_WRONG, turn, begun)

        return self._start(Started(_WRONG), work)

    def correct(self, mistaken_turn: str, text: str) -> asyncio.Future[Final]:
        """Takes back what a misheard request did, and makes the one that was meant."""

        async def work(turn: Turn, _: Report, begun: float) -> Result:
            self.team.call_off(mistaken_turn)
            await self.agent.take_back(mistaken_turn, turn)
            return await self._answer(text, turn, begun)

        return self._start(Started(text), work)

    def hear(self, hear: Hear, *, listening: bool) -> asyncio.Future[Final]:
        async def work(turn: Turn, report: Report, begun: float) -> Result:
            transcript = await hear(report)
            report(transcript)
            return await self._answer(transcript.text, turn, begun)

        if listening:
            self._chores.start(self.agent.model.connect())
        return self._start(Started("", listening), work)

    def dictate(self, hear: Hear, deliver: Callable[[str], Awaitable[str]]) -> asyncio.Future[Final]:
        """The words go to `deliver`, which gives the reply. Neither the agent nor the conversation sees them."""

        async def work(_: Turn, report: Report, __: float) -> Result:
            transcript = await hear(report)
            report(transcript)
            return Result(await deliver(transcript.text), "cache", 0)

        return self._start(Started("", listening=True), work)

    def press(self, label: str, call: Call, caller: Caller | None = None) -> asyncio.Future[Final]:
        """A button that stands for a call, such as Undo."""
        return self._start(Started(label), lambda turn, *_: self.agent.perform(label, call, turn), caller)

    def cancel(self, *, within: str = "") -> bool:
        """Ends every turn but the one that asks, or those `within` one conversation. Says whether there was any."""
        return self.turns.cancel(within)

    async def between_turns(self) -> None:
        while self.turns.running:
            await asyncio.wait(self.turns.tasks)

    async def close(self) -> None:
        self.ringing.hush()
        self.cancel()
        await asyncio.gather(self.team.close(), self._chores.close(), *self.turns.tasks, return_exceptions=True)
        await asyncio.gather(self.agent.toolbox.close(), *(model.close() for model in self._models))
        self._store.close()
        if self._tracer:
            await self._tracer.close()

    async def _answer(self, text: str, turn: Turn, begun: float, guest_of: str = "") -> Result:
        if self.questions.is_answer(text):
            self._answering, has_rival = turn.id, turn.conversation.awaits_answer()
            return Result(self.questions.answer_in_words(text, begun, has_rival=has_rival), "cache", 0)
        if (reminder := self.questions.reminder(text)) and not turn.conversation.awaits_answer():
            return Result(reminder, "cache", 0)
        is_for_the_alarm = self.ringing.is_told_to_stop(text)
        self.ringing.end()
        if is_for_the_alarm:
            self._publish(Stamped(Hushed()))
            return Result("Stopped.", "cache", 0)
        if _STOP.fullmatch(text):
            if self.cancel(within=guest_of):
                return Result("Stopped.", "cache", 0)
            if not turn.conversation.awaits_answer():
                return Result(self._stop_teammates(text) or "There is nothing to stop.", "cache", 0)
        return await self.agent.replay(text, turn) or await self._consult(text, turn)

    def _stop_teammates(self, text: str) -> str:
        """A "never mind" is about what the user was just saying, and costs no long job."""
        if "stop" in text.casefold() and (stopped := self.team.stop_here()):
            return f"Stopped {series(stopped)}."
        return "The teammates are still working. To end that, say “stop”." * bool(self.team.shifts)

    def _renewed(self, model: Model) -> Model:
        """The same model with the new settings. If its profile has gone, another provider must not take its place."""
        providers = Providers(self.sources)
        is_known = providers.provider(model.provider)
        return providers.make(self._store, f"{model.provider}:{model.name}") if is_known else model

    async def _consult(self, text: str, turn: Turn, attachments: Sequence[Attachment] = ()) -> Result:
        # The model is busy with the turn that asked, so this would wait behind it, and hide its question.
        if self.questions.hold_up_a_turn:
            raise SaysoError("question_waiting", "A question is waiting for your answer.", "Say yes or no first.")
        return await self.agent.consult(text, turn, attachments)

    async def _approve(self, approval: Approval, ask_user: Approver | None = None) -> Verdict:
        if self._options.approve != "ask":
            return Verdict(self._options.approve == "yes")
        return await (ask_user or self._ask_user)(approval)

    async def _retire(self, toolbox: Toolbox, users: set[asyncio.Task[Any]]) -> None:
        try:
            if users:
                await asyncio.wait(users)
        finally:
            await toolbox.close()

    def _start(self, started: Started, work: Work, caller: Caller | None = None) -> asyncio.Future[Final]:
        guest_of = caller.conversation if caller else ""
        conversation = Conversation(self._store, self._channel, guest_of) if guest_of else self.conversation
        views = [self._publish, *([self._tracer.take] if self._tracer else []), *([caller.watch] if caller else [])]

        async def run(id: str, emit: Emit, begun: float) -> Result:
            async def approve(approval: Approval) -> Verdict:
                return await self._approve(approval, caller.ask_user if caller and id in self.turns.running else None)

            return await work(Turn(id, conversation, emit, approve, self.team), emit, begun)

        self.ringing.hush()  # The user is plainly there, and the microphone should not hear it.
        return self.turns.start(started, conversation.id, views, run)

    def _end(self, turn: str, final: Final) -> None:
        if isinstance(final, Cancelled):
            self._chores.do(partial(self.team.call_off, turn))
        elif isinstance(final, Result):
            self.usage += final.usage
            if turn != self._answering:
                self.questions.move_on()
