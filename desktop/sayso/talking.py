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
from sayso.hotkeys.holding import Hotkeys
from sayso.inserting import TYPED, Inserter
from sayso.pipeline import Hear, Pipeline
from sayso.settings import Sources
from sayso_speech import capture
from sayso_speech.events import Heard, Notice, Report, Transcript
from sayso_speech.listener import Listener

Begin = Callable[[Hear], asyncio.Future[Final]]


@dataclass(frozen=True)
class _Listening:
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
        self._listening: _Listening | None = None
        self._retry: Callable[[], object] | None = None

    @property
    def commands(self) -> dict[str, Callable[[], object]]:
        """What `sayso start` and its like do."""
        return {action.__name__: action for action in (self.start, self.stop, self.toggle, self.cancel, self.dictate)}

    def bind_keys(self) -> None:
        """As the settings now have them. One that cannot be had is announced, and holds no other up."""

        async def bind(hotkeys: Hotkeys) -> None:
            bindings = await hotkeys.bind(self._on_key)
            for fault in dict.fromkeys(binding for binding in bindings.values() if not binding.ok):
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
            self._listen(listener, partial(pipeline.hear, listening=True), partial(pipeline.hear, listening=False))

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
            begin = partial(self._pipeline.dictate, deliver=self._inserter.dictate)
            self._listen(self.hearing.dictation_listener(held=held), begin, begin)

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
            self._pipeline.cancel()

    def retry(self) -> None:
        """Transcribes again the sound that no provider could."""
        retry, self._retry = self._retry, None
        if retry:
            retry()

    def take(self, stamped: Stamped) -> None:
        """Is told of every event."""
        if isinstance(stamped.event, Heard):
            self._stop_listening()

    async def close(self) -> None:
        self.release_keys()

    def _listen(self, listener: Listener, begin: Begin, begin_again: Begin) -> None:
        def ended(outcome: asyncio.Future[Final]) -> None:
            if self._listening and self._listening.listener is listener:
                self._stop_listening()
            if not outcome.cancelled() and isinstance(final := outcome.result(), Failed) and final.sound_kept:
                self._retry = lambda: begin_again(retry).add_done_callback(ended)
            self.on_turn_end()

        async def retry(report: Report) -> Transcript:
            if begin_again is begin:  # Such a turn starts as one that listens.
                report(Heard())
            return await listener.retry(report)

        sound = capture.record(self._sources.settings().audio_device)
        self._listening = _Listening(listener, begin(partial(listener.listen, sound)))
        self._listening.outcome.add_done_callback(ended)
        self._take_escape(True)

    def _stop_listening(self) -> None:
        self._listening = None
        self._take_escape(False)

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
