"""Sayso and its peers, each set up to be timed on a clip."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from faster_whisper import WhisperModel

from sayso.assembly import Options
from sayso.hearing import Hearing
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso.speech_providers import shelf
from sayso_agent.events import ToolResult
from sayso_speech.audio import to_pcm
from sayso_speech.events import Heard, Transcript
from tests.servers.claude import ClaudeServer
from tests.voice import microphone


@dataclass
class Outcome:
    """Seconds from the start of the clip."""

    text: str = ""
    closed_s: float | None = None
    transcript_s: float | None = None
    action_s: float | None = None  # A tool's result, or the request reaching the model's server.


class Sayso:
    """The shipped settings, through the same pipeline as the tray app. Claude is a loopback server."""

    def __init__(self, server, model):
        self._server, self._events = server, []
        variables = {"ANTHROPIC_API_KEY": server.key, "ANTHROPIC_BASE_URL": server.url, "SAYSO_WHISPER_MODEL": model}
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=/nonexistent"  # Or it would pause the user's music.
        self.sources = Sources({}, None, variables)
        self.pipeline = Pipeline(self.sources, Options(), "terminal", self._events.append)
        self.hearing = Hearing(self.sources, lambda _: None)

    async def hear(self, samples, language="en", release_s=None, speed=1.0):
        """Hands-free, unless the key is held until `release_s`."""
        self.sources.options["languages"] = f"{language},en"
        self.pipeline.new_conversation()
        self._events.clear()
        self._server.times.clear()
        held = release_s is not None
        listener = self.hearing.listener(self.pipeline.agent.vocabulary(), self.pipeline.is_complete, held=held)
        started = time.time()
        if held:
            asyncio.get_running_loop().call_later(release_s / speed, listener.release)
        await self.pipeline.hear(partial(listener.listen, microphone(samples, speed=speed)), listening=True)
        outcome = Outcome(action_s=self._server.times[0] - started if self._server.times else None)
        for stamped in self._events:
            match stamped.event:
                case Heard():
                    outcome.closed_s = (stamped.time - started) * speed
                case Transcript(text, final=True):
                    outcome.text, outcome.transcript_s = text, stamped.time - started
                case ToolResult():
                    outcome.action_s = stamped.time - started
        return outcome


@asynccontextmanager
async def sayso_and_stock(model):
    with tempfile.TemporaryDirectory() as home, ClaudeServer() as server:
        os.environ["SAYSO_HOME"] = home
        sayso = Sayso(server, model)
        await sayso.hearing.prepare()
        await sayso.pipeline.agent.model.prepare()
        yield sayso, Stock(await shelf(sayso.sources).fetch(model, lambda _: None))
        await sayso.pipeline.close()


class Stock:
    """faster-whisper as it comes, warm, in int8, and told the language."""

    def __init__(self, folder):
        self.folder = folder
        self._model = WhisperModel(str(folder), device="cpu", compute_type="int8")

    def hear(self, samples, language="en"):
        started = time.perf_counter()
        text = "".join(segment.text for segment in self._model.transcribe(samples, language=language)[0])
        return Outcome(text, transcript_s=time.perf_counter() - started)


class RealtimeStt:
    """It runs under a Python of its own, since it needs torch."""

    def __init__(self, python, folder):
        command = [python, Path(__file__).with_name("realtimestt_peer.py"), folder]
        self._peer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._peer.stdout.readline()

    def hear(self, samples):
        print(to_pcm(samples).hex(), file=self._peer.stdin, flush=True)
        text, seconds = json.loads(self._peer.stdout.readline())
        return Outcome(text, transcript_s=seconds)

    def close(self):
        self._peer.stdin.close()
        self._peer.wait()
