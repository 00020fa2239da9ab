"""The cue that starts listening is heard by the microphone, and must change nothing."""

import numpy as np
import pytest

from sayso.hearing import Hearing
from sayso.settings import Sources
from sayso_speech.audio import RATE
from sayso_speech.cues import start_cue, without_start_cue
from sayso_speech.events import Listening
from tests.voice import microphone, script

LOUD = 8  # As a microphone beside the speakers would hear it.


async def cleaned(samples):
    async def blocks():
        yield Listening("Playback")
        for block in np.array_split(samples, len(samples) // 256):
            yield block

    first, *rest = [item async for item in without_start_cue(blocks())]
    assert first == Listening("Playback")
    return np.concatenate(rest)


def with_cue(samples, after_s):
    cue, start = LOUD * start_cue(RATE), round(after_s * RATE)
    return samples + np.pad(cue, (start, len(samples) - start - len(cue)))


@pytest.mark.parametrize("after_s", [0, 0.1, 0.6])
async def test_the_cue_is_taken_out_and_the_words_under_it_are_not(after_s):
    speech = script("Pause the music and set a timer.")
    alone, mixed = await cleaned(speech), await cleaned(with_cue(speech, after_s))
    assert np.abs(mixed - alone).max() < 0.01 * np.abs(LOUD * start_cue(RATE)).max()
    assert np.sum(alone[:RATE] ** 2) > 0.9 * np.sum(speech[:RATE] ** 2)
    assert np.array_equal(alone[round(1.1 * RATE) :], speech[round(1.1 * RATE) :])


async def test_a_first_word_spoken_over_the_cue_is_transcribed(whisper):
    hearing = Hearing(Sources({}, None), lambda _: None)
    sound = without_start_cue(microphone(with_cue(script("Remind me to call the bank."), 0.02), speed=4))
    heard = await hearing.listener().listen(sound, lambda _: None)
    await hearing.close()
    assert heard.text.strip(".").lower() == "remind me to call the bank"
