"""Sets teammates to work in this process, and stops them.

Only the lead, within a turn of the user's, renews an allowance, and nothing wakes the lead. So whatever teammates
tell each other, their work comes to an end.
"""

import asyncio
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from sayso_agent.conversation import DELEGATED, Conversation, new_id
from sayso_agent.errors import AgentError, ToolError
from sayso_agent.events import TeammateNews, TeammateState
from sayso_agent.locks import Locks
from sayso_agent.role import Role
from sayso_agent.store import StoreError
from sayso_agent.team import mail
from sayso_agent.team.board import Board, numbers
from sayso_agent.team.roster import BUSY, INTERRUPTED, LEAD, Roster, Teammate
from sayso_agent.team.shift import Host, Limits, Shift
from sayso_agent.tools.tool import Context, Scene

if TYPE_CHECKING:
    from sayso_agent.agent import Agent

_LEADS_OWN = ("teammate_spawn", "teammate_shutdown", "ask_researcher", "keep_answer", "undo", "routine_")

_log = logging.getLogger(__name__)


class Team:
    def __init__(self, lead: Callable[[], "Agent"], host: Host) -> None:
        """`lead` gives the agent as it now is, since its model and its settings may change."""
        self._lead, self.host = lead, host
        self.shifts: dict[asyncio.Task[None], Shift] = {}

    @property
    def roster(self) -> Roster:
        return Roster(self._lead().scene)

    async def role(self, scene: Scene) -> Role:
        """The lead's, for another to take a part of."""
        scene = Scene(scene.store, scene.surroundings)
        return replace(await self._lead().role(), scene=scene, model=lambda: self._lead().model)

    def spawn(self, context: Context, name: str, role: str, brief: str) -> str:
        """Gives the reply."""
        roster = Roster(context)
        if (namesake := roster.find(name)) and namesake.state in BUSY:
            raise ToolError(f"{name} is already at work. Send it a message, or choose another name.")
        self._check_room(roster)
        tools = [each for each in [*context.tools, *self._lead().toolbox.hosted] if not each.startswith(_LEADS_OWN)]
        (conversation := Conversation(context.store, DELEGATED)).touch()
        roster.add(name, role, brief, " ".join(tools), conversation.id)
        self._renew(context, name)
        reply = f"Started {name} ({role})."
        # Names are used again, and what an old namesake left undone is no part of the new job.
        if stale := [task for task in Board(context).open_for(name) if task.assigned_in != context.conversation.id]:
            for task in stale:
                context.store.rows("UPDATE tasks SET owner = '' WHERE id = ?", task.id)
            reply += f" It was not given {numbers(stale)}, from another conversation."
        if blockers := Board(context).holding_up(name):
            self._set(roster, name, "waiting", waiting := f"It waits for {numbers(blockers)}.")
            reply += f" {waiting}"
        else:
            self._start(roster, name)
        self.stir(roster)
        return reply

    def send(self, context: Context, to: str, text: str) -> None:
        roster = Roster(context)
        sender = roster.speaker(context.conversation.id)
        if to == sender:
            raise ToolError("That message is to yourself.")
        if sender != LEAD:
            if (me := roster.named(sender)).sent >= (most := self._limits.messages):
                raise ToolError(f"You have sent your {most} messages. Finish with what you have.")
            roster.count(sender, sent=1)
            if to == LEAD:
                return mail.post(roster, sender, LEAD, me.lead, text)
        mate = roster.named(to)
        # That process may have been given rights that this one was not.
        if mate.run and all(shift.mate.run != mate.run for shift in self.shifts.values()):
            raise ToolError(f"{to} is working in another Sayso process. Write to it from there, or stop it first.")
        if sender == LEAD:
            if mate.state not in BUSY:
                self._check_room(roster)
                roster.change(to, state="waiting", run="")
            self._renew(context, to)
        elif mate.state in ("stopped", "failed"):
            raise ToolError(f"{to} has {mate.state}, and only the lead can set it to work again.")
        mail.post(roster, sender, to, mate.conversation, text)
        return self.stir(roster)

    def stir(self, roster: Roster, turn: str = "") -> None:
        """Tells owners of the tasks that have become ready, and wakes those who have something to read.

        `turn` is the user's that caused it, if any: to take that back stops those whom it woke.
        """
        store = roster.scene.store
        with store.transaction():
            board, mates = Board(roster.scene), roster.all()
            room = self._limits.teammates - sum(mate.state == "working" for mate in mates)
            for mate in (mate for mate in mates if mate.state in (*BUSY, "idle")):
                for task in board.open_for(mate.name):
                    if task.status == "pending" and task.offered != mate.conversation and not board.blockers(task):
                        store.rows("UPDATE tasks SET offered = ? WHERE id = ?", mate.conversation, task.id)
                        mail.post(roster, "tasks", mate.name, mate.conversation, f"Ready: {board.account(task)}")
                has_mail = bool(mail.unread(store, mate.conversation))
                if mate.state != "working" and has_mail and room > 0:
                    room -= 1
                    roster.change(mate.name, turn=turn or mate.turn)
                    self._start(roster, mate.name)
                elif mate.state == "waiting" and not (has_mail or board.holding_up(mate.name)):
                    self._set(roster, mate.name, "stopped", "It has no task left to wait for.")

    def stop(self, roster: Roster, mates: Iterable[Teammate], why: str = "It was told to stop.") -> list[str]:
        """Gives the names of those who were at work, here or in another process."""
        busy = [mate for mate in mates if mate.state in BUSY]
        for task, shift in self.shifts.items():  # First, so that a full disk cannot keep one at work.
            if any(shift.mate.run == mate.run for mate in busy):
                task.cancel()
        for mate in busy:
            self._set(roster, mate.name, "stopped", why)
        return [mate.name for mate in busy]

    def stop_here(self, why: str = "It was told to stop.") -> list[str]:
        """Only those who are working in this process."""
        shifts = [shift for shift in self.shifts.values() if shift.is_wanted]
        return [name for shift in shifts for name in self.stop(shift.roster, [shift.mate], why)]

    async def forget(self, roster: Roster, mate: Teammate) -> None:
        """With its conversation and its inbox."""
        self.stop(roster, [mate])
        # It would write its conversation back as it ends.
        async with Conversation(roster.scene.store, DELEGATED, mate.conversation).locked():
            roster.forget(mate.name)
        if mate.state not in BUSY:
            self.host.announce(TeammateNews(mate.name, "stopped"))

    def call_off(self, turn: str) -> list[str]:
        """Stops those whom a cancelled, misheard or undone turn set to work, and gives their names."""
        roster = self.roster
        mates = [mate for mate in roster.all() if mate.turn == turn]
        stopped = self.stop(roster, mates, "Its request was taken back.")
        for mate in mates:  # Or it would obey them when it was next woken.
            mail.withdraw(roster.scene.store, mate.conversation)
        return stopped

    def call_roll(self) -> None:
        """For a view that has just opened: who is still waiting, and, once, whose work was cut short."""
        for mate in (roster := self.roster).all():
            if mate.state == "waiting":
                self.host.announce(TeammateNews(mate.name, mate.state, mate.text))
            elif mate.state == "stopped" and mate.text == INTERRUPTED:
                self._set(roster, mate.name, "stopped", f"{INTERRUPTED} Ask for it to carry on.")

    async def at_rest(self) -> None:
        while self.shifts:
            await asyncio.wait(list(self.shifts))

    async def close(self) -> None:
        self.stop_here(INTERRUPTED)
        await self.at_rest()

    @property
    def _limits(self) -> Limits:
        return self._lead().config.limits

    def _check_room(self, roster: Roster) -> None:
        if sum(mate.state in BUSY for mate in roster.all()) >= (most := self._limits.teammates):
            raise ToolError(f"No more than {most} teammates may be at work. Wait for one, or stop one.")

    def _renew(self, context: Context, name: str) -> None:
        Roster(context).change(name, lead=context.conversation.id, turn=context.turn.id, steps=0, tokens=0, sent=0)

    def _set(self, roster: Roster, name: str, state: TeammateState, text: str = "", run: str = "") -> None:
        roster.change(name, state=state, text=text, run=run)
        self.host.announce(TeammateNews(name, state, text))

    def _start(self, roster: Roster, name: str) -> None:
        """Within a transaction, so that no two processes wake one teammate."""
        release = Locks(roster.scene.store.path).take(run := new_id())
        assert release is not None
        self._set(roster, name, "working", run=run)
        shift = Shift(self, roster, roster.named(name), self._limits)
        self.shifts[task := asyncio.create_task(self._see_through(shift))] = shift
        task.add_done_callback(lambda _: (self.shifts.pop(task), release()))

    async def _see_through(self, shift: Shift) -> None:
        state: TeammateState = "idle"
        try:
            report = await shift.work()
        except AgentError as error:
            state, report = "failed", f"{error.message} {error.remedy}".strip()
        except Exception as error:
            _log.exception("A teammate failed")
            state, report = "failed", f"Sayso hit a fault ({type(error).__name__})."
        try:
            self._wind_up(shift, state, report)
        except StoreError as error:  # The user still hears of it, and has its report.
            self.host.announce(TeammateNews(shift.mate.name, "failed", f"{report or ''}\n\n{error.message}".strip()))

    def _wind_up(self, shift: Shift, state: TeammateState, report: str | None) -> None:
        roster, name = shift.roster, shift.mate.name
        with roster.scene.store.transaction():
            if report is None or not shift.is_wanted:
                self.host.announce(TeammateNews(name, "stopped", "It was stopped from elsewhere."))
                return
            board = Board(roster.scene)
            if state == "idle" and (blockers := board.holding_up(name)):
                state, news = "waiting", f"It waits for {numbers(blockers)}."
            else:
                # A task that became ready during its last step is not left undone: it is woken for that at once.
                is_over = state == "failed" or not mail.unread(roster.scene.store, shift.mate.conversation)
                undone = board.open_for(name) if is_over else []
                remark = f"\n\nLeft undone: {numbers(undone)}." if undone else ""
                news = report = (report.strip() or "It has finished.") + remark
            if report.strip():
                mail.post(roster, name, LEAD, roster.named(name).lead, report)
            self._set(roster, name, state, news)
            self.stir(roster)
