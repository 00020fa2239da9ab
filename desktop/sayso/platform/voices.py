"""The voices that can say a reply: the system's own, or one of Piper's."""

import asyncio
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

from sayso.errors import SaysoError
from sayso.platform.language import user_languages
from sayso.settings import Sources

PIPER_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


class Voice(Protocol):
    async def prepare(self) -> None:
        """Loads what it needs, or raises `SaysoError`. It makes no sound."""

    async def say(self, sentence: str) -> None:
        """Returns when it has been said. Cancelling it stops the sound."""


def choose_voice(sources: Sources) -> Voice:
    settings = sources.settings()
    if PIPER_NAME.fullmatch(settings.voice) or settings.voice.endswith(".onnx"):
        from sayso.platform.voice_piper import PiperVoice

        return PiperVoice(settings.voice)
    if sys.platform == "win32":
        from sayso.platform.voice_windows import WindowsVoice

        return WindowsVoice(settings.voice)
    language = next(iter(user_languages(settings.languages)), "en").partition("-")[0]
    return _ProgramVoice(settings.voice, language, sources.child_environment())


def no_voice(cause: str) -> SaysoError:
    return SaysoError("no_voice", f"The reply cannot be spoken: {cause}.", "Choose another voice, or leave it empty.")


class _ProgramVoice:
    """The words go in on standard input, where they can neither be taken for options nor be seen by other users."""

    def __init__(self, name: str, language: str, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._commands = {
            "espeak-ng": ["-b", "1", "-v", name or language, "--stdin"],
            "spd-say": ["--wait", "--pipe-mode", *(["-y", name] if name else ["-l", language])],
        }
        if sys.platform == "darwin":
            self._commands = {"say": ["-v", name] if name else []}

    async def prepare(self) -> None:
        self._program()

    async def say(self, sentence: str) -> None:
        program = self._program()
        process = await self._start(program, *self._commands[program])
        try:
            _, complaint = await process.communicate(f"{sentence}\n".encode())
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                process.kill()
            if program == "spd-say":  # It only hands the words to a server.
                await (await self._start(program, "--cancel")).communicate(b"")
            raise
        if process.returncode:
            raise no_voice(f"{program} failed ({complaint.decode(errors='replace').strip()[-200:]})")

    def _program(self) -> str:
        for program in self._commands:
            if shutil.which(program, path=self._environment.get("PATH")):
                return program
        raise SaysoError("no_voice", "There is no voice to speak with.", "Install espeak-ng or speech-dispatcher.")

    async def _start(self, *command: str) -> asyncio.subprocess.Process:
        pipe, silent = subprocess.PIPE, subprocess.DEVNULL
        return await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=silent, stderr=pipe, env=self._environment
        )
