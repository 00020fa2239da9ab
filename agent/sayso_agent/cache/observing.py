"""What a turn of the model shows, for the cache to learn from."""

import re

from sayso_agent.cache.free_text import JOINING
from sayso_agent.cache.learner import Observed
from sayso_agent.cache.words import Words
from sayso_agent.execution import Turn
from sayso_agent.history import Closed, Opaque, Replied, Returned
from sayso_agent.loop import Answer, asks_to_keep
from sayso_agent.toolbox import HOSTED
from sayso_agent.tools.tool import COMPLETES

_LONGEST_ASIDE = 60


def observed(request: str, answer: Answer, turn: Turn, ms: float) -> Observed | None:
    """None if a call failed or was declined, since nothing then says what was wanted."""
    if not all(entry.ok for entry in answer.entries if isinstance(entry, Returned)):
        return None
    first, *later = (entry for entry in answer.entries if isinstance(entry, Replied))
    used_the_web = any(isinstance(part, Opaque) and part.block.get("name") in HOSTED for part in first.parts)
    is_direct = not (later or used_the_web or first.found)
    is_whole = is_direct and isinstance(answer.entries[-1], Closed) and _is_an_aside(first.text, request)
    is_standalone = is_whole and all(call.arguments.get(COMPLETES) == "standalone" for call in first.calls)
    calls, kept = ([], first.text if is_direct else "") if asks_to_keep(first) else (first.calls, "")
    return Observed(turn.id, turn.conversation.id, calls, is_whole, is_standalone, kept, ms, answer.usage.total)


def _is_an_aside(prose: str, request: str) -> bool:
    """A replay makes the calls alone, so it must not lose an answer to the request's other half."""
    has_two_parts = not JOINING.isdisjoint(Words.of(request).folded) or re.search(r"[.?!;]\s+\w", request)
    return not prose.strip() or (len(prose) <= _LONGEST_ASIDE and not has_two_parts)
