"""Tries providers in order on the same recording, and rests those that fail."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial

from sayso_speech.errors import SpeechError
from sayso_speech.events import Notice, Report, Transcript
from sayso_speech.hints import Hints
from sayso_speech.providers.provider import Provider, Words
from sayso_speech.recording import Recording

_REST_S = 60.0
_LONGEST_REST_S = 900.0


class Failover:
    def __init__(self, providers: Sequence[Provider], clock: Callable[[], float] = time.monotonic) -> None:
        self.providers, self._clock = providers, clock
        self._failures: dict[Provider, tuple[int, float]] = {}  # How many in a row, and the end of the rest.
        self._retiring: asyncio.Task[None] | None = None

    @property
    def current(self) -> Provider:
        return self._order()[0]

    async def stand_by(self) -> None:
        """Readies the providers behind the current one. Their faults can wait until they are needed."""
        await asyncio.gather(*(provider.stand_by() for provider in self._order()[1:]), return_exceptions=True)

    async def transcribe(
        self, recording: Recording, hints: Hints, show: Callable[[Words, str], None], report: Report
    ) -> Transcript:
        order = self._order()
        errors: list[SpeechError] = []
        for provider, following in zip(order, [*order[1:], None], strict=True):
            try:
                text = await provider.transcribe(recording, hints, partial(_show, show, provider.name))
            except SpeechError as error:
                errors.append(error)
                if self._rest(provider) == 1 and following:
                    report(Notice(f"{error.message} Using {following.label} for now.", error.remedy))
            else:
                if self._failures.pop(provider, None):
                    self._retiring = asyncio.create_task(self.stand_by())
                return Transcript(text, True, provider.name)
        if len(errors) == 1:
            raise errors[0]
        message = " ".join(error.message for error in errors)
        remedy = " ".join(dict.fromkeys(error.remedy for error in errors))
        raise SpeechError("speech_failed", message, remedy, retryable=True)

    async def close(self) -> None:
        for provider in self.providers:
            await provider.close()

    def _order(self) -> list[Provider]:
        """A resting provider goes last rather than out: it beats having none."""
        now = self._clock()
        return sorted(self.providers, key=lambda provider: self._failures.get(provider, (0, now))[1] > now)

    def _rest(self, provider: Provider) -> int:
        count = self._failures.get(provider, (0, 0))[0] + 1
        self._failures[provider] = count, self._clock() + min(_REST_S * count**2, _LONGEST_REST_S)
        return count


def _show(show: Callable[[Words, str], None], provider: str, words: Words) -> None:
    show(words, provider)
