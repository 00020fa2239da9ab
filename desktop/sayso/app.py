"""The running app behind its windows: what its buttons, menus and commands do.

It lives on the event loop's thread, and everything reaches it through that loop.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec.structs import replace

from sayso import first_run
from sayso.assembly import Options
from sayso.choices import Choices
from sayso.chores import Chores
from sayso.control import ControlServer
from sayso.conversations import Conversations
from sayso.errors import SaysoError
from sayso.events import Event, Publish, Ready, Stamped, Started
from sayso.hearing import Hearing
from sayso.mcp_servers import McpServers
from sayso.mic_check import MicCheck
from sayso.pipeline import Pipeline
from sayso.preferences import Preferences
from sayso.replay import Replay, Typed
from sayso.settings import Sources
from sayso.slash import VOICE
from sayso.talking import Talking
from sayso.team_turns import as_turns
from sayso.tools.clipboard import Clipboard
from sayso.vocabulary import corrected_terms
from sayso_agent.history import Attachment, Call
from sayso_agent.trust import Verdict
from sayso_speech.events import Notice


class Screen(Clipboard, Protocol):
    """Never called on Qt's thread."""

    def show_events(self, events: list[Stamped]) -> None: ...
    def show_choices(self, choices: Choices) -> None: ...
    def show_conversation(self, past: Replay) -> None: ...
    def show_window(self) -> None: ...
    def show_welcome(self) -> None: ...


class App:
    def __init__(self, sources: Sources, options: Options, screen: Screen) -> None:
        self.sources, self._screen = sources, screen
        self._loop = asyncio.get_running_loop()
        self._control: ControlServer | None = None
        self.chores = Chores(self._announce)
        self._observers: list[Publish] = []  # None yet, since the parts announce things as they are built.
        self._unshown: list[Stamped] = []
        self._typed: Typed | None = None  # The request that is just starting.
        self._pipeline = Pipeline(sources, options, "tray", self._publish, screen)
        self._pipeline.on_new_conversation = self._show_conversation
        self.store = self._pipeline.agent.scene.store
        try:
            hearing = Hearing(sources, self._announce)
        except SaysoError as error:  # The pinned provider has lost its key, and the menu to unpin it is in this app.
            sources.options["speech_provider"] = "local"
            self._announce(Notice(f"{error.message} Using local Whisper for now.", error.remedy))
            hearing = Hearing(sources, self._announce)
        self.talking = Talking(sources, self._pipeline, hearing, self.chores, screen.show_window)
        self.preferences = Preferences(sources, self._pipeline, self.talking, self.chores, self._announce)
        self.talking.on_turn_end = self.preferences.on_change = self.refresh_choices
        self.conversations = Conversations(self._pipeline)
        self.servers = McpServers(sources, self._pipeline)
        self.mic_check = MicCheck(sources)
        self._observers.append(self.talking.take)
        self._quitting = asyncio.Event()

    async def run(self) -> None:
        commands = self.talking.commands | {"quit": self.quit, "show": self._screen.show_window}
        self._control = ControlServer(lambda name: self.call(commands[name]) if name in commands else None)
        self.chores.do(self.talking.bind_keys)
        self._show_conversation()
        self.chores.start(self._prepare())
        await self._quitting.wait()
        self.mic_check.stop()
        await self.chores.close()
        await self.talking.close()
        await self._pipeline.close()
        await self.talking.hearing.close()
        self._control.close()

    def call(self, action: Callable[[], object]) -> None:
        """The way in from other threads."""
        self._loop.call_soon_threadsafe(self.chores.do, action)

    def quit(self) -> None:
        self._quitting.set()

    def ask(self, text: str, attachments: Sequence[Attachment] = ()) -> None:
        if text.strip().lower() in VOICE and not attachments:
            self.talking.toggle()
        else:
            self._begin(Typed(text, attachments=attachments), lambda: self._pipeline.ask(text, attachments))

    def ask_again(self, text: str) -> None:
        self._begin(Typed(text), lambda: self._pipeline.ask_again(text))

    def dispute(self, turn: str) -> None:
        self._pipeline.dispute(turn)

    def stop(self, turn: str) -> None:
        self._pipeline.turns.stop(turn)

    def stop_teammate(self, name: str) -> None:
        team = self._pipeline.team
        team.stop(team.roster, [team.roster.named(name)])

    def correct(self, turn: str, heard: str, meant: str) -> None:
        """`heard` is empty if the request was typed."""
        self._begin(Typed(meant), lambda: self._pipeline.correct(turn, meant))
        if terms := corrected_terms(heard, meant):
            self.preferences.learn(terms)

    def undo(self, call: str) -> None:
        self._pipeline.press("Undo", Call("", "undo", {"call": call}))

    def snooze(self, id: int) -> None:
        self._pipeline.press("Snooze", Call("", "reminder_snooze", {"id": id}))

    def hush(self) -> None:
        self._pipeline.ringing.end()

    def answer(self, id: str, verdict: Verdict) -> None:
        self._pipeline.questions.answer(id, verdict)

    def refresh_choices(self) -> None:
        self.chores.start(self._show_choices())

    def _begin(self, typed: Typed, start: Callable[[], object]) -> None:
        self._typed = typed
        try:
            start()
        finally:
            self._typed = None

    async def _prepare(self) -> None:
        await self._show_choices()
        if first_run.is_due(self.store):
            self._screen.show_welcome()
        self._pipeline.stay()
        await self._pipeline.agent.model.prepare()
        await self.talking.hearing.prepare()
        self._announce(Ready())
        await self.talking.hearing.providers.stand_by()

    async def _show_choices(self) -> None:
        self._screen.show_choices(await self.preferences.choices())

    def _show_conversation(self) -> None:
        self._show_events()
        self._screen.show_conversation(self.conversations.current())

    def _show_events(self) -> None:
        events, self._unshown = self._unshown, []
        if events:
            self._screen.show_events(events)

    def _publish(self, stamped: Stamped) -> None:
        if self._typed and isinstance(stamped.event, Started):
            stamped = replace(stamped, event=self._typed)
        for observer in self._observers:
            observer(stamped)
        # The windows wait until the loop has nothing to do: drawing would take the interpreter from a cache hit.
        if not self._unshown:
            self._loop.call_soon(self._show_events)
        self._unshown += as_turns(stamped)
        if self._control and (line := stamped.to_json()):
            self._control.broadcast(line, is_ready=isinstance(stamped.event, Ready))

    def _announce(self, event: Event) -> None:
        self._publish(Stamped(event))
