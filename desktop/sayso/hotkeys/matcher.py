"""Decides what each key that a hook sees means, and whether the focused app may have it."""

from collections.abc import Callable, Mapping, Set

ESCAPE = "escape"
# Longer than any delay before auto-repeat. A lock screen or sleep can swallow a release.
_FORGOTTEN_S = 2.5


class Matcher:
    """Keys go by their codes, since a key's character can change between its press and its release."""

    def __init__(
        self, chords: Mapping[tuple[int, frozenset[str]], str], escape: int, tell: Callable[[str, bool, float], None]
    ) -> None:
        self.takes_escape = False
        self._chords, self._escape, self._tell = chords, escape, tell
        self._down: dict[int, tuple[str, float]] = {}

    def swallows(self, code: int, is_down: bool, modifiers: Set[str], at_s: float) -> bool:
        name, last_s = self._down.pop(code, ("", at_s))
        is_stale = at_s - last_s > _FORGOTTEN_S
        if name and (not is_down or is_stale):
            self._tell(name, False, at_s)
        if not is_down:
            return bool(name)
        if not name or is_stale:
            is_escape = code == self._escape and self.takes_escape
            if not (name := self._chords.get((code, frozenset(modifiers)), ESCAPE if is_escape else "")):
                return False
            self._tell(name, True, at_s)
        self._down[code] = name, at_s
        return True
