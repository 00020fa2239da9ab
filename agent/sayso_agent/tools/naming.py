"""Finding a thing by its spoken name."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from sayso_agent.errors import ToolError
from sayso_agent.tools.replies import series

Thing = TypeVar("Thing")

_OFFERED = 15


def name_words(name: str) -> list[str]:
    """Whatever its case, accents and punctuation."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", name.replace("&", " and ")) if not unicodedata.combining(c)
    )
    words = re.findall(r"[^\W_]+|[+#]", re.sub("['’]", "", plain).casefold())
    return [word for word in words if word not in ("the", "my")] or words


def named(spoken: str, things: Iterable[Thing], name: Callable[[Thing], str], *, exactly: bool = False) -> list[Thing]:
    """Those with this very name, or else those whose name has all of its words. Never the merely similar."""
    wanted = name_words(spoken)
    names = [(thing, name_words(name(thing))) for thing in things if wanted]
    same = [thing for thing, words in names if "".join(words) == "".join(wanted)]
    return same if same or exactly else [thing for thing, words in names if set(wanted) <= set(words)]


def the_one(spoken: str, things: Iterable[Thing], name: Callable[[Thing], str], noun: str) -> Thing:
    things = list(things)
    found = named(spoken, things, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise ToolError(f"More than one {noun} matches “{spoken}”: {series([name(t) for t in found[:_OFFERED]])}.")
    import difflib

    near = difflib.get_close_matches(
        spoken, [name(thing) for thing in things], _OFFERED, 0.5 * (len(things) > _OFFERED)
    )
    raise ToolError(f"No {noun} matches “{spoken}”." + f" There is {series(near)}." * bool(near))


def spelled(name: str) -> str:
    """A teammate's or a skill's name, however it was said."""
    return "-".join(name.casefold().replace("_", " ").split())
