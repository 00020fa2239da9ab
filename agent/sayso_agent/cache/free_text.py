"""The words that change what a request means, and whether others may be taken at face value."""

import re
from collections.abc import Collection
from itertools import pairwise

from sayso_agent.cache.words import Words, word_set

_NEGATION = word_set(
    """no not never don't dont doesn't didn't isn't aren't won't can't cannot shouldn't without except instead nothing
    none non pas jamais sans sauf nicht kein keine keinen nein ohne außer nunca não sem senza niet geen nie 不 别"""
)
POINTERS = word_set("it its that this these those them they him her ça cela ceci das dies eso esto isso isto questo")
_POINTS_ELSEWHERE = POINTERS | word_set(
    """their his he she me i i'm i'll we us you your there here what whatever which whichever who whoever where how why
    everything anything something all both each any same another other usual previous last latest current next first
    second above rest again too also back more tout tous même autre alles etwas dieses diese nochmal todo algo tudo"""
)
_ANOTHER_CLAUSE = word_set(
    """then but or if when whenever unless until while after before because so once please
    actually sorry wait rather oops maybe perhaps correction nevermind um uh er erm hmm oh ah like yeah yes well
    okay ok let's
    puis mais quand après avant plutôt ensuite dann aber oder wenn nachdem bevor doch luego pero cuando después antes
    depois quando dopo daarna maar"""
)
_QUALIFIER = word_set(
    """every daily weekly monthly hourly twice today tomorrow tonight yesterday later now noon midnight o'clock
    monday tuesday wednesday thursday friday saturday sunday weekend week month minute minutes hour hours seconds
    demain aujourd'hui chaque heure heures morgen heute später jeden täglich minuten stunde stunden mañana cada minutos
    hora horas amanhã hoje domani oggi minuti"""
)
JOINING = word_set("and & plus et und y e en")
_UNSAFE = _NEGATION | _POINTS_ELSEWHERE | _ANOTHER_CLAUSE | _QUALIFIER
LOOSE_END = word_set("to on onto in into at for from with of and by off as a an the some my our")
_LOOSE_START = LOOSE_END - word_set("a an some my our")
PREPOSITIONS = word_set("to on onto in into at for from with by near about via using")
COMMANDS = word_set(
    """add put remove delete take cross tick clear show read set start stop play pause remind tell open turn switch
    cancel skip mute close dim send resume lower raise"""
)
# A request that has one of these means something else without it.
DECISIVE = (
    _NEGATION
    | JOINING
    | (_ANOTHER_CLAUSE - {"please", "when"})
    | word_set("why who where every daily weekly twice did was were has been")
)
_ENGLISH = word_set(
    """my what play add set show turn need needs put open find weather with from for out note list please about get
    look by"""
)
_OFTEN_ENGLISH = word_set("to at me in on of is it up i we")
_LONGEST = 8
_SHORT_WORD = 3


def is_plain(text: str) -> bool:
    words = Words.of(text).folded
    return (
        0 < len(words) <= _LONGEST
        and not re.search(r"[.!?]\s|[;…\n\"“”()]|\s[-—]", text)
        and words[0][0].isalnum()
        and _UNSAFE.isdisjoint(words)
        and not any(first in JOINING and second in COMMANDS for first, second in pairwise(words))
        and words[0] not in _LOOSE_START
        and words[-1] not in LOOSE_END
    )


def is_english(words: Collection[str]) -> bool:
    return not _ENGLISH.isdisjoint(words) or len(_OFTEN_ENGLISH.intersection(words)) > 1


def may_be_grammar(word: str, *, in_english: bool) -> bool:
    """The lists above are full only for English. In any language, though, "it", "not" and "and" are short words."""
    return word in PREPOSITIONS or word.endswith("'s") or (not in_english and len(word) <= _SHORT_WORD)
