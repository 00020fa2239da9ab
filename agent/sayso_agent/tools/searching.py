"""Finding files, by name or by what they hold."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sayso_agent.errors import ToolError
from sayso_agent.surroundings import Surroundings
from sayso_agent.tools.access import is_own, is_secret, locate, shown
from sayso_agent.tools.files import Place, ask_to_read
from sayso_agent.tools.replies import ROWS, clipped
from sayso_agent.tools.tool import Context, Filled, Outcome, tool

_SKIPPED = {"node_modules", "__pycache__", "venv"}
_LARGEST = 2_000_000
_LIMIT_S = 10


@tool(question=ask_to_read, reads_only=True)
async def find_files(context: Context, pattern: Filled = "*", path: Place = ".") -> Outcome:
    """List the files under a folder whose names match a glob, such as `*.md`. Hidden folders are left out."""

    def name(file: Path) -> Iterator[str]:
        yield shown(context.surroundings, file)

    return await _search(context.surroundings, path, pattern, name, f"Looked for files named {pattern}.")


@tool(question=ask_to_read, reads_only=True)
async def search_files(context: Context, pattern: Filled, path: Place = ".", names: Filled = "*") -> Outcome:
    """Find the lines that match a regular expression, in any case, in the files whose `names` match a glob."""
    import regex  # Unlike `re`, it can be timed out, and lets other threads run.

    try:
        expression = regex.compile(pattern, regex.IGNORECASE)
    except regex.error as error:
        raise ToolError(f"The pattern is not a regular expression: {error}.") from None

    def lines(file: Path) -> Iterator[str]:
        if not is_secret(file.name) and file.is_file() and file.stat().st_size <= _LARGEST:
            for number, line in enumerate(file.read_text(encoding="utf-8-sig").split("\n"), 1):
                if expression.search(line, timeout=1, concurrent=True):
                    yield f"{shown(context.surroundings, file)}:{number}: {line[:300]}"

    return await _search(context.surroundings, path, names, lines, f"Searched files for “{pattern}”.")


async def _search(
    surroundings: Surroundings, path: str, names: str, look: Callable[[Path], Iterator[str]], summary: str
) -> Outcome:
    root, deadline = locate(surroundings, path), time.monotonic() + _LIMIT_S
    if not root.exists() and root != surroundings.workspace.resolve():
        raise ToolError(f"There is no folder {root}.")
    glob = names.casefold().replace("**/", "")
    found: list[str] = []

    def work() -> str:
        for file in _files(surroundings, root):
            if len(found) > ROWS or time.monotonic() > deadline:
                return "\n[The search stopped early. Narrow it.]"
            if Path(str(file).casefold()).match(glob):
                try:
                    found.extend(islice(look(file), ROWS + 1))
                except TimeoutError:
                    raise ToolError("The pattern takes too long to match. Simplify it.") from None
                except (OSError, UnicodeDecodeError):
                    continue
        return "\n[The search stopped early. Narrow it.]" * (len(found) > ROWS)

    try:
        ending = await asyncio.to_thread(work)
    finally:
        deadline = 0  # Stops the thread, if the turn was cancelled.
    return Outcome(clipped("\n".join(found[:ROWS]) or "Nothing was found.") + ending, final=False, summary=summary)


def _files(surroundings: Surroundings, root: Path) -> Iterator[Path]:
    """Links are not followed: they may lead where the user was not asked about."""
    own = {path.resolve() for path in surroundings.own_paths}
    if root.is_file():
        yield root
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(
            name
            for name in inner
            if not (
                name.startswith(".") or name in _SKIPPED or is_secret(name) or is_own(surroundings, Path(folder, name))
            )
        )
        for file in (Path(folder, name) for name in sorted(names)):
            with suppress(OSError):
                if not (file.is_symlink() or file in own):
                    yield file
