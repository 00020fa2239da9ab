"""Tells a tap of the talk key from a hold."""

from enum import Enum, auto

_TAP_S = 0.4


class Move(Enum):
    PRESS = auto()
    TAP = auto()
    LET_GO = auto()


class Gesture:
    def __init__(self) -> None:
        self._down_at_s: float | None = None

    def press(self, at_s: float) -> Move | None:
        if self._down_at_s is not None:  # Auto-repeat.
            return None
        self._down_at_s = at_s
        return Move.PRESS

    def release(self, at_s: float) -> Move | None:
        down_at_s, self._down_at_s = self._down_at_s, None
        if down_at_s is None:
            return None
        return Move.TAP if 0 <= at_s - down_at_s < _TAP_S else Move.LET_GO
