"""The running app behind its windows: what its buttons, menus and commands do.

It lives on the event loop's thread, and everything reaches it through that loop.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sayso.assembly import Options
from sayso.chores import Chores
from sayso.control import ControlServer
from sayso.errors import EXPLAINED, SaysoError
from sayso.events import Event, Publish, Ready, Stamped
from sayso.hearing import Hearing
from sayso.keys import store_key
from sayso.pipeline import Pipeline
from sayso.replay import replay
from sayso.settings import Sources
from sayso.settings_files import save_setting
from sayso.slash import VOICE
from sayso.talking import Talking
from sayso.tools.clipboard import Clipboard
from sayso_agent.history import Call
from sayso_agent.trust import Verdict
from sayso_speech import capture, devices
from sayso_speech.events import Notice


@dataclass(frozen=True)
class Choices:
    """What the menu offers."""

    microphones: tuple[str, ...]
    microphone: str  # In use.
    follows_system: bool
    providers: dict[str, str]  # Their labels, by name.
    provider: str  # The label of the one in use.
    pinned: str


class Screen(Clipboard, Protocol):
    """Never called on Qt's thread."""

    def show_event(self, stamped: Stamped) -> None: ...
    def show_choices(self, choices: Choices) -> None: ...
    def show_conversation(self, past: list[Stamped]) -> None: ...
    def show_window(self) -> None: ...


class App:
    def __init__(self, sources: Sources, options: Options, screen: Screen) -> None:
        self._sources, self._screen = sources, screen
        self._loop = asyncio.get_running_loop()
        self._control: ControlServer | None = None
        self._chores = Chores(self._announce)
        self._observers: list[Publish] = []
        self._pipeline = Pipeline(sources, options, "tray", self._publish, screen)
        self._pipeline.on_new_conversation = lambda: screen.show_conversation([])
        try:
            self._hearing = Hearing(sources, self._announce)
        except SaysoError as error:  # The pinned provider has lost its key, and the menu to unpin it is in this app.
            sources.options["speech_provider"] = "local"
            self._announce(Notice(f"{error.message} Using local Whisper for now.", error.remedy))
            self._hearing = Hearing(sources, self._announce)
        self.talking = Talking(sources, self._pipeline, self._hearing, self._chores, screen.show_window)
        self.talking.on_turn_end = self.refresh_choices
        self._observers.append(self.talking.take)
        self._quitting = asyncio.Event()

    async def run(self) -> None:
        commands = self.talking.commands | {"quit": self.quit, "show": self._screen.show_window}
        self._control = ControlServer(lambda name: self.call(commands[name]) if name in commands else None)
        self._chores.do(self.talking.bind_keys)
        self._screen.show_conversation(replay(self._pipeline.conversation))
        self._chores.start(self._prepare())
        await self._quitting.wait()
        await self.talking.close()
        await self._pipeline.close()
        await self._hearing.close()
        self._control.close()

    def call(self, action: Callable[[], object]) -> None:
        """The way in from other threads."""
        self._loop.call_soon_threadsafe(self._chores.do, action)

    def quit(self) -> None:
        self._quitting.set()

    def ask(self, text: str) -> None:
        if text.strip().lower() in VOICE:
            self.talking.toggle()
        else:
            self._pipeline.ask(text)

    def undo(self, call: str) -> None:
        self._pipeline.press("Undo", Call("", "undo", {"call": call}))

    def snooze(self, id: int) -> None:
        self._pipeline.press("Snooze", Call("", "reminder_snooze", {"id": id}))

    def hush(self) -> None:
        self._pipeline.ringing.end()

    def answer(self, id: str, verdict: Verdict) -> None:
        self._pipeline.questions.answer(id, verdict)

    def new_conversation(self) -> None:
        self._pipeline.new_conversation()

    def choose_microphone(self, name: str) -> None:
        self._choose("audio_device", name)

    def pin_provider(self, name: str) -> None:
        self._hearing.pin(name)
        self._chores.start(self._prepare_hearing())
        self._choose("speech_provider", name)

    def add_key(self, key: str) -> None:
        async def store() -> None:
            self._announce(Notice(await asyncio.to_thread(store_key, self._sources, "ANTHROPIC_API_KEY", key)))
            await self._pipeline.agent.model.prepare()

        self._chores.start(store())

    def refresh_choices(self) -> None:
        self._chores.start(self._show_choices())

    async def _prepare(self) -> None:
        await self._show_choices()
        self._pipeline.stay()
        await self._pipeline.agent.model.prepare()
        await self._hearing.prepare()
        self._announce(Ready())
        await self._hearing.providers.stand_by()

    async def _prepare_hearing(self) -> None:
        await self._hearing.prepare()
        await self._hearing.providers.stand_by()

    async def _show_choices(self) -> None:
        wanted, hearing = self._sources.settings().audio_device, self._hearing
        try:
            found = await capture.microphones()
        except EXPLAINED:
            found = []  # The reason is given when somebody tries to speak.
        used = devices.in_use(found, wanted)
        labels = {name: provider.label for name, provider in hearing.available.items()}
        names = tuple(device.name for device in found)
        current = hearing.providers.current.label
        self._screen.show_choices(
            Choices(names, used.name if used else "", not wanted, labels, current, hearing.pinned)
        )

    def _choose(self, name: str, value: str) -> None:
        self._sources.options[name] = value  # What was just clicked beats the environment.
        self.refresh_choices()
        save_setting(name, value)

    def _publish(self, stamped: Stamped) -> None:
        for observer in self._observers:
            observer(stamped)
        self._screen.show_event(stamped)
        if self._control and (line := stamped.to_json()):
            self._control.broadcast(line, is_ready=isinstance(stamped.event, Ready))

    def _announce(self, event: Event) -> None:
        self._publish(Stamped(event))
