"""Turns each frame's probability of speech into spans of speech."""

from dataclasses import dataclass

_BEGINS, _CONTINUES, _SURE = 0.5, 0.35, 0.8
_LONGEST_FADE = 4
# Frames in a row. A click or a knock is shorter; so is any doubt once somebody is known to be talking.
_TO_BEGIN, _TO_RESUME = 4, 2


@dataclass
class Span:
    """Frame numbers, with `stop` excluded."""

    start: int
    stop: int


class Segmenter:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.frames = 0
        self.fading = 0  # Doubtful frames at the end of the speech, which are mostly its echo in the room.
        self._run = 0

    def push(self, probability: float) -> None:
        self.frames += 1
        self._run = self._run + 1 if probability >= (_CONTINUES if self._run else _BEGINS) else 0
        if self._run < (_TO_RESUME if self.spans else _TO_BEGIN):
            return
        self.fading = 0 if probability >= _SURE else min(self.fading + 1, _LONGEST_FADE)
        start = self.frames - self._run
        if self.spans and self.spans[-1].start == start:
            self.spans[-1].stop = self.frames
        else:
            self.spans.append(Span(start, self.frames))

    @property
    def spoken_to(self) -> int:
        return self.spans[-1].stop if self.spans else 0

    @property
    def spoken(self) -> int:
        return sum(span.stop - span.start for span in self.spans)

    @property
    def quiet(self) -> int:
        """Frames since the last speech; none while a sound may yet prove to be speech."""
        return 0 if self._run else self.frames - self.spoken_to
