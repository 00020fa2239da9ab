"""Answers that the model has called timeless, kept for exact repeats."""

import re

from sayso_agent.cache.free_text import POINTERS
from sayso_agent.cache.hit import Hit, rule_id
from sayso_agent.cache.said import Said
from sayso_agent.cache.words import word_set
from sayso_agent.tools.tool import Context, Outcome, Scene, tool

KEPT_S = 30 * 86_400

# Whatever the model says, the answer to these depends on the user, the day or the conversation, or should vary.
_NOT_TIMELESS = POINTERS | word_set(
    """my mine our he she his their today tonight tomorrow yesterday now current currently latest newest recent news
    weather joke jokes riddle poem story random another again else more"""
)
_LEANS = re.compile(r"\b(?:am|was|did|have) i\b|\babout me\b|^(?:and|but|so|(?:what|how) about)\b|^\w+$")
_ADDRESS = re.compile(
    r"^(?:(?:hey|ok|okay|sayso),? )+(?=wh|how)|, please(?=\W*$)|,(?= )|(?<=[^\W\d])[.?!]$|(?<=\d)[.?]$", re.I
)


@tool(reads_only=True, learns="never")
def keep_answer(_: Context) -> Outcome:
    """Call this after your answer, in the same reply, if the question stands alone and the answer is timeless, such
    as a definition: it is then shown at once the next time. Never for a joke, the news, or anything about the user."""
    return Outcome("Nothing was kept. Give your answer now, unless you have.", final=False, summary="Answering…")


def keep(scene: Scene, said: Said, answer: str, turn: str, ms: float, tokens: int) -> None:
    if _NOT_TIMELESS.isdisjoint(said.tokens) and not _LEANS.search(said.key):
        now = scene.now.timestamp()
        scene.store.rows("DELETE FROM answers WHERE expires <= ?", now)
        values = _id(said), said.whole, answer, turn, now + KEPT_S, ms, tokens
        scene.store.rows("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", *values)


def drop(scene: Scene, said: Said) -> None:
    scene.store.rows("DELETE FROM answers WHERE id = ?", _id(said))


def kept(scene: Scene, said: Said) -> Hit | None:
    query = "SELECT * FROM answers WHERE id = ? AND expires > ?"
    row = scene.store.row(query, _id(said), scene.now.timestamp())
    if row is None or any(map(_differ_in_case, _words(row["text"])[1:], _words(said.whole)[1:])):
        return None
    # A question can always go on, as in "what is TypeScript used for".
    return Hit("answer", row["id"], row["text"], answer=row["answer"], ends_in_slot=True)


def _words(question: str) -> list[str]:
    """Stricter than for a command: a question may be about "!=", or about the word "please"."""
    return re.sub(r"(?i)\b(wh\w+|how)['’]s\b", r"\1 is", _ADDRESS.sub("", question.strip())).split()


def _id(said: Said) -> str:
    return rule_id("answer", *map(str.casefold, _words(said.whole)))


def _differ_in_case(first: str, second: str) -> bool:
    """As "Mb" and "MB" do, or "us" and "US"."""
    return len(first) <= 3 and first[1:] != second[1:]
