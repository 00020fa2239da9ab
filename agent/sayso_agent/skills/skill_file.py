"""Reading a SKILL.md."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from sayso_agent.errors import AgentError

_LARGEST = 200_000
_FENCE = re.compile(r"\s*-{3,}\s*")
_FIELD = re.compile(r"([\w-]+)\s*:(.*)")
_NAME = re.compile(r"\w[\w .:-]{0,63}")
_FORM = "Begin it with a line of ---, then `name: …` and `description: …`, then another line of ---."


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    instructions: str
    path: Path


def broken(path: Path, line: int, cause: str, remedy: str) -> AgentError:
    return AgentError("bad_skill", f"The skill in {path}{f', line {line},' * bool(line)} is skipped: {cause}.", remedy)


def read_skill(path: Path) -> Skill:
    """Raises `AgentError`."""
    lines = _text(path).split("\n")
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if not _FENCE.fullmatch(lines[start]):
        raise broken(path, start + 1, "it has no front matter", _FORM)
    end = next((index for index in range(start + 1, len(lines)) if _FENCE.fullmatch(lines[index])), None)
    if end is None:
        raise broken(path, start + 1, "its front matter never ends", _FORM)
    header = textwrap.dedent("\n".join(lines[start + 1 : end])).split("\n")
    (line, name), (_, description) = (_field(path, header, start + 2, key) for key in ("name", "description"))
    if not _NAME.fullmatch(name):
        raise broken(path, line, f"“{name[:80]}” cannot be a name", "Use up to 64 letters, digits and hyphens.")
    if not (instructions := "\n".join(lines[end + 1 :]).strip()):
        raise broken(path, end + 1, "no instructions follow its front matter", "Write what is to be done.")
    return Skill(name, description, instructions, path)


def _text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            raise broken(path, 0, "it is not a file of up to 200 kB", "Move the details to other files in its folder.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise broken(path, line, "it is not UTF-8 text", "Save it as UTF-8.") from None
    except OSError as error:
        raise broken(path, 0, f"it cannot be read ({error.strerror})", "Check its permissions.") from None
    if "\0" in text:
        raise broken(path, text.count("\n", 0, text.index("\0")) + 1, "it is not UTF-8 text", "Save it as UTF-8.")
    return text


def _field(path: Path, header: list[str], first_line: int, key: str) -> tuple[int, str]:
    """Its line and its value. Fields are read one by one, since those meant for other programs are often not YAML."""
    starts = {index: found for index, line in enumerate(header) if (found := _FIELD.fullmatch(line))}
    places = [index for index, found in starts.items() if found[1].casefold() == key]
    if not places:
        raise broken(path, first_line - 1, f"its front matter has no {key}", _FORM)
    if len(places) > 1:
        raise broken(path, first_line + places[1], f"it has a second {key}", "Keep one.")
    at, line = places[0], first_line + places[0]
    following = header[at + 1 : next((index for index in starts if index > at), None)]
    value = "\n ".join([starts[at][2], *(each.strip() for each in following if not each.startswith("#"))]).strip()
    # People write a description as prose, which YAML would refuse at ": " and silently cut short at " #".
    if (key == "name" and not _NAME.fullmatch(value)) or value.startswith(("'", '"', "|", ">")):
        value = _scalar(path, line, key, value)
    if not value.strip():
        raise broken(path, line, f"its {key} is empty", _FORM)
    return line, " ".join(value.encode(errors="replace").decode().split())


def _scalar(path: Path, line: int, key: str, value: str) -> str:
    import yaml

    remedy = "Put the whole of it in one pair of quotes, or use none."
    try:
        parsed = yaml.load(f"{key}: {value}", yaml.BaseLoader)[key]  # It builds only strings, lists and mappings.
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", "it holds a control character")
        raise broken(path, line, f"its {key} is not YAML ({problem})", remedy) from None
    if not isinstance(parsed, str):
        raise broken(path, line, f"its {key} is not text", remedy)
    return parsed
