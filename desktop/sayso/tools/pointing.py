"""Whether the user's own words point at something on the desktop, which is leave to use it without asking."""

import re

_REFUSAL = re.compile(r"\b(?:not|never|without|no|ignore|ignoring)\b|n['’]t\b|\bdont\b")
_HOW_TO = re.compile(r"\bhow (?:do|to|can|would|should)\b")

_TEXT = r"(?:text|words?|sentences?|paragraphs?|passage|code|function|lines?|error|e-?mail|message|phrase|bit|part)"
SELECTION = (
    rf"\b(?:selected|highlighted) {_TEXT}\b|\b(?:the|my|this) selection\b(?! (?:of|sort|process|criteria)\b)"
    rf"|\b(?:what|{_TEXT}) (?:i(?:['’]ve| have)? (?:just )?|is |are |that['’]s )(?:selected|highlighted)\b"
    r"|\bwhat['’]s (?:selected|highlighted)\b"
)
# "This" alone or before a kind of text, after a verb that works on text. Not "this week", nor "add this to my list".
THIS = (
    r"\b(?:explain|translate|summari[sz]e|sum up|rewrite|rephrase|reword|shorten|expand|simplify|proofread|correct|fix"
    r"|check|improve|polish|make|turn|convert|define|read|reply to|answer|review|what(?:['’]s| is| does| do)|is)"
    r"(?: (?:the \w+|wrong) (?:in|of|with))? (?:this|these)"
    rf"(?: {_TEXT}\b|\s*$| (?:more|less|a bit|a little|sound|shorter|longer|clearer|friendlier|formal|polite|into|to"
    r"|in|for me|mean|say|do|about|correct|please|simply|like|as|and|aloud|out)\b)"
)
SCREEN = (
    r"\b(?:what(?:['’]s| is| do you see| am i seeing)?|this|that|text|error|message|window|page|chart|picture|image)"
    r" (?:\w+ ){0,2}on (?:my|the) screen\b(?! (?:saver|protector)\b)"
    r"|\b(?:look(?:ing)? at|see|read|describe|check|summari[sz]e|translate|explain) (?:my|the|this) screen\b"
    r"(?! (?:saver|protector|brightness|resolution|time|size)\b)"
    r"|\b(?:take|grab|send|use) a screenshot\b|\bwhat am i looking at\b"
)


def points_at(request: str, pattern: str) -> bool:
    clauses = re.split(r"[.,;!?]", request.casefold())
    lead_ins = [clause[: found.start()] for clause in clauses if (found := re.search(pattern, clause))]
    return bool(lead_ins) and not any(_REFUSAL.search(words) or _HOW_TO.search(words) for words in lead_ins)
