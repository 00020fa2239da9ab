"""`sayso mcp add`, `list`, `remove` and `import`."""

import asyncio
import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import platformdirs

from sayso.assembly import open_store
from sayso.cli.options import sources_of
from sayso.cli.output import harmless
from sayso.errors import SaysoError
from sayso.mcp_file import mcp_path, read_document, server_configs, write_document
from sayso_agent.mcp.server import Server


def add(arguments: Namespace) -> int:
    document, words = read_document(mcp_path()), arguments.target + arguments.rest
    if arguments.name in document["mcpServers"]:
        remedy = f"Choose another name, or run `sayso mcp remove {arguments.name}` first."
        raise SaysoError("bad_command", f"There is already a server named {arguments.name}.", remedy)
    if not words:
        raise SaysoError(
            "bad_command",
            "The server needs a command or an address.",
            "Such as: `sayso mcp add NAME -- npx -y PACKAGE`",
        )
    entry: dict[str, Any] = {"command": words[0], "args": words[1:], "env": _pairs(arguments.env, "=")}
    if words[0].startswith(("http://", "https://")):
        entry = {"url": words[0], "headers": _pairs(arguments.header, ":")}
    document["mcpServers"][arguments.name] = {key: value for key, value in entry.items() if value}
    write_document(document)
    return _try(arguments, [arguments.name])


def show(arguments: Namespace) -> int:
    names = list(read_document(mcp_path())["mcpServers"])
    if not names and not arguments.json:
        print("There are no MCP servers. Add one with `sayso mcp add`, or `sayso mcp import`.")
    _try(arguments, names)
    return 0


def remove(arguments: Namespace) -> int:
    document = read_document(mcp_path())
    if arguments.name not in document["mcpServers"]:
        raise SaysoError("bad_command", f"There is no server named {arguments.name}.", "See `sayso mcp list`.")
    store = open_store()
    for config in server_configs(sources_of(arguments)):
        if config.name == arguments.name:
            store.rows("DELETE FROM rules WHERE key LIKE ?", f"mcp {config.identity}%")
    del document["mcpServers"][arguments.name]
    write_document(document)
    print(f"Removed {arguments.name}.")
    return 0


def take_over(arguments: Namespace) -> int:
    claude = platformdirs.user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    path: Path = arguments.file or claude
    if not path.is_file():
        raise SaysoError(
            "bad_command", f"There is no file {path}.", "Name Claude Desktop's file: `sayso mcp import FILE`."
        )
    document, theirs = read_document(mcp_path()), read_document(path)["mcpServers"]
    for name, entry in theirs.items():
        if _is_sayso(entry):
            print(harmless(f"Left out {name}, which is Sayso itself."))
            continue
        print(
            harmless(
                f"Kept the {name} that was already here." if name in document["mcpServers"] else f"Imported {name}."
            )
        )
        document["mcpServers"].setdefault(name, entry)
    write_document(document)
    print(f"{path} lists no servers." if not theirs else "`sayso mcp list` starts and checks them.")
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

    async def check(server: Server) -> bool:
        try:
            await server.settle()
        finally:
            await server.close()
        tools = [] if server.fault else [tool["name"] for tool in json.loads(server.saved_tools or "[]")]
        facts = {"name": server.config.name, "ok": not server.fault, "tools": tools, "error": server.fault}
        state = f"failed: {server.fault}" if server.fault else f"{len(tools)} tools"
        print(json.dumps(facts) if arguments.json else harmless(f"{server.config.name}: {state}"), flush=True)
        return not server.fault

    async def check_all() -> list[bool]:
        sources, store = sources_of(arguments), open_store()
        configs = [config for config in server_configs(sources) if config.name in names]
        return await asyncio.gather(
            *(check(Server(c, store, sources.child_environment(), lambda _: None)) for c in configs)
        )

    return int(not all(asyncio.run(check_all())))
