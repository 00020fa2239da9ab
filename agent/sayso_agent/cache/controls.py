"""The words that are about the last request, and come before the cache."""

import re

from sayso_agent.cache.words import Words

_UNDO = re.compile(r"(no )?(undo( that| it| this| the last (action|change|one|thing))?|take that back)")
_WRONG = re.compile(
    r"((no|nope|sorry|oh|oops|wait) )*(that (is|was) (wrong|incorrect|not (right|correct|it))"
    r"|that isn't (right|correct)|wrong$|you got (it|that) wrong"
    r"|(that (is|was) )?not what i (meant|said|wanted|asked( for)?))"
)
_ASK_AGAIN = re.compile(r"ask (\w+ |the model )?again")
_ANSWERS = re.compile(r"stop|cancel|never ?mind|forget it|yes|yeah|no|nope|ok|okay")


def _plainly(text: str) -> str:
    return " ".join(Words.bare(text[:200]).folded)


def is_undo(text: str) -> bool:
    return bool(_UNDO.fullmatch(_plainly(text)))


def is_complaint(text: str) -> bool:
    return bool(_WRONG.fullmatch(_plainly(text)))


def opens_with_complaint(text: str) -> bool:
    """As "that's wrong, I meant an alarm" does."""
    return bool(re.match(rf"(?:{_WRONG.pattern})(?:$| (?:i|it|make|not|please)\b)", _plainly(text)))


def is_ask_again(text: str) -> bool:
    return bool(_ASK_AGAIN.fullmatch(_plainly(text)))


def is_control(text: str) -> bool:
    return is_undo(text) or is_complaint(text) or is_ask_again(text)


def is_reserved(text: str) -> bool:
    return is_control(text) or opens_with_complaint(text) or bool(_ANSWERS.fullmatch(_plainly(text)))
