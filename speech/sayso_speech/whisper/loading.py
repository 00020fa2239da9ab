"""Puts a model on the best device that really works. Run as a program, it is the trial of the GPU."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path

import ctranslate2
import numpy as np

from sayso_speech.audio import RATE
from sayso_speech.errors import SpeechError
from sayso_speech.hints import Hints
from sayso_speech.whisper.ct2_engine import Ct2Engine
from sayso_speech.whisper.engine import Engine, Interrupt
from sayso_speech.whisper.onnx_engine import OnnxEngine
from sayso_speech.whisper.recogniser import Recogniser
from sayso_speech.whisper.tokens import Tokens

_TRIAL_S = 120


def load(folder: Path, *, gpu: bool, environment: Mapping[str, str]) -> Recogniser:
    if gpu and ctranslate2.get_cuda_device_count() and _gpu_works(folder, environment):
        with suppress(RuntimeError):
            return _warmed(folder, "cuda")
    try:
        return _warmed(folder, "cpu")
    except Exception as error:  # The runtimes' errors have no common base.
        raise SpeechError(
            "bad_speech_model",
            f"The speech model in {folder} cannot be loaded: {error}",
            "Replace it with a whole copy, or choose another with SAYSO_WHISPER_MODEL.",
        ) from error


def _gpu_works(folder: Path, environment: Mapping[str, str]) -> bool:
    """Tried in a child, since a missing CUDA library can abort the process rather than raise."""
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    with suppress(subprocess.TimeoutExpired):
        return subprocess.run(command, env=environment, capture_output=True, timeout=_TRIAL_S).returncode == 0
    return False


def _warmed(folder: Path, device: str) -> Recogniser:
    tokens = Tokens(folder)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 2
    threads = min(cores, max(4, cores // 2), 8)  # On a large machine, half are hyperthreads or slow cores.
    if device == "cuda":
        _load_cublas()
    engine: Engine
    if device == "cpu" and (folder / "encoder.onnx").exists():
        engine = OnnxEngine(folder, tokens, threads)
    else:
        engine = Ct2Engine(folder, tokens, threads, device)
    recogniser = Recogniser(engine, tokens)
    recogniser.recognise(np.zeros(RATE // 10, np.float32), Hints(), Interrupt(), rough=True)
    return recogniser


def _load_cublas() -> None:
    """The `cuda` extra puts the library where the system's loader does not look."""
    with suppress(PackageNotFoundError, OSError):
        found = [file for file in files("nvidia-cublas-cu12") or [] if file.match("*cublas*[._]12*")]
        libraries = [file for file in found if ".so" in file.suffixes or file.suffix == ".dll"]
        for library in sorted(libraries, key=lambda file: "Lt" not in file.name):  # cuBLAS needs cuBLASLt.
            ctypes.CDLL(str(library.locate()), ctypes.RTLD_GLOBAL)


if __name__ == "__main__":
    _warmed(Path(sys.argv[1]), "cuda")
