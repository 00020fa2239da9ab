"""What is heard around listening: the cues, and the music turned down."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from sayso.lowering import Lowering
from sayso.settings import Settings
from sayso_speech import capture, cues
from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError
from sayso_speech.playback import play


class Sounds:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._lowering = Lowering(environment)
        self._lowering.restore()  # The last run may have been killed while it listened.
        self._cue: asyncio.Task[None] | None = None
        self._cues: list[Callable[[float], Samples]] = []  # Those still to come.

    def begin(self, settings: Settings) -> capture.Sound:
        """Gives the microphone's sound."""
        self._silence()  # The last request's closing note is at a pitch that is not taken out.
        self._cues = [cues.start_cue, cues.end_cue] if settings.cue_sounds else []
        if settings.lower_music:
            self._lowering.lower()
        sound = capture.record(settings.audio_device)
        return cues.without_start_cue(sound) if settings.cue_sounds else sound

    def microphone_is_open(self) -> None:
        """Only now, so that opening the speakers never holds the microphone up. A change of microphone has no cue."""
        if self._cues == [cues.start_cue, cues.end_cue]:
            self._play(self._cues.pop(0))

    def end(self) -> None:
        self._lowering.restore()
        if self._cues == [cues.end_cue]:
            self._play(cues.end_cue)
        self._cues = []

    async def close(self) -> None:
        self._cues = []
        self._silence()
        await self._lowering.close()

    def _play(self, cue: Callable[[float], Samples]) -> None:
        async def attempt() -> None:
            with suppress(SpeechError):  # Listening needs no speakers.
                await play(cue)

        self._cue = asyncio.create_task(attempt())

    def _silence(self) -> None:
        if self._cue:
            self._cue.cancel()
