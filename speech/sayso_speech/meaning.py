"""Whether the words so far sound finished."""

import re
from collections.abc import Callable

from sayso_speech.endpointer import Meaning

# Words that hardly ever end a sentence. Those that often do ("on", "off", "up", "it", "that") are left out.
_DANGLING = frozenset(
    """
    um uh er erm hmm a an the my your our their and or but because if than of to for with from at into
    about by as until very i i'm i'll i've we we'll he she they it's whose
    et ou mais euh le les un une du des pour avec dans mon ma mes
    und oder aber äh ähm der dem eine einen für mein meine meiner
    y pero el los las una del con mi
    """.split()  # noqa: SIM905
)
# Questions do end so: "what is this for?"
_MAY_END_A_QUESTION = frozenset(
    {"of", "to", "for", "with", "from", "at", "into", "about", "by", "i", "we", "he", "she", "they"}
)


def meaning_of(text: str, is_complete: Callable[[str], bool]) -> Meaning:
    if is_complete(text):
        return Meaning.COMPLETE
    words = re.findall(r"[\w']+", text.casefold().replace("’", "'"))
    if not words or text.endswith(("...", "…", "-", "—", ",", "，", "、")):
        return Meaning.UNFINISHED
    asked = text.endswith("?") and words[0].startswith(("wh", "how")) and words[-1] in _MAY_END_A_QUESTION
    return Meaning.UNFINISHED if words[-1] in _DANGLING and not asked else Meaning.PLAIN
