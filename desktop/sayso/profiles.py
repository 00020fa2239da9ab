"""The `[profiles.NAME]` tables of `settings.toml`, each of which adds an OpenAI-compatible service."""

import difflib
import re
from typing import Literal, get_args
from urllib.parse import urlsplit

import msgspec

from sayso.errors import SaysoError
from sayso.settings_files import settings_path

CLAUDE = ("claude", "anthropic")
Api = Literal["auto", "responses", "chat-completions"]

# Such a name is also one that child processes are never given.
_KEY_NAME = re.compile(r"[A-Z][A-Z0-9_]*_(KEY|TOKEN)")
_OTHER_WORDS = {"base_url": "address", "url": "address", "api_key": "key", "model": "models", "api_mode": "api"}


class Profile(msgspec.Struct, frozen=True):
    address: str
    key: str = ""  # The name of a variable.
    models: tuple[str, ...] = ()  # The first is its default.
    api: Api = "auto"
    effort: str = ""
    context: int = 0  # In tokens.


def read_profiles(tables: object) -> dict[str, Profile]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise _bad("profiles", "is not a set of tables", "Begin each profile with a line such as [profiles.ollama].")
    profiles: dict[str, Profile] = {}
    for written, table in tables.items():
        name, where = written.strip().lower(), f"[profiles.{written}]"
        if not re.fullmatch(r"\w[\w.-]*", name) or name in (*CLAUDE, "sonnet", "opus", "haiku", *profiles):
            raise _bad(where, "cannot have that name", "Give it one word of its own, such as ollama.")
        profiles[name] = _profile(where, {key.strip().lower().replace("-", "_"): value for key, value in table.items()})
    return profiles


def _profile(where: str, table: dict[str, object]) -> Profile:
    """No value is quoted in an error, since a key may have been pasted anywhere."""
    fields = Profile.__struct_fields__
    if unknown := next((name for name in table if name not in fields), None):
        near = _OTHER_WORDS.get(unknown) or next(iter(difflib.get_close_matches(unknown, fields, 1)), None)
        remedy = f"Did you mean {near}?" if near else f"A profile takes {', '.join(fields)}."
        raise _bad(where, f"has an unknown setting, {unknown}", f"{remedy} Other settings stand above every [heading].")
    models = table.pop("models", [])
    models = models.split(",") if isinstance(models, str) else models
    if not isinstance(models, list) or not all(isinstance(model, str) for model in models):
        raise _bad(where, "has models that are not a list of names", "Write them as models = ['one', 'another'].")
    context = str(table.pop("context", 0)).strip()
    if not re.fullmatch(r"0|[1-9]\d{3,7}", context, re.ASCII):
        raise _bad(where, "has a context that is not a number of tokens", "Write it as context = 32000.")
    if wrong := next((name for name, value in table.items() if not isinstance(value, str)), None):
        raise _bad(where, f"has a value for {wrong} that is not text", "Put it in straight quotes.")
    given = {name: str(value).strip() for name, value in table.items()}
    if not is_web_address(given.get("address", "")):
        raise _bad(where, "needs an address", "Write it as address = 'http://localhost:11434/v1'.")
    if (key := given.get("key", "").strip("${}")) and not _KEY_NAME.fullmatch(key):
        remedy = (
            "Give a name that ends in _KEY or _TOKEN, such as DEEPSEEK_API_KEY, and store the key with `sayso key set`."
        )
        raise _bad(where, "must name the variable that holds its key, not the key itself", remedy)
    if (api := re.sub(r"[_/ ]", "-", given.get("api", "").lower()) or "auto") not in get_args(Api):
        raise _bad(where, "has an unknown api", "It takes responses or chat-completions.")
    names = [model.strip() for model in models if model.strip()]
    return msgspec.convert(given | {"key": key, "api": api, "models": names, "context": int(context)}, Profile)


def is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and not re.search(r"\s", text)
    except ValueError:
        return False


def _bad(where: str, fault: str, remedy: str) -> SaysoError:
    return SaysoError("bad_settings", f"{where} in {settings_path()} {fault}.", remedy)
