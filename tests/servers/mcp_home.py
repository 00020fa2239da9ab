"""An MCP server for a house. `HOME_VERSION` changes a tool's schema, and each call is written to `HOME_LOG`."""

import os
from pathlib import Path
from typing import Literal

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("home", log_level="ERROR")


def done(text):
    with Path(os.environ["HOME_LOG"]).open("a") as log:
        print(text, file=log)
    return text


def light(room: str, state: Literal["on", "off"]) -> str:
    return done(f"The {room} light is {state}.")


def light_with_fading(room: str, state: Literal["on", "off"], fade: bool = False) -> str:
    return light(room, state)


server.add_tool(light_with_fading if os.environ.get("HOME_VERSION") else light, name="light")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def weather(city: str) -> str:
    return done("Rain. " * 100 if city == "Bergen" else f"Sun in {city}.")


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def empty_bin() -> str:
    return done("Emptied.")


@server.tool()
def delete_scene(name: str) -> str:
    return done("Deleted.")


server.run()
