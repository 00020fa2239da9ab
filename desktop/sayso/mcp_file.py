"""`mcp.json`, in the format of Claude Desktop."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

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
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 120
    disabled: bool = False


_FIELDS = _Entry.__struct_encode_fields__


def mcp_path() -> Path:
    return paths.config_folder() / "mcp.json"


def read_document(path: Path) -> dict[str, Any]:
    """The whole file, which always has `mcpServers`. The names that Sayso knows are given their usual spelling."""
    try:
        document = json.loads(read_text(path).rstrip() or "{}")
    except json.JSONDecodeError as error:
        remedy = "JSON takes double quotes, doubled backslashes, no comments, and no comma before a closing bracket."
        message = f"Line {error.lineno} of {path} cannot be read: {error.msg}."
        raise SaysoError("bad_settings", message, remedy) from None
    document = _respelled(document, ["mcpServers", "servers"])
    if not isinstance(document, dict) or "servers" in document or not isinstance(document.get("mcpServers", {}), dict):
        remedy = 'Write it as {"mcpServers": {"NAME": {…}}}.'
        raise SaysoError("bad_settings", f"{path} does not list its servers as expected.", remedy)
    entries = document.get("mcpServers", {}).items()
    return document | {"mcpServers": {name: _respelled(entry, _FIELDS) for name, entry in entries}}


def server_names() -> list[str]:
    return list(read_document(mcp_path())["mcpServers"])


def add_server(name: str, words: list[str], env: dict[str, str], headers: dict[str, str]) -> None:
    """`words` are a command and its arguments, or an address."""
    if not (name and words):
        remedy = "A command is such as: npx -y PACKAGE"
        raise SaysoError("bad_command", "The server needs a name, and a command or an address.", remedy)
    entry: dict[str, Any]
    if words[0].lower().startswith(("http://", "https://")):
        entry, stray = {"url": words[0], "headers": headers}, bool(env or words[1:])
    else:
        entry, stray = {"command": words[0], "args": words[1:], "env": env, "cwd": _folder_for(words)}, bool(headers)
    if stray:
        remedy = "A command takes arguments and variables, and an address takes headers."
        raise SaysoError("bad_command", "The server is described both as a command and as an address.", remedy)
    if not add_entries({name: {key: value for key, value in entry.items() if value}}):
        remedy = "Choose another name, or remove that one first."
        raise SaysoError("bad_command", f"There is already a server named {name}.", remedy)


def add_entries(entries: dict[str, Any]) -> list[str]:
    """Adds those whose names are free, and gives their names."""
    document = read_document(mcp_path())
    if new := {name: entry for name, entry in entries.items() if name not in document["mcpServers"]}:
        document["mcpServers"] |= new
        _write(document)
    return list(new)


def enable_server(name: str, enabled: bool) -> None:
    document = read_document(mcp_path())
    if isinstance(entry := document["mcpServers"].get(name), dict):
        entry["disabled"] = True
        if enabled:
            del entry["disabled"]
        _write(document)


def remove_server(sources: Sources, store: Store, name: str) -> None:
    """With all that was always allowed to it."""
    document = read_document(mcp_path())
    with suppress(ValueError):  # A bad entry has never run.
        config = _config(name, _entry(document["mcpServers"].pop(name, None)), sources)
        store.rows("DELETE FROM rules WHERE key LIKE ?", f"mcp {config.identity}%")
    _write(document)


def server_configs(sources: Sources) -> list[ServerConfig]:
    """A bad entry becomes a server that says what is wrong with it."""
    configs = []
    for name, written in read_document(mcp_path())["mcpServers"].items():
        try:
            if not (entry := _entry(written)).disabled:
                configs.append(_anchored(_config(name, entry, sources)))
        except ValueError as error:
            configs.append(ServerConfig(name, fault=f"its entry in {mcp_path()} is wrong: {error}"))
    return configs


def config_of(name: str, written: Mapping[str, Any], sources: Sources) -> ServerConfig | None:
    """For an entry that is in no file. None if it is disabled. Raises `ValueError`."""
    if unknown := written.keys() - _FIELDS:
        raise ValueError(f"it has no field {min(unknown)}")
    return None if (entry := _entry(written)).disabled else _config(name, entry, sources)


def _folder_for(words: list[str]) -> str:
    """The current one, if the command names a file in it."""
    relative = (word for word in words if not Path(word).is_absolute())
    return str(Path.cwd()) if any(map(os.path.exists, relative)) else ""


def _anchored(config: ServerConfig) -> ServerConfig:
    """Started in the current folder, `python server.py` or `npx` would run whatever a cloned project keeps there."""
    home = Path.home() if Path.home().is_dir() else Path(Path.home().anchor)
    return replace(config, cwd=str(home / os.path.expanduser(config.cwd))) if config.command else config  # noqa: PTH111


def _write(document: dict[str, Any]) -> None:
    write_text(mcp_path(), json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _respelled(value: Any, names: Iterable[str]) -> Any:
    """A `Disabled` or an `ARGS` that was passed over would start a server that the user did not mean."""

    def bare(name: str) -> str:
        return re.sub(r"[\s_-]", "", name).casefold()

    usual = {bare(name): name for name in names}
    return {usual.get(bare(key), key): each for key, each in value.items()} if isinstance(value, dict) else value


def _entry(written: object) -> _Entry:
    return msgspec.convert(written, _Entry, strict=False)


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

    if bool(entry.command) == bool(entry.url) or entry.type.strip().lower() == "sse":
        raise ValueError("it needs either a command, or the url of a streamable HTTP server")
    headers = {header: expand(value) for header, value in entry.headers.items()}
    headers |= {"Authorization": f"Bearer {expand(entry.bearer_token)}"} if entry.bearer_token else {}
    env = {variable: expand(value) for variable, value in entry.env.items()}
    command, cwd, url, *args = map(expand, [entry.command.strip(), entry.cwd, entry.url.strip(), *entry.args])
    secrets += [value.removeprefix("Bearer ") for value in (*headers.values(), *env.values())]
    hidden = tuple(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET and not Path(secret).is_absolute())
    return ServerConfig(name, command, tuple(args), env, cwd, url, headers, entry.timeout, hidden)
