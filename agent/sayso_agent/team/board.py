"""The tasks of one workspace's team, and what each waits for."""

from typing import Literal

import msgspec

from sayso_agent.errors import ToolError
from sayso_agent.tools.replies import series
from sayso_agent.tools.tool import Scene

Status = Literal["pending", "in_progress", "completed", "cancelled"]

_FINISHED_SHOWN = 10


class Task(msgspec.Struct, frozen=True):
    id: int
    title: str
    detail: str
    status: Status
    owner: str
    assigned_in: str  # The conversation in which it was given its owner.
    after: str  # The ids of the tasks that come first, with spaces between.
    result: str
    offered: str  # The conversation that has been told that it is ready.

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "in_progress")


class Board:
    """As it was when this was made."""

    def __init__(self, scene: Scene) -> None:
        rows = scene.store.rows("SELECT * FROM tasks WHERE team = ? ORDER BY id", str(scene.surroundings.workspace))
        self.tasks = {row["id"]: msgspec.convert(dict(row), Task) for row in rows}

    def get(self, id: int) -> Task:
        if id not in self.tasks:
            raise ToolError(f"There is no task {id}.")
        return self.tasks[id]

    def before(self, task: Task) -> list[Task]:
        return [self.tasks[id] for id in map(int, task.after.split()) if id in self.tasks]

    def blockers(self, task: Task) -> list[Task]:
        """A cancelled task still blocks: what was to follow it may be unsafe without it."""
        return [each for each in self.before(task) if each.status != "completed"]

    def leads_to(self, task: Task, id: int) -> bool:
        """Whether the task is the one with this id, or waits for it at any remove."""
        ahead, seen = [task], {task.id}
        while ahead:
            ahead += (fresh := [each for each in self.before(ahead.pop()) if each.id not in seen])
            seen.update(each.id for each in fresh)
        return id in seen

    def open_for(self, owner: str) -> list[Task]:
        return [task for task in self.tasks.values() if task.owner == owner and task.is_open]

    def holding_up(self, owner: str) -> list[Task]:
        """What the owner must wait for. Nothing, if any task of theirs can be worked on."""
        blockers = [self.blockers(task) for task in self.open_for(owner)]
        return list(dict.fromkeys(task for each in blockers for task in each)) if all(blockers) else []

    def lines(self) -> list[str]:
        hidden = {task.id for task in [each for each in self.tasks.values() if not each.is_open][:-_FINISHED_SHOWN]}
        return [self.line(task) for task in self.tasks.values() if task.id not in hidden]

    def line(self, task: Task) -> str:
        blockers = self.blockers(task) if task.is_open else []
        status = f"waits for {numbers(blockers)}" if blockers else task.status.replace("_", " ")
        return f"Task {task.id}: {task.title} ({', '.join(filter(None, [task.owner, status]))})"

    def account(self, task: Task) -> str:
        """With what the tasks before it came to, which is how work is handed on."""
        results = [f"The result of task {each.id}: {each.result}" for each in [*self.before(task), task] if each.result]
        return "\n".join(filter(None, [self.line(task), task.detail, *results]))


def numbers(tasks: list[Task]) -> str:
    return f"task{'s' * (len(tasks) > 1)} {series([str(task.id) for task in tasks])}"
