"""The tools for the team's tasks."""

from sayso_agent.errors import ToolError
from sayso_agent.team.board import Board, Status, Task, numbers
from sayso_agent.team.roster import LEAD, Roster
from sayso_agent.tools.naming import spelled
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Context, Filled, Outcome, tool


@tool(learns="never")
def task_create(
    context: Context, title: Filled, detail: str = "", owner: str = "", after: list[int] | None = None
) -> Outcome:
    """Add a task for the teammates; the user's own to-dos go on a list. Its `owner`, who may be spawned later, is
    set to work once the tasks that it comes `after` are completed."""
    id = context.changes.insert(
        "tasks",
        team=Roster(context).team,
        title=" ".join(title.split()),
        detail=detail,
        owner=spelled(owner),
        assigned_in=context.conversation.id,
        after=_order(Board(context), 0, after or []),
    )
    return _changed(context, id)


@tool(learns="never")
def task_update(
    context: Context,
    id: int,
    status: Status | None = None,
    result: str | None = None,
    owner: str = "",
    after: list[int] | None = None,
) -> Outcome:
    """Change a task of the team's. Its `result` is handed to the tasks that come after it."""
    board, speaker = Board(context), Roster(context).speaker(context.conversation.id)
    task = board.get(id)
    if speaker != LEAD:
        _check_right(task, speaker, reorders=after is not None and set(after) != set(map(int, task.after.split())))
        owner = owner or speaker * bool(status and not task.owner)  # To start a task that is nobody's is to claim it.
    order = None if after is None else _order(board, id, after)
    given = {"status": status, "result": result, "after": order}
    given |= {"owner": spelled(owner), "assigned_in": context.conversation.id} if owner else {}
    given["offered"] = "" if status == "pending" and speaker == LEAD else None
    context.changes.update("tasks", id, **{name: value for name, value in given.items() if value is not None})
    board = Board(context)
    if status in ("in_progress", "completed") and (blockers := board.blockers(board.get(id))):
        raise ToolError(f"Task {id} must wait for {numbers(blockers)}. Its owner is told when it is ready.")
    return _changed(context, id)


@tool(reads_only=True)
def task_list(context: Context) -> Outcome:
    """Show the team's tasks."""
    return Outcome(clipped("\n".join(Board(context).lines())) or "The team has no tasks.")


@tool(reads_only=True, learns="never")
def task_get(context: Context, id: int) -> Outcome:
    """Show one of the team's tasks in full, with the results of those before it."""
    board = Board(context)
    return Outcome(clipped(board.account(board.get(id))))


def _check_right(task: Task, speaker: str, *, reorders: bool) -> None:
    if task.owner not in ("", speaker):
        raise ToolError(f"Task {task.id} is {task.owner}'s.")
    if task.status == "cancelled":
        raise ToolError(f"Task {task.id} has been cancelled.")
    if reorders:
        raise ToolError("Only the lead can change what a task waits for.")


def _order(board: Board, id: int, after: list[int]) -> str:
    for earlier in after:
        if board.leads_to(board.get(earlier), id):
            raise ToolError(f"Task {id} cannot come after task {earlier}, since it would then wait for itself.")
    return " ".join(map(str, sorted(set(after))))


def _changed(context: Context, id: int) -> Outcome:
    if team := context.turn.team:
        roster = Roster(context)
        team.stir(roster, context.turn.id if roster.speaker(context.conversation.id) == LEAD else "")
    board = Board(context)
    return Outcome(board.line(board.get(id)))
