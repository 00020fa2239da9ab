"""Azure Speech, fed live."""

import asyncio
import importlib
import locale
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sayso_speech.audio import FRAME_S, frames_in, to_pcm
from sayso_speech.errors import SpeechError
from sayso_speech.hints import Hints
from sayso_speech.providers.provider import DEADLINE_S, Show, Words, deadline_s, refused, stalled, unreachable
from sayso_speech.recording import PRE_ROLL, Recording

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential

_SDK = "azure.cognitiveservices.speech"
_LABEL = "Azure Speech"
_SETTINGS = "AZURE_SPEECH_KEY and AZURE_SPEECH_REGION, or the SPEECH_SDK_ variables"
_PROPERTIES = {
    "SPEECH-TelemetryDataEnabled": "false",
    "SPEECH-Error-MaxRetryCount": "0",  # The next provider is quicker than its five attempts.
    "SPEECH-StopRecognitionTimeoutInSeconds": "1",
    "SPEECH-TransmitLengthBeforeThrottleMs": "3600000",  # Or a file would be sent at the pace of speech.
}
_STATUS = {"AuthenticationFailure": 401, "Forbidden": 403, "TooManyRequests": 429, "BadRequest": 400}
_STATUS |= {"ServiceError": 500, "ServiceUnavailable": 503}
_TICKS_S = 10_000_000
_LANGUAGES = 4  # The most that it will tell apart.
_PHRASES = 500
_SLACK = frames_in(0.3)  # Its idea of where a word ends differs from the detector's.


class AzureSpeech:
    name = "azure-speech"
    label = _LABEL

    def __init__(
        self,
        credential: "str | TokenCredential",
        region: str = "",
        endpoint: str = "",
        patience_s: float = DEADLINE_S,
    ) -> None:
        self._credential, self._patience_s = credential, patience_s
        self._place = _place(region, endpoint)

    async def prepare(self) -> None:
        try:
            await asyncio.to_thread(importlib.import_module, _SDK)
        except (ImportError, OSError) as error:
            raise _broken(error) from error

    stand_by = prepare

    async def close(self) -> None:
        """Each request has a connection of its own."""

    async def transcribe(self, recording: Recording, hints: Hints, show: Show) -> str:
        await self.prepare()
        session = _Session(asyncio.get_running_loop(), show)
        try:
            await asyncio.to_thread(session.connect, self._credential, self._place, hints)
            unheard = await session.feed(recording)
            while not session.over.done():
                phrases = session.answers
                await asyncio.wait([session.over], timeout=deadline_s(self._patience_s, min(unheard, 20)))
                if not session.over.done() and session.answers == phrases:
                    raise stalled(self.label)
            if error := session.over.result():
                raise error
            return " ".join(session.phrases)
        except RuntimeError as error:
            raise _broken(error) from error
        finally:
            # Stopping blocks for as long as the server likes.
            threading.Thread(target=session.close).start()


class _Session:
    """One recognition. The SDK calls back on threads of its own."""

    def __init__(self, loop: asyncio.AbstractEventLoop, show: Show) -> None:
        self._loop, self._show = loop, show
        self._recognizer: Any = None
        self._connection: Any = None
        self._stream: Any = None
        self._starting: Any = None
        self._first = 0
        self._connecting = threading.Lock()
        self._closed = False
        self.phrases: list[str] = []
        self.answers = 0
        self.over: asyncio.Future[SpeechError | None] = loop.create_future()

    def connect(self, credential: "str | TokenCredential", place: dict[str, str], hints: Hints) -> None:
        sdk = importlib.import_module(_SDK)
        secret = {"subscription" if isinstance(credential, str) else "token_credential": credential}
        config = sdk.SpeechConfig(**secret, **place)
        for name, value in _PROPERTIES.items():
            config.set_property_by_name(name, value)
        config.set_profanity(sdk.ProfanityOption.Raw)
        locales = _locales(hints)
        language: dict[str, Any] = {"language": locales[0]}
        if len(locales) > 1:
            language = {"auto_detect_source_language_config": sdk.AutoDetectSourceLanguageConfig(locales)}
        with self._connecting:
            if self._closed:
                return
            self._stream = sdk.audio.PushAudioInputStream()
            recognizer = sdk.SpeechRecognizer(config, sdk.audio.AudioConfig(stream=self._stream), **language)
            grammar = sdk.PhraseListGrammar.from_recognizer(recognizer)
            for phrase in hints.vocabulary[:_PHRASES]:
                grammar.addPhrase(phrase)
            recognizer.recognizing.connect(lambda event: self._post(self._heard, event.result, False))
            recognizer.recognized.connect(lambda event: self._post(self._heard, event.result, True))
            recognizer.canceled.connect(lambda event: self._post(self._end, _fault(event.cancellation_details)))
            recognizer.session_stopped.connect(lambda _: self._post(self._end, None))
            self._connection = sdk.Connection.from_recognizer(recognizer)
            self._recognizer = recognizer
            self._connection.open(True)

    async def feed(self, recording: Recording) -> float:
        """Sends the speech as it comes. Gives the seconds of it that had to be sent in one go."""
        while not (recording.speech.spans or self.over.done()):
            await recording.changed(self.over)
        if self.over.done():
            return 0
        sent = self._first = max(0, recording.speech.spans[0].start - PRE_ROLL)
        backlog_s = (len(recording.frames) - sent) * FRAME_S
        self._starting = self._recognizer.start_continuous_recognition_async()
        while not self.over.done():
            if sent < len(recording.frames):
                self._stream.write(to_pcm(recording.samples(sent, len(recording.frames))))
                sent = len(recording.frames)
            if recording.ended:
                self._stream.close()
                return backlog_s
            await recording.changed(self.over)
        raise self.over.result() or unreachable(_LABEL, _SETTINGS)

    def close(self) -> None:
        with self._connecting:
            self._closed = True
        if recognizer := self._recognizer:
            for signal in (
                recognizer.recognizing,
                recognizer.recognized,
                recognizer.canceled,
                recognizer.session_stopped,
            ):
                signal.disconnect_all()
            self._stream.close()
            with suppress(RuntimeError):  # It may have closed itself, or be closing.
                recognizer.stop_continuous_recognition()
                self._connection.close()
            # Freeing these waits for the SDK's threads, so it must not be left to the interpreter's exit.
            self._recognizer = self._connection = self._stream = self._starting = None

    def _post(self, handler: Callable[..., None], *arguments: object) -> None:
        self._loop.call_soon_threadsafe(handler, *arguments)

    def _heard(self, result: Any, settled: bool) -> None:
        self.answers += 1
        if result.text and not self._closed:
            through = self._first + frames_in((result.offset + result.duration) / _TICKS_S) + _SLACK
            self._show(Words(" ".join([*self.phrases, result.text]), through))
            if settled:
                self.phrases.append(result.text)

    def _end(self, error: SpeechError | None) -> None:
        if not self.over.done():
            self.over.set_result(error)


def _place(region: str, endpoint: str) -> dict[str, str]:
    """The portal shows web addresses with paths for other APIs, and people paste those."""
    url = urlsplit(endpoint)
    if url.scheme in ("ws", "wss"):
        return {"endpoint": endpoint}
    regional = re.fullmatch(r"(\w+)\.(?:api\.cognitive|stt\.speech)\.microsoft\.com", url.netloc)
    if regional or not endpoint:
        return {"region": regional[1] if regional else region.replace(" ", "").lower()}
    return {"endpoint": f"{url.scheme}://{url.netloc}/"}


def _locales(hints: Hints) -> list[str]:
    """One for each language, with its usual country where the user named none."""
    locales: dict[str, str] = {}
    for language in hints.languages:
        usual = locale.normalize(language).partition(".")[0].replace("_", "-")
        locales.setdefault(language.partition("-")[0], language if "-" in language else usual)
    return list(locales.values())[:_LANGUAGES]


def _fault(details: Any) -> SpeechError | None:
    if details.reason.name != "Error":
        return None
    status = _STATUS.get(details.code.name)
    return refused(_LABEL, status, _SETTINGS) if status else unreachable(_LABEL, _SETTINGS)


def _broken(error: Exception) -> SpeechError:
    cause = str(error).strip().partition("\n")[0]
    return SpeechError("speech_failed", f"{_LABEL} could not start: {cause}", f"Check {_SETTINGS}.")
