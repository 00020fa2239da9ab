"""The questions that wait for their answers, and which of them a yes or a no is meant for."""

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
# "Run scout" and "OK, scout" need not be answers at all.
_OUTRIGHT = re.compile(r"\b(yes|yeah|yep|allow|approved?|go ahead|no|nope|deny|don['’]?t)\b", re.IGNORECASE)
_UNCLEAR = "It is not clear which question that answers, so nothing was allowed."


@dataclass
class _Waiting:
    approval: Approval
    since: float
    verdict: asyncio.Future[Verdict]
    needs_name: bool  # It is a teammate's, and may not be what the user has in mind.


class Questions:
    def __init__(self, *, are_prominent: bool = False) -> None:
        """Where questions `are_prominent`, as in a popup, a teammate's takes a bare yes until the user moves on."""
        self._are_prominent = are_prominent
        self._waiting: dict[str, _Waiting] = {}

    async def ask(self, approval: Approval) -> Verdict:
        if not approval.asker:
            self.move_on()
        needs_name = bool(approval.asker) and not self._are_prominent
        waiting = _Waiting(approval, time.perf_counter(), asyncio.get_running_loop().create_future(), needs_name)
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

    def move_on(self) -> None:
        """The user has turned to something else."""
        for waiting in self._waiting.values():
            waiting.needs_name = bool(waiting.approval.asker)

    @property
    def hold_up_a_turn(self) -> bool:
        return any(not waiting.approval.asker for waiting in self._waiting.values())

    def is_answer(self, text: str) -> bool:
        return bool(self._meant(text))

    def answer_in_words(self, text: str, begun: float, *, has_rival: bool = False) -> str:
        """Gives the reply. It `has_rival` if the model's last words were a question too."""
        [(waiting, allowed), *others] = self._meant(text)
        if has_rival and waiting.approval.asker and _decision(text) is not None:
            self.move_on()
            return f"{_UNCLEAR} {how_to_answer(waiting.approval)} Or answer me again."
        if others or waiting.since > begun:  # A yes that was begun before the question cannot be meant for it.
            return f"{_UNCLEAR} Please answer again."
        self.answer(waiting.approval.id, Verdict(allowed))
        return "Allowed." if allowed else "Denied."

    def reminder(self, text: str) -> str:
        """For a bare yes or no that answers nothing, while a teammate waits."""
        approval = next((each.approval for each in self._waiting.values() if each.needs_name), None)
        if approval is None or _decision(text) is None:
            return ""
        return f"{approval.asker} is still waiting for an answer. {how_to_answer(approval)}"

    def _meant(self, text: str) -> list[tuple[_Waiting, bool]]:
        if not self._waiting:
            return []
        if (bare := _decision(text)) is not None:
            return [(waiting, bare) for waiting in self._waiting.values() if not waiting.needs_name]
        named = ((waiting, _decision_for(waiting.approval.asker, text)) for waiting in self._waiting.values())
        return [(waiting, allowed) for waiting, allowed in named if allowed is not None]


def how_to_answer(approval: Approval) -> str:
    return f"Answer it with “yes, {approval.asker}” or “no, {approval.asker}”."


def _decision(text: str) -> bool | None:
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None


def _decision_for(asker: str, text: str) -> bool | None:
    name = r"[\s-]*".join(map(re.escape, asker.split("-")))
    rest, count = re.subn(rf"(?:\bto )?\b{name}\b", "", text, count=1, flags=re.IGNORECASE)
    return _decision(rest.strip(" ,.!")) if asker and count and _OUTRIGHT.search(rest) else None
