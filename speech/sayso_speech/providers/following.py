"""Lets a provider that takes whole clips follow a live recording, by transcribing during each pause.

One pass runs at a time. It is dropped as soon as a better one is due, and if the speaker has finished,
the last pass already holds the answer.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sayso_speech.audio import Samples, frames_in, loudness
from sayso_speech.providers.pieces import LONGEST, Piece, next_piece
from sayso_speech.providers.provider import Show, Words
from sayso_speech.recording import Recording

# Takes a clip, the text that led up to it, and whether a rough reading will do.
Decode = Callable[[Samples, str, bool], Awaitable[str]]

_UNSPACED = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]$")


@dataclass(frozen=True)
class Pacing:
    pause_s: float  # The quiet that starts a pass.
    piece_s: float
    early_passes: int | None = None  # At most so many for each piece, where a pass costs money.
    live_s: float | None = None  # How often to read the words in mid-speech.


class Follower:
    def __init__(self, recording: Recording, pacing: Pacing, decode: Decode, show: Show) -> None:
        self._recording, self._pacing, self._decode, self._show = recording, pacing, decode, show
        self._said = ""
        self._done_to = 0
        self._drafts: dict[int, str] = {}  # Readings of the current piece, by where their speech stops.
        self._passes = 0
        self._read_to = 0

    async def run(self) -> str:
        while True:
            piece = self._piece()
            draft = self._drafts.get(piece.spoken_to) if piece else ""
            if piece and piece.closed and draft is not None:
                self._said = _joined(self._said, draft)
                self._done_to, self._drafts, self._passes = piece.stop, {}, 0
            elif self._recording.ended and draft is not None:
                return _joined(self._said, draft)
            elif piece and self._is_due(piece):
                await self._read(piece, rough=False)
            elif piece and draft is None and self._is_time_to_show(piece):
                await self._read(piece, rough=True)
            else:
                await self._recording.changed()

    def _piece(self) -> Piece | None:
        recording = self._recording
        # Short pieces only serve to get ahead of the speaker; long ones read better.
        target = LONGEST if recording.ended else frames_in(self._pacing.piece_s)
        return next_piece(recording.speech.spans, self._done_to, target, lambda n: loudness(recording.frames[n]))

    def _is_due(self, piece: Piece) -> bool:
        if piece.spoken_to in self._drafts:
            return False
        affordable = self._pacing.early_passes is None or self._passes < self._pacing.early_passes
        paused = self._recording.speech.quiet >= frames_in(self._pacing.pause_s)
        return piece.closed or self._recording.ended or (paused and affordable)

    def _is_time_to_show(self, piece: Piece) -> bool:
        unread = piece.spoken_to - max(piece.start, self._read_to)
        live_s = self._pacing.live_s
        return live_s is not None and not self._recording.speech.quiet and unread >= frames_in(live_s)

    async def _read(self, piece: Piece, *, rough: bool) -> None:
        self._passes += 1
        self._read_to = piece.spoken_to
        clip = self._recording.samples(piece.start, piece.stop)
        reading = asyncio.ensure_future(self._decode(clip, self._said, rough))
        try:
            while not reading.done():
                await self._recording.changed(reading)
                if not (reading.done() or piece.closed) and self._is_superseded(piece, rough):
                    return
        finally:
            reading.cancel()
        if not rough:
            self._drafts[piece.spoken_to] = reading.result()
        self._show(Words(_joined(self._said, reading.result()), piece.spoken_to, rough))

    def _is_superseded(self, piece: Piece, rough: bool) -> bool:
        latest = self._piece()
        return latest is not None and self._is_due(latest) and (rough or latest.spoken_to != piece.spoken_to)


def _joined(said: str, more: str) -> str:
    return (said + more if _UNSPACED.search(said) else f"{said} {more}").strip()
