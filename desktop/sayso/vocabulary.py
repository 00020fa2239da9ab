"""What a corrected transcript teaches."""

import re
from difflib import SequenceMatcher

_LONGEST_TERM = 3  # In words.
_LEAST_LIKENESS = 0.5
# Every model knows these, and the hint has room for only a few dozen terms.
_COMMON = re.compile(
    r"\d.*|..?|the|and|for|not|off|out|was|are|you|your|our|his|her|its|this|that|then|than|there|their|they|with|from"
    r"|what|when|add|set|one|two|too|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(thir|four?|for|fif|six|seven|eigh|nine|twen)(teen|ty)|(second|minute|hour|day)s?",
    re.IGNORECASE,
)


def corrected_terms(heard: str, meant: str) -> list[str]:
    """The words that took the place of misheard ones. A request that was written anew has none."""
    if SequenceMatcher(None, heard.casefold(), meant.casefold()).ratio() < _LEAST_LIKENESS:
        return []
    before, after = _words(heard), _words(meant)
    known = {word.casefold() for word in before}
    changes = SequenceMatcher(None, [*map(str.casefold, before)], [*map(str.casefold, after)], autojunk=False)
    terms = []
    for kind, _, _, start, end in changes.get_opcodes():
        new = [word for word in after[start:end] if word.casefold() not in known]
        if kind == "replace" and len(new) <= _LONGEST_TERM and not all(map(_COMMON.fullmatch, new)):
            terms.append(" ".join(new))
    return terms


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:['’.-]\w+)*[+#]*", text)
