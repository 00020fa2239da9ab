"""Which language to transcribe in."""

from collections.abc import Collection, Mapping

# How much likelier a foreign language must seem than the user's own. A word or two is weak evidence.
# It can still win, since speech decoded in the wrong language comes out translated.
_ODDS_SHORT, _ODDS_LONG = 1000, 30
_SHORT_S = 2.5


def choose_language(odds: Mapping[str, float], own: Collection[str], seconds: float) -> str:
    favour = _ODDS_SHORT if seconds < _SHORT_S else _ODDS_LONG
    return max(odds, key=lambda code: odds[code] * (favour if code in own else 1))
