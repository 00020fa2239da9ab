"""Named lists."""

import sqlite3
from typing import Annotated

from msgspec import Meta

from sayso_agent.cache.words import fold
from sayso_agent.errors import ToolError
from sayso_agent.spoken.durations import counted
from sayso_agent.store import Store
from sayso_agent.tools import list_phrases as phrases
from sayso_agent.tools.list_names import USUAL, find_item, list_name, list_names
from sayso_agent.tools.replies import ROWS, numbered, series
from sayso_agent.tools.tool import Context, Filled, Outcome, Scene, tool

Name = Annotated[str, Meta(pattern=r"\S", description="Such as “shopping” or “to-do”.")]
Items = Annotated[list[Filled], Meta(min_length=1)]
Names = list[str]  # Inside the tools, `list` is an argument.


_NAMES = {"list": lambda scene: [*list_names(scene.store), *USUAL]}


def _vocabulary(scene: Scene) -> list[str]:
    return [f"{name} list" for name in dict.fromkeys([*list_names(scene.store), *USUAL[:2]])]


@tool(phrases=[phrases.ADD], vocabulary=_vocabulary, learns="any text", names=_NAMES, takes=phrases.are_new_items)
def list_add(context: Context, list: Name, items: Items) -> Outcome:
    """Add items to a list, starting the list if it is new."""
    name = list_name(list)
    row = context.store.row("SELECT id FROM lists WHERE name = ?", name)
    list_id = row["id"] if row else context.changes.insert("lists", name=name)
    added: Names = []
    present: Names = []
    for text in (" ".join(item.split()) for item in items):
        item = find_item(context.store, name, text)
        if item is None:
            context.changes.insert("list_items", list=list_id, text=text, key=fold(text))
        elif item["ticked"]:
            context.changes.update("list_items", item["id"], ticked=0)
        (present if item and not item["ticked"] else added).append(text)
    news = f"Added {series(added)} to your {'' if row or name in USUAL else 'new '}{name} list." if added else ""
    old = f"Your {name} list already has {series(present)}." if present else ""
    return Outcome(f"{news} {old}".strip())


@tool(phrases=phrases.SHOW, reads_only=True, names=_NAMES)
def list_show(context: Context, list: str = "") -> Outcome:
    """Show a list, or with no name, which lists there are."""
    if not list.strip():
        query = "SELECT name, (SELECT count(*) FROM list_items WHERE list = lists.id) FROM lists ORDER BY name"
        lines = [f"{name} ({count})" for name, count in context.store.rows(query)]
        return Outcome(numbered("Your lists:", lines) if lines else "You have no lists yet.")
    name = list_name(list)
    lines = [item["text"] + " ✓" * item["ticked"] for item in _items(context.store, name, ROWS)]
    [[total]] = context.store.rows("SELECT count(*) FROM list_items JOIN lists ON lists.id = list WHERE name = ?", name)
    return Outcome(numbered(f"Your {name} list:", lines, total) if lines else f"Your {name} list is empty.")


@tool(phrases=[phrases.REMOVE], learns="any text", names=_NAMES, takes=phrases.are_listed)
def list_remove(context: Context, list: Name, items: Items) -> Outcome:
    """Remove items from a list, by their exact words."""
    name = list_name(list)
    found = _found(context.store, name, items)
    for item in found:
        context.changes.delete("list_items", item["id"])
    return Outcome(f"Removed {series([item['text'] for item in found])} from your {name} list.")


@tool(phrases=[phrases.TICK], learns="any text", names=_NAMES, takes=phrases.are_listed)
def list_tick(context: Context, list: Name, items: Items) -> Outcome:
    """Tick items off as done. They stay on the list; adding one again unticks it."""
    name = list_name(list)
    found = _found(context.store, name, items)
    for item in found:
        context.changes.update("list_items", item["id"], ticked=1)
    return Outcome(f"Ticked off {series([item['text'] for item in found])} on your {name} list.")


@tool(phrases=[phrases.CLEAR], learns="never")
def list_clear(context: Context, list: Name, delete_list: bool = False) -> Outcome:
    """Remove every item from a list, and with `delete_list` the list too."""
    name = list_name(list)
    items = _items(context.store, name)
    for item in items:
        context.changes.delete("list_items", item["id"])
    if delete_list and (row := context.store.row("SELECT id FROM lists WHERE name = ?", name)):
        context.changes.delete("lists", row["id"])
        return Outcome(f"Deleted your {name} list.")
    count = counted(len(items), "item")
    return Outcome(f"Cleared {count} from your {name} list." if items else f"Your {name} list is already empty.")


def _items(store: Store, name: str, most: int = -1) -> list[sqlite3.Row]:
    names = list_names(store)
    if name not in names and name not in USUAL:
        raise ToolError(f"You have no {name} list." + (f" Your lists are {series(names)}." if names else ""))
    ids = "SELECT i.id FROM list_items i JOIN lists ON lists.id = list WHERE name = ? ORDER BY i.id LIMIT ?"
    return store.rows(f"SELECT * FROM list_items WHERE id IN ({ids}) ORDER BY id", name, most)


def _found(store: Store, name: str, items: list[str]) -> list[sqlite3.Row]:
    found = {}
    for text in items:
        if (item := find_item(store, name, text)) is None:
            held = series([item["text"] for item in _items(store, name, ROWS)]) or "nothing"
            raise ToolError(f"Nothing was changed: {text} is not on your {name} list, which has {held}.")
        found[item["id"]] = item
    return [*found.values()]
