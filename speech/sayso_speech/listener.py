"""Sound to text: records until the request is over, while a provider transcribes it as it comes."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path

from sayso_speech.audio import FRAME_S, loudness
from sayso_speech.capture import Sound
from sayso_speech.detectors import Detector
from sayso_speech.endpointer import Ending, Endpointer, Patience
from sayso_speech.errors import SpeechError, no_speech
from sayso_speech.events import Heard, Level, Listening, Notice, Progress, Report, Transcript
from sayso_speech.files import read_audio
from sayso_speech.hints import Hints
from sayso_speech.meaning import meaning_of
from sayso_speech.providers.failover import Failover
from sayso_speech.providers.provider import Words
from sayso_speech.recording import Recording


class Listener:
    """Hears one request. If that fails after something was said, `retry` still has the sound."""

    def __init__(
        self,
        providers: Failover,
        detector: Detector,
        hints: Hints,
        patience: Patience,
        is_complete: Callable[[str], bool],
        *,
        held: bool = False,
    ) -> None:
        self._providers, self._hints, self._is_complete = providers, hints, is_complete
        self._recording = Recording(detector)
        self._endpointer = Endpointer(self._recording.speech, patience, held=held)

    @property
    def has_speech(self) -> bool:
        return bool(self._recording.speech.spans)

    def go_hands_free(self) -> None:
        self._endpointer.held = False

    def release(self) -> None:
        self._endpointer.release()
        if self._endpointer.ending():  # At once, rather than with the next block of sound.
            self._recording.end()

    async def listen(self, sound: Sound, report: Report) -> Transcript:
        def show(words: Words, provider: str) -> None:
            if words.text and not self._recording.ended:
                report(Transcript(words.text, False, provider))
            if not words.rough:
                meaning = meaning_of(words.text, self._recording.speech.spoken * FRAME_S, self._is_complete)
                self._endpointer.understand(meaning, words.through)

        transcribing = asyncio.create_task(self._providers.transcribe(self._recording, self._hints, show, report))
        recording = asyncio.create_task(self._record(sound, report))
        try:
            # A failure of every provider waits too, so that the speaker can finish and then retry.
            while not (self._recording.ended or recording.done()):
                await self._recording.changed(recording)
            if recording.done():
                recording.result()
            recording.cancel()
            report(Heard())
            if self._endpointer.ending() is Ending.TOO_LONG:
                report(Notice("The recording reached its greatest length, and was ended there."))
            if not self.has_speech:
                raise no_speech()
            return self._checked(await transcribing)
        except SpeechError as error:
            raise self._marked(error) from error.__cause__
        finally:
            self._recording.end()
            for task in (recording, transcribing):
                task.cancel()
                task.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def read(self, path: Path, report: Report) -> Transcript:
        """Takes the request from a file."""
        await asyncio.to_thread(lambda: self._recording.extend(read_audio(path)))
        self._recording.end()
        return await self.retry(report, path.name)

    async def retry(self, report: Report, subject: str = "recording") -> Transcript:
        def show(words: Words, _: str) -> None:
            total = self._recording.speech.spoken_to
            if words.through < total:
                report(Progress("transcribe", subject, round(words.through * FRAME_S), round(total * FRAME_S)))

        if not self.has_speech:
            raise no_speech()
        try:
            return self._checked(await self._providers.transcribe(self._recording, self._hints, show, report))
        except SpeechError as error:
            raise self._marked(error) from error.__cause__

    async def _record(self, sound: Sound, report: Report) -> None:
        async with aclosing(sound):
            async for item in sound:
                if isinstance(item, Listening | Notice):
                    report(item)
                    continue
                known = len(self._recording.frames)
                self._recording.extend(item)
                if len(self._recording.frames) > known:
                    report(Level(loudness(self._recording.frames[-1])))
                if self._endpointer.ending():
                    break
            self._recording.end()

    def _marked(self, error: SpeechError) -> SpeechError:
        error.sound_kept = self.has_speech and error.code != "no_speech"
        return error

    def _checked(self, transcript: Transcript) -> Transcript:
        if not any(map(str.isalnum, transcript.text)) or self._hints.is_echo(transcript.text):
            raise no_speech()
        return transcript
