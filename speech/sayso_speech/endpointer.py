"""Decides when a request is over. It knows no clock, device or model: time is the count of frames."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from sayso_speech.audio import FRAME_S, frames_in
from sayso_speech.segmenter import Segmenter

# The quiet after which a word is surely over. The detector itself lets go a little late.
PAUSE_S = 0.096
# A key is often let go on the last syllable.
_AFTER_RELEASE_S = 0.45
_HESITATION_S = 0.3


class Meaning(Enum):
    UNKNOWN = auto()  # The latest words are not transcribed yet.
    COMPLETE = auto()
    PLAIN = auto()
    UNFINISHED = auto()


class Ending(Enum):
    FINISHED = auto()
    NO_SPEECH = auto()
    TOO_LONG = auto()


@dataclass(frozen=True)
class Patience:
    wait_s: float = 0.7  # After ordinary words. The other waits keep in proportion.
    no_speech_s: float = 6.0
    longest_s: float = 600.0


_WAIT_FACTORS = {
    Meaning.COMPLETE: 5 / 7,
    Meaning.PLAIN: 1,
    Meaning.UNKNOWN: 10 / 7,
    Meaning.UNFINISHED: 20 / 7,
}
_HESITANT_FACTOR = 2


class Endpointer:
    def __init__(self, speech: Segmenter, patience: Patience, *, held: bool) -> None:
        self._speech, self._patience = speech, patience
        self.held = held
        self._released_at: int | None = None
        self._meaning = (Meaning.UNKNOWN, 0)

    def release(self) -> None:
        if self._released_at is None:
            self._released_at = self._speech.frames

    def understand(self, meaning: Meaning, through: int) -> None:
        """The words up to this frame mean this."""
        self._meaning = (meaning, through)

    def ending(self) -> Ending | None:
        speech = self._speech
        ending = Ending.FINISHED if speech.spans else Ending.NO_SPEECH
        if self._released_at is not None:
            paused = speech.spans and speech.quiet >= frames_in(PAUSE_S)
            return ending if paused or speech.frames - self._released_at >= frames_in(_AFTER_RELEASE_S) else None
        if speech.frames >= frames_in(self._patience.longest_s):
            return Ending.TOO_LONG if speech.spans else ending
        if self.held:
            return None
        wait_s = self._wait_s() if speech.spans else self._patience.no_speech_s
        return ending if speech.quiet >= frames_in(wait_s) else None

    def _wait_s(self) -> float:
        meaning, through = self._meaning
        if through < self._speech.spoken_to:
            meaning = Meaning.UNKNOWN
        factor = _WAIT_FACTORS[meaning]
        gaps = (after.start - before.stop for before, after in pairwise(self._speech.spans))
        if meaning is not Meaning.COMPLETE and any(gap * FRAME_S >= _HESITATION_S for gap in gaps):
            factor = max(factor, _HESITANT_FACTOR)
        return self._patience.wait_s * factor
