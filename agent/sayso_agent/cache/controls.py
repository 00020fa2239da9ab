"""The words that are about the last request, and come before the cache."""

import re

from sayso_agent.cache.words import Words

_UNDO = re.compile(r"(no )?(undo( that| it| this| the last (action|change|one|thing))?|take that back)")
_WRONG = re.compile(
    r"(no )*(that (is|was) (wrong|incorrect|not (right|correct|it))|that isn't (right|correct)|wrong"
    r"|you got (it|that) wrong|(that (is|was) )?not what i (meant|said|wanted|asked( for)?))"
)
_ASK_AGAIN = re.compile(r"ask (\w+ |the model )?again")
_ANSWERS = re.compile(r"stop|cancel|never ?mind|forget it|yes|yeah|no|nope|ok|okay")


def _plainly(text: str) -> str:
    return " ".join(Words.bare(text[:200]).folded)


def is_undo(text: str) -> bool:
    return bool(_UNDO.fullmatch(_plainly(text)))


def is_complaint(text: str) -> bool:
    return bool(_WRONG.fullmatch(_plainly(text)))


def is_ask_again(text: str) -> bool:
    return bool(_ASK_AGAIN.fullmatch(_plainly(text)))


def is_reserved(text: str) -> bool:
    return is_undo(text) or is_complaint(text) or is_ask_again(text) or bool(_ANSWERS.fullmatch(_plainly(text)))
