import asyncio
import random

import numpy as np

from sayso_speech.audio import FRAME, RATE, frames_in
from sayso_speech.providers.following import Follower, Pacing
from sayso_speech.providers.pieces import next_piece
from sayso_speech.recording import Recording
from sayso_speech.segmenter import Span


class Stage:
    """Each word is a run of frames that hold its number, so a clip shows exactly which words are in it."""

    def __init__(self, pacing):
        self.recording = Recording(lambda frame: float(frame[0] > 0))
        self.clips, self.dropped, self.shown, self.words = [], 0, [], 0
        self.gate = asyncio.Event()
        self.gate.set()
        self.task = asyncio.create_task(Follower(self.recording, pacing, self._decode, self.shown.append).run())

    async def _decode(self, clip, before, rough):
        self.clips.append(len(clip) / RATE)
        try:
            await self.gate.wait()
        except asyncio.CancelledError:
            self.dropped += 1
            raise
        return " ".join(str(int(word)) for word in np.unique(clip) if word)

    async def play(self, word_s, pause_s):
        self.words += 1
        for value in [self.words] * frames_in(word_s) + [0] * frames_in(pause_s):
            self.recording.extend(np.full(FRAME, value, np.float32))
            for _ in range(8):
                await asyncio.sleep(0)

    async def finish(self):
        self.recording.end()
        self.gate.set()
        return await self.task


async def test_the_pass_made_during_the_pause_is_the_answer():
    stage = Stage(Pacing(0.1, 9))
    await stage.play(1, 0.5)
    assert [words.text for words in stage.shown] == ["1"]
    assert await stage.finish() == "1"
    assert len(stage.clips) == 1


async def test_a_pass_that_speech_has_overtaken_gives_way():
    stage = Stage(Pacing(0.1, 9))
    stage.gate.clear()
    await stage.play(1, 0.3)
    await stage.play(1, 0.3)
    assert await stage.finish() == "1 2"
    assert (len(stage.clips), stage.dropped) == (2, 1)


async def test_paid_passes_are_bounded_however_often_the_speaker_pauses():
    stage = Stage(Pacing(0.2, 20, early_passes=2))
    for _ in range(8):
        await stage.play(0.5, 0.4)
    assert await stage.finish() == "1 2 3 4 5 6 7 8"
    assert len(stage.clips) == 3


async def test_live_words_never_stand_in_for_the_answer():
    stage = Stage(Pacing(0.1, 9, live_s=0.7))
    await stage.play(2, 0)
    assert stage.shown
    assert all(words.rough for words in stage.shown)
    await stage.finish()
    assert not stage.shown[-1].rough


async def test_ten_minutes_of_speech_lose_and_repeat_no_word_and_leave_little_for_the_end():
    chance, stage = random.Random(1), Stage(Pacing(0.1, 9))
    while len(stage.recording.frames) < frames_in(600):
        await stage.play(chance.uniform(0.2, 3), chance.choice([0.1, 0.15, 0.3, 1, 12]))
    await stage.play(1, 0)
    assert await stage.finish() == " ".join(map(str, range(1, stage.words + 1)))
    assert max(stage.clips) < 30
    assert stage.clips[-1] < 13


def test_speech_with_no_pause_is_cut_where_it_is_quietest():
    piece = next_piece([Span(0, 2000)], 0, 300, lambda frame: abs(frame - 800))
    assert (piece.stop, piece.closed) == (800, True)
