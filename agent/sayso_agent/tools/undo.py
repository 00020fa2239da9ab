"""Taking an action back."""

from sayso_agent.tools.tool import Context, Outcome, tool


@tool(journalled=False, learns="never")
def undo(context: Context, call: str = "") -> Outcome:
    """Undo what the latest request changed, or only the tool call with the id `call`."""
    return Outcome("\n".join(context.journal.undo(call)))
