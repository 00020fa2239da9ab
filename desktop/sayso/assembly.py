"""Puts the agent together as the settings and options describe it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

import platformdirs

import sayso_assets
from sayso import paths
from sayso.errors import SaysoError
from sayso.events import Event
from sayso.keys import find_key
from sayso.mcp_file import server_configs
from sayso.model_choice import make_model
from sayso.settings import Settings, Sources
from sayso.tools import media, opening, vscode
from sayso.tools.clipboard import Clipboard
from sayso.tools.context import desktop_tools
from sayso.tools.music import music_tools
from sayso_agent.agent import Agent, AgentConfig
from sayso_agent.alarms import Ringer
from sayso_agent.errors import AgentError
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.mcp.server import Server
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.skills.shelf import Shelf
from sayso_agent.store import Store
from sayso_agent.surroundings import CalDavAccount, Surroundings
from sayso_agent.team import mail, task_tools
from sayso_agent.team import tools as handing_on
from sayso_agent.team.shift import Limits
from sayso_agent.toolbox import BUILT_IN, Toolbox
from sayso_agent.tools.tool import Scene, Tool, tools_in
from sayso_speech.events import Notice

Channel = Ringer | Literal["python", "server"]


@dataclass(frozen=True)
class Options:
    tools: Sequence[str] | None = None
    use_cache: bool = True
    conversation: str = ""
    new: bool = False
    timeout_s: float | None = None
    workspace: Path | None = None
    approve: str = "ask"
    extra_tools: Sequence[Tool] = ()
    servers: Sequence[ServerConfig] | None = None  # In place of those in `mcp.json`.
    environment: Mapping[str, str] | None = None  # All that child processes see.
    is_brief: bool = False  # It ends after one request, so nothing is got ready for later ones.


def child_environment(sources: Sources, options: Options) -> Mapping[str, str]:
    return sources.child_environment() if options.environment is None else options.environment


def open_store(announce: Callable[[Event], None] | None = None) -> Store:
    """With nobody to `announce` it to, the news that the file was damaged is raised."""

    def report(news: AgentError) -> None:
        if announce is None:
            raise news
        announce(Notice(news.message, news.remedy))

    return Store(paths.data_folder() / "sayso.db", report)


def assemble(
    sources: Sources,
    store: Store,
    options: Options,
    channel: Channel,
    clipboard: Clipboard,
    announce: Callable[[Event], None],
) -> Agent:
    settings, environment = sources.settings(), child_environment(sources, options)
    surroundings = Surroundings(
        _workspace(settings, options, channel),
        [paths.config_folder(), paths.data_folder(), *filter(None, [sources.env_file])],
        environment,
        paths.config_folder() / "calendars",
        settings.calendar_urls,
        [_account(sources, number, url) for number, url in enumerate(settings.caldav_accounts, 1)],
    )
    music = Path(settings.music_folder).expanduser() if settings.music_folder else platformdirs.user_music_path()
    tools = [*BUILT_IN, *tools_in(media, opening, vscode), *music_tools(music, settings.music_service)]
    skills = Shelf(_skill_folders(sources, surroundings), lambda fault: announce(Notice(fault.message, fault.remedy)))
    tools.append(skills.tool())
    if channel == "server":
        # Its clients are kept out of other conversations, and their words cannot stand for the user's at the desktop.
        tools = [tool for tool in tools if tool.name != "conversation_search"]
        tools.append(handing_on.ask_researcher)  # No teammate, who would outlast the request and be shared by all.
    else:
        tools += [*desktop_tools(clipboard, environment), *tools_in(handing_on, mail, task_tools)]
    for extra in options.extra_tools:
        if any(tool.name == extra.name for tool in tools):
            raise SaysoError("bad_settings", f"There is already a tool named {extra.name}.", "Rename the function.")
        tools.append(extra)
    try:
        configs = server_configs(sources) if options.servers is None else options.servers
        servers = [Server(config, store, environment, announce, on_demand=options.is_brief) for config in configs]
    except SaysoError as error:  # A broken mcp.json holds nothing else up.
        servers = []
        announce(Notice(error.message, error.remedy))
    toolbox = Toolbox(store, tools, servers, options.tools)
    limits = Limits(settings.max_teammates, settings.teammate_steps, settings.teammate_tokens)
    config = AgentConfig(options.use_cache, settings.system_prompt or SYSTEM_PROMPT, settings.max_steps, skills, limits)
    return Agent(Scene(store, surroundings), toolbox, make_model(sources, store, settings.model), config)


def _workspace(settings: Settings, options: Options, channel: Channel) -> Path:
    if options.workspace:
        if not options.workspace.expanduser().is_dir():
            raise SaysoError("bad_settings", f"There is no folder {options.workspace}.", "Check the workspace's path.")
        return options.workspace.expanduser().resolve()
    if settings.workspace:
        return (Path.home() / Path(settings.workspace).expanduser()).resolve()
    if channel in ("terminal", "python") and not Path.home().resolve().is_relative_to(Path.cwd()):
        return Path.cwd()
    return platformdirs.user_documents_path() / "Sayso"


def _skill_folders(sources: Sources, surroundings: Surroundings) -> list[Path]:
    """The weakest first."""
    moved = sources.find("CLAUDE_CONFIG_DIR")
    claudes = Path(moved[0]).expanduser() if moved else Path.home() / ".claude"
    return [home / "skills" for home in (sayso_assets.FOLDER, claudes, paths.config_folder(), surroundings.workspace)]


def _account(sources: Sources, number: int, written: str) -> CalDavAccount:
    url = urlsplit(written)
    if url.password or not url.username:
        remedy = "Write it as https://USER@HOST/PATH, and store its password with `sayso key set CALDAV_PASSWORD`."
        raise SaysoError("bad_settings", f"CalDAV account {number} needs a user name, and no password.", remedy)
    address = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
    password = partial(find_key, sources, "CALDAV_PASSWORD" + f"_{number}" * (number > 1))
    return CalDavAccount(address, unquote(url.username), password)
