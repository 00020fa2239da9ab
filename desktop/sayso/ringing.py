"""The sound of what has fallen due, and the words that stop it."""

import math
import re
import time
from typing import TYPE_CHECKING

from sayso_agent.events import Rang

if TYPE_CHECKING:
    from sayso_speech.bell import Bell

_RINGS_S = 60
STOPS_IT = re.compile(r"\W*(please )?(stop|cancel|dismiss)( it| that| the (alarm|timer))?(,? please)?\W*", re.I)


class Ringing:
    def __init__(self) -> None:
        self._bell: Bell | None = None
        self._since = -math.inf

    def start(self, rang: Rang) -> None:
        from sayso_speech.bell import ROUND_S, Bell

        self._since = time.monotonic()
        self._bell = self._bell or Bell()
        self._bell.ring(ROUND_S if rang.kind == "reminder" else _RINGS_S)

    def hush(self) -> None:
        """Only the sound: the user's next words may still be meant for it."""
        if self._bell:
            self._bell.hush()

    def end(self) -> None:
        self.hush()
        self._since = -math.inf

    def is_told_to_stop(self, text: str) -> bool:
        """Said to an alarm, "stop" is not meant for a long job, nor for another timer that is still running."""
        return time.monotonic() - self._since < _RINGS_S and bool(STOPS_IT.fullmatch(text))
