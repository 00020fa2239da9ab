"""Whisper on the CPU, in ONNX Runtime.

It packs int8 weights once where CTranslate2 does so for every token, and it can stop in mid-pass.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from sayso_speech.whisper.engine import Floats, Interrupt, Reading
from sayso_speech.whisper.search import log_softmax, search
from sayso_speech.whisper.tokens import Tokens

PROBE_SIZE = 64


class OnnxEngine:
    device = "cpu"
    yields_quickly = True

    def __init__(self, folder: Path, tokens: Tokens, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # An abandoned pass is logged as an error.
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        if _sums_overflow(folder):
            options.add_session_config_entry("session.x64quantprecision", "1")
        # Else the encoder's idle threads spin on the cores that the decoder needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.encoder, self.decoder = (
            onnxruntime.InferenceSession(folder / name, options, providers=["CPUExecutionProvider"])
            for name in ("encoder.onnx", "decoder.onnx")
        )
        self.tokens = tokens
        self.mel_bins: int = self.encoder.get_inputs()[0].shape[1]
        names = [value.name for value in self.decoder.get_inputs()]
        self.past_names = [name for name in names if name.startswith("past")]
        self.heard_names = [name for name in names if name.startswith("heard")]

    def encode(self, features: Floats, interrupt: Interrupt) -> "_Window":
        return _Window(self, features, interrupt)


def _sums_overflow(folder: Path) -> bool:
    """They do on x86 processors without VNNI. The cure halves the speed, so only those get it."""
    probe = onnxruntime.InferenceSession(folder / "probe.onnx", providers=["CPUExecutionProvider"])
    [sums] = probe.run(None, {"ones": np.ones((PROBE_SIZE, PROBE_SIZE), np.float32)})
    return not np.allclose(sums, PROBE_SIZE, rtol=0.01)


class _Window:
    def __init__(self, engine: OnnxEngine, features: Floats, interrupt: Interrupt) -> None:
        self._engine, self._interrupt = engine, interrupt
        self._options = onnxruntime.RunOptions()
        self._options.log_severity_level = 4
        interrupt.on_request = lambda options=self._options: setattr(options, "terminate", True)  # type: ignore[misc]
        positions = np.arange(features.shape[1] // 2)
        heard = self._run(engine.encoder, {"features": features[None], "positions": positions})
        self._heard = dict(zip(engine.heard_names, heard, strict=True))
        self._no_past = [heard[0][:, :, :0]] * len(heard)

    def languages(self) -> dict[str, float]:
        tokens = self._engine.tokens
        odds = np.exp(log_softmax(self._opening()[list(tokens.languages.values())]))
        return dict(zip(tokens.languages, odds.tolist(), strict=True))

    def no_speech(self) -> float:
        return float(np.exp(log_softmax(self._opening())[self._engine.tokens.no_speech]))

    def read(self, prompt: list[int], beams: int, max_tokens: int) -> Reading:
        past = self._no_past

        def step(new: list[list[int]], rows: list[int]) -> Floats:
            nonlocal past
            if rows != list(range(len(past[0]))):
                past = [layer[rows] for layer in past]
            *past, logits = self._decode(new, past)
            return logits

        return search(step, self._engine.tokens, prompt, beams, max_tokens)

    def _opening(self) -> Floats:
        return self._decode([[self._engine.tokens.start]], self._no_past)[-1].ravel()

    def _decode(self, new: list[list[int]], past: list[Floats]) -> list[Floats]:
        inputs = {"tokens": np.array(new), "positions": past[0].shape[2] + np.arange(len(new[0]))}
        inputs |= dict(zip(self._engine.past_names, past, strict=True))
        return self._run(self._engine.decoder, inputs | self._heard)

    def _run(self, session: Any, inputs: dict[str, Any]) -> list[Floats]:
        self._interrupt.check()
        try:
            return list(session.run(None, inputs, self._options))
        finally:
            self._interrupt.check()  # Names the cause, where the runtime raises only "failed".
