"""The voices of Windows, through its Speech API."""

import asyncio
import threading

import comtypes
import comtypes.client

from sayso.platform.voices import no_voice

_ASYNC, _PURGE, _NOT_XML = 1, 2, 16
_CHECK_MS = 20


class WindowsVoice:
    def __init__(self, name: str) -> None:
        self._name = name

    async def prepare(self) -> None:
        await self.say("")

    async def say(self, sentence: str) -> None:
        stopped = threading.Event()
        try:
            await asyncio.to_thread(self._say, sentence, stopped)
        except (comtypes.COMError, OSError) as error:
            raise no_voice(f"Windows refused ({error})") from error
        finally:
            stopped.set()

    def _say(self, sentence: str, stopped: threading.Event) -> None:
        comtypes.CoInitialize()  # Each thread must.
        speaker = comtypes.client.CreateObject("SAPI.SpVoice")
        if self._name:
            named = [voice for voice in speaker.GetVoices() if self._name.lower() in voice.GetDescription().lower()]
            if not named:
                raise no_voice(f"Windows has no voice named {self._name}")
            speaker.Voice = named[0]
        speaker.Speak(sentence, _ASYNC | _NOT_XML)
        while not speaker.WaitUntilDone(_CHECK_MS):
            if stopped.is_set():
                speaker.Speak("", _PURGE)
