"""Turns of every kind, several at once, while the models and the speech providers fail at random."""

import asyncio
import random
import threading
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sayso.assembly import Options
from sayso.caller import Caller
from sayso.events import Final
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso.settings_files import settings_path
from sayso_assets import recording_path
from sayso_speech.detectors import DETECTORS
from sayso_speech.endpointer import Patience
from sayso_speech.files import read_audio
from sayso_speech.hints import Hints
from sayso_speech.listener import Listener
from sayso_speech.providers.azure_openai import AzureOpenAi
from sayso_speech.providers.failover import Failover
from sayso_speech.providers.openai import OpenAi
from sayso_speech.providers.whisper_service import WhisperService
from tests.servers.claude import ClaudeServer, Reply, Status, call
from tests.servers.compatible import ChatServer, ResponsesServer
from tests.servers.transcription import TranscriptionServer
from tests.voice import silence

HANG_S = 200  # Well past the longest silence that Sayso waits through here, which is Claude's 45 s.
CACHED = ["add tea to my shopping list", "what time is it", "set a timer for 9 minutes", "undo that", "that's wrong"]
OTHER = ["/status", "/summary", "/compact", "/nonsense", "", "stop", "yes"]
NONSENSE = [
    b"<html>Please sign in</html>",
    b"",
    b"data: {\n\n",
    b"event: message_start\ndata: {}\n\n",
    b'event: message_start\ndata: {"message": {"content": [], "usage": {}}}\n\n'
    b'event: content_block_delta\ndata: {"index": 3, "delta": {"type": "text_delta", "text": "a"}}\n\n',
    b'data: {"choices": [{"delta": {"content": [7]}}]}\n\n',
    b"data: null\n\ndata: [1]\n\n",
    b"data: \xff\xfe\n\n",
]


class Moods:
    """An endless script."""

    def __init__(self, chance, silences):
        self._chance, self._silences = chance, silences

    def pop(self, _):
        chance = self._chance
        calls = [
            call("list_add", "yes", list="shopping", items=[f"item {chance.random()}"]),
            call("list_show", "no", list="shopping"),
            call("list_add", "yes", items=7),
            call("no_such_tool", "yes"),
            call("bash", "yes", command="true"),
        ]
        blocks = chance.choice(
            [["Here is an answer."], ["Here is an answer."], chance.sample(calls, 1), ["So", *calls]]
        )
        if chance.random() < self._silences:
            return Reply(blocks, gate=threading.Event())
        if chance.random() < 0.65:
            return Reply(blocks, pace_s=chance.choice([0, 0.01]))
        return chance.choice(
            [
                Status(chance.choice([400, 401, 403, 404, 413, 500, 503, 529])),
                Status(429, headers={"Retry-After": chance.choice(["0", "3600", "soon"])}),
                Reply(blocks, fault=chance.choice(["drop", "end", "error"])),
                Reply(blocks, stop=chance.choice(["max_tokens", "refusal"])),
                Reply([]),
            ]
        )


def moody(kind, chance, silences=0):
    class Moody(kind):
        _owed = property(lambda _: None, lambda *_: None)  # One conversation's reasoning is not owed by another.

        def answer(self, exchange):
            self.requests.clear()
            if len(exchange.body) < int(exchange.headers.get("Content-Length", 0)):  # Its turn was cancelled.
                return exchange.drop()
            if chance.random() < 0.08:
                return exchange.reply(200, chance.choice(NONSENSE), {"Content-Type": "text/event-stream"})
            return exchange.drop() if chance.random() < 0.03 else super().answer(exchange)

    server = Moody()
    server.script = Moods(chance, silences)
    return server


async def microphone(sample):
    for sound in (sample, silence(3)):
        yield sound
        await asyncio.sleep(0.01)


class Ear(TranscriptionServer):
    def answer(self, exchange):
        is_whole = len(exchange.body) == int(exchange.headers.get("Content-Length", 0))  # Or its turn was cancelled.
        return super().answer(exchange) if is_whole else exchange.drop()


async def weather(turns, seed, workspace, *, silences=0.0, at_once=12):
    """Gives how the turns ended, and all that was wrong. It writes the settings in SAYSO_HOME."""
    chance, events, faults, endings = random.Random(seed), defaultdict(list), [], Counter()
    sample = read_audio(recording_path(Path("sample")))
    with ExitStack() as stack:
        claude = stack.enter_context(moody(ClaudeServer, chance, silences))
        others = {
            name: stack.enter_context(moody(kind, chance)) for name, kind in [("a", ChatServer), ("b", ResponsesServer)]
        }
        ears = [stack.enter_context(Ear()) for _ in range(3)]
        profile = "[profiles.{}]\naddress = '{.address}'\napi = '{.api}'\nkey = 'OTHER_API_KEY'\nmodels = ['small']\n"
        settings_path().write_text("".join(profile.format(name, each, each) for name, each in others.items()))
        keys = {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url, "OTHER_API_KEY": others["a"].key}
        options = Options(workspace=workspace, approve="no")
        pipelines = [
            Pipeline(
                Sources({"model": model}, None, keys), options, "python", lambda each: events[each.turn].append(each)
            )
            for model in ("sonnet", "a:small", "b:small")
        ]
        speech = Failover(
            [
                AzureOpenAi("dummy", ears[0].url, "", 0.5),
                OpenAi("dummy", ears[1].url, "any", 0.5),
                WhisperService(ears[2].url, 0.5),
            ]
        )

        def begin(number):
            pipeline, kind = chance.choice(pipelines[:1] + pipelines), chance.random()
            if kind < 0.2:
                for ear in ears:
                    ear.fault = chance.choice([None, None, None, 401, 429, 500, "drop", "page", "silent"])
                    ear.text = chance.choice([*CACHED, "Tell me a story.", ""])
                listener = Listener(speech, DETECTORS["webrtc"](), Hints(("en",), ()), Patience(), lambda _: False)
                return pipeline.hear(partial(listener.listen, microphone(sample)), listening=True)
            if kind < 0.45:
                return pipeline.ask(chance.choice(CACHED + CACHED + OTHER[:5] + OTHER * (kind < 0.22)))
            return pipeline.ask(
                f"Think about {number}", caller=Caller(lambda _: None, conversation=f"guest {number % 20}")
            )

        async def user(numbers):
            for number in numbers:
                outcome = begin(number)
                if chance.random() < 0.08:
                    asyncio.get_running_loop().call_later(chance.choice([0, 0.005, 0.05]), outcome.cancel)
                if (await asyncio.wait([outcome], timeout=HANG_S))[1]:
                    faults.append(f"turn {number} hangs")

        await asyncio.gather(*map(user, [iter(range(turns))] * at_once))
        await asyncio.wait_for(asyncio.gather(*(each.between_turns() for each in pipelines)), HANG_S)
        await asyncio.gather(speech.close(), *(each.close() for each in pipelines))
    for turn, stamps in events.items():
        finals = [each.event for each in stamps if isinstance(each.event, Final)]
        if turn and finals != [stamps[-1].event]:
            faults.append(f"turn {turn} went {[type(each.event).__name__ for each in stamps]}")
        endings.update(getattr(final, "code", type(final).__name__.lower()) for final in finals)
    faults += [f"a request was invalid: {problem}" for each in (claude, *others.values()) for problem in each.rejected]
    return endings, faults + ["an internal error"] * endings["internal"]
