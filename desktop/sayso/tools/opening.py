"""Opening apps, files, folders and addresses."""

import asyncio
import os
import re
from urllib.parse import urlsplit

from sayso.platform.apps import installed_apps, launch, open_with_default
from sayso_agent.errors import ToolError
from sayso_agent.history import Asked, Replied
from sayso_agent.tools.access import ask_about, locate
from sayso_agent.tools.naming import named, the_one
from sayso_agent.tools.tool import Arguments, Context, Filled, Outcome, Phrases, Scene, tool
from sayso_agent.trust import Question

# These open in a viewer. Anything else, a web page included, may run code that the model wrote.
_DOCUMENT = re.compile(r"\.(txt|pdf|png|jpe?g|gif|webp|mp[34]|m4a|wav|flac|ogg|mkv|docx|xlsx|pptx|od[tsp])", re.I)
_HINTED_APPS = 20


def _installed(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    apps = installed_apps(scene.surroundings.environment)
    return slots if len(named(slots["name"], apps, lambda app: app.name, exactly=True)) == 1 else None


def _all_apps(scene: Scene) -> list[str]:
    return [app.name for app in installed_apps(scene.surroundings.environment)]


def _app_names(scene: Scene) -> list[str]:
    """Only those that somebody might say: the rest would cost time, and sway the transcript's style."""
    return [name for name in _all_apps(scene) if re.fullmatch(r"\w+( \w+){0,2}", name)][:_HINTED_APPS]


@tool(
    phrases=[Phrases(["(open|launch|start|run|fire up) [up] {name} [app]"], _installed)],
    vocabulary=_app_names,
    learns="any text",
    names={"name": _all_apps},
)
async def open_app(context: Context, name: Filled) -> Outcome:
    """Start an installed app."""
    environment = context.surroundings.environment
    apps = installed_apps(environment)
    found = named(name, apps, lambda app: app.name) or named(name, apps, lambda app: app.kind)
    app = found[0] if len(found) == 1 else the_one(name, apps, lambda app: app.name, "installed app")
    await asyncio.to_thread(launch, app, environment)
    return Outcome(f"Opened {app.name}.")


def _ask_about_path(context: Context, path: str) -> Question | None:
    target = locate(context.surroundings, path)
    if target.is_dir() and not target.suffix:  # On macOS, a folder with a suffix may be a program.
        return None
    is_program = os.name == "posix" and target.is_file() and os.access(target, os.X_OK)
    if is_program or not _DOCUMENT.fullmatch(target.suffix):
        return Question(f"Open {target.name}? It may run as a program.", str(target))
    return ask_about(context.surroundings, "Open", path, writing=False)


@tool(question=_ask_about_path)
async def open_path(context: Context, path: Filled) -> Outcome:
    """Show a folder, such as ~/Downloads, or open a file in its usual app."""
    target = locate(context.surroundings, path)
    if not target.exists():
        raise ToolError(f"There is no {target}.")
    await asyncio.to_thread(open_with_default, str(target), context.surroundings.environment)
    return Outcome(f"Opened {target.name or target}.")


def _bare(address: str) -> str:
    host, slash, rest = re.sub(r"^(https?://)?(www\.)?", "", address.strip(), flags=re.IGNORECASE).partition("/")
    return f"{host.casefold()}{slash}{rest}".rstrip("/")


def _ask_about_url(context: Context, url: str) -> Question | None:
    """Any other address could carry the user's data away in its query."""
    known = []
    for entry in (entry for turn in context.conversation.recent_turns() for entry in turn):
        if isinstance(entry, Asked):
            known += [word.strip("<>()\"'“”,.?!") for word in entry.text.replace(" dot ", ".").split()]
        elif isinstance(entry, Replied):
            known += entry.found
    is_known = _bare(url) in {_bare(address) for address in known if "." in address or "://" in address}
    return None if is_known else Question("Open this address? You did not give it, and no search returned it.", url)


@tool(question=_ask_about_url)
async def open_url(context: Context, url: Filled) -> Outcome:
    """Open a web address in the user's browser."""
    url = url.strip() if re.match(r"\s*[a-z][\w+.-]*:(?!\d)", url, re.IGNORECASE) else f"https://{url.strip()}"
    if urlsplit(url).scheme not in ("http", "https"):
        raise ToolError("Only http and https addresses can be opened.")
    await asyncio.to_thread(open_with_default, url, context.surroundings.environment)
    return Outcome(f"Opened {url}")
