"""The skills in several folders, as the prompt lists them and `load_skill` reads them."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sayso_agent.errors import AgentError, ToolError
from sayso_agent.skills.skill_file import Skill, broken, read_skill
from sayso_agent.tools.access import is_secret
from sayso_agent.tools.naming import spelled
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Context, Filled, Outcome, Tool

LOAD_SKILL = "load_skill"

_LISTED_CHARACTERS = 16_000
_LONGEST_DESCRIPTION = 1024
_LARGEST_FILE = 1_000_000
_HEADING = """Skills are the user's instructions for kinds of work. When a request fits one, call `load_skill` first, \
and follow what it gives:"""


class Shelf:
    def __init__(self, folders: Sequence[Path], complain: Callable[[AgentError], None]) -> None:
        """Of two skills with one name, that in the later folder wins. Nothing is read until it is needed."""
        self._folders, self._complain = folders, complain
        self._named: set[str] = set()

    async def look(self) -> tuple[dict[str, Skill], list[AgentError]]:
        """The skills as they now are, and what is wrong with those that are skipped."""
        return await asyncio.to_thread(self._scan)

    async def listing(self) -> str:
        skills, faults = await self.look()
        for fault in faults:
            if fault.message not in self._named:
                self._named.add(fault.message)
                self._complain(fault)
        # However many there are, each is at least named.
        room = min(_LONGEST_DESCRIPTION, _LISTED_CHARACTERS // max(1, len(skills)))
        lines = [f"- {skill.name}: {skill.description[:room]}" for _, skill in sorted(skills.items())]
        return "\n".join([_HEADING, *lines]) if lines else ""

    def tool(self) -> Tool:
        async def load_skill(_: Context, name: Filled, file: str = "") -> Outcome:
            """Read a skill's instructions, or a `file` in its folder that they refer to."""
            skills, _faults = await self.look()
            if (skill := skills.get(spelled(name))) is None:
                raise ToolError(f"There is no skill named {name}. There are: {', '.join(sorted(skills)) or 'none'}.")
            if file:
                text = await asyncio.to_thread(_companion, skill, file)
                return Outcome(text, final=False, summary=f"Read {file} of the skill {skill.name}.")
            text = f"{skill.instructions}\n\n[This skill's folder is {skill.path.parent}.]"
            return Outcome(text, final=False, summary=f"Using the skill {skill.name}.")

        return Tool(load_skill, reads_only=True, learns="never")

    def _scan(self) -> tuple[dict[str, Skill], list[AgentError]]:
        skills, faults = {}, []
        for folder in (inner for outer in dict.fromkeys(self._folders) for inner in _within(outer)):
            files = {file.name.casefold(): file for file in _within(folder)}
            try:
                if file := files.get("skill.md"):
                    skill = _read(file, _edition(file))
                    skills[spelled(skill.name)] = skill
                elif file := files.get("skill.md.txt") or files.get("skill.md.md") or files.get("skill.txt"):
                    raise broken(file, 0, "its file has the wrong ending", "Rename it to SKILL.md.")
            except AgentError as fault:
                faults.append(fault)
        return skills, faults


def _within(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return []


def _edition(file: Path) -> object:
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return None


@lru_cache(maxsize=512)
def _read(file: Path, _edition: object) -> Skill:
    return read_skill(file)


def _companion(skill: Skill, name: str) -> str:
    """It is read without a question, so it must really lie in the skill's folder, and not look like a secret."""
    folder = skill.path.parent.resolve()
    file = (folder / name).resolve()
    if not (file.is_relative_to(folder) and file.is_file()) or any(map(is_secret, file.relative_to(folder).parts)):
        raise ToolError(f"The skill {skill.name} has no file {name}.")
    with suppress(UnicodeDecodeError):
        if file.stat().st_size <= _LARGEST_FILE:
            return clipped(file.read_text(encoding="utf-8-sig"))
    raise ToolError(f"{file} is not UTF-8 text of up to 1 MB.")
