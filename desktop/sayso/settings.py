"""The settings. An option beats the environment, which beats `.env`, which beats `settings.toml`."""

import difflib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta

from sayso import paths
from sayso.errors import SaysoError
from sayso.profiles import Api, Profile, read_profiles
from sayso.settings_files import read_env, read_toml, settings_path

KEYS = ("ANTHROPIC_API_KEY", "AZURE_SPEECH_KEY", "SPEECH_SDK_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_API_KEY")
PASSWORDS = ("CALDAV_PASSWORD", *(f"CALDAV_PASSWORD_{number}" for number in range(2, 10)))

Address = Annotated[
    str,
    Meta(
        pattern=r"^(https?|wss?|webcal)://[\w.\[\]:@%+-]+(/\S*)?$", description="an address such as https://example.com"
    ),
]
Count = Annotated[int, Meta(ge=1, description="a whole number from 1")]
Language = Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}([-_]\w+)?$")]
SpeechProvider = Literal["auto", "azure-speech", "azure-openai", "openai", "whisper-service", "local"]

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
    workspace: str = ""
    calendar_urls: tuple[Address, ...] = ()
    caldav_accounts: tuple[Address, ...] = ()
    music_folder: str = ""
    music_service: Literal["youtube-music", "spotify", "apple-music", "deezer", "tidal"] = "youtube-music"

    speech_provider: SpeechProvider = "auto"
    languages: Annotated[tuple[Language, ...], Meta(description="language codes, such as en,fr")] = ()
    vocabulary: tuple[str, ...] = ()
    audio_device: str = ""
    voice_detector: Literal["silero", "webrtc"] = "silero"
    end_wait: Annotated[float, Meta(ge=0.2, le=10, description="seconds, from 0.2 to 10")] = 0.65
    speech_deadline: Annotated[float, Meta(gt=0, le=600, description="seconds, up to 600")] = 4.0
    whisper_model: str = "small"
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
        given, written = {}, read_toml()
        profiles = read_profiles(written.pop("profiles", {}))
        for name, value in written.items():
            _check_name(name, kinds)
            given[name] = value, f"{name} in {settings_path()}"
        del kinds["profiles"]  # They are tables, which no variable can hold.
        for origin, variables in self._layers():
            given |= {
                n: (variables[variable(n)], f"{variable(n)} in {origin}") for n in kinds if variable(n) in variables
            }
        given |= {name: (value, f"--{name}") for name, value in self.options.items()}
        chosen = {name: _converted(value, kinds[name], where) for name, (value, where) in given.items() if value != ""}
        return Settings(**chosen, profiles=profiles)

    def find(self, name: str) -> tuple[str, str] | None:
        """A variable's value, and where it was set."""
        return next(((values[name], origin) for origin, values in reversed(self._layers()) if name in values), None)

    def child_environment(self) -> dict[str, str]:
        secret = re.compile(
            r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)S?($|_)|(^|_)HEADERS$|CALENDAR_URLS", re.I
        )
        return {name: value for name, value in self._environment.items() if not secret.search(name)}

    def _layers(self) -> list[tuple[str, dict[str, str]]]:
        """The weakest first. A blank value counts as none, so that it cannot hide a real one."""
        files = [paths.config_folder() / ".env", *filter(None, [self.env_file])]
        layers = [*((str(path), read_env(path)) for path in files), ("the environment", self._environment)]
        return [(origin, {k: v.strip() for k, v in values.items() if v.strip()}) for origin, values in layers]


def _check_name(name: str, known: Mapping[str, object]) -> None:
    if name.upper() in KEYS + PASSWORDS or name.endswith("_api_key"):
        remedy = f"Remove it, and run `sayso key set {name.upper()}`."
        raise SaysoError("bad_settings", f"{settings_path()} holds a key, {name}, which does not belong there.", remedy)
    if name not in known:
        near = ["profiles"] if name in ("provider", "providers") else difflib.get_close_matches(name, known, 1)
        remedy = f"Did you mean {near[0]}?" if near else "Remove it. Settings stand at the top, under no [heading]."
        raise SaysoError("bad_settings", f"{settings_path()} has an unknown setting, {name}.", remedy)


def _converted(value: object, kind: Any, where: str) -> Any:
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
        raise SaysoError("bad_settings", f"{where} cannot be {value!r}.", remedy) from error
