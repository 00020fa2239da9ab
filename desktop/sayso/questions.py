"""The questions that wait for their answers."""

import asyncio
import re
import time
from dataclasses import dataclass

from sayso_agent.events import Approval
from sayso_agent.trust import Verdict

PATIENCE_S = 300
_ASSENT = r"(yes|yeah|yep|sure|ok|okay|(allow|approve|do|run)( it| that)?|approved|go ahead|please)"
_YES = re.compile(rf"\W*(?!please\W*$){_ASSENT}([\s,.!]+{_ASSENT}){{0,3}}[.!\s]*", re.IGNORECASE)
_NO = re.compile(r"\W*(no|nope|deny( it)?|don['’]?t( do it)?)(\W+(thanks|thank you|don['’]?t))?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class _Waiting:
    approval: Approval
    since: float
    verdict: asyncio.Future[Verdict]


class Questions:
    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}

    async def ask(self, approval: Approval) -> Verdict:
        waiting = _Waiting(approval, time.perf_counter(), asyncio.get_running_loop().create_future())
        self._waiting[approval.id] = waiting
        try:
            return await asyncio.wait_for(waiting.verdict, PATIENCE_S)
        except TimeoutError:
            return Verdict(False)
        finally:
            del self._waiting[approval.id]

    def answer(self, id: str, verdict: Verdict) -> None:
        if (waiting := self._waiting.get(id)) and not waiting.verdict.done():
            waiting.verdict.set_result(verdict)

    def find(self, id: str) -> Approval | None:
        return waiting.approval if (waiting := self._waiting.get(id)) else None

    def refuse_all(self) -> None:
        for id in self._waiting:
            self.answer(id, Verdict(False))

    @property
    def are_waiting(self) -> bool:
        return bool(self._waiting)

    def is_answer(self, text: str) -> bool:
        return bool(self._waiting and (_YES.fullmatch(text) or _NO.fullmatch(text)))

    def answer_in_words(self, text: str, begun: float) -> str:
        """Gives the reply. A yes that was begun before the question was asked cannot be meant for it."""
        [(id, waiting), *others] = self._waiting.items()
        if others or waiting.since > begun:
            return "It is not clear which question that answers, so nothing was allowed. Please answer again."
        allowed = bool(_YES.fullmatch(text))
        self.answer(id, Verdict(allowed))
        return "Allowed." if allowed else "Denied."
