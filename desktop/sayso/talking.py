"""The one owner of the microphone and the hotkeys. It lives on the event loop's thread."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sayso.chores import Chores
from sayso.events import Failed, Final, Stamped
from sayso.hearing import Hearing
from sayso.hotkeys.chords import Shortcut
from sayso.hotkeys.gesture import Gesture, Move
from sayso.hotkeys.holding import Hotkeys, worth_telling
from sayso.inserting import TYPED, Inserter
from sayso.pipeline import Hear, Pipeline
from sayso.settings import Sources
from sayso.sounds import Sounds
from sayso.speaking import Speaking
from sayso_speech.events import Heard, Listening, Notice, Report, Transcript
from sayso_speech.listener import Listener

Begin = Callable[[Hear, bool], asyncio.Future[Final]]


@dataclass(frozen=True)
class _Request:
    listener: Listener
    outcome: asyncio.Future[Final]


class Talking:
    def __init__(
        self, sources: Sources, pipeline: Pipeline, hearing: Hearing, chores: Chores, show_window: Callable[[], None]
    ) -> None:
        self._sources, self._pipeline, self.hearing, self._chores = sources, pipeline, hearing, chores
        self._show_window = show_window
        self.on_turn_end: Callable[[], None] = lambda: None
        self._gestures = {shortcut: Gesture() for shortcut in Shortcut}
        self._hotkeys: Hotkeys | None = None
        self._inserter = Inserter(sources.child_environment())
        self._sounds, self._speaking = Sounds(sources.child_environment()), Speaking(sources, chores)
        self._listening: _Request | None = None
        self._is_starting_dictation = False
        self._retries: dict[str, Callable[[], object]] = {}  # By turn. Only the latest sound is kept.

    @property
    def commands(self) -> dict[str, Callable[[], object]]:
        """What `sayso start` and its like do."""
        return {action.__name__: action for action in (self.start, self.stop, self.toggle, self.cancel, self.dictate)}

    def bind_keys(self) -> None:
        """As the settings now have them. One that cannot be had is announced, and holds no other up."""

        async def bind(hotkeys: Hotkeys) -> None:
            for fault in worth_telling(await hotkeys.bind(self._on_key)):
                self._pipeline.announce(Notice(fault.text, fault.remedy))

        self.release_keys()
        self._hotkeys = Hotkeys(self._sources)
        self._chores.start(bind(self._hotkeys))

    def release_keys(self) -> None:
        if self._hotkeys:
            self._hotkeys.close()
        self._hotkeys = None
        self._gestures = {shortcut: Gesture() for shortcut in Shortcut}

    def start(self, *, held: bool = True) -> None:
        if not self._listening:
            pipeline = self._pipeline
            listener = self.hearing.listener(pipeline.agent.vocabulary(), pipeline.is_complete, held=held)
            self._listen(listener, self._begin_request)

    def stop(self) -> None:
        if self._listening:
            self._listening.listener.release()

    def toggle(self) -> None:
        if self._listening:
            self.stop()
        else:
            self.start(held=False)

    def dictate(self, *, held: bool = False) -> None:
        """Starts dictating into the focused app, or stops listening."""
        if self._listening:
            self.stop()
        else:
            self._listen(self.hearing.dictation_listener(held=held), self._begin_dictation)

    def insert(self, text: str) -> None:
        """Types this into the focused app, or else copies it and says so."""

        async def insert() -> None:
            if (report := await self._inserter.insert(text)) != TYPED:
                self._pipeline.announce(Notice(report))

        self._chores.start(insert())

    def cancel(self) -> None:
        """While listening, only that: a long job behind it goes on."""
        if self._listening:
            self._listening.outcome.cancel()
        else:
            self._speaking.hush()
            self._pipeline.cancel()

    def retry(self, turn: str) -> None:
        """Transcribes again the sound of that turn, which no provider could."""
        if turn not in self._retries:
            self._pipeline.announce(Notice("That recording is no longer kept. Please say it again."))
        elif not self._listening:
            self._retries.pop(turn)()

    def take(self, stamped: Stamped) -> None:
        """Is told of every event."""
        self._speaking.take(stamped, is_dictation=self._is_starting_dictation)
        if isinstance(stamped.event, Listening):
            self._sounds.microphone_is_open()
        elif isinstance(stamped.event, Heard) and self._listening:
            self._stop_listening()

    async def close(self) -> None:
        self.release_keys()
        self._listening = None
        self._speaking.hush()
        await self._sounds.close()

    def _begin_request(self, hear: Hear, listens: bool) -> asyncio.Future[Final]:
        return self._pipeline.hear(hear, listening=listens)

    def _begin_dictation(self, hear: Hear, listens: bool) -> asyncio.Future[Final]:
        async def hear_again(report: Report) -> Transcript:
            report(Heard())  # Every dictation starts as a turn that listens.
            return await hear(report)

        self._is_starting_dictation = True
        try:
            return self._pipeline.dictate(hear if listens else hear_again, self._inserter.dictate)
        finally:
            self._is_starting_dictation = False

    def _listen(self, listener: Listener, begin: Begin) -> None:
        def ended(outcome: asyncio.Future[Final]) -> None:
            if self._listening and self._listening.listener is listener:
                self._stop_listening()
            if not outcome.cancelled() and isinstance(final := outcome.result(), Failed) and final.sound_kept:
                self._retries = {final.turn: lambda: begin(listener.retry, False).add_done_callback(ended)}
            self.on_turn_end()

        sound = self._sounds.begin(self._sources.settings())
        try:
            self._listening = _Request(listener, begin(partial(listener.listen, sound), True))
        except BaseException:
            self._sounds.end()
            raise
        self._speaking.hold(True)
        self._listening.outcome.add_done_callback(ended)
        self._take_escape(True)

    def _stop_listening(self) -> None:
        self._listening = None
        self._take_escape(False)
        self._sounds.end()
        self._speaking.hold(False)

    def _on_key(self, shortcut: Shortcut, is_down: bool, at_s: float) -> None:
        gesture = self._gestures[shortcut]
        match gesture.press(at_s) if is_down else gesture.release(at_s):
            case Move.PRESS if shortcut is Shortcut.WINDOW:
                self._show_window()
            case _ if shortcut is Shortcut.WINDOW:
                pass
            case Move.PRESS if self._listening:
                self.stop()
            case Move.PRESS:
                self._chores.do(self.start if shortcut is Shortcut.TALK else partial(self.dictate, held=True))
            case Move.TAP if self._listening:
                self._listening.listener.go_hands_free()
            case Move.LET_GO:
                self.stop()

    def _take_escape(self, taken: bool) -> None:
        if self._hotkeys:
            self._hotkeys.on_escape(self.cancel if taken else None)
