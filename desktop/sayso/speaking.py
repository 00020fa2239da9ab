"""Says replies aloud, from their first whole sentence, and never while the microphone is open."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from sayso.chores import Chores
from sayso.errors import SaysoError
from sayso.events import Cancelled, Failed, Stamped, Started
from sayso.platform.voices import Voice, choose_voice
from sayso.ringing import STOPS_IT
from sayso.sentences import Sentences
from sayso.settings import Sources
from sayso_agent.events import Answered, Approval, Result, Text, ToolResult
from sayso_speech.events import Listening, Transcript


@dataclass
class _Reply:
    sentences: Sentences = field(default_factory=Sentences)
    prose: str = ""  # Since the last action.
    is_cut_short: bool = False


class Speaking:
    def __init__(self, sources: Sources, chores: Chores) -> None:
        self._sources, self._chores = sources, chores
        self._replies: dict[str, _Reply] = {}
        self._queue: deque[str] = deque()
        self._saying: asyncio.Task[None] | None = None
        self._is_held = False
        self._voice: tuple[str, Voice] | None = None

    def take(self, stamped: Stamped, *, is_dictation: bool = False) -> None:
        event, turn = stamped.event, stamped.turn
        if isinstance(event, Started):
            self.hush()
            if not (is_dictation or event.text.startswith("/") or STOPS_IT.fullmatch(event.text)):
                self._replies[turn] = _Reply()
        if not (reply := self._replies.get(turn)):
            return
        match event:
            case Listening():
                self._chores.start(self._prepare())
            case Transcript(text, final=True) if STOPS_IT.fullmatch(text):  # It was said to this voice.
                del self._replies[turn]
            case Text(delta):
                reply.prose += delta
                self._say(reply, reply.sentences.add(delta))
            case Approval(question=question):
                self._say(reply, [*reply.sentences.finish(), question])
            case Answered():
                self.hush()
            case ToolResult():
                self._say(reply, reply.sentences.finish())
                self._replies[turn] = _Reply()
            case Result(text):
                is_told = reply.prose.strip().endswith(text.strip())
                rest = [] if is_told else reply.sentences.finish() + reply.sentences.add(text)
                self._say(self._replies.pop(turn), rest + reply.sentences.finish())
            case Failed(code, message):
                self._say(self._replies.pop(turn), [] if code == "no_speech" else [message])
            case Cancelled():
                del self._replies[turn]
                self.hush()

    def hush(self) -> None:
        """What is being said ends. A turn that goes on to act is heard again."""
        for reply in self._replies.values():
            reply.is_cut_short = bool(reply.prose)
        self._queue.clear()
        if self._saying:
            self._saying.cancel()
        self._saying = None

    def hold(self, is_held: bool) -> None:
        self._is_held = is_held
        self._go_on()

    def _say(self, reply: _Reply, sentences: list[str]) -> None:
        if not reply.is_cut_short:
            self._queue += sentences
            self._go_on()

    def _go_on(self) -> None:
        async def say_all() -> None:
            try:
                while self._queue and (voice := self._chosen_voice()):
                    await voice.say(self._queue.popleft())
            except Exception:
                self._give_up()  # One complaint, rather than one for each sentence.
                raise

        if self._queue and not self._is_held and (not self._saying or self._saying.done()):
            self._saying = asyncio.create_task(say_all())
            self._chores.start(asyncio.wait_for(self._saying, None))

    async def _prepare(self) -> None:
        with suppress(SaysoError):  # A fault is told when there is something to say.
            if voice := self._chosen_voice():
                await voice.prepare()

    def _chosen_voice(self) -> Voice | None:
        """The settings are read only here, off the path from a request to its result."""
        if not (settings := self._sources.settings()).spoken_replies:
            self._give_up()
            self._voice = None
        elif not self._voice or self._voice[0] != settings.voice:
            self._voice = settings.voice, choose_voice(self._sources)
        return self._voice[1] if self._voice else None

    def _give_up(self) -> None:
        self._replies.clear()
        self._queue.clear()
