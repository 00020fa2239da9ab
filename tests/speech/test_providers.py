"""One contract for every remote provider, through its real SDK."""

import asyncio
import json
import time
from dataclasses import dataclass

import pytest
from azure.core.credentials import AccessToken

from sayso_speech.detectors import Silero
from sayso_speech.endpointer import Patience
from sayso_speech.errors import SpeechError
from sayso_speech.events import Notice, Transcript
from sayso_speech.hints import Hints
from sayso_speech.listener import Listener
from sayso_speech.providers.azure_identity import KeptToken
from sayso_speech.providers.azure_openai import AzureOpenAi
from sayso_speech.providers.azure_speech import AzureSpeech, _place
from sayso_speech.providers.failover import Failover
from sayso_speech.providers.openai import OpenAi
from sayso_speech.providers.whisper_service import WhisperService
from tests.program import until
from tests.servers.azure_speech import AzureSpeechServer
from tests.servers.transcription import TranscriptionServer
from tests.voice import microphone, script, silence, stopping

WORDS = "Add oat milk to my shopping list."
HINTS = Hints(("fr", "en"), ("Siobhan", "shopping list", "to-do list"))
PATIENCE_S = 60
BUILDERS = {
    "azure-speech": (AzureSpeechServer, lambda url, wait_s: AzureSpeech("dummy", "", url, wait_s)),
    "azure-openai": (TranscriptionServer, lambda url, wait_s: AzureOpenAi("dummy", url, "", wait_s)),
    "openai": (TranscriptionServer, lambda url, wait_s: OpenAi("dummy", f"{url}/v1", "", wait_s)),
    "whisper-service": (TranscriptionServer, lambda url, wait_s: WhisperService(url, wait_s)),
}


@dataclass
class Remote:
    server: object
    provider: object

    @property
    def got_sound(self):
        return bool(getattr(self.server, "uploads", None) or getattr(self.server, "audio_bytes", 0))


@pytest.fixture(params=BUILDERS)
async def remote(request):
    kind, build = BUILDERS[request.param]
    with kind() as server:
        provider = build(server.url, PATIENCE_S)
        await provider.prepare()
        yield Remote(server, provider)
        await provider.close()


def listener(providers, hints=HINTS, **options):
    failover = providers if isinstance(providers, Failover) else Failover(providers)
    return Listener(failover, Silero(), hints, Patience(no_speech_s=2), lambda _: False, **options)


async def hear(providers, samples=None, events=None, hints=HINTS, speed=8):
    sound = microphone(script(0.3, WORDS) if samples is None else samples, speed=speed)
    return await listener(providers, hints).listen(sound, ([] if events is None else events).append)


async def test_speech_becomes_text(remote):
    assert await hear([remote.provider]) == Transcript(WORDS, True, remote.provider.name)


async def test_the_vocabulary_is_sent(remote):
    await hear([remote.provider])
    assert "Siobhan" in repr(getattr(remote.server, "uploads", None) or remote.server.messages)


async def test_silence_reaches_no_provider(remote):
    with pytest.raises(SpeechError) as caught:
        await hear([remote.provider], silence(3))
    assert caught.value.code == "no_speech"
    assert not remote.got_sound


async def test_an_echo_of_the_vocabulary_is_no_request(remote):
    remote.server.text = "Siobhan, shopping list, to-do list."
    with pytest.raises(SpeechError, match="No speech"):
        await hear([remote.provider])


@pytest.mark.parametrize(
    ("fault", "codes"),
    [
        (401, {"speech_key_rejected"}),
        (429, {"speech_rate_limited"}),
        (500, {"speech_failed", "speech_unreachable"}),
        ("drop", {"speech_unreachable"}),
    ],
)
async def test_a_fault_is_explained_and_the_sound_waits_for_a_retry(remote, fault, codes):
    remote.server.fault = fault
    attempt = listener([remote.provider])
    with pytest.raises(SpeechError) as caught:
        await attempt.listen(microphone(script(0.3, WORDS), speed=8), lambda _: None)
    assert caught.value.code in codes
    assert caught.value.remedy
    assert caught.value.sound_kept
    remote.server.fault = None
    assert (await attempt.retry(lambda _: None)).text == WORDS


@pytest.mark.parametrize("name", BUILDERS)
async def test_a_provider_that_never_answers_is_given_up_on(name):
    kind, build = BUILDERS[name]
    with kind() as server:
        server.fault = "silent"
        provider = build(server.url, 0.1)
        with pytest.raises(SpeechError) as caught:
            await hear([provider])
        await provider.close()
    assert (caught.value.code, caught.value.sound_kept) == ("timeout", True)


async def test_the_next_provider_gets_all_of_a_long_speech(remote, transcriber):
    events, samples = [], script(0.3, *[WORDS, 0.25] * 55)
    spare = WhisperService(transcriber.url, PATIENCE_S)

    async def fail():
        remote.server.fault = "drop"

    sound = stopping(microphone(samples, speed=60, block=4096), len(samples) / 16000 - 5, fail)
    transcript = await listener([remote.provider, spare]).listen(sound, events.append)
    assert transcript.provider == "whisper-service"
    assert sum(upload.seconds for upload in transcriber.uploads) > 0.95 * len(samples) / 16000 > 100
    assert sum(isinstance(event, Notice) for event in events) == 1
    await spare.close()


async def test_a_failed_provider_is_named_once_rested_and_then_tried_again(transcriber):
    now, events = [0], []
    with TranscriptionServer() as broken:
        broken.fault = 500
        failover = Failover([OpenAi("dummy", broken.url), WhisperService(transcriber.url, PATIENCE_S)], lambda: now[0])
        tried = []
        for now[0], broken.fault in [(0, 500), (10, 500), (70, 500), (1000, None)]:
            before = len(broken.uploads)
            provider = (await hear(failover, events=events)).provider
            tried.append((len(broken.uploads) > before, provider))
        await failover.close()
    spare = "whisper-service"
    assert tried == [(True, spare), (False, spare), (True, spare), (True, "openai")]
    assert [event.message for event in events if isinstance(event, Notice)] == [
        "OpenAI answered with error 500. Using Whisper service for now."
    ]


async def test_an_upload_goes_out_during_the_pause_on_the_connection_opened_at_key_down(transcriber):
    provider = OpenAi("dummy", transcriber.url)
    await provider.prepare()
    attempt = listener([provider], held=True)
    samples = script(1, WORDS)

    async def connected():
        await asyncio.to_thread(until, lambda: transcriber.connections)
        assert not attempt.has_speech

    async def uploaded():
        await asyncio.to_thread(until, lambda: transcriber.uploads)
        attempt.release()

    sound = stopping(stopping(microphone(samples, speed=4), 0.1, connected), len(samples) / 16000 + 1, uploaded)
    assert (await attempt.listen(sound, lambda _: None)).text == WORDS
    assert transcriber.connections == 1
    assert transcriber.uploads[-1].fields["model"] == ["gpt-transcribe"]
    assert transcriber.uploads[-1].fields["languages[]"] == ["fr", "en"]


async def test_a_compatible_server_that_knows_only_whisper_works(transcriber):
    transcriber.models = ["whisper-1"]
    assert (await hear([OpenAi("none", transcriber.url)], hints=Hints(("pl",)))).text == WORDS
    assert transcriber.uploads[-1].fields == {"model": ["whisper-1"], "language": ["pl"]}


@pytest.mark.parametrize("build", [lambda url: OpenAi("dummy", url), WhisperService])
async def test_a_sign_in_page_is_not_a_transcript(transcriber, build):
    transcriber.fault = "page"
    with pytest.raises(SpeechError, match="could not be reached"):
        await hear([build(transcriber.url)])


@pytest.mark.parametrize(
    ("pasted", "path"),
    [
        ("/", "whisper/audio/transcriptions?api-version=2025-04-01-preview"),
        (
            "/openai/deployments/w2/audio/translations?api-version=2024-06-01",
            "w2/audio/transcriptions?api-version=2024-06-01",
        ),
        (
            "/openai/deployments/gpt/chat/completions?api-version=1",
            "whisper/audio/transcriptions?api-version=2025-04-01-preview",
        ),
    ],
)
async def test_an_azure_openai_endpoint_works_as_pasted_and_never_translates(transcriber, pasted, path):
    await hear([AzureOpenAi("dummy", transcriber.url + pasted)])
    assert transcriber.uploads[-1].path == f"/openai/deployments/{path}"
    assert transcriber.uploads[-1].headers["api-key"] == "dummy"


async def test_azure_openai_is_sent_nothing_that_was_meant_for_openai(transcriber, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: not-for-azure\nAuthorization: Bearer not-for-azure")
    monkeypatch.setenv("OPENAI_ORG_ID", "not-for-azure")
    await hear([AzureOpenAi("dummy", transcriber.url)])
    headers = transcriber.uploads[-1].headers
    assert (headers["api-key"], "not-for-azure" in str(list(headers.values()))) == ("dummy", False)


@pytest.mark.parametrize(
    ("region", "endpoint", "place"),
    [
        ("West Europe", "", {"region": "westeurope"}),
        ("", "https://westus.api.cognitive.microsoft.com/sts/v1.0/issuetoken", {"region": "westus"}),
        (
            "",
            "https://x.cognitiveservices.azure.com/speechtotext/a?b=1",
            {"endpoint": "https://x.cognitiveservices.azure.com/"},
        ),
    ],
)
def test_an_azure_speech_endpoint_works_as_pasted(region, endpoint, place):
    assert _place(region, endpoint) == place


async def test_azure_speech_shows_live_words_keeps_every_phrase_and_sends_no_telemetry():
    events = []
    with AzureSpeechServer() as server:
        server.text = "First this. Then that."
        provider = AzureSpeech("dummy", "", server.url)
        await provider.prepare()
        assert (await hear([provider], events=events, speed=2)).text == server.text
        await asyncio.sleep(0.3)
    assert Transcript("First this.", False, "azure-speech") in events
    assert "telemetry" not in dict(server.messages)
    assert json.loads(dict(server.messages)["speech.context"])["languageId"]["languages"] == ["fr-FR", "en-US"]


async def test_azure_speech_signs_in_with_an_identity_once():
    asked = []

    class Credential:
        def get_token(self, *scopes, **_):
            asked.append(scopes)
            return AccessToken("dummy-token", int(time.time()) + 3600)

    with AzureSpeechServer() as server:
        provider = AzureSpeech(KeptToken(Credential), "", server.url)
        assert [(await hear([provider])).text for _ in range(2)] == [WORDS, WORDS]
    assert server.requests[-1].headers["Authorization"] == "Bearer dummy-token"
    assert len(asked) == 1
