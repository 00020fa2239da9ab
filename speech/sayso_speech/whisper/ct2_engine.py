"""Whisper in CTranslate2, faster-whisper's runtime: for CUDA, and for models that come in its format."""

from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from sayso_speech.whisper.engine import Floats, Interrupt, Reading
from sayso_speech.whisper.tokens import Tokens


class Ct2Engine:
    def __init__(self, folder: Path, tokens: Tokens, threads: int, device: str) -> None:
        self.model = ctranslate2.models.Whisper(str(folder), device, compute_type="int8", intra_threads=threads)
        self.tokens, self.device = tokens, device
        self.yields_quickly = device == "cuda"
        self.mel_bins: int = self.model.n_mels

    def encode(self, features: Floats, interrupt: Interrupt) -> "_Window":
        interrupt.check()
        batch = ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None]))
        return _Window(self, self.model.encode(batch), interrupt)


class _Window:
    def __init__(self, engine: Ct2Engine, encoded: Any, interrupt: Interrupt) -> None:
        self._engine, self._encoded, self._interrupt = engine, encoded, interrupt

    def languages(self) -> dict[str, float]:
        self._interrupt.check()
        return {token.strip("<|>"): odds for token, odds in self._engine.model.detect_language(self._encoded)[0]}

    def no_speech(self) -> float:
        start = [[self._engine.tokens.start]]
        [result] = self._engine.model.generate(self._encoded, start, max_length=2, return_no_speech_prob=True)
        return float(result.no_speech_prob)

    def read(self, prompt: list[int], beams: int, max_tokens: int) -> Reading:
        self._interrupt.check()
        # CTranslate2 generates at most half of `max_length`.
        [result] = self._engine.model.generate(
            self._encoded,
            [prompt],
            beam_size=beams,
            max_length=min(448, max(2 * max_tokens, len(prompt) + max_tokens)),
            return_scores=True,
            suppress_tokens=self._engine.tokens.suppressed,
        )
        said = result.sequences_ids[0]
        return Reading(said, result.scores[0] * len(said) / (len(said) + 1), len(said) < max_tokens)
