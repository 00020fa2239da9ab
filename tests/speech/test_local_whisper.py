import asyncio
import gc
import os
import re
import threading
import weakref
from functools import partial

import av
import ctranslate2
import numpy as np
import pytest

from sayso_speech.audio import RATE
from sayso_speech.detectors import DETECTORS, Silero
from sayso_speech.endpointer import Patience
from sayso_speech.errors import SpeechError
from sayso_speech.events import Notice, Progress, Transcript
from sayso_speech.hints import Hints
from sayso_speech.listener import Listener
from sayso_speech.providers.failover import Failover
from sayso_speech.providers.local import LocalWhisper
from sayso_speech.whisper import loading
from sayso_speech.whisper.ct2_engine import Ct2Engine
from sayso_speech.whisper.engine import AbandonedError, Interrupt, Reading
from sayso_speech.whisper.language import choose_language
from sayso_speech.whisper.recogniser import Recogniser, repeats
from sayso_speech.whisper.shelf import Shelf
from sayso_speech.whisper.tokens import Tokens
from tests.program import until
from tests.voice import microphone, say, script, silence, stopping

WORDS = "Add oat milk to my shopping list."


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


@pytest.fixture(scope="module")
def recogniser(whisper):
    return loading.load(whisper, gpu=False, environment={})


@pytest.fixture
async def local(whisper, recogniser, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "load", lambda *_, **__: recogniser)  # Loaded once, for all these tests.
    provider = LocalWhisper(str(whisper), Shelf(tmp_path, {}), lambda _: None)
    await provider.prepare()
    yield provider
    await provider.close()


def listener(provider, detector=Silero, hints=None, **options):
    return Listener(
        Failover([provider]), detector(), hints or Hints(), Patience(no_speech_s=3), lambda _: False, **options
    )


def showing(events, word):
    """Waits until the live words have this one."""
    shown = lambda: any(isinstance(event, Transcript) and word in event.text for event in events)  # noqa: E731
    return partial(asyncio.to_thread, until, shown, 100)


@pytest.mark.parametrize("detector", DETECTORS.values())
async def test_speech_that_starts_with_the_key_keeps_its_first_word(local, detector):
    events, samples = [], say(WORDS)
    sound = stopping(microphone(samples, speed=4), len(samples) / RATE, showing(events, ""))
    assert plain((await listener(local, detector).listen(sound, events.append)).text) == plain(WORDS)
    assert any(isinstance(event, Transcript) and not event.final for event in events)


async def test_a_key_released_on_the_last_syllable_keeps_the_last_word(local):
    attempt, samples = listener(local, held=True), say("Tell me about elephants.")

    async def release():
        attempt.release()

    sound = stopping(microphone(samples, speed=4), len(samples) / RATE - 0.3, release)
    assert plain((await attempt.listen(sound, lambda _: None)).text) == "tell me about elephants"


async def test_a_pause_to_think_is_not_the_end(local):
    events, opening = [], [0.2, "Tell me more about"]
    sound = microphone(script(*opening, 1.3, "my shopping list."), speed=4)
    sound = stopping(sound, len(script(*opening)) / RATE + 0.5, showing(events, "about"))
    assert plain((await listener(local).listen(sound, events.append)).text).endswith("shopping list")


@pytest.mark.parametrize("words", ["Thank you.", "Cancel.", "Continue."])
async def test_a_word_or_two_is_heard(local, words):
    transcript = await listener(local).listen(microphone(script(0.1, words), speed=3), lambda _: None)
    assert plain(transcript.text) == plain(words)


async def test_noise_is_no_request(local):
    chance = np.random.default_rng(3)
    hum = 0.2 * np.sin(np.arange(2 * RATE) * 2 * np.pi * 100 / RATE)
    noise = np.concatenate([chance.normal(0, 0.1, RATE), hum]).astype(np.float32)
    with pytest.raises(SpeechError, match="No speech"):
        await listener(local).listen(microphone(noise, speed=10), lambda _: None)


def test_noise_that_passes_for_speech_does_not_become_a_thank_you(recogniser):
    noise = np.random.default_rng(3).normal(0, 0.02, 2 * RATE).astype(np.float32)
    assert [recogniser.recognise(sound, Hints(), Interrupt()) for sound in (noise, silence(2))] == ["", ""]


def test_the_vocabulary_settles_a_spelling(recogniser):
    sound, hints = script(0.2, "Send the report to Catherine.", 0.2), Hints(vocabulary=("Kathryn",))
    assert "Kathryn" not in recogniser.recognise(sound, Hints(), Interrupt())
    assert "Kathryn" in recogniser.recognise(sound, hints, Interrupt())


def test_both_runtimes_hear_the_same(whisper, recogniser):
    tokens = Tokens(whisper)
    other = Recogniser(Ct2Engine(whisper, tokens, 2, "cpu"), tokens)
    sound = script(0.2, "The weather is cold today, so take a coat.", 0.2)
    heard = {plain(each.recognise(sound, Hints(), Interrupt())) for each in (recogniser, other)}
    assert heard == {"the weather is cold today so take a coat"}
    assert other.recognise(silence(2), Hints(), Interrupt()) == ""


def test_a_pass_can_be_abandoned_midway(recogniser):
    interrupt = Interrupt()
    sound = script(*[WORDS, 0.2] * 10)
    threading.Timer(0.05, interrupt.request).start()
    with pytest.raises(AbandonedError):
        recogniser.recognise(sound, Hints(), interrupt)


@pytest.mark.parametrize(
    ("text", "score", "finished"),
    [("go go go go go", -0.1, True), ("Next, next.", -0.1, True), ("lid", -1.5, True), ("and so", -0.1, False)],
)
def test_a_bad_reading_is_made_again_on_the_full_window(whisper, recogniser, text, score, finished):
    tokens, windows = Tokens(whisper), []

    class Flawed:
        mel_bins = 80

        def encode(self, features, interrupt):
            windows.append(features.shape[1] // 100)
            window = recogniser.engine.encode(features, interrupt)
            if len(windows) == 1:
                window.read = lambda *_: Reading(tokens._tokenizer.encode(text), score, finished)
            return window

    assert plain(Recogniser(Flawed(), tokens).recognise(script(0.2, WORDS), Hints(), Interrupt())) == plain(WORDS)
    assert windows == [10, 30]


@pytest.mark.parametrize("text", ["It is very, very good.", "Add 10000 and 20000.", "He had had enough, bye bye."])
def test_ordinary_repetition_costs_no_second_pass(text):
    assert not repeats(text)


def test_a_short_polish_request_is_not_taken_for_russian_but_plain_german_is_not_translated():
    assert choose_language({"ru": 0.9, "pl": 0.02, "en": 0.01}, ["pl", "en"], 1.5) == "pl"
    assert choose_language({"de": 0.99, "pl": 0.001, "en": 0.003}, ["pl", "en"], 4) == "de"


def write_sound(path, samples, codec, rate, layout="stereo"):
    with path.open("wb") as file, av.open(file, "w") as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s24le", 96_000),
        ("phone.wav", "pcm_mulaw", 8000),
        ("notes 10.30.mp3", "mp3", 44_100),
        ("a.m4a", "aac", 44_100),
        ("a.ogg", "libopus", 48_000),
        ("é.flac", "flac", 22_050),
        ("a.webm", "libopus", 48_000),
    ],
)
async def test_the_files_that_people_have_are_read(local, tmp_path, name, codec, rate):
    path = write_sound(tmp_path / name, script(0.3, "What is on my shopping list?", 0.3), codec, rate)
    assert plain((await listener(local).read(path, lambda _: None)).text) == "what is on my shopping list"


async def test_a_long_file_is_whole_and_shows_progress(local, tmp_path):
    things = ["apples", "carrots", "potatoes", "bananas", "tomatoes", "onions", "peaches", "lemons", "oranges"]
    sentences = [f"On the next day we went back to the market and bought some {thing} for dinner." for thing in things]
    path = write_sound(tmp_path / "long.flac", script(*(p for s in sentences for p in (s, 0.5))), "flac", RATE)
    events = []
    text = (await listener(local).read(path, events.append)).text
    assert re.findall("|".join(things), text) == things
    assert any(isinstance(event, Progress) and 0 < event.done < event.total for event in events)


def test_a_gpu_that_fails_its_trial_leaves_the_work_to_the_cpu(whisper, monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    recogniser = loading.load(whisper, gpu=True, environment=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert recogniser.engine.device == "cpu"


async def test_a_gpu_that_fails_later_hands_the_request_to_the_cpu(whisper, recogniser, tmp_path, monkeypatch, request):
    class Exhausted:
        device, mel_bins, yields_quickly = "cuda", 80, False

        def encode(self, *_):
            raise RuntimeError("out of memory")

    on_gpu, news = weakref.WeakSet(), []

    def load(_, gpu, **__):
        if not gpu:
            return recogniser
        on_gpu.add(engine := Exhausted())
        return Recogniser(engine, Tokens(whisper))

    monkeypatch.setattr(loading, "load", load)
    gc.disable()  # A chance collection would hide a model that lingers.
    request.addfinalizer(gc.enable)
    provider = LocalWhisper(str(whisper), Shelf(tmp_path, {}), news.append)
    transcript = await listener(provider).listen(microphone(script(0.2, WORDS), speed=4), lambda _: None)
    assert plain(transcript.text) == plain(WORDS)
    assert news == [Notice("The GPU failed (out of memory), so Whisper now runs on the CPU.")]
    assert not on_gpu
