"""Reading and changing files."""

import asyncio
import base64
import difflib
import mimetypes
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from sayso_agent.errors import ToolError
from sayso_agent.history import IMAGE_TYPES, LARGEST_IMAGE, Image
from sayso_agent.tools.access import ask_about, concern, locate, shown
from sayso_agent.tools.replies import LONGEST_OUTPUT
from sayso_agent.tools.tool import Context, Filled, Outcome, tool
from sayso_agent.trust import Question

Place = Annotated[Filled, Meta(description="Relative to the workspace, or absolute.")]

_LARGEST = 10_000_000


def ask_to_read(context: Context, path: str, **_: object) -> Question | None:
    return ask_about(context.surroundings, "Read", path, writing=False)


@tool(question=ask_to_read, reads_only=True)
async def read_file(context: Context, path: Place, line: Annotated[int, Meta(ge=1)] = 1) -> Outcome:
    """Read a text file from a `line` on, or look at an image."""
    file = locate(context.surroundings, path)
    summary = f"Read {shown(context.surroundings, file)}."
    data = await asyncio.to_thread(_bytes, file)
    if (kind := mimetypes.guess_type(file)[0]) in IMAGE_TYPES and len(data) <= LARGEST_IMAGE:
        return Outcome(summary, final=False, images=[Image(str(kind), base64.b64encode(data).decode())])
    rest = "\n".join(_text(data, file).removeprefix("\ufeff").split("\n")[line - 1 :])
    text = rest[:LONGEST_OUTPUT]
    if len(rest) > LONGEST_OUTPUT:
        if whole := text.count("\n"):
            text = f"{text.rpartition(chr(10))[0]}\n[There is more, from line {line + whole}.]"
        else:
            text += f"\n[Line {line} is cut short here. Any more begins at line {line + 1}.]"
    return Outcome(text, final=False, summary=summary)


def _ask_to_write(context: Context, path: str, content: str) -> Question | None:
    if not concern(context.surroundings, path, writing=True):
        return None
    file = locate(context.surroundings, path)
    old = _bytes(file).decode(errors="replace") if file.exists() else ""
    diff = difflib.unified_diff(old.splitlines(), content.splitlines(), lineterm="")
    return ask_about(context.surroundings, "Write", path, "\n".join(list(diff)[2:]), writing=True)


@tool(question=_ask_to_write, learns="never")
async def write_file(context: Context, path: Place, content: str) -> Outcome:
    """Create a text file, or replace all that it holds."""
    file = locate(context.surroundings, path)
    before = _bytes(file) if file.exists() else None
    context.changes.write_file(file, before, content.encode())
    return Outcome(f"{'Created' if before is None else 'Rewrote'} {shown(context.surroundings, file)}.")


def _ask_to_edit(context: Context, path: str, old: str, new: str, every: bool) -> Question | None:
    # Made without opening the file: "not found" would tell of its contents before the user was asked.
    lines = [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
    return ask_about(context.surroundings, "Edit", path, "\n".join(["(every match)"] * every + lines), writing=True)


@tool(question=_ask_to_edit, learns="never")
async def edit_file(
    context: Context, path: Place, old: Annotated[str, Meta(min_length=1)], new: str, every: bool = False
) -> Outcome:
    """Replace the text `old` in a file with `new`. It must occur once, unless `every` is set."""
    file = locate(context.surroundings, path)
    before = _bytes(file)
    text = _text(before, file)
    if "\r\n" in text:
        old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
    count = text.count(old)
    if count == 0 or (count > 1 and not every):
        raise ToolError(f"Nothing was changed: the text occurs {count} times in {file.name}.")
    context.changes.write_file(file, before, text.replace(old, new).encode())
    return Outcome(f"Edited {shown(context.surroundings, file)}.")


def ask_to_create(context: Context, path: str) -> Question | None:
    return ask_about(context.surroundings, "Create the folder", path, writing=True)


@tool(question=ask_to_create)
async def create_folder(context: Context, path: Place) -> Outcome:
    """Create a folder."""
    folder = locate(context.surroundings, path)
    if folder.exists():
        raise ToolError(f"{shown(context.surroundings, folder)} is already there.")
    context.changes.make_folder(folder)
    return Outcome(f"Created the folder {shown(context.surroundings, folder)}.")


def _bytes(file: Path) -> bytes:
    if not file.is_file():  # A pipe or a device would be read for ever.
        raise ToolError(f"{file} is not a file." if file.exists() else f"There is no file {file}.")
    if file.stat().st_size > _LARGEST:
        raise ToolError(f"{file.name} is larger than the limit of {_LARGEST // 10**6} MB.")
    return file.read_bytes()


def _text(data: bytes, file: Path) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise ToolError(f"{file.name} is not UTF-8 text.") from None
