"""A teammate's report or question belongs to no turn. For the windows, each is made into a turn of its own."""

from sayso.events import Event, Stamped, Started
from sayso_agent.conversation import new_id
from sayso_agent.events import Answered, Approval, Result, TeammateNews, Text

_ENDINGS = {"idle": "has finished", "failed": "has failed", "stopped": "has stopped"}
_OVER = Result("", "cache", 0)


class Aside(Started, frozen=True):
    """The start of what the user did not just ask for, and which waits until the popup is free."""


def as_turns(stamped: Stamped) -> list[Stamped]:
    events: list[Event]
    match None if stamped.turn else stamped.event:
        case Approval() as approval:
            turn, events = f"question {approval.id}", [Aside(f"A question from {approval.asker}"), approval]
        case Answered() as answered:
            turn, events = f"question {answered.id}", [answered, _OVER]
        case TeammateNews(name, state, text) if state in _ENDINGS and text:
            turn, events = new_id(), [Aside(f"{name} {_ENDINGS[state]}"), Text(text), _OVER]
        case _:
            return [stamped]
    news = [stamped] if isinstance(stamped.event, TeammateNews) else []  # For the tray.
    return [*news, *(Stamped(event, turn) for event in events)]
