"""A server's tools as Sayso's own."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sayso_agent.cache.words import word_set
from sayso_agent.errors import ToolError
from sayso_agent.history import IMAGE_TYPES, LARGEST_IMAGE, Image
from sayso_agent.mcp.server import Server
from sayso_agent.tools.access import is_own, locate
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Arguments, Context, Learns, Outcome, Tool
from sayso_agent.trust import Question, Rule

if TYPE_CHECKING:
    from mcp.types import CallToolResult

_SHORT = 300
_MOST_IMAGES = 5  # Five of the largest still fit in one request.
_LONGEST_NAME = 64
_RUNS_CODE = word_set("shell bash exec execute eval evaluate command terminal script sql python")
_DESTROYS = word_set(
    """delete remove rm drop destroy erase purge wipe clear kill terminate reset write overwrite move trash cancel
    revoke run code deploy merge pay buy sell purchase order transfer refund"""
)


@dataclass(frozen=True)
class McpTool(Tool):
    offered_as: str = ""
    listing: dict[str, Any] = field(default_factory=dict)
    server: str = ""

    @property
    def name(self) -> str:
        return self.offered_as

    @property
    def description(self) -> str:
        return str(self.listing.get("description") or self.listing["name"])

    def validate(self, arguments: Arguments) -> Arguments:
        from jsonschema import validators
        from jsonschema.exceptions import best_match
        from referencing import Registry

        schema = self.listing["inputSchema"]
        # With an empty registry, a `$ref` to an address is not fetched.
        checker = validators.validator_for(schema)(schema, registry=Registry())
        if error := best_match(checker.iter_errors(arguments)):
            raise ToolError(f"The arguments of {self.name} are wrong: {clipped(error.message, 500)}")
        return {"arguments": arguments}

    def _identity(self) -> object:
        return [self.server, self.listing]

    def _own_schema(self) -> dict[str, Any]:
        # The Messages API refuses these at the top, and with them the whole request.
        return {
            key: value for key, value in self.listing["inputSchema"].items() if key not in ("oneOf", "anyOf", "allOf")
        }


def prefix(server: str) -> str:
    return f"{_lawful(server, 24)}__"


def tools_of(server: Server, saved: str) -> list[Tool]:
    return [_tool(server, listing) for listing in json.loads(saved)]


def _tool(server: Server, listing: dict[str, Any]) -> McpTool:
    name, owner, identity = listing["name"], server.config.name, server.config.identity
    reads_only = listing.get("annotations", {}).get("readOnlyHint") is True
    rules = [Rule(f"mcp {identity} tool {name}", f"the tool {name} of {owner}")]
    rules += [Rule(f"mcp {identity} reading", f"the read-only tools of {owner}")] * reads_only
    rules += [Rule(f"mcp {identity}", f"all the tools of {owner}")]

    def question(context: Context, arguments: Arguments) -> Question:
        detail = json.dumps(arguments, indent=2, ensure_ascii=False)
        return Question(f"Let {owner} run {name}?", detail, () if _names_own_files(context, arguments) else rules)

    async def run(_: Context, arguments: Arguments) -> Outcome:
        return _outcome(await server.call(name, arguments), f"{owner} ran {name}.")

    offered_as = prefix(owner) + _lawful(name, _LONGEST_NAME - len(prefix(owner)))
    return McpTool(
        run,
        reads_only,
        question=question,
        learns=_learns(listing),
        offered_as=offered_as,
        listing=listing,
        server=identity,
    )


def _learns(listing: dict[str, Any]) -> Learns:
    """Most servers give no hints, so a tool's name must tell whether it destroys things or runs code."""
    hints = listing.get("annotations") or {}
    words = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", listing["name"])}
    if words & _RUNS_CODE:
        return "never"
    if hints.get("readOnlyHint") is True:
        return "any text"
    if hints.get("destructiveHint") is False:
        return "any text" if hints.get("openWorldHint") is False else "known text"
    return "never" if hints.get("destructiveHint") or words & _DESTROYS else "known text"


def _lawful(name: str, room: int) -> str:
    """A name that had to be changed ends in a hash, so that it meets no other."""
    if re.fullmatch(rf"[A-Za-z0-9_-]{{1,{room}}}", name):
        return name
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', name)[: room - 5]}_{hashlib.sha256(name.encode()).hexdigest()[:4]}"


def _names_own_files(context: Context, value: object) -> bool:
    """No standing rule lets a server at Sayso's own settings and rules."""
    if isinstance(value, dict | list):
        return any(_names_own_files(context, each) for each in (value.values() if isinstance(value, dict) else value))
    if not isinstance(value, str):
        return False
    surroundings = context.surroundings
    try:
        return any(str(own) in value for own in surroundings.own_paths) or is_own(
            surroundings, locate(surroundings, value)
        )
    except (OSError, ValueError, RuntimeError):  # It is no path.
        return False


def _outcome(result: "CallToolResult", summary: str) -> Outcome:
    texts: list[str] = []
    images: list[Image] = []
    for block in result.content:
        if block.type == "image" and len(images) == _MOST_IMAGES:
            texts.append(f"[an image past the limit of {_MOST_IMAGES}]")
        elif block.type == "image" and block.mime_type in IMAGE_TYPES and len(block.data) * 3 // 4 <= LARGEST_IMAGE:
            images.append(Image(block.mime_type, block.data))
        elif block.type == "resource_link":
            texts.append(f"{block.name}: {block.uri}")
        else:
            text = getattr(getattr(block, "resource", block), "text", None)
            texts.append(f"[{block.type} content that cannot be shown]" if text is None else text)
    if not result.content and result.structured_content is not None:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    text = clipped("\n".join(texts))
    is_words = all(block.type == "text" for block in result.content) and not text.lstrip().startswith(("{", "[", "<"))
    is_final = is_words and 0 < len(text.strip()) <= _SHORT and text.strip().count("\n") < 3
    shown = "" if is_final else clipped(text, _SHORT) if result.is_error else summary
    return Outcome(text, ok=not result.is_error, final=is_final, summary=shown, images=images)
