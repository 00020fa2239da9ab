"""What the user has asked Sayso to remember, and what was said in past conversations."""

import re
import sqlite3
import time
from datetime import datetime

from sayso_agent.errors import ToolError
from sayso_agent.store import Store
from sayso_agent.tools.naming import name_words, named
from sayso_agent.tools.replies import clipped, numbered
from sayso_agent.tools.tool import Arguments, Context, Filled, Outcome, Phrases, Scene, tool

_KNOWN_CHARACTERS = 8000
_FOUND = 15
_SHOW = ["(show|read|list|tell|give|check) [me] [all] [of] my notes", "what (are my notes|notes do i have)"]

# A fact about the user in one clause. Anything freer may lean on the conversation, or hold another request.
_FACT = re.compile(r"(?:my|our) [\w' -]{1,40} (?:is|are) [\w' @.:/-]{1,60}", re.IGNORECASE)
_LEANS = re.compile(r"\b(?:it|this|that|these|those|and|but|then|no|not|so|today|tomorrow|tonight|next)\b|\. ", re.I)


def known_notes(store: Store) -> str:
    """The newest notes, for the start of a conversation."""
    lines, room = [], _KNOWN_CHARACTERS
    for note in store.rows("SELECT * FROM notes ORDER BY id DESC LIMIT 300"):
        line = f"- {clipped(_dated(note), 600)}"
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    heading = "The user asked you to remember these notes (`note_search` finds older ones):"
    return "\n".join([heading, *reversed(lines)]) if lines else ""


def _fact(_: Scene, slots: dict[str, str]) -> Arguments | None:
    return slots if _FACT.fullmatch(slots["text"]) and not _LEANS.search(slots["text"]) else None


@tool(phrases=[Phrases(["(remember|note|make a note|take a note) [that] {text}"], _fact)], learns="any text")
def note_add(context: Context, text: Filled) -> Outcome:
    """Remember something that the user asks you to. It is known in every new conversation."""
    context.changes.insert("notes", text=text.strip(), time=time.time())
    return Outcome(f"Noted: {text.strip()}")


@tool(phrases=[Phrases(_SHOW)], reads_only=True, learns="any text")
def note_search(context: Context, words: str = "") -> Outcome:
    """Find the notes that have any of these words, or with none, show them all."""
    notes, wanted = _notes(context), name_words(words)

    def score(note: sqlite3.Row) -> int:
        text = " ".join(name_words(note["text"]))
        return sum(word in text for word in wanted)

    found = sorted(filter(score, notes), key=score, reverse=True) if wanted else notes
    if not found:
        return Outcome(f"No note mentions “{words}”." if wanted else "You have no notes.", final=not wanted)
    return Outcome(clipped(numbered("Your notes:", [_dated(note) for note in found])))


@tool(learns="never")
def note_delete(context: Context, words: Filled) -> Outcome:
    """Forget the one note that has all of these words."""
    found = named(words, _notes(context), lambda note: note["text"])
    if len({note["text"] for note in found}) != 1:
        several = numbered("Say which note:", [note["text"] for note in found])
        raise ToolError(several if found else f"No note has the words “{words}”.")
    for note in found:
        context.changes.delete("notes", note["id"])
    return Outcome(f"Forgot: {found[0]['text']}")


@tool(reads_only=True)
def conversation_search(context: Context, words: Filled) -> Outcome:
    """Search what you and the user said in past conversations."""
    terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", words)[:20]) or '""'
    query = """SELECT time, speaker, snippet(said, 0, '', '', '…', 60) AS text FROM said
        WHERE said MATCH ? AND text != ? ORDER BY rank LIMIT ?"""
    lines = [f"{row['speaker']}: {_dated(row)}" for row in context.store.rows(query, terms, context.request, _FOUND)]
    text = numbered("Found:", lines) if lines else "Nothing was found."
    return Outcome(text, final=False, summary=f"Searched past conversations for “{words}”.")


def _notes(scene: Scene) -> list[sqlite3.Row]:
    return scene.store.rows("SELECT * FROM notes ORDER BY id DESC")


def _dated(row: sqlite3.Row) -> str:
    return f"{row['text']} ({datetime.fromtimestamp(row['time']):%Y-%m-%d})"
