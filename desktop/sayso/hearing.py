"""The speech side, as the settings describe it."""

import asyncio
from collections.abc import Callable, Sequence

from sayso.errors import EXPLAINED
from sayso.platform.language import user_languages
from sayso.settings import Sources
from sayso.speech_providers import available_providers
from sayso_speech.detectors import DETECTORS
from sayso_speech.endpointer import Patience
from sayso_speech.events import Notice, Report
from sayso_speech.hints import Hints
from sayso_speech.listener import Listener
from sayso_speech.providers.failover import Failover

_DICTATION_WAIT_S = 1.5


class Hearing:
    def __init__(self, sources: Sources, report: Report) -> None:
        """`report` takes what belongs to no request, such as the progress of a download."""
        self._sources, self._report = sources, report
        self.available = available_providers(sources, report)
        self.pin(sources.settings().speech_provider)

    def pin(self, choice: str) -> None:
        """A pinned provider has no fallback, so the sound goes nowhere else."""
        self.pinned = choice
        self.providers = Failover([*self.available.values()] if choice == "auto" else [self.available[choice]])

    async def prepare(self) -> None:
        """Gets the first provider that works ready to answer at full speed."""
        await asyncio.to_thread(DETECTORS[self._sources.settings().voice_detector])
        for provider in self.providers.providers:
            try:
                await provider.prepare()
            except EXPLAINED as error:
                self._report(Notice(error.message, error.remedy))
            else:
                return

    def listener(
        self, names: Sequence[str] = (), is_complete: Callable[[str], bool] = lambda _: False, *, held: bool = False
    ) -> Listener:
        """`names` are those of the user's lists and apps."""
        return self._listener(names, is_complete, 0, held)

    def dictation_listener(self, *, held: bool) -> Listener:
        """Somebody who is composing pauses for longer than somebody who is asking."""
        return self._listener((), lambda _: False, _DICTATION_WAIT_S, held)

    async def close(self) -> None:
        for provider in self.available.values():
            await provider.close()

    def _listener(
        self, names: Sequence[str], is_complete: Callable[[str], bool], least_wait_s: float, held: bool
    ) -> Listener:
        settings = self._sources.settings()
        hints = Hints(user_languages(settings.languages), tuple(dict.fromkeys([*settings.vocabulary, *names])))
        detector, patience = DETECTORS[settings.voice_detector](), Patience(max(settings.end_wait, least_wait_s))
        return Listener(self.providers, detector, hints, patience, is_complete, held=held)
