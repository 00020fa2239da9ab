"""Whether the words so far sound finished."""

import re
from collections.abc import Callable

from sayso_speech.endpointer import Meaning


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


# Words that hardly ever end a sentence. Those that often do ("on", "off", "up", "it", "that") are left out.
_DANGLING = _any_of(
    """um uh er erm hmm a an the my your our their and or but because if than as until very i'm i'll i've we'll whose
    et ou mais euh le les un une du des pour avec dans mon ma mes und oder aber äh ähm der dem eine einen für mein
    meine meiner y pero el los las una del con mi"""
)
_DANGLING_UNLESS_ASKED = _any_of("of to for with from at into about by i we he she they")  # "What is this for?"
# A request is an order or a question. A statement is more often the lead-up to one.
_OPENS_A_STATEMENT = _any_of(
    "(the|this|that|these|those|there|it|he|she|we|they|you|my|our|a|an|and|but|if|so)('\\w+)?"
)
_SLOW_LETTERS_PER_S = 8  # Fluent speech has about 14.


def meaning_of(text: str, spoken_s: float, is_complete: Callable[[str], bool]) -> Meaning:
    if is_complete(text):
        return Meaning.COMPLETE
    words = re.findall(r"[\w']+", text.casefold().replace("’", "'"))
    if not words or text.endswith(("...", "…", "-", "—", ",", "，", "、")) or _DANGLING.fullmatch(words[-1]):
        return Meaning.UNFINISHED
    is_question = text.endswith("?") and words[0].startswith(("wh", "how"))
    if _DANGLING_UNLESS_ASKED.fullmatch(words[-1]) and not is_question:
        return Meaning.UNFINISHED
    # A digit or a Chinese character takes as long to say as several letters.
    letters = len(re.sub(r"\d", "four", "".join(words)).encode())
    if spoken_s > 1 and letters < _SLOW_LETTERS_PER_S * spoken_s:
        return Meaning.HALTING
    return Meaning.UNKNOWN if _OPENS_A_STATEMENT.fullmatch(words[0]) and not text.endswith("?") else Meaning.PLAIN
