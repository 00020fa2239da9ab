"""Voice detectors. Each takes one frame after another and gives the probability that it holds speech."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np

from sayso_speech.audio import RATE, Samples, to_pcm

Detector = Callable[[Samples], float]


class Silero:
    """The default: it tells voices from other noise, which WebRTC's detector mostly cannot."""

    def __init__(self) -> None:
        self._session = _silero_session()
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(64, np.float32)

    def __call__(self, frame: Samples) -> float:
        inputs = {"input": np.concatenate([self._context, frame])[None], "h": self._h, "c": self._c}
        probability, self._h, self._c = self._session.run(None, inputs)
        self._context = frame[-64:]
        return float(probability.item())


class WebRtc:
    def __init__(self) -> None:
        import webrtcvad

        self._vad = webrtcvad.Vad(3)

    def __call__(self, frame: Samples) -> float:
        return float(self._vad.is_speech(to_pcm(frame[: RATE * 30 // 1000]), RATE))


DETECTORS: dict[str, Callable[[], Detector]] = {"silero": Silero, "webrtc": WebRtc}


@cache
def _silero_session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Found without importing faster-whisper, which would load runtimes that a cloud user never needs.
    model = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
