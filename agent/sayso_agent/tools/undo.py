"""Taking an action back."""

from sayso_agent.errors import ToolError
from sayso_agent.tools.replies import series
from sayso_agent.tools.tool import Commit, Context, Outcome, tool


@tool(journalled=False, learns="never")
async def undo(context: Context, call: str = "") -> Commit:
    """Undo what the latest request changed, or only the tool call with the id `call`."""
    turn, team = call or context.journal.latest_turn(), context.turn.team
    # Before the commit, since they are to stop even if their work cannot be taken back.
    stopped = team.call_off(turn) if team and turn else []
    news = [f"Stopped {series(stopped)}."] if stopped else []

    def take_back() -> Outcome:
        try:
            return Outcome("\n".join([*news, *context.journal.undo(turn)]))
        except ToolError as error:
            raise ToolError(" ".join([*news, str(error)])) from error

    return take_back
