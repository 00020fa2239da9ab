"""The tools that hand work on."""

import re

from sayso_agent.cache.words import word_set
from sayso_agent.errors import ToolError
from sayso_agent.team.researcher import research
from sayso_agent.team.roster import BUSY, LEAD, Roster, Teammate
from sayso_agent.team.team import Team
from sayso_agent.tools.naming import spelled
from sayso_agent.tools.replies import clipped, series
from sayso_agent.tools.tool import Arguments, Commit, Context, Filled, Outcome, Phrases, Scene, tool

_NAME = re.compile(r"[^\W\d_][\w-]{0,23}")
# The user answers a teammate by name, so "yes, thanks" must not be such an answer.
_NOT_NAMES = word_set(f"{LEAD} user sayso tasks all yes no ok okay please thanks thank-you it that this now too sure")


def _team(context: Context) -> Team:
    if context.turn.team is None:
        raise ToolError("Work cannot be handed on here.")
    return context.turn.team


@tool(reads_only=True, learns="never")
async def ask_researcher(context: Context, question: Filled) -> Outcome:
    """Have a question that takes much reading looked into, in files or on the web, and wait for the findings. The
    researcher can change nothing, and knows only what you tell it."""
    answer = await research(await _team(context).role(context), question, context.turn)
    summary = f"Researched: {clipped(' '.join(question.split()), 200)}"
    return Outcome(clipped(answer.text) or "Nothing was found.", final=False, summary=summary, usage=answer.usage)


@tool(learns="never")
async def teammate_spawn(context: Context, name: Filled, role: Filled, brief: Filled) -> Commit:
    """Start a teammate on a job of minutes, when the user wants it done in the background. Give it a one-word name
    that is easy to say, and a whole `brief`: it cannot see this conversation. Make any tasks for it first. Do not wait
    for it: the user is told when it finishes."""
    if not _NAME.fullmatch(name := spelled(name)) or name in _NOT_NAMES:
        raise ToolError(f"“{name}” cannot be a teammate's name. Choose one word, such as scout.")
    return lambda: Outcome(_team(context).spawn(context, name, " ".join(role.split()), brief))


def _vocabulary(scene: Scene) -> list[str]:
    return [mate.name for mate in Roster(scene).all() if mate.state in BUSY]


@tool(
    phrases=[Phrases(["(show|list) [me] (my|the) teammates", "(what|how) are (my|the) teammates doing"])],
    reads_only=True,
    vocabulary=_vocabulary,
)
def teammate_list(context: Context) -> Outcome:
    """Show the teammates, and how far each has come."""
    return Outcome("\n".join(map(line, Roster(context).all())) or "There are no teammates.")


def line(mate: Teammate) -> str:
    text = " ".join(mate.text.split())
    return f"{mate.name} ({mate.role}): {mate.state}. {text[:200]}{'…' * (len(text) > 200)}".strip()


def _busy(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    return slots if spelled(slots["name"]) in _vocabulary(scene) else None


@tool(
    phrases=[
        Phrases(["(stop|shut down) [all] [my|the] teammates", "(stop|shut down) the team"]),
        Phrases(["(stop|shut down) [the] teammate {name}"], _busy),
    ],
    learns="never",
)
async def teammate_shutdown(context: Context, name: str = "") -> Commit:
    """Stop a teammate at once, or with no name all of them. A message from you sets one to work again."""

    def shut_down() -> Outcome:
        roster = Roster(context)
        stopped = _team(context).stop(roster, [roster.named(name)] if name else roster.all())
        return Outcome(f"Stopped {series(stopped)}." if stopped else f"{name or 'The team'} is not working.")

    return shut_down


@tool(learns="never")
async def message_send(context: Context, to: Filled, text: Filled) -> Commit:
    """Write to a teammate, who reads it at its next step, or is woken by it. A teammate may also write to `lead`."""

    def send() -> Outcome:
        _team(context).send(context, spelled(to), text)
        return Outcome(f"Told {spelled(to)}: {clipped(text, 200)}")

    return send
