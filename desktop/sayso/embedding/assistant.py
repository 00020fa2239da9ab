"""The assistant as a Python object, for programs with an event loop and without."""

import asyncio
import inspect
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import aclosing, closing
from functools import partial
from typing import Any, Self, TypeVar

from sayso.caller import Exchange
from sayso.embedding.choices import Choices, decider, options_of, sources_of, verdict_of
from sayso.embedding.failure import AssistantError, misuse, wrapped
from sayso.embedding.functions import call_aside
from sayso.events import Event, Failed, Final, Stamped
from sayso.pipeline import Pipeline
from sayso_agent.events import Approval, Result
from sayso_agent.trust import Verdict

T = TypeVar("T")

_MOST_NEWS = 1000


class _Session:
    """An open assistant. It lives on an event loop."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.loop = asyncio.get_running_loop()
        self._exchanges: list[Exchange] = []
        self._news: deque[Stamped] = deque(maxlen=_MOST_NEWS)
        self._has_news = asyncio.Event()
        with wrapped():
            self.pipeline = Pipeline(sources_of(choices), options_of(choices), "python", self._take, ask_user=self._ask)
        self.pipeline.on_new_conversation = self._note_conversation
        self._note_conversation()

    def begin(self, text: str, *, answers: bool = False) -> Exchange:
        self._exchanges.append(exchange := Exchange(partial(self.pipeline.ask, text, ()), answers=answers))
        exchange.outcome.add_done_callback(lambda _: self._exchanges.remove(exchange))
        while self._news:
            exchange.take(self._news.popleft())
        return exchange

    async def next_news(self) -> Event | None:
        """None once no teammate is working."""
        while not self._news and self.pipeline.team.shifts:
            self._has_news.clear()
            news = asyncio.create_task(self._has_news.wait())
            try:
                await asyncio.wait([news, *self.pipeline.team.shifts], return_when=asyncio.FIRST_COMPLETED)
            finally:
                news.cancel()
        return self._news.popleft().event if self._news else None

    def _note_conversation(self) -> None:
        self._choices.conversation = self.pipeline.conversation.id

    def _take(self, stamped: Stamped) -> None:
        """What belongs to no turn, such as an MCP server's failure, is given with the current turn or the next."""
        if stamped.is_public and not stamped.turn:
            running = next((exchange for exchange in self._exchanges if not exchange.outcome.done()), None)
            (running.take if running else self._news.append)(stamped)
            self._has_news.set()

    async def _ask(self, approval: Approval) -> Verdict:
        return verdict_of(await call_aside(decider(self._choices), approval))


class _Embedded(Choices):
    _session: _Session | None = None

    def cancel(self) -> None:
        """Ends the running turns, each with `Cancelled`. It may be called from any thread."""
        if session := self._session:
            session.loop.call_soon_threadsafe(session.pipeline.cancel)

    def _opened(self) -> _Session:
        if self._session is None:
            raise misuse("The assistant is not open.", "Use it within its `with` block.")
        return self._session

    async def _open(self) -> None:
        if self._session:
            raise misuse("The assistant is already open.", "Make another, or use this one within its `with` block.")
        self._session = _Session(self)

    async def _close(self) -> None:
        session, self._session = self._opened(), None
        await session.pipeline.close()


class AsyncAssistant(_Embedded):
    """`async with AsyncAssistant() as assistant: async for event in assistant.ask("…"): …`"""

    async def __aenter__(self) -> Self:
        await self._open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._close()

    async def ask(self, text: str) -> AsyncGenerator[Event, None]:
        """A turn's events, the last of which is `Result`, `Failed` or `Cancelled`. Leaving early cancels it."""
        exchange, event = self._opened().begin(text), None
        try:
            while not isinstance(event, Final):
                yield (event := (await exchange.next()).event)
        finally:
            exchange.outcome.cancel()

    async def answer(self, text: str) -> Result:
        """Only the turn's result. Raises `AssistantError` if it has none."""
        async with aclosing(self.ask(text)) as events:
            return _result([event async for event in events][-1])

    async def wait(self) -> AsyncGenerator[Event, None]:
        """The teammates' events, until none of them is working. Leaving the `with` block stops them."""
        while event := await self._opened().next_news():
            yield event


class Assistant(_Embedded):
    """`with Assistant() as assistant: for event in assistant.ask("…"): …`

    Its turns run on a thread of its own, so it also works where an event loop is already running, as in a notebook.
    """

    def __enter__(self) -> Self:
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=_run, args=[loop], name="sayso", daemon=True)
        thread.start()
        try:
            _wait(loop, self._open())
        except BaseException:
            loop.call_soon_threadsafe(loop.stop)
            raise
        self._thread = thread
        return self

    def __exit__(self, *_: object) -> None:
        loop = self._opened().loop
        try:
            _wait(loop, self._close())
        finally:
            loop.call_soon_threadsafe(loop.stop)
            self._thread.join()

    def ask(self, text: str) -> Generator[Event, None, None]:
        """A turn's events, the last of which is `Result`, `Failed` or `Cancelled`. Leaving early cancels it."""
        session, decide = self._opened(), decider(self)
        loop, event = session.loop, None
        # The callback runs on this thread, once the events before it have been read, so it may prompt or open a dialog.
        answers = not inspect.iscoroutinefunction(decide)
        exchange = _wait(loop, _soon(partial(session.begin, text, answers=answers)))
        try:
            while not isinstance(event, Final):
                yield (event := _wait(self._opened().loop, exchange.next()).event)
                if isinstance(event, Approval) and _wait(loop, _soon(partial(exchange.is_asking, event))):
                    loop.call_soon_threadsafe(exchange.answer, event.id, verdict_of(decide(event)))
        finally:
            if self._session is session:
                loop.call_soon_threadsafe(exchange.outcome.cancel)

    def answer(self, text: str) -> Result:
        """Only the turn's result. Raises `AssistantError` if it has none."""
        with closing(self.ask(text)) as events:
            return _result([*events][-1])

    def wait(self) -> Generator[Event, None, None]:
        """The teammates' events, until none of them is working. Leaving the `with` block stops them."""
        while event := _wait(self._opened().loop, self._opened().next_news()):
            yield event


def _result(final: Event) -> Result:
    if isinstance(final, Result):
        return final
    raise AssistantError(final if isinstance(final, Failed) else Failed("cancelled", "The request was cancelled.", ""))


def _run(loop: asyncio.AbstractEventLoop) -> None:
    with closing(loop):
        loop.run_forever()
        loop.run_until_complete(loop.shutdown_asyncgens())


def _wait(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl+C.


async def _soon(action: Callable[[], T]) -> T:
    return action()
