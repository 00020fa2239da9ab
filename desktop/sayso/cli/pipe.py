"""The input of a piped chat. Requests wait their turn; answers and `cancel` act at once."""

import asyncio
import sys
import threading
import time
from argparse import Namespace
from contextlib import suppress

from sayso.cli import asking
from sayso.errors import SaysoError
from sayso.events import Failed
from sayso.pipeline import Pipeline
from sayso.protocol import Approve, Ask, Cancel, read_message
from sayso.questions import Questions
from sayso_agent.events import Approval
from sayso_agent.trust import Verdict
from sayso_speech.events import Notice


class Pipe:
    def __init__(self, arguments: Namespace) -> None:
        self._takes_messages = arguments.json
        # Unless the other end has said that it will answer, a question would only hang it.
        self._answers = arguments.approve == "ask"
        self._requests: asyncio.Queue[str | Ask | None] = asyncio.Queue()
        self._questions = Questions()

    def open(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()

    async def line(self) -> str | Ask | None:
        """None at the end."""
        return await self._requests.get()

    async def ask_user(self, approval: Approval) -> Verdict:
        return await (self._questions.ask if self._answers else asking.ask_user)(approval)

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        # Not through sys.stdin, whose lock a blocked thread would hold against the interpreter's exit.
        with (
            suppress(RuntimeError),
            open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream,
        ):
            for line in stream:
                loop.call_soon_threadsafe(self._take, line, time.perf_counter())
            loop.call_soon_threadsafe(self._end)

    def _take(self, line: str, arrived: float) -> None:
        if self._takes_messages and line.lstrip().startswith("{"):
            try:
                self._obey(read_message(line))
            except SaysoError as error:
                self._pipeline.announce(Failed.of(error))
        elif self._questions.is_answer(line):
            self._pipeline.announce(Notice(self._questions.answer_in_words(line, arrived)))
        else:
            self._requests.put_nowait(line)

    def _obey(self, message: Ask | Approve | Cancel) -> None:
        match message:
            case Ask():
                self._requests.put_nowait(message)
            case Cancel():
                self._pipeline.cancel()
            case Approve(id, allow, always):
                if (approval := self._questions.find(id)) is None:
                    remedy = "Start the chat with `--approve ask`, and answer each `approval` once, after it has come."
                    raise SaysoError("bad_message", f"No question with the id {id} is waiting.", remedy)
                if always is not None and always >= len(approval.always):
                    cause = f"That question has {len(approval.always)} choices for `always`."
                    raise SaysoError("bad_message", cause, "Count them from 0, or leave it out.")
                self._questions.answer(id, Verdict(allow, always))

    def _end(self) -> None:
        self._answers = False
        self._questions.refuse_all()
        self._requests.put_nowait(None)
