"""What a tool's schema tells the learner."""

from collections.abc import Iterator
from typing import Any

from sayso_agent.cache.action import Path
from sayso_agent.mcp.tools import McpTool
from sayso_agent.tools.tool import COMPLETES, Arguments, Tool

_DEEPEST = 8  # A schema may refer to itself.


def choices(tool: Tool, path: Path) -> list[Any]:
    """The values that the schema lists for this place within the arguments."""
    places = list(_alternatives(tool.schema, tool.schema))
    for step in path:
        inner = (
            place.get("items") if isinstance(step, int) else place.get("properties", {}).get(step) for place in places
        )
        places = [each for schema in inner for each in _alternatives(schema, tool.schema)]
    return [value for place in places for value in place.get("enum", [place["const"]] if "const" in place else [])]


def essentials(tool: Tool, arguments: Arguments) -> Arguments:
    """Without those that only restate a default. To a server, an empty value may be an order to clear something."""

    def is_idle(name: str, value: object) -> bool:
        about = tool.schema["properties"].get(name)
        is_default = isinstance(about, dict) and "default" in about and value == about["default"]
        is_empty = value in (None, "", []) and not isinstance(tool, McpTool)
        return name not in tool.schema.get("required", ()) and (is_default or is_empty)

    return {name: value for name, value in arguments.items() if name != COMPLETES and not is_idle(name, value)}


def _alternatives(schema: Any, root: dict[str, Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return
    yield schema
    *_, shelf, name = ("", *str(schema.get("$ref", "")).split("/"))
    referred = root.get(shelf, {}).get(name)
    for each in (referred, *(part for key in ("anyOf", "oneOf", "allOf") for part in schema.get(key, ()))):
        yield from _alternatives(each, root, depth + 1)
