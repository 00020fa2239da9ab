"""Whether words may be taken at face value, to fill a slot."""

import re

from sayso_agent.cache.words import Words


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEGATION = word_set("no not never don't dont without except instead nothing none")
_POINTS_ELSEWHERE = word_set(
    """it its that this these those them they their him her his he she me i i'm i'll we us you your there here
    what whatever which whichever who whoever where how why everything anything something all both each any same
    another other usual previous last latest current next first second above rest again too also back more"""
)
_ANOTHER_CLAUSE = word_set(
    """then but or if when whenever unless until while after before because so once please
    actually sorry wait rather oops maybe perhaps correction nevermind um uh er erm hmm"""
)
_QUALIFIER = word_set(
    """every daily weekly monthly twice today tomorrow tonight yesterday later now noon midnight o'clock
    monday tuesday wednesday thursday friday saturday sunday weekend week month minute minutes hour hours"""
)
_UNSAFE = _NEGATION | _POINTS_ELSEWHERE | _ANOTHER_CLAUSE | _QUALIFIER
_LOOSE_END = word_set("to on onto in into at for from with of and by off as a an the some my our")
_LOOSE_START = _LOOSE_END - word_set("a an some my our")
_LONGEST = 8


def is_plain(text: str) -> bool:
    words = Words.of(text).folded
    return (
        0 < len(words) <= _LONGEST
        and not re.search(r"[.!?]\s|[;…\n\"“”()]|\s[-—]", text)
        and words[0][0].isalnum()
        and _UNSAFE.isdisjoint(words)
        and words[0] not in _LOOSE_START
        and words[-1] not in _LOOSE_END
    )
