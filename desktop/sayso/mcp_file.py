"""`mcp.json`, in the format of Claude Desktop."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from sayso import paths
from sayso.errors import SaysoError
from sayso.settings import Sources
from sayso.settings_files import read_text, write_text
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.store import Store

_SHORTEST_SECRET = 8


class _Entry(msgspec.Struct):
    type: str = ""
    command: str = ""
    args: list[str | int | float] = []
    env: dict[str, str | int | float | bool] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    bearer_token: str = msgspec.field(default="", name="bearerToken")
    timeout: float = 120
    disabled: bool = False


def mcp_path() -> Path:
    return paths.config_folder() / "mcp.json"


def read_document(path: Path) -> dict[str, Any]:
    """The whole file, which always has `mcpServers`."""
    try:
        document = json.loads(read_text(path).strip() or "{}")
    except json.JSONDecodeError as error:
        remedy = "JSON takes double quotes, doubled backslashes, no comments, and no comma before a closing bracket."
        raise SaysoError(
            "bad_settings", f"Line {error.lineno} of {path} cannot be read: {error.msg}.", remedy
        ) from None
    misplaced = isinstance(document, dict) and any(
        name.casefold() in ("servers", "mcpservers", "mcp_servers") for name in document.keys() - {"mcpServers"}
    )
    if misplaced or not isinstance(document, dict) or not isinstance(document.setdefault("mcpServers", {}), dict):
        raise SaysoError(
            "bad_settings",
            f"{path} does not list its servers as expected.",
            'Write it as {"mcpServers": {"NAME": {…}}}.',
        )
    return document


def write_document(document: dict[str, Any]) -> None:
    write_text(mcp_path(), json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def add_server(name: str, words: list[str], env: dict[str, str], headers: dict[str, str]) -> None:
    """`words` are a command and its arguments, or an address."""
    document = read_document(mcp_path())
    if name in document["mcpServers"]:
        remedy = "Choose another name, or remove that one first."
        raise SaysoError("bad_command", f"There is already a server named {name}.", remedy)
    if not (name and words):
        remedy = "A command is such as: npx -y PACKAGE"
        raise SaysoError("bad_command", "The server needs a name, and a command or an address.", remedy)
    entry: dict[str, Any] = {"command": words[0], "args": words[1:], "env": env}
    if words[0].startswith(("http://", "https://")):
        entry = {"url": words[0], "headers": headers}
    document["mcpServers"][name] = {key: value for key, value in entry.items() if value}
    write_document(document)


def enable_server(name: str, enabled: bool) -> None:
    document = read_document(mcp_path())
    if isinstance(entry := document["mcpServers"].get(name), dict):
        entry["disabled"] = True
        if enabled:
            del entry["disabled"]
        write_document(document)


def remove_server(sources: Sources, store: Store, name: str) -> None:
    """With all that was always allowed to it."""
    enable_server(name, True)
    for config in server_configs(sources):
        if config.name == name:
            store.rows("DELETE FROM rules WHERE key LIKE ?", f"mcp {config.identity}%")
    document = read_document(mcp_path())
    document["mcpServers"].pop(name, None)
    write_document(document)


def server_configs(sources: Sources) -> list[ServerConfig]:
    """A bad entry becomes a server that says what is wrong with it."""
    configs = []
    for name, written in read_document(mcp_path())["mcpServers"].items():
        try:
            if not (entry := msgspec.convert(written, _Entry, strict=False)).disabled:
                configs.append(_config(name, entry, sources))
        except (msgspec.ValidationError, ValueError) as error:
            configs.append(ServerConfig(name, fault=f"its entry in {mcp_path()} is wrong: {error}"))
    return configs


def _config(name: str, entry: _Entry, sources: Sources) -> ServerConfig:
    secrets = []

    def lookup(match: re.Match[str]) -> str:
        if found := sources.find(match[1]):
            secrets.append(found[0])
            return found[0]
        if match[2] is None:
            raise ValueError(f"{match[1]} is not set")
        return match[2]

    def expand(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value)
        return re.sub(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}", lookup, text)

    if bool(entry.command) == bool(entry.url) or entry.type == "sse":
        raise ValueError("it needs either a command, or the url of a streamable HTTP server")
    headers = {header: expand(value) for header, value in entry.headers.items()}
    headers |= {"Authorization": f"Bearer {expand(entry.bearer_token)}"} if entry.bearer_token else {}
    env = {variable: expand(value) for variable, value in entry.env.items()}
    command, cwd, url, *args = map(expand, [entry.command.strip(), entry.cwd, entry.url.strip(), *entry.args])
    secrets += [value.removeprefix("Bearer ") for value in (*headers.values(), *env.values())]
    hidden = tuple(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET and not Path(secret).is_absolute())
    return ServerConfig(name, command, tuple(args), env, cwd, url, headers, entry.timeout, hidden)
