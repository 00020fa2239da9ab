"""Whisper in this process, kept warm. The sound never leaves the machine."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sayso_speech.audio import Samples
from sayso_speech.endpointer import PAUSE_S
from sayso_speech.errors import SpeechError
from sayso_speech.events import Notice, Report
from sayso_speech.hints import Hints
from sayso_speech.providers.following import Follower, Pacing
from sayso_speech.providers.provider import Show
from sayso_speech.recording import Recording
from sayso_speech.whisper.engine import Interrupt
from sayso_speech.whisper.shelf import Shelf

if TYPE_CHECKING:
    from sayso_speech.whisper.recogniser import Recogniser

_PIECE_S = 14  # Shorter pieces lost two points of word error rate outside English.
_LIVE_S = 0.7


class LocalWhisper:
    name = "local"
    label = "local Whisper"

    def __init__(self, model: str, shelf: Shelf, report: Report, *, gpu: bool = True) -> None:
        self._model, self._shelf, self._report, self._gpu = model, shelf, report, gpu
        self._worker = ThreadPoolExecutor(1, "whisper")
        self._loading: asyncio.Task[Recogniser] | None = None

    async def prepare(self) -> None:
        await self._recogniser()

    async def stand_by(self) -> None:
        self._loading = None
        await self._shelf.fetch(self._model, self._report)

    async def transcribe(self, recording: Recording, hints: Hints, show: Show) -> str:
        recogniser = await self._recogniser()
        pacing = Pacing(PAUSE_S, _PIECE_S, live_s=_LIVE_S if recogniser.engine.yields_quickly else None)
        try:
            return await Follower(recording, pacing, partial(self._decode, recogniser, hints), show).run()
        except RuntimeError as error:
            self._loading = None
            if recogniser.engine.device == "cpu":
                raise SpeechError("speech_failed", f"Whisper failed: {error}", "Try again.", retryable=True) from error
            # A GPU that worked can still run out of memory, or not come back from sleep.
            self._gpu = False
            self._report(Notice(f"The GPU failed ({error}), so Whisper now runs on the CPU."))
        # The error's traceback holds the model in a cycle, and with it memory that the GPU is short of.
        del recogniser
        await asyncio.wrap_future(self._worker.submit(gc.collect))
        return await self.transcribe(recording, hints, show)

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._worker.shutdown(wait=False, cancel_futures=True)

    async def _decode(self, recogniser: "Recogniser", hints: Hints, clip: Samples, before: str, rough: bool) -> str:
        interrupt = Interrupt()
        work = partial(recogniser.recognise, clip, hints, interrupt, before=before, rough=rough)
        try:
            return await asyncio.wrap_future(self._worker.submit(work))
        finally:
            interrupt.request()

    async def _recogniser(self) -> "Recogniser":
        loading = self._loading
        if loading is None or (loading.done() and loading.exception()):
            loading = self._loading = asyncio.create_task(self._load())
            loading.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(loading)  # A request that is cancelled must not cost the download.

    async def _load(self) -> "Recogniser":
        folder = await self._shelf.fetch(self._model, self._report)
        try:
            return await self._open(folder)
        except SpeechError:
            if not self._shelf.discard(folder):
                raise
            return await self._open(await self._shelf.fetch(self._model, self._report))

    async def _open(self, folder: Path) -> "Recogniser":
        def load() -> "Recogniser":
            from sayso_speech.whisper import loading

            return loading.load(folder, gpu=self._gpu, environment=self._shelf.environment)

        return await asyncio.wrap_future(self._worker.submit(load))
