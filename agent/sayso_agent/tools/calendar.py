"""The calendar. Its libraries are slow to import, so that waits until a tool runs."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from sayso_agent.errors import ToolError
from sayso_agent.spoken import moments
from sayso_agent.spoken.durations import duration_s
from sayso_agent.spoken.moments import DAY, clock_text, date_text, day_text
from sayso_agent.tools.reminder_phrases import is_clear
from sayso_agent.tools.reminders import Repeat, When
from sayso_agent.tools.replies import numbered
from sayso_agent.tools.tool import Arguments, Commit, Context, Filled, Outcome, Phrases, Scene, tool
from sayso_agent.trust import Question

if TYPE_CHECKING:
    from sayso_agent.calendars.sources import Agenda

Period = Annotated[
    str, Meta(description="As spoken: “today”, “Friday afternoon”, “next week”, “next 10 days”, a time.")
]


def _period(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    with suppress(ToolError):
        moments.period(slots.get("when", "today"), scene.now)
        return slots
    return None


def _has_period(scene: Scene, arguments: Arguments) -> bool:
    return _period(scene, arguments) is not None


def _free(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    return None if slots["when"].casefold().startswith("for ") else _period(scene, slots)


def _whose(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    day = slots["when"].casefold().replace("’", "'")
    return _period(scene, {"when": day.removesuffix("'s")}) if day.endswith("'s") else None


def _is_clear(scene: Scene, arguments: Arguments) -> bool:
    """The title must not have swallowed part of the time, or a second request."""
    return is_clear(scene, {"text": arguments.get("title", ""), "when": arguments.get("when", "")})


_DIARY = "(calendar|agenda|schedule|diary)"
_EVENTS = "(events|meetings|appointments|plans)"
_SEE = "(show|read|check|give|tell|list) [me] [out]"
_SHOW = [
    f"[tell me|show me] (what is|what do i have|what have i got|is there anything) (on|in) (my|the) {_DIARY}"
    " [[for] {when}]",
    f"({_SEE}|what is) my {_DIARY} [like] [[for] {{when}}]",
    f"({_SEE}|what are) [all] my {_EVENTS} [for] {{when}}",
    f"(what|how) does my {_DIARY} look [like] [[for] {{when}}]",
    "(what do i have|what have i got|do i have anything) (on|planned|scheduled|going on) [for] {when}",
    f"(what {_EVENTS} do i have|do i have any {_EVENTS}) [planned|scheduled] [for] {{when}}",
]


@tool(
    phrases=[Phrases([f"[{_SEE}|what is [on]] {{when}} {_DIARY}"], _whose), Phrases(_SHOW, _period)],
    reads_only=True,
    takes=_has_period,
)
async def calendar_show(context: Context, when: Period = "today") -> Outcome:
    """Show the events in a period, from all of the user's calendars."""
    from sayso_agent.calendars.sources import agenda

    start, end = moments.period(when or "today", context.now)
    found = await agenda(context.store, context.surroundings, start, end)
    lines = _lines(found, start, end, context.now)
    span = _span(start, end, context.now)
    text = numbered(f"Your calendar {span}:", lines) if lines else f"Nothing is on your calendar {span}."
    return Outcome("\n".join([*found.faults, text]), final=not found.faults)


@tool(phrases=[Phrases(["am i (free|busy|available) {when}"], _free)], reads_only=True, takes=_has_period)
async def calendar_free(context: Context, when: Period, duration: str = "") -> Outcome:
    """Say whether the user is free in a period, or for a `duration` from a time."""
    from sayso_agent.calendars.sources import agenda

    start, end = moments.period(when, context.now)
    end = moments.after(start, duration_s(duration)) if duration else end
    found, span = await agenda(context.store, context.surroundings, start, end), _span(start, end, context.now)
    lines = _lines(found, start, end, context.now)
    if any(each.occurrence.is_busy for each in found.events):
        return Outcome("\n".join([*found.faults, numbered(f"You have plans {span}:", lines)]))
    if found.faults:
        raise ToolError(" ".join([f"It is not known whether you are free {span}.", *found.faults]))
    return Outcome(numbered(f"You are free {span}, apart from:", lines) if lines else f"You are free {span}.")


def _planned(plan: str) -> Callable[..., Awaitable[Question | None]]:
    async def question(context: Context, **arguments: Any) -> Question | None:
        from sayso_agent.calendars import edits

        edit = context.found["edit"] = await getattr(edits, plan)(context, **arguments)
        asking = f"Make this change in {edit.server}? Others may see it, and Sayso cannot undo it."
        return Question(asking, edit.report) if edit.server else None

    return question


async def _carry_out(context: Context) -> Outcome | Commit:
    from sayso_agent.calendars.edits import on_server

    edit = context.found["edit"]
    if edit.server:
        await on_server(edit.act, changes=True)
        return Outcome(edit.report)

    def commit() -> Outcome:
        edit.act()
        return Outcome(edit.report)

    return commit


@tool(question=_planned("adding"), learns="any text", takes=_is_clear)
async def calendar_add(
    context: Context,
    title: Filled,
    when: When,
    duration: str = "",
    place: str = "",
    repeat: Repeat = "",
    calendar: str = "",
) -> Outcome | Commit:
    """Add an event: an hour long unless told, and all day if `when` is only a day. Name a CalDAV `calendar` only if
    the user does."""
    return await _carry_out(context)


@tool(question=_planned("moving"))
async def calendar_move(
    context: Context, title: Filled, to: When, when: Period = "", duration: str = ""
) -> Outcome | Commit:
    """Move the event with these words in its title. `when` is where it is now, to tell it from others."""
    return await _carry_out(context)


@tool(question=_planned("deleting"), learns="never")
async def calendar_delete(context: Context, title: Filled, when: Period = "", series: bool = False) -> Outcome | Commit:
    """Delete the event with these words in its title: one occurrence, unless `series` is set."""
    return await _carry_out(context)


def _lines(found: "Agenda", start: datetime, end: datetime, now: datetime) -> list[str]:
    return [each.occurrence.text(now, dated=end - start > DAY) for each in found.events]


def _span(start: datetime, end: datetime, now: datetime) -> str:
    if end - start > DAY:
        last = end - DAY if end == moments.midnight(end.date(), now) else end
        return f"from {date_text(start.date(), now)} to {date_text(last.date(), now)}"
    return day_text(start.date(), now) + f" from {clock_text(start)} to {clock_text(end)}" * (end - start < DAY)
