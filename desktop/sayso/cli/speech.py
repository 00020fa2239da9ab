"""`sayso transcribe`, `sayso devices` and `sayso model fetch`."""

import asyncio
import json
import time
from argparse import Namespace

import msgspec

from sayso.cli.options import sources_of
from sayso.cli.output import TextOutput, harmless, output_for
from sayso.errors import EXPLAINED
from sayso.events import Failed, Stamped
from sayso.hearing import Hearing
from sayso.speech_providers import shelf
from sayso_assets import recording_path
from sayso_speech.devices import in_use, list_microphones, no_microphone
from sayso_speech.events import SpeechEvent


def transcribe(arguments: Namespace) -> int:
    return asyncio.run(_transcribe(arguments))


async def _transcribe(arguments: Namespace) -> int:
    aside = TextOutput()

    def report(event: SpeechEvent) -> None:
        aside.show(Stamped(event))

    hearing = Hearing(sources_of(arguments), report)
    status = 0
    for file in arguments.files:
        started = time.perf_counter()
        line: dict[str, object] = {"file": str(file), "text": "", "provider": hearing.providers.current.name}
        try:
            transcript = await hearing.listener().read(recording_path(file), report)
            line |= {"text": transcript.text, "provider": transcript.provider}
        except EXPLAINED as error:
            failed = Failed.of(error)
            if error.code == "no_speech":
                failed = Failed(error.code, f"{file} holds no speech.", "Check that it is the right recording.")
            else:
                status, line["error"] = 1, msgspec.structs.asdict(failed)
            aside.show(Stamped(failed))
        aside.settle()
        if arguments.json:
            print(
                json.dumps(line | {"ms": round((time.perf_counter() - started) * 1000)}, ensure_ascii=False), flush=True
            )
        elif line["text"]:
            print(harmless(f"{file}: {line['text']}" if len(arguments.files) > 1 else str(line["text"])), flush=True)
    await hearing.close()
    return status


def devices(arguments: Namespace) -> int:
    found = list_microphones()
    used = in_use(found, sources_of(arguments).settings().audio_device)
    if used is None:
        raise no_microphone()
    for number, device in enumerate(found):
        facts = {"number": number, "name": device.name, "default": device.is_default, "in_use": device is used}
        text = f"{'*' if device is used else ' '} {number}  {device.name}{' (system default)' * device.is_default}"
        print(json.dumps(facts, ensure_ascii=False) if arguments.json else harmless(text))
    return 0


def fetch_model(arguments: Namespace) -> int:
    sources, output = sources_of(arguments), output_for(arguments)
    model = arguments.name or sources.settings().whisper_model
    folder = asyncio.run(shelf(sources).fetch(model, lambda event: output(Stamped(event))))
    print(json.dumps({"model": model, "folder": str(folder)}) if arguments.json else f"{model} is ready in {folder}")
    return 0
