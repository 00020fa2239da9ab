"""Builds the speech providers that the credentials at hand allow, best first."""

from collections.abc import Callable
from urllib.parse import urlsplit

from sayso import paths
from sayso.errors import SaysoError
from sayso.keys import find_key
from sayso.settings import Settings, Sources
from sayso_speech.events import Notice, Report
from sayso_speech.providers import openai
from sayso_speech.providers.azure_identity import KeptToken, default_credential
from sayso_speech.providers.azure_openai import AzureOpenAi
from sayso_speech.providers.azure_speech import AzureSpeech
from sayso_speech.providers.local import LocalWhisper
from sayso_speech.providers.provider import Provider
from sayso_speech.providers.whisper_service import WhisperService
from sayso_speech.whisper.shelf import Shelf


def _azure_speech(settings: Settings, sources: Sources, _: Report) -> Provider | None:
    key = find_key(sources, "AZURE_SPEECH_KEY") or find_key(sources, "SPEECH_SDK_KEY")
    region, endpoint = settings.azure_speech_region or settings.speech_sdk_region, settings.speech_sdk_endpoint
    if key.lower() == "identity":
        _is_set_up("Azure Speech", {"SPEECH_SDK_KEY=identity": key, "SPEECH_SDK_ENDPOINT": endpoint})
        return AzureSpeech(KeptToken(default_credential), "", endpoint, settings.speech_deadline)
    parts = {
        "AZURE_SPEECH_KEY (or SPEECH_SDK_KEY)": key,
        "AZURE_SPEECH_REGION (or SPEECH_SDK_REGION or SPEECH_SDK_ENDPOINT)": region or endpoint,
    }
    return AzureSpeech(key, region, endpoint, settings.speech_deadline) if _is_set_up("Azure Speech", parts) else None


def _azure_openai(settings: Settings, sources: Sources, _: Report) -> Provider | None:
    key, endpoint = find_key(sources, "AZURE_OPENAI_API_KEY"), settings.azure_openai_endpoint
    if not _is_set_up("Azure OpenAI", {"AZURE_OPENAI_API_KEY": key, "AZURE_OPENAI_ENDPOINT": endpoint}):
        return None
    return AzureOpenAi(key, endpoint, settings.azure_openai_deployment_name, settings.speech_deadline)


def _openai(settings: Settings, sources: Sources, _: Report) -> Provider | None:
    key, address = find_key(sources, "OPENAI_API_KEY"), settings.openai_base_url.rstrip("/") or openai.ADDRESS
    is_asked_for = settings.transcription_model or settings.speech_provider == "openai"
    if (not key and address == openai.ADDRESS) or (_is_only_for_chat(settings, address) and not is_asked_for):
        return None
    # A server of one's own often wants no key, but the SDK insists on one.
    return openai.OpenAi(key or "none", address, settings.transcription_model, settings.speech_deadline)


def _is_only_for_chat(settings: Settings, address: str) -> bool:
    """Other services borrow OpenAI's variables for their chat models, which is no leave to send the user's voice."""
    if address == openai.ADDRESS:
        holders = [profile.address for profile in settings.profiles.values() if profile.key == "OPENAI_API_KEY"]
        return any(urlsplit(holder).hostname != urlsplit(address).hostname for holder in holders)
    is_chosen = settings.model.lower().partition(":")[0] == "openai"
    return bool(settings.model_id) or settings.openai_api_mode != "auto" or is_chosen


def _whisper_service(settings: Settings, _: Sources, __: Report) -> Provider | None:
    return WhisperService(settings.whisper_url, settings.speech_deadline) if settings.whisper_url else None


def _local(settings: Settings, sources: Sources, report: Report) -> Provider | None:
    return LocalWhisper(settings.whisper_model, shelf(sources), report, gpu=settings.whisper_device == "auto")


_BUILDERS: dict[str, tuple[Callable[[Settings, Sources, Report], Provider | None], str]] = {
    "azure-speech": (_azure_speech, "AZURE_SPEECH_KEY and AZURE_SPEECH_REGION"),
    "azure-openai": (_azure_openai, "AZURE_OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT"),
    "openai": (_openai, "OPENAI_API_KEY"),
    "whisper-service": (_whisper_service, "SAYSO_WHISPER_URL"),
    "local": (_local, ""),
}
PROVIDER_KEYS = {
    "AZURE_SPEECH_KEY": "azure-speech",
    "SPEECH_SDK_KEY": "azure-speech",
    "AZURE_OPENAI_API_KEY": "azure-openai",
    "OPENAI_API_KEY": "openai",
}


def shelf(sources: Sources) -> Shelf:
    return Shelf(paths.models_folder(), sources.child_environment())


def available_providers(sources: Sources, report: Report) -> dict[str, Provider]:
    """None of them touches the network or loads a model until it is asked to."""
    settings = sources.settings()
    providers = {}
    for name, (build, needs) in _BUILDERS.items():
        try:
            provider = build(settings, sources, report)
        except SaysoError as error:
            if settings.speech_provider == name:
                raise
            if settings.speech_provider == "auto":
                report(Notice(error.message, error.remedy))
            continue
        if provider:
            providers[name] = provider
        elif settings.speech_provider == name:
            remedy = f"Set {needs}, or set SAYSO_SPEECH_PROVIDER to auto."
            raise SaysoError(
                "speech_not_set_up", f"The speech provider is pinned to {name}, which is not set up.", remedy
            )
    return providers


def _is_set_up(label: str, parts: dict[str, str]) -> bool:
    missing = [name for name, value in parts.items() if not value]
    if 0 < len(missing) < len(parts):
        message = f"{label} is only half set up, so it is not used: {missing[0]} is missing."
        raise SaysoError("speech_not_set_up", message, "Set it, or remove the other half.")
    return not missing
