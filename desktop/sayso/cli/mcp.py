"""`sayso mcp add`, `list`, `remove` and `import`."""

import asyncio
import json
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import platformdirs

from sayso import mcp_file
from sayso.assembly import open_store
from sayso.cli.options import sources_of
from sayso.cli.output import harmless
from sayso.errors import SaysoError
from sayso_agent.mcp.server import Server
from sayso_agent.spoken.durations import counted
from sayso_agent.store import Store


def add(arguments: Namespace) -> int:
    words = arguments.target + arguments.rest
    mcp_file.add_server(arguments.name, words, _pairs(arguments.env, "="), _pairs(arguments.header, ":"))
    return _try(arguments, [arguments.name])


def show(arguments: Namespace) -> int:
    names = mcp_file.server_names()
    if not names and not arguments.json:
        print("There are no MCP servers. Add one with `sayso mcp add`, or `sayso mcp import`.")
    _try(arguments, names)
    return 0


def remove(arguments: Namespace) -> int:
    if arguments.name not in mcp_file.server_names():
        raise SaysoError("bad_command", f"There is no server named {arguments.name}.", "See `sayso mcp list`.")
    with closing(open_store()) as store:
        mcp_file.remove_server(sources_of(arguments), store, arguments.name)
    print(json.dumps({"removed": arguments.name}) if arguments.json else f"Removed {arguments.name}.")
    return 0


def take_over(arguments: Namespace) -> int:
    claude = platformdirs.user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    path: Path = arguments.file or claude
    if not path.is_file():
        remedy = "Name Claude Desktop's file: `sayso mcp import FILE`."
        raise SaysoError("bad_command", f"There is no file {path}.", remedy)
    theirs = mcp_file.read_document(path)["mcpServers"]
    added = mcp_file.add_entries({name: entry for name, entry in theirs.items() if not _is_sayso(entry)})
    for name, entry in theirs.items():
        why_not = "it is Sayso itself" if _is_sayso(entry) else "there is already one of that name"
        words = f"Imported {name}." if name in added else f"Left out {name}: {why_not}."
        print(json.dumps({"name": name, "imported": name in added}) if arguments.json else harmless(words))
    if not arguments.json:
        print("`sayso mcp list` starts and checks them." if theirs else f"{path} lists no servers.")
    return 0


def _is_sayso(entry: object) -> bool:
    written = json.dumps(entry).lower()
    return "sayso" in written and '"mcp", "serve"' in written


def _pairs(given: list[str], separator: str) -> dict[str, str]:
    if not all(separator in pair for pair in given):
        raise SaysoError("bad_command", "A variable or a header has no value.", f"Write it as NAME{separator}VALUE.")
    return {name.strip(): value.strip() for name, _, value in (pair.partition(separator) for pair in given)}


def _try(arguments: Namespace, names: list[str]) -> int:
    """Starts each, which also saves its tools, and says how that went."""
    sources = sources_of(arguments)
    configs = {config.name: config for config in mcp_file.server_configs(sources)}

    def tell(name: str, state: str, tools: list[str], error: str) -> None:
        facts = {"name": name, "ok": not error, "tools": tools, "error": error}
        print(json.dumps(facts) if arguments.json else harmless(f"{name}: {state}"), flush=True)

    async def check(name: str, store: Store) -> bool:
        if name not in configs:
            tell(name, "disabled", [], "It is disabled.")
            return False
        server = Server(configs[name], store, sources.child_environment(), lambda _: None)
        try:
            await server.settle()
        finally:
            await server.close()
        tools = [] if server.fault else server.tool_names
        tell(name, f"failed: {server.fault}" if server.fault else counted(len(tools), "tool"), tools, server.fault)
        return not server.fault

    async def check_all() -> list[bool]:
        with closing(open_store()) as store:
            return await asyncio.gather(*(check(name, store) for name in names))

    return int(not all(asyncio.run(check_all())))
