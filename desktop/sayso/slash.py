"""The typed commands, the same in the terminal and in the window. Each gives its reply as Markdown."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

from sayso import team_commands
from sayso.errors import SaysoError
from sayso.events import as_launched
from sayso.model_choice import Providers
from sayso.profiles import CLAUDE
from sayso.settings_files import settings_path
from sayso_agent import summaries, trust
from sayso_agent.errors import AgentError
from sayso_agent.execution import Turn
from sayso_agent.history import Call

if TYPE_CHECKING:
    from sayso.pipeline import Pipeline

VOICE = ("/voice", "/v", ":v")  # The view that owns the microphone takes these.


async def _help(*_: object) -> str:
    """list these commands"""
    lines = [f"- `{name}`: {command.__doc__}" for name, command in COMMANDS.items() if name != "/reset"]
    return "\n".join([*lines, "- `/voice`: speak a request (also `/v`, `:v` or Alt+M)", "", "Esc stops a turn."])


async def _status(pipeline: "Pipeline", turn: Turn, _: str) -> str:
    """show the model, workspace, conversation and MCP servers"""
    agent = pipeline.agent
    lines = [
        f"Model: `{_in_use(pipeline)}`",
        f"Workspace: `{agent.scene.surroundings.workspace}`",
        f"Conversation: `{turn.conversation.id}`, with {len(turn.conversation.past().turns)} turns in context",
        f"Tokens since Sayso started: {pipeline.usage.total:,}",
    ]
    for server in agent.toolbox.servers:
        state = (
            "running" if server.is_running else f"`{' '.join(server.fault.split())}`" if server.fault else "not running"
        )
        lines.append(f"MCP server `{server.config.name}`: {state}")
    return "\n".join(f"- {line}" for line in lines)


async def _tools(pipeline: "Pipeline", *_: object) -> str:
    """list the tools"""
    toolbox = pipeline.agent.toolbox
    hosted = toolbox.hosted if pipeline.agent.model.provider in CLAUDE else []
    return ", ".join(f"`{name}`" for name in sorted([*await toolbox.everything(), *hosted])) or "No tools."


async def _model(pipeline: "Pipeline", _: Turn, name: str) -> str:
    """show the model, or switch to another: `opus`, an id or `PROVIDER:MODEL`"""
    providers, current = _providers(pipeline), pipeline.agent.model.provider
    if name:
        return await _switch(pipeline, ":".join(providers.choose(name, current)))
    models = providers.models().get(providers.provider(current) or "", ())
    return f"The model is `{_in_use(pipeline)}`." + f" Choose from {_names(models)}." * (len(models) > 1)


async def _provider(pipeline: "Pipeline", _: Turn, name: str) -> str:
    """list the providers of models, or switch to one"""
    providers = _providers(pipeline)
    models, current = providers.models(), providers.provider(pipeline.agent.model.provider)
    if not name:
        return "\n".join(
            f"- `{each}`{' (in use)' * (each == current)}: {_names(names) or 'whatever its server has'}"
            for each, names in models.items()
        )
    provider, model = re.split(r"[:\s]", f"{name} ", maxsplit=1)
    if not providers.provider(provider):
        remedy = f"Choose from {_names(models)}, or add a [profiles.NAME] table to {settings_path()}."
        raise SaysoError("bad_command", f"There is no provider named {provider}.", remedy)
    return await _switch(pipeline, f"{provider}:{model}")


async def _switch(pipeline: "Pipeline", name: str) -> str:
    """It holds even if the model is not ready, so that the next request does not go to the one that was left."""
    pipeline.switch_model(name)
    warning = ""
    try:
        await pipeline.agent.model.check()
    except AgentError as error:
        cause = "It has no key." if error.code == "no_model_key" else error.message
        warning = f" {cause} {as_launched(error.remedy)}"
    return f"The model is `{_in_use(pipeline)}`.{warning}"


def _providers(pipeline: "Pipeline") -> Providers:
    return Providers(pipeline.sources)


def _in_use(pipeline: "Pipeline") -> str:
    model = pipeline.agent.model
    return model.name if model.provider in CLAUDE else f"{model.provider}:{model.name}".removesuffix(":")


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


async def _new(pipeline: "Pipeline", *_: object) -> str:
    """start a new conversation (also `/reset`)"""
    pipeline.new_conversation()
    return "This is a new conversation."


async def _compact(pipeline: "Pipeline", turn: Turn, _: str) -> str:
    """replace the conversation so far with a summary, to save tokens"""
    async with turn.conversation.locked():
        past = turn.conversation.past()
        await summaries.compact(pipeline.agent.model, past, turn)
    return f"Summed up {len(past.turns)} turns."


async def _summary(pipeline: "Pipeline", turn: Turn, _: str) -> str:
    """sum the conversation up"""
    summary = await summaries.summarise(pipeline.agent.model, turn.conversation.past(), turn)
    sections = {"Key points": summary.key_points, "Done": summary.actions_taken, "Open": summary.open_questions}
    lists = (f"{title}:\n" + "\n".join(f"- {line}" for line in lines) for title, lines in sections.items() if lines)
    return "\n\n".join([f"**{summary.topic}**", *lists])


async def _undo(pipeline: "Pipeline", turn: Turn, _: str) -> str:
    """undo what the last request changed"""
    await pipeline.agent.perform("Undo", Call("", "undo", {}), turn)
    return ""


async def _rules(pipeline: "Pipeline", _: Turn, words: str) -> str:
    """list what is always allowed; `/rules revoke NUMBER` takes one back"""
    store = pipeline.agent.scene.store
    if words and not ((found := re.fullmatch(r"revoke +(\d{1,9})", words)) and trust.revoke_rule(store, int(found[1]))):
        raise SaysoError("bad_command", "There is no such rule.", "Give `revoke` and a number from /rules.")
    rules = trust.standing_rules(store)
    return (
        "\n".join(["Always allowed:", "", *(f"    {id}: {' '.join(label.split())}" for id, label in rules.items())])
        if rules
        else "Nothing is always allowed."
    )


Command = Callable[["Pipeline", Turn, str], Awaitable[str]]
COMMANDS: dict[str, Command] = {
    "/help": _help,
    "/status": _status,
    "/tools": _tools,
    "/model": _model,
    "/provider": _provider,
    "/new": _new,
    "/reset": _new,
    "/compact": _compact,
    "/summary": _summary,
    "/undo": _undo,
    "/rules": _rules,
    "/team": team_commands.team,
    "/inbox": team_commands.inbox,
    "/skills": team_commands.skills,
}


def find_command(text: str) -> tuple[Command, str] | None:
    """A request that begins with a path is no command."""
    if not (found := re.fullmatch(r"(/[a-z]+)(?: +(.*))?", text.strip(), re.IGNORECASE)):
        return None
    if (command := COMMANDS.get(found[1].lower())) is None:
        raise SaysoError("bad_command", f"There is no command {found[1]}.", "Type /help to see them.")
    return command, (found[2] or "").strip()
