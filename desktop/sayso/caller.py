"""Another program's side of a turn."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from sayso.events import Final, Publish, Stamped
from sayso.questions import Questions
from sayso_agent.events import Approval
from sayso_agent.trust import Approver, Verdict


@dataclass(frozen=True)
class Caller:
    """Whoever is told of one turn's events, and is asked its questions while it runs.

    One who names a `conversation` is a guest, who shares the pipeline with others and is kept to that conversation.
    """

    watch: Publish
    ask_user: Approver | None = None
    conversation: str = ""


class Exchange:
    """One turn, for a program to read event by event."""

    def __init__(
        self, start: Callable[[Caller], asyncio.Future[Final]], conversation: str = "", *, answers: bool = False
    ) -> None:
        """If the reader `answers`, each question waits for `answer`."""
        self._events: asyncio.Queue[Stamped] = asyncio.Queue()
        self._questions = Questions()
        self.outcome = start(Caller(self.take, self._questions.ask if answers else None, conversation))

    def take(self, stamped: Stamped) -> None:
        if stamped.is_public:
            self._events.put_nowait(stamped)

    async def next(self) -> Stamped:
        return await self._events.get()

    def is_asking(self, approval: Approval) -> bool:
        """False if the question has been answered by other means, such as `--approve`, or has lapsed."""
        return self._questions.find(approval.id) is not None

    def answer(self, id: str, verdict: Verdict) -> None:
        self._questions.answer(id, verdict)
