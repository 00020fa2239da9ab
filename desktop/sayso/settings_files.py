"""Reads and writes `settings.toml` and `.env`."""

import io
import re
import tomllib
from pathlib import Path
from typing import Any

from sayso import paths
from sayso.errors import SaysoError


def settings_path() -> Path:
    return paths.config_folder() / "settings.toml"


def read_text(path: Path) -> str:
    """A file that is not there reads as empty."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"Line {line} of {path} is not UTF-8 text."
        raise SaysoError("bad_settings", message, "Save the file again as UTF-8.") from error
    except OSError as error:
        raise SaysoError("bad_settings", f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from error


def write_text(path: Path, text: str) -> None:
    """All or nothing, and through a link, as people who keep their settings in git have."""
    try:
        draft = paths.private(Path(f"{path.resolve()}.new"))
        draft.write_text(text, encoding="utf-8")
        draft.replace(path.resolve())
    except OSError as error:
        raise SaysoError("bad_settings", f"Cannot write {path}: {error.strerror}.", "Check its permissions.") from error


def read_toml() -> dict[str, Any]:
    try:
        return {_name(name): value for name, value in tomllib.loads(read_text(settings_path())).items()}
    except tomllib.TOMLDecodeError as error:
        remedy = "Write each setting as name = 'value', in straight quotes."
        raise SaysoError("bad_settings", f"{settings_path()} cannot be read: {error}.", remedy) from error


def save_setting(name: str, value: object) -> None:
    """Keeps the user's comments and layout."""
    import tomlkit.items

    read_toml()  # A broken file is reported, not overwritten.
    document = tomlkit.parse(read_text(settings_path()))
    key = next((written for written in document if _name(written) == name), name)
    if isinstance(old := document.get(key), tomlkit.items.Array) and isinstance(value, list):
        # Item by item, since each may have a comment of its own.
        for index in reversed([index for index, item in enumerate(old) if item not in value]):
            del old[index]
        for index, item in enumerate(value):
            if item not in old:
                old.insert(index, item)
    if document.get(key) != value:
        document[key] = value
    write_text(settings_path(), tomlkit.dumps(document))


def read_env(path: Path) -> dict[str, str]:
    if not (text := read_text(path)):
        return {}
    from dotenv.parser import parse_stream

    values = {}
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None):
            written = line.original.string
            number = line.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            # The line is not quoted, since it may hold a key.
            raise SaysoError("bad_settings", f"Line {number} of {path} cannot be read.", "Write it as NAME=value.")
        if line.key and line.value:
            values[line.key.upper()] = line.value
    return values


def place(path: Path, name: str) -> str:
    """The file, with the last line that sets this name."""
    pattern = re.compile(rf"\s*(export\s+|\[+)?['\"]?{re.escape(name).replace('_', '[_-]')}['\"]?\s*[=.\]]", re.I)
    numbers = [number for number, line in enumerate(read_text(path).split("\n"), 1) if pattern.match(line)]
    return f"line {numbers[-1]} of {path}" if numbers else str(path)


def save_env(name: str, value: str) -> Path:
    """An empty value removes it."""
    path = paths.config_folder() / ".env"
    others = [line for line in read_text(path).splitlines() if not re.match(rf"\s*(export\s+)?{name}\s*=", line, re.I)]
    quoted = value.replace("\\", "\\\\").replace("'", "\\'")
    write_text(path, "\n".join([*others, *[f"{name}='{quoted}'"] * bool(value), ""]))
    return path


def _name(written: str) -> str:
    return written.strip().lower().replace("-", "_")
