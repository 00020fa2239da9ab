"""Where to cut long speech, so that each piece can be transcribed while the next is spoken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sayso_speech.audio import frames_in
from sayso_speech.recording import PRE_ROLL
from sayso_speech.segmenter import Span

LONGEST = frames_in(27)  # With its margins, a piece still fits Whisper's 30 s.
_SHORTEST = frames_in(4)
_BREATH = frames_in(0.09)
_TAIL = frames_in(0.3)


@dataclass(frozen=True)
class Piece:
    """Frame numbers."""

    start: int
    spoken_to: int
    stop: int
    closed: bool  # Later speech belongs to the next piece.


def next_piece(spans: Sequence[Span], after: int, target: int, energy: Callable[[int], float]) -> Piece | None:
    """The speech from frame `after`. Once it outgrows `target` frames, it is cut at its longest pause."""
    ahead = [span for span in spans if span.stop > after]
    if not ahead:
        return None
    first, last = max(after, ahead[0].start), ahead[-1].stop
    start = max(after, first - PRE_ROLL)
    if last - first > target:
        pauses = [
            (following.start - span.stop, span.stop)
            for span, following in pairwise(ahead)
            if span.stop - first <= LONGEST and following.start - span.stop >= _BREATH
        ]
        # A short piece loses context, so it will do only if what follows is out of reach.
        usable = [pause for pause in pauses if pause[1] - first >= _SHORTEST or sum(pause) - first > target]
        if usable or (pauses and last - first > LONGEST):
            length, at = max(usable or pauses)
            return Piece(start, at, at + min(_TAIL, length // 2), closed=True)
        if last - first > LONGEST:
            at = min(range(first + LONGEST - _SHORTEST, first + LONGEST), key=energy)
            return Piece(start, at, at, closed=True)
    return Piece(start, last, last + _TAIL, closed=False)
