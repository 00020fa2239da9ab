"""The one owner of the microphone and the hotkeys. It lives on the event loop's thread."""

import asyncio
from collections.abc import Callable
from functools import partial

from sayso.chores import Chores
from sayso.events import Failed, Final, Stamped
from sayso.hearing import Hearing
from sayso.hotkeys.gesture import Gesture, Move
from sayso.hotkeys.keyboard import Keyboard, open_keyboard
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_speech import capture
from sayso_speech.events import Heard
from sayso_speech.listener import Listener


class Talking:
    def __init__(
        self, sources: Sources, pipeline: Pipeline, hearing: Hearing, chores: Chores, show_window: Callable[[], None]
    ) -> None:
        self._sources, self._pipeline, self.hearing, self._chores = sources, pipeline, hearing, chores
        self._show_window = show_window
        self.on_turn_end: Callable[[], None] = lambda: None
        self._gesture = Gesture()
        self._keyboard: Keyboard | None = None
        self._listening: tuple[Listener, asyncio.Future[Final]] | None = None
        self._retry: Callable[[], object] | None = None

    @property
    def commands(self) -> dict[str, Callable[[], object]]:
        """What `sayso start` and its like do."""
        return {"start": self.start, "stop": self.stop, "toggle": self.toggle, "cancel": self.cancel}

    def bind_keys(self) -> None:
        """As the settings now have them."""
        self.release_keys()
        settings = self._sources.settings()
        self._keyboard = keyboard = open_keyboard()
        self._chores.do(lambda: keyboard.bind(settings.talk_key, self._on_talk_key))
        keyboard.bind(settings.window_key, lambda is_down, _: self._show_window() if is_down else None)

    def release_keys(self) -> None:
        if self._keyboard:
            self._keyboard.close()
        self._keyboard = None

    def start(self, *, held: bool = True) -> None:
        if self._listening:
            return
        pipeline = self._pipeline
        listener = self.hearing.listener(pipeline.agent.vocabulary(), pipeline.is_complete, held=held)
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

    def _hear(self, listener: Listener, outcome: asyncio.Future[Final]) -> asyncio.Future[Final]:
        def ended(_: object) -> None:
            if self._listening and self._listening[0] is listener:
                self._stop_listening()
            if not outcome.cancelled() and isinstance(final := outcome.result(), Failed) and final.sound_kept:
                self._retry = lambda: self._hear(listener, self._pipeline.hear(listener.retry, listening=False))
            self.on_turn_end()

        outcome.add_done_callback(ended)
        return outcome

    def _stop_listening(self) -> None:
        self._listening = None
        self._take_escape(False)

    def _on_talk_key(self, is_down: bool, at_s: float) -> None:
        match self._gesture.press(at_s) if is_down else self._gesture.release(at_s):
            case Move.PRESS:
                self._chores.do(self.stop if self._listening else self.start)
            case Move.TAP if self._listening:
                self._listening[0].go_hands_free()
            case Move.LET_GO:
                self.stop()

    def _take_escape(self, taken: bool) -> None:
        if self._keyboard:
            self._keyboard.on_escape(self.cancel if taken else None)
