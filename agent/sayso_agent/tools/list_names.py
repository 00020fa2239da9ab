"""The names of the user's lists, and finding what is on them."""

import re
import sqlite3

from sayso_agent.cache.words import fold
from sayso_agent.store import Store

# These count as the user's lists before anything is on them.
USUAL = ("shopping", "to-do", "grocery")

_SPELLINGS = {"to do": "to-do", "todo": "to-do", "to-dos": "to-do", "todos": "to-do", "groceries": "grocery"}


def list_name(spoken: str) -> str:
    name = re.sub(r"^(?:my|the|our) | list$", "", " ".join(spoken.casefold().split()))
    return _SPELLINGS.get(name, name)


def list_names(store: Store) -> list[str]:
    """The newest first."""
    return [row["name"] for row in store.rows("SELECT name FROM lists ORDER BY id DESC")]


def find_item(store: Store, name: str, text: str) -> sqlite3.Row | None:
    """By its words, or else by those words with an article more or less."""
    bare = re.sub(r"^(?:the|an?|some) ", "", fold(text))
    query = "SELECT list_items.* FROM list_items JOIN lists ON lists.id = list WHERE name = ? AND key = ?"
    keys = (fold(text), *(article + bare for article in ("", "a ", "an ", "the ", "some ")))
    return next((row for key in keys if (row := store.row(query, name, key))), None)
