"""A neural voice, from the `voice` extra. It is fetched once, and runs on this machine."""

import asyncio
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from sayso import paths
from sayso.errors import SaysoError
from sayso.platform.voices import PIPER_NAME, no_voice
from sayso_speech.playback import play

_REPOSITORY = "rhasspy/piper-voices"


class PiperVoice:
    def __init__(self, name: str) -> None:
        self._name = name
        self._loading: asyncio.Task[Any] | None = None

    async def prepare(self) -> None:
        await asyncio.shield(self._load())

    async def say(self, sentence: str) -> None:
        voice = await asyncio.shield(self._load())
        if parts := await asyncio.to_thread(lambda: [part.audio_float_array for part in voice.synthesize(sentence)]):
            await play(lambda rate: soxr.resample(0.8 * np.concatenate(parts), voice.config.sample_rate, rate))

    def _load(self) -> asyncio.Task[Any]:
        if not self._loading or (self._loading.done() and self._loading.exception()):
            self._loading = asyncio.create_task(asyncio.to_thread(_open, self._name))
        return self._loading


def _open(name: str) -> Any:
    try:
        import piper
    except ImportError:
        remedy = 'In Sayso\'s folder, run `pip install ".[voice]"` with its Python, or leave voice empty.'
        raise SaysoError("no_voice", f"The voice {name} needs Piper, which is not installed.", remedy) from None
    try:
        return piper.PiperVoice.load(_fetch(name, ""), _fetch(name, ".json"))
    except Exception as error:  # The hub's client and the runtime each have errors of their own.
        raise no_voice(f"{name} could not be loaded ({str(error).strip().partition(chr(10))[0]})") from error


def _fetch(name: str, suffix: str) -> Path:
    if not (parts := PIPER_NAME.fullmatch(name)):
        return Path(name + suffix).expanduser()
    locale, language, speaker, quality = parts.groups()
    file, folder = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx{suffix}", paths.models_folder() / "voices"
    if not (folder / file).exists():
        from huggingface_hub import hf_hub_download

        hf_hub_download(_REPOSITORY, file, local_dir=folder)
    return folder / file
