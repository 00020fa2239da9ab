"""The settings as they now stand, with what the menu and the windows offer in their place."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from sayso import saved_keys
from sayso.errors import EXPLAINED
from sayso.hearing import Hearing
from sayso.model_choice import Providers
from sayso.settings import Settings, Sources
from sayso_speech import capture, devices
from sayso_speech.providers import openai


@dataclass(frozen=True)
class Choices:
    """What the menu and the windows offer."""

    settings: Settings
    microphones: tuple[str, ...]
    microphone: str  # In use.
    providers: dict[str, str]  # Their labels, by name.
    provider: str  # The label of the one in use.
    pinned: str
    destination: str  # Where the sound goes, as a sentence.
    models: dict[str, str]  # Their labels, by the setting's value.
    keys: dict[str, str]  # Where each one is, by name.
    own_keys: set[str]  # Those that Sayso keeps, and so can remove.

    @property
    def microphone_labels(self) -> dict[str, str]:
        default = "Default" if self.settings.audio_device else f"Default ({self.microphone})"
        return {"": default if self.microphones else "No microphone found"} | {name: name for name in self.microphones}

    @property
    def chosen_microphone(self) -> str:
        return self.microphone if self.settings.audio_device else ""

    @property
    def provider_labels(self) -> dict[str, str]:
        return {"auto": "Automatic"} | self.providers


async def current_choices(sources: Sources, hearing: Hearing) -> Choices:
    try:
        found = await capture.microphones()
    except EXPLAINED:
        found = []  # The reason is given when somebody tries to speak.
    settings = sources.settings()
    used = devices.in_use(found, settings.audio_device)
    return Choices(
        settings,
        tuple(device.name for device in found),
        used.name if used else "",
        {name: provider.label for name, provider in hearing.available.items()},
        hearing.providers.current.label,
        hearing.pinned,
        _destination(settings, [provider.name for provider in hearing.providers.providers]),
        _models(sources),
        *saved_keys.places(sources, settings),
    )


def _models(sources: Sources) -> dict[str, str]:
    labels = {"": "Automatic"}
    for provider, models in Providers(sources).models().items():
        for model in models:
            is_claude = provider == "claude"
            labels[model if is_claude else f"{provider}:{model}"] = (
                f"Claude {model.title()}" if is_claude else f"{model} ({provider})"
            )
    return labels


def _destination(settings: Settings, providers: list[str]) -> str:
    """Says which hosts get the sound, in the order that they are tried."""
    region = "".join((settings.azure_speech_region or settings.speech_sdk_region).lower().split())
    addresses = {
        "azure-speech": settings.speech_sdk_endpoint or f"wss://{region}.stt.speech.microsoft.com",
        "azure-openai": settings.azure_openai_endpoint,
        "openai": settings.openai_base_url or openai.ADDRESS,
        "whisper-service": settings.whisper_url,
    }
    hosts = list(dict.fromkeys(urlsplit(addresses[name]).hostname or name for name in providers if name != "local"))
    if not hosts:
        return "Your voice is transcribed on this computer, and never leaves it."
    return f"Your voice is sent to {', or if that fails, to '.join(hosts)}, to be transcribed."
