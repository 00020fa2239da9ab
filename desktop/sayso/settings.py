"""The settings. An option beats the environment, which beats `.env`, which beats `settings.toml`."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta

from sayso import paths
from sayso.errors import SaysoError
from sayso.profiles import Api, Profile, read_profiles
from sayso.settings_files import place, read_env, read_toml, settings_path

KEYS = ("ANTHROPIC_API_KEY", "AZURE_SPEECH_KEY", "SPEECH_SDK_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_API_KEY")
PASSWORDS = ("CALDAV_PASSWORD", *(f"CALDAV_PASSWORD_{number}" for number in range(2, 10)))

Address = Annotated[
    str,
    Meta(
        pattern=r"^(https?|wss?|webcal)://[\w.\[\]:@%+-]+(/\S*)?$", description="an address such as https://example.com"
    ),
]
# Between double quotes, the \t of C:\temp is read as a tab.
Folder = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]*$", description="a path, in single quotes if it has backslashes")]
Count = Annotated[int, Meta(ge=1, description="a whole number from 1")]
Language = Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}([-_]\w+)?$")]
SpeechProvider = Literal["auto", "azure-speech", "azure-openai", "openai", "whisper-service", "local"]

_SECRET = re.compile(
    r"(APIKEY|(^|_)KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL)S?($|_)|_(PWD|PAT|PASS)$|(^|_)HEADERS$|CALENDAR_URLS",
    re.IGNORECASE,
)
_SWITCH = {"yes": True, "on": True, "no": False, "off": False}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """Each field is a name in `settings.toml`; `variable` gives its name in the environment."""

    model: str = ""
    profiles: dict[str, Profile] = {}
    model_id: str = ""
    openai_api_mode: Api = "auto"
    show_thinking: bool = False
    max_steps: Count = 25
    max_teammates: Count = 4
    teammate_steps: Count = 60
    teammate_tokens: Count = 1_000_000
    system_prompt: str = ""
    anthropic_base_url: Address = ""
    workspace: Folder = ""
    calendar_urls: tuple[Address, ...] = ()
    caldav_accounts: tuple[Address, ...] = ()
    music_folder: Folder = ""
    music_service: Literal["youtube-music", "spotify", "apple-music", "deezer", "tidal"] = "youtube-music"

    speech_provider: SpeechProvider = "auto"
    languages: Annotated[tuple[Language, ...], Meta(description="language codes, such as en,fr")] = ()
    vocabulary: tuple[str, ...] = ()
    audio_device: str = ""
    voice_detector: Literal["silero", "webrtc"] = "silero"
    end_wait: Annotated[float, Meta(ge=0.2, le=10, description="seconds, from 0.2 to 10")] = 0.65
    speech_deadline: Annotated[float, Meta(gt=0, le=600, description="seconds, up to 600")] = 4.0
    whisper_model: Folder = "small"
    whisper_device: Literal["auto", "cpu"] = "auto"
    whisper_url: Address = ""
    azure_speech_region: str = ""
    speech_sdk_region: str = ""
    speech_sdk_endpoint: Address = ""
    azure_openai_endpoint: Address = ""
    azure_openai_deployment_name: str = ""
    openai_base_url: Address = ""
    transcription_model: str = ""

    talk_key: str = "Alt+M"
    dictation_key: str = "Alt+Shift+M"
    window_key: str = "Alt+Shift+T"
    cue_sounds: bool = True
    lower_music: bool = True
    spoken_replies: bool = False
    voice: str = ""
    theme: Literal["system", "light", "dark"] = "system"
    keys_in_keyring: tuple[str, ...] = ()


class _Given(NamedTuple):
    value: object
    label: str
    file: Path | None = None


def variable(name: str) -> str:
    is_foreign = name.startswith(
        ("anthropic_", "azure_", "openai_", "speech_sdk_", "audio_", "model_id", "show_thinking")
    )
    return name.upper() if is_foreign else f"SAYSO_{name.upper()}"


class Sources:
    """Where settings come from. The files are read afresh each time, so that a change needs no restart."""

    def __init__(
        self, options: Mapping[str, object], env_file: Path | None, environment: Mapping[str, str] = os.environ
    ) -> None:
        self.options, self.env_file, self._environment = dict(options), env_file, dict(environment)
        if env_file and not env_file.is_file():
            raise SaysoError("bad_settings", f"There is no file {env_file}.", "Check the path given to --env-file.")

    def settings(self) -> Settings:
        kinds = {field.name: field.type for field in msgspec.structs.fields(Settings)}
        written = read_toml()
        profiles = read_profiles(written.pop("profiles", {}))
        for name in written:
            _check_name(name, kinds)
        del kinds["profiles"]  # They are tables, which no variable can hold.
        given = {name: _Given(value, name, settings_path()) for name, value in written.items()}
        names = {variable(name): name for name in kinds}
        for file, variables in self._layers():
            given |= {names[v]: _Given(value, v, file) for v, value in variables.items() if v in names}
            if file:
                _check_variables(variables.keys() - names.keys(), names, file)
        given |= {name: _Given(value, f"--{name}") for name, value in self.options.items()}
        chosen = {name: _converted(each, kinds[name]) for name, each in given.items() if each.value != ""}
        return Settings(**chosen, profiles=profiles)

    def find(self, name: str) -> tuple[str, str] | None:
        """A variable's value, and where it was set."""
        layers = reversed(self._layers())
        return next(((values[name], str(file or "the environment")) for file, values in layers if name in values), None)

    def child_environment(self) -> dict[str, str]:
        return {name: value for name, value in self._environment.items() if not _SECRET.search(name)}

    def _layers(self) -> list[tuple[Path | None, dict[str, str]]]:
        """Each with its file, the weakest first. A blank value counts as none, so that it cannot hide a real one."""
        files = [paths.config_folder() / ".env", *filter(None, [self.env_file])]
        layers = [*((path, read_env(path)) for path in files), (None, self._environment)]
        return [(file, {k: v.strip() for k, v in values.items() if v.strip()}) for file, values in layers]


def _check_name(name: str, known: Mapping[str, object]) -> None:
    if name.upper() in KEYS + PASSWORDS or name.endswith("_api_key"):
        message = f"{name} in {place(settings_path(), name)} is a key, which does not belong there."
        raise SaysoError("bad_settings", message, f"Remove it, and run `sayso key set {name.upper()}`.")
    if name not in known:
        near = ["profiles"] if name in ("provider", "providers") else difflib.get_close_matches(name, known, 1)
        remedy = f"Did you mean {near[0]}?" if near else "Remove it. Settings stand at the top, under no [heading]."
        raise SaysoError("bad_settings", f"{name} in {place(settings_path(), name)} is an unknown setting.", remedy)


def _check_variables(others: Iterable[str], known: Iterable[str], file: Path) -> None:
    """A misspelt SAYSO_SPEECH_PROVIDER=local would leave the sound going to the cloud, with nothing said."""
    for name in others:
        if name.startswith("SAYSO_") and (near := difflib.get_close_matches(name, known, 1, cutoff=0.92)):
            message = f"{name} in {place(file, name)} is an unknown setting."
            raise SaysoError("bad_settings", message, f"Did you mean {near[0]}?")


def _converted(given: _Given, kind: Any) -> Any:
    value = given.value
    plain, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    choices = get_args(plain) if get_origin(plain) is Literal else ()
    if isinstance(value, str) and get_origin(plain) is tuple:
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, str) and plain is bool:
        value = _SWITCH.get(value.strip().lower(), value.strip())
    elif isinstance(value, str):
        value = value.strip().lower().replace("_", "-") if choices else value.strip()
    elif plain is str and type(value) is int:
        value = str(value)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        wanted = f"one of {', '.join(choices)}" if choices else notes[0].description if notes else None
        wanted = "true or false" if plain is bool else wanted
        remedy = f"It takes {wanted}." if wanted else f"{error}."
        where = f"{given.label} in {place(given.file, given.label)}" if given.file else given.label
        raise SaysoError("bad_settings", f"{where} cannot be {value!r}.", remedy) from error
