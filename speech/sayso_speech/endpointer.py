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
_LAG_S = 0.05  # Even a sure detector is this late.


class Meaning(Enum):
    """Each value is the wait that it earns, as a multiple of the ordinary one."""

    COMPLETE = 0.78
    PLAIN = 1.0
    UNKNOWN = 1.8  # The latest words are not transcribed yet, or leave it open.
    HALTING = 2.8
    UNFINISHED = 3.0


class Ending(Enum):
    FINISHED = auto()
    NO_SPEECH = auto()
    TOO_LONG = auto()


@dataclass(frozen=True)
class Patience:
    wait_s: float = 0.65  # After ordinary words. The other waits keep in proportion.
    no_speech_s: float = 6.0
    longest_s: float = 600.0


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
        if not speech.spans:
            return ending if speech.quiet >= frames_in(self._patience.no_speech_s) else None
        waited_s = (speech.quiet + speech.fading) * FRAME_S + _LAG_S
        return ending if speech.quiet >= frames_in(PAUSE_S) and waited_s >= self._wait_s() else None

    def _wait_s(self) -> float:
        meaning, through = self._meaning
        if through < self._speech.spoken_to:
            meaning = Meaning.UNKNOWN
        gaps = (after.start - before.stop for before, after in pairwise(self._speech.spans))
        hesitated = meaning is not Meaning.COMPLETE and any(gap * FRAME_S >= _HESITATION_S for gap in gaps)
        return self._patience.wait_s * max(meaning.value, Meaning.HALTING.value * hesitated)
