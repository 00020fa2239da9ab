"""`/team`, `/inbox` and `/skills`."""

import re
import textwrap
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from sayso.errors import SaysoError
from sayso_agent.execution import Turn
from sayso_agent.history import Call
from sayso_agent.team import mail
from sayso_agent.team.board import Board
from sayso_agent.team.roster import LEAD, Roster, Teammate
from sayso_agent.team.tools import line
from sayso_agent.tools.replies import series

if TYPE_CHECKING:
    from sayso.pipeline import Pipeline


async def team(pipeline: "Pipeline", turn: Turn, words: str) -> str:
    """show the teammates and their tasks; also `/team stop [NAME]`, `undo NAME` and `forget NAME`"""
    roster = pipeline.team.roster
    match words.lower().split(maxsplit=1):
        case []:
            sections = _block("Teammates:", map(line, roster.all())), _block("Tasks:", Board(roster.scene).lines())
            return "\n\n".join(filter(None, sections)) or "There are no teammates."
        case ["stop", *names]:
            stopped = pipeline.team.stop(roster, [_named(roster, name) for name in names] or roster.all())
            return f"Stopped {series(stopped)}." if stopped else "There is nothing to stop."
        case ["undo", name]:
            if not (change := roster.last_change(_named(roster, name).name)):
                return f"{name} has changed nothing that can be undone."
            await pipeline.agent.perform(f"Undo what {name} did", Call("", "undo", {"call": change}), turn)
            return ""
        case ["forget", name]:
            await pipeline.team.forget(roster, mate := _named(roster, name))
            return f"Forgot {mate.name}."
    raise SaysoError("bad_command", f"/team does not take “{words}”.", "Give `stop`, `undo NAME` or `forget NAME`.")


async def inbox(pipeline: "Pipeline", _: Turn, name: str) -> str:
    """show the teammates' latest reports and messages; `/inbox NAME` shows those to one teammate"""
    roster = pipeline.team.roster
    messages = mail.latest(roster, _named(roster, name).name if name else LEAD)
    parts = (
        _block(f"From {each['sender']}, {datetime.fromtimestamp(each['time']):%a %d %b %H:%M}:", [each["text"]])
        for each in messages
    )
    return "\n\n".join(parts) or "There are no messages."


async def skills(pipeline: "Pipeline", *_: object) -> str:
    """list the skills, and what is wrong with any that is skipped"""
    shelf = pipeline.agent.config.skills
    found, faults = await shelf.look() if shelf else ({}, [])
    lines = (
        f"{skill.name}: {textwrap.shorten(skill.description, 90, placeholder='…')}\n  {skill.path}"
        for _, skill in sorted(found.items())
    )
    sections = _block("Skills:", lines), _block("Skipped:", (f"{fault.message} {fault.remedy}" for fault in faults))
    return "\n\n".join(filter(None, sections)) or "There are no skills."


def _named(roster: Roster, name: str) -> Teammate:
    if mate := roster.find(name):
        return mate
    raise SaysoError("bad_command", f"There is no teammate named {name}.", "Type /team to see them.")


def _block(title: str, lines: Iterable[str]) -> str:
    """Fenced, so that what others wrote stays text."""
    if not (text := "\n".join(lines)):
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{title}\n{fence}\n{text}\n{fence}"
