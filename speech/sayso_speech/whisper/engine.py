"""What the recogniser needs of a runtime."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class AbandonedError(Exception):
    """Nobody wants this pass any more."""


class Interrupt:
    """Lets another thread abandon a pass."""

    def __init__(self) -> None:
        self._requested = False
        self.on_request: Callable[[], None] = lambda: None

    def request(self) -> None:
        self._requested = True
        self.on_request()

    def check(self) -> None:
        if self._requested:
            raise AbandonedError


@dataclass(frozen=True)
class Reading:
    tokens: list[int]
    score: float  # The mean log probability of a token.
    finished: bool  # False if it ran into the length cap.


class Window(Protocol):
    """Encoded audio."""

    def languages(self) -> dict[str, float]:
        """The probability of each language."""

    def no_speech(self) -> float:
        """The probability that nobody speaks."""

    def read(self, prompt: list[int], beams: int, max_tokens: int) -> Reading: ...


class Engine(Protocol):
    device: str
    mel_bins: int
    yields_quickly: bool  # Whether a pass gives way soon enough for passes to be spent on live words.

    def encode(self, features: Floats, interrupt: Interrupt) -> Window: ...
