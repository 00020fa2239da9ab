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
async def test_the_cue_is_taken_out(after_s):
    heard = with_cue(script(1.5), after_s)
    assert np.abs(await cleaned(heard)).max() < 0.02 * np.abs(heard).max()


@pytest.mark.parametrize("words", ["What is on my shopping list?", "Add eggs.", "Undo that.", "Turn it up."])
async def test_where_the_microphone_does_not_hear_the_cue_the_words_are_untouched(words):
    speech = script(0.1, words)
    assert np.array_equal(await cleaned(speech), speech)


async def test_a_first_word_spoken_over_the_cue_is_transcribed(whisper):
    hearing = Hearing(Sources({}, None), lambda _: None)
    sound = without_start_cue(microphone(with_cue(script("Remind me to call the bank."), 0.02), speed=4))
    heard = await hearing.listener().listen(sound, lambda _: None)
    await hearing.close()
    assert heard.text.strip(".").lower() == "remind me to call the bank"
