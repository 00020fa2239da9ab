"""Tests every part for real, and says how to mend what fails."""

import asyncio
import json
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, closing
from dataclasses import dataclass
from functools import partial

from sayso.assembly import open_store
from sayso.errors import SaysoError
from sayso.events import as_launched
from sayso.explaining import explain
from sayso.hotkeys.holding import state_of_hotkeys
from sayso.keys import unwrapped
from sayso.mcp_file import mcp_path, server_configs
from sayso.model_choice import make_model
from sayso.platform.libraries import DESKTOP, missing_packages
from sayso.platform.pulse import is_muted
from sayso.platform.typist import system_typist
from sayso.platform.voices import choose_voice
from sayso.settings import Sources
from sayso.settings_files import settings_path
from sayso.speech_providers import PROVIDER_KEYS, available_providers
from sayso_agent.errors import AgentError
from sayso_agent.history import Asked
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.mcp.server import Server
from sayso_agent.models.model import Request
from sayso_agent.processes import run_program
from sayso_assets import SAMPLE
from sayso_speech import capture
from sayso_speech.detectors import DETECTORS
from sayso_speech.endpointer import Patience
from sayso_speech.events import Listening, Notice, SpeechEvent
from sayso_speech.hints import Hints
from sayso_speech.listener import Listener
from sayso_speech.providers.failover import Failover
from sayso_speech.providers.provider import Provider

_PATIENCE_S = 120
_WHISPER_S = 60  # It waits behind a download that the app has begun.


@dataclass(frozen=True)
class Finding:
    part: str
    ok: bool
    text: str
    remedy: str = ""


async def examine(sources: Sources) -> AsyncIterator[Finding]:
    """The parts are tested at once, and reported in a fixed order."""
    yield (settings := await _found("Settings", partial(_settings, sources)))
    if not settings.ok:  # Every other part would fail for the same reason.
        return
    groups = (_desktop, _hotkeys, _microphone, _speech, _voice, _model, _servers)
    tasks = [asyncio.create_task(group(sources)) for group in groups]
    try:
        for task in tasks:
            for finding in await task:
                yield finding
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def try_key(sources: Sources, name: str, value: str) -> Finding:
    """Makes one small request with this key, or with the stored one if `value` is empty. Nothing is saved."""

    async def attempt() -> str:
        given = {name: unwrapped(name, value)} if value.strip() else {}
        if name == "SPEECH_SDK_KEY" and given:  # Which the other name for it would otherwise hide.
            given["AZURE_SPEECH_KEY"] = given[name]
        pin = {"speech_provider": PROVIDER_KEYS[name]} if name in PROVIDER_KEYS else {}
        trial = Sources(sources.options | pin, sources.env_file, os.environ | given)
        users = {profile.key: provider for provider, profile in trial.settings().profiles.items()}
        if name == "OPENAI_API_KEY" and trial.settings().model_id:  # Such a service may have no speech at all.
            users[name] = "openai"
        if pin and name not in users:
            providers = await asyncio.to_thread(available_providers, trial, lambda _: None)
            return await _remote_speech(trial, providers[PROVIDER_KEYS[name]])
        if not (provider := "claude" if name == "ANTHROPIC_API_KEY" else users.get(name)):
            raise SaysoError("bad_key", f"There is no test for {name}.", "Save it, and make a request that uses it.")
        return await _ask_model(trial, provider)

    return await _found(name, attempt)


async def _found(part: str, test: Callable[[], Awaitable[str]]) -> Finding:
    try:
        return Finding(part, True, await asyncio.wait_for(test(), _PATIENCE_S))
    except TimeoutError:
        return Finding(part, False, f"No answer came within {_PATIENCE_S} s.", "Check the network, and try again.")
    except Exception as error:
        return _failure(part, error)


def _failure(part: str, error: Exception) -> Finding:
    failed = explain(error)
    return Finding(part, False, failed.message, failed.remedy)


async def _settings(sources: Sources) -> str:
    sources.settings()
    return str(settings_path()) if settings_path().exists() else "The defaults."


async def _desktop(sources: Sources) -> list[Finding]:
    findings = [await _found("Dictation", lambda: system_typist(sources.child_environment()).check())]
    if missing := " ".join(missing_packages(DESKTOP)):
        remedy = f"On Debian or Ubuntu: sudo apt install {missing}"
        findings.insert(0, Finding("Desktop", False, "Some system libraries are not installed.", remedy))
    return findings


async def _hotkeys(sources: Sources) -> list[Finding]:
    bindings = await state_of_hotkeys(sources)
    if len(bindings) > 1 and len(faults := set(bindings.values())) == 1:
        return [Finding("Hotkeys", fault.ok, fault.text, as_launched(fault.remedy)) for fault in faults]
    return [
        Finding(shortcut.replace("_", " ").capitalize(), binding.ok, binding.text, as_launched(binding.remedy))
        for shortcut, binding in bindings.items()
    ]


async def _microphone(sources: Sources) -> list[Finding]:
    async def listen() -> str:
        async with aclosing(capture.record(sources.settings().audio_device)) as sound:
            first = await anext(sound)
        if isinstance(first, Notice):
            raise SaysoError("no_microphone", first.message, first.remedy)
        assert isinstance(first, Listening)
        if await asyncio.to_thread(is_muted, first.device):
            raise SaysoError("no_microphone", f"{first.device} is muted.", "Unmute it in the sound settings.")
        return f"{first.device} is sending sound."

    return [await _found("Microphone", listen)]


async def _speech(sources: Sources) -> list[Finding]:
    faults: list[Finding] = []

    def note(event: SpeechEvent) -> None:
        if isinstance(event, Notice):
            faults.append(Finding("Speech", False, event.message, as_launched(event.remedy)))

    try:
        providers = await asyncio.to_thread(available_providers, sources, note)
    except SaysoError as error:
        return [_failure("Speech", error)]
    pinned = sources.settings().speech_provider
    tests = {
        f"Speech: {provider.label}": partial(_local_speech, sources)
        if name == "local"
        else partial(_remote_speech, sources, provider)
        for name, provider in providers.items()
        if pinned in ("auto", name)
    }
    return [*faults, *await asyncio.gather(*map(_found, tests, tests.values()))]


async def _remote_speech(sources: Sources, provider: Provider) -> str:
    try:
        await provider.prepare()
        detector = await asyncio.to_thread(DETECTORS[sources.settings().voice_detector])
        listener = Listener(Failover([provider]), detector, Hints(("en",), ()), Patience(), lambda _: False)
        return f"Heard the sample as “{(await listener.read(SAMPLE, lambda _: None)).text}”"
    finally:
        await provider.close()


async def _local_speech(sources: Sources) -> str:
    """In a child process, so that the running app is not left holding a second copy of the model."""
    settings = sources.settings()
    environment = sources.child_environment() | {
        "SAYSO_SPEECH_PROVIDER": "local",
        "SAYSO_WHISPER_MODEL": settings.whisper_model,
        "SAYSO_WHISPER_DEVICE": settings.whisper_device,
        "SAYSO_LANGUAGES": "en",
        "HF_HUB_OFFLINE": "1",  # A test should not start a download of a gigabyte.
    }
    command = [sys.executable, "-P", "-m", "sayso", "transcribe", "--json", str(SAMPLE)]
    finished = await run_program(command, environment, _WHISPER_S)
    output = finished.output
    heard = json.loads(next((line for line in output.splitlines() if line.startswith('{"file"')), "{}"))
    if finished.status is None or heard.get("error", {}).get("code") == "model_download_failed":
        message = f"The speech model {settings.whisper_model} is not ready yet."
        raise SaysoError("model_missing", message, "Run `sayso model fetch`, or let the app finish fetching it.")
    if not heard.get("text"):
        fault = heard.get("error") or {"message": f"Whisper heard nothing in the sample. {output.strip()[-300:]}"}
        raise SaysoError("speech_failed", fault["message"], fault.get("remedy", "Try another whisper_model."))
    return f"Heard the sample as “{heard['text']}”"


async def _voice(sources: Sources) -> list[Finding]:
    async def load() -> str:
        await choose_voice(sources).prepare()
        return f"{sources.settings().voice or 'The system’s voice'} is there."

    return [await _found("Voice", load)] if sources.settings().spoken_replies else []


async def _model(sources: Sources) -> list[Finding]:
    return [await _found("Model", partial(_ask_model, sources, ""))]


async def _ask_model(sources: Sources, name: str) -> str:
    with closing(open_store()) as store:
        model = make_model(sources, store, name)
        try:
            await model.check()
            begun = time.perf_counter()
            await model.reply(Request(["Reply with OK."], [Asked("OK?", "A test")]), lambda _: None, lambda _: None)
            return f"{model.name} answered in {time.perf_counter() - begun:.1f} s."
        except AgentError as error:
            if error.code == "no_model_key":  # Its own words are about a request, and there was none.
                raise SaysoError("no_key", "There is no key, so only known commands work.", error.remedy) from error
            raise
        finally:
            await model.close()


async def _servers(sources: Sources) -> list[Finding]:
    try:
        configs = server_configs(sources)
    except SaysoError as error:
        return [_failure("MCP", error)]
    return list(await asyncio.gather(*(_found(f"MCP: {c.name}", partial(_server, sources, c)) for c in configs)))


async def _server(sources: Sources, config: ServerConfig) -> str:
    with closing(open_store()) as store:
        server = Server(config, store, sources.child_environment(), lambda _: None)
        try:
            await server.settle()
        finally:
            await server.close()
        if server.fault:
            remedy = f"Mend its entry in {mcp_path()}, or run `sayso mcp remove {config.name}`."
            raise SaysoError("mcp_failed", f"It failed: {server.fault}", remedy)
        count = len(json.loads(server.saved_tools or "[]"))
        return f"It has {count} tool{'s' * (count != 1)}."
