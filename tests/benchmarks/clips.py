"""Recordings for the speech benchmarks, and scoring what was heard."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jiwer
import numpy as np
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from sayso_speech.audio import FRAME, RATE
from sayso_speech.detectors import Silero
from sayso_speech.files import read_audio
from sayso_speech.recording import Recording

_ENGLISH, _BASIC = EnglishTextNormalizer(), BasicTextNormalizer()
_STEP = RATE // 100


@dataclass
class Clip:
    name: str
    samples: np.ndarray
    text: str | None
    language: str | None

    @property
    def seconds(self):
        return len(self.samples) / RATE

    @cached_property
    def spans(self):
        recording = Recording(Silero())
        recording.extend(np.pad(self.samples, (0, RATE)))
        return recording.speech.spans

    @cached_property
    def last_word_s(self):
        """When the speech was last within 30 dB of its peak and clear of the noise; the detector alone is late."""
        steps = self.samples[: len(self.samples) // _STEP * _STEP].reshape(-1, _STEP)
        power = np.mean(np.square(steps), axis=1)
        spoken = power[: self.spans[-1].stop * FRAME // _STEP] if self.spans else power
        threshold = min(max(spoken.max() / 1000, np.percentile(power, 10) * 10), spoken.max() / 10)
        return (np.flatnonzero(spoken >= threshold)[-1] + 1) * _STEP / RATE


def read_clips(folder):
    """From a folder with a `manifest.jsonl` of `file`, `text` and `language`."""
    rows = map(json.loads, Path(folder, "manifest.jsonl").read_text().splitlines())
    return [Clip(row["file"], read_audio(Path(folder, row["file"])), row["text"], row["language"]) for row in rows]


def error_rate(clips, heard):
    """In per cent of words; of characters, for languages that are written without spaces."""

    def normal(text, language):
        if language in ("ja", "zh"):
            return " ".join(_BASIC(text).replace(" ", ""))
        return _ENGLISH(text) if language == "en" else _BASIC(text)

    pairs = [
        (normal(clip.text, clip.language), normal(text, clip.language)) for clip, text in zip(clips, heard, strict=True)
    ]
    return 100 * jiwer.wer(*map(list, zip(*pairs, strict=True)))
