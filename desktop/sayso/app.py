"""The running app behind its windows: the one owner of the microphone, the hotkeys and the turns.

It lives on the event loop's thread, and everything reaches it through that loop.
"""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from sayso.assembly import Options
from sayso.control import ControlServer
from sayso.errors import EXPLAINED, SaysoError
from sayso.events import Event, Failed, Final, Ready, Stamped
from sayso.explaining import explain
from sayso.hearing import Hearing
from sayso.hotkeys.gesture import Gesture, Move
from sayso.hotkeys.keyboard import Keyboard, open_keyboard
from sayso.keys import store_key
from sayso.pipeline import Pipeline
from sayso.replay import replay
from sayso.settings import Sources
from sayso.settings_files import save_setting
from sayso.slash import VOICE
from sayso.tools.clipboard import Clipboard
from sayso_agent.history import Call
from sayso_agent.trust import Verdict
from sayso_speech import capture, devices
from sayso_speech.events import Heard, Notice
from sayso_speech.listener import Listener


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
        self._pipeline = Pipeline(sources, options, "tray", self._publish, screen)
        self._pipeline.on_new_conversation = lambda: screen.show_conversation([])
        try:
            self._hearing = Hearing(sources, self._announce)
        except SaysoError as error:  # The pinned provider has lost its key, and the menu to unpin it is in this app.
            sources.options["speech_provider"] = "local"
            self._announce(Notice(f"{error.message} Using local Whisper for now.", error.remedy))
            self._hearing = Hearing(sources, self._announce)
        self._gesture = Gesture()
        self._keyboard: Keyboard | None = None
        self._listening: tuple[Listener, asyncio.Future[Final]] | None = None
        self._retry: Callable[[], object] | None = None
        self._chores: set[asyncio.Task[None]] = set()
        self._quitting = asyncio.Event()

    async def run(self) -> None:
        commands = {name: getattr(self, name) for name in ("start", "stop", "toggle", "cancel", "quit")}
        commands["show"] = self._screen.show_window
        self._control = ControlServer(lambda name: self.call(commands[name]) if name in commands else None)
        self._guarded(self._bind_keys)
        self._screen.show_conversation(replay(self._pipeline.conversation))
        self._chore(self._prepare())
        await self._quitting.wait()
        if self._keyboard:
            self._keyboard.close()
        await self._pipeline.close()
        await self._hearing.close()
        self._control.close()

    def call(self, action: Callable[[], object]) -> None:
        """The way in from other threads."""
        self._loop.call_soon_threadsafe(self._guarded, action)

    def start(self, *, held: bool = True) -> None:
        if self._listening:
            return
        pipeline = self._pipeline
        listener = self._hearing.listener(pipeline.agent.vocabulary(), pipeline.is_complete, held=held)
        sound = capture.record(self._sources.settings().audio_device)
        self._listening = listener, self._hear(listener, pipeline.hear(partial(listener.listen, sound), listening=True))
        self._take_escape(True)

    def stop(self) -> None:
        if self._listening:
            self._listening[0].release()

    def toggle(self) -> None:
        if self._listening:
            self.stop()
        else:
            self.start(held=False)

    def cancel(self) -> None:
        """While listening, only that: a long job behind it goes on."""
        if self._listening:
            self._listening[1].cancel()
        else:
            self._pipeline.cancel()

    def quit(self) -> None:
        self._quitting.set()

    def ask(self, text: str) -> None:
        if text.strip().lower() in VOICE:
            self.toggle()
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

    def retry(self) -> None:
        """Transcribes again the sound that no provider could."""
        retry, self._retry = self._retry, None
        if retry:
            retry()

    def new_conversation(self) -> None:
        self._pipeline.new_conversation()

    def choose_microphone(self, name: str) -> None:
        self._choose("audio_device", name)

    def pin_provider(self, name: str) -> None:
        self._hearing.pin(name)
        self._chore(self._prepare_hearing())
        self._choose("speech_provider", name)

    def add_key(self, key: str) -> None:
        async def store() -> None:
            self._announce(Notice(await asyncio.to_thread(store_key, self._sources, "ANTHROPIC_API_KEY", key)))
            await self._pipeline.agent.model.prepare()

        self._chore(store())

    def refresh_choices(self) -> None:
        self._chore(self._show_choices())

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

    def _hear(self, listener: Listener, outcome: asyncio.Future[Final]) -> asyncio.Future[Final]:
        def ended(_: object) -> None:
            if self._listening and self._listening[0] is listener:
                self._stop_listening()
            if not outcome.cancelled() and isinstance(final := outcome.result(), Failed) and final.sound_kept:
                self._retry = lambda: self._hear(listener, self._pipeline.hear(listener.retry, listening=False))
            self.refresh_choices()

        outcome.add_done_callback(ended)
        return outcome

    def _stop_listening(self) -> None:
        self._listening = None
        self._take_escape(False)

    def _bind_keys(self) -> None:
        settings = self._sources.settings()
        self._keyboard = keyboard = open_keyboard()
        self._guarded(lambda: keyboard.bind(settings.talk_key, self._on_talk_key))
        keyboard.bind(settings.window_key, lambda is_down, _: self._screen.show_window() if is_down else None)

    def _on_talk_key(self, is_down: bool, at_s: float) -> None:
        match self._gesture.press(at_s) if is_down else self._gesture.release(at_s):
            case Move.PRESS:
                self._guarded(self.stop if self._listening else self.start)
            case Move.TAP if self._listening:
                self._listening[0].go_hands_free()
            case Move.LET_GO:
                self.stop()

    def _take_escape(self, taken: bool) -> None:
        if self._keyboard:
            self._keyboard.on_escape(self.cancel if taken else None)

    def _publish(self, stamped: Stamped) -> None:
        if isinstance(stamped.event, Heard):
            self._stop_listening()
        self._screen.show_event(stamped)
        if self._control and (line := stamped.to_json()):
            self._control.broadcast(line, is_ready=isinstance(stamped.event, Ready))

    def _announce(self, event: Event) -> None:
        self._publish(Stamped(event))

    def _guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self._complain(error)

    def _chore(self, work: Coroutine[None, None, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._chores.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self._complain(error)

        self._chores.add(task := asyncio.create_task(work))
        task.add_done_callback(done)

    def _complain(self, error: BaseException) -> None:
        failed = explain(error)
        self._announce(Notice(failed.message, failed.remedy))
