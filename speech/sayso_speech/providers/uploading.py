"""What the providers that upload clips over HTTP have in common."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import TYPE_CHECKING

from sayso_speech.audio import RATE, Samples
from sayso_speech.hints import Hints
from sayso_speech.providers.following import Follower, Pacing
from sayso_speech.providers.provider import Show, deadline_s, stalled
from sayso_speech.recording import Recording

if TYPE_CHECKING:
    import httpx2

_PACING = Pacing(pause_s=0.19, piece_s=20, early_passes=2)
_KEEP_ALIVE_S = 120


class Uploader(ABC):
    name: str
    label: str

    def __init__(self, address: str, patience_s: float) -> None:
        self._address, self._patience_s = address, patience_s
        self._http: httpx2.AsyncClient | None = None
        self._preparing = asyncio.Lock()

    @abstractmethod
    async def _upload(self, http: "httpx2.AsyncClient", clip: Samples, hints: Hints, before: str) -> str: ...

    def _load(self) -> "httpx2.AsyncClient":
        """Slow imports belong here, off the event loop."""
        import httpx2

        return httpx2.AsyncClient(limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_S), timeout=None)

    async def prepare(self) -> None:
        await self._client()

    async def stand_by(self) -> None:
        await self._client()

    async def transcribe(self, recording: Recording, hints: Hints, show: Show) -> str:
        http = await self._client()

        async def decode(clip: Samples, before: str, _: bool) -> str:
            try:
                async with asyncio.timeout(deadline_s(self._patience_s, len(clip) / RATE)):
                    return (await self._upload(http, clip, hints, before)).strip()
            except TimeoutError:
                raise stalled(self.label) from None

        connecting = None if recording.ended else asyncio.create_task(self._connect(http))
        try:
            return await Follower(recording, _PACING, decode, show).run()
        finally:
            if connecting:
                connecting.cancel()

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    async def _client(self) -> "httpx2.AsyncClient":
        async with self._preparing:
            self._http = self._http or await asyncio.to_thread(self._load)
            return self._http

    async def _connect(self, http: "httpx2.AsyncClient") -> None:
        """Leaves an open connection for the upload. It carries no key, and any answer will do."""
        import httpx2

        with suppress(httpx2.HTTPError):
            await http.head(self._address)
