"""The shell."""

import sys
from typing import Annotated

from msgspec import Meta

from sayso_agent.processes import run_program
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import Context, Filled, Outcome, tool
from sayso_agent.trust import Question, Rule

_SHELL = ["powershell", "-NoProfile", "-NonInteractive", "-Command"] if sys.platform == "win32" else ["bash", "-c"]


def _ask(context: Context, command: str, **_: object) -> Question:
    workspace = context.surroundings.workspace
    # The very same command in the very same folder, so nothing can be chained to it.
    rule = Rule(f"bash\0{workspace}\0{command}", f"running `{command}` in {workspace}")
    return Question(f"Run this command in {workspace}?", command, [rule])


@tool(question=_ask, learns="never")
async def bash(context: Context, command: Filled, timeout_s: Annotated[float, Meta(gt=0, le=3600)] = 120) -> Outcome:
    """Run a command in the workspace: in bash, or in PowerShell on Windows. It gets no input. The user is asked."""
    surroundings = context.surroundings
    surroundings.workspace.mkdir(parents=True, exist_ok=True)
    done = await run_program([*_SHELL, command], surroundings.environment, timeout_s, surroundings.workspace)
    ending = {None: f"was stopped after {timeout_s:g} s", 0: ""}.get(done.status, f"failed with status {done.status}")
    text = f"{done.output.rstrip()}\n[It {ending}.]".lstrip() if ending else done.output
    summary = (
        f"Ran {clipped(command, 200)}{ending and f', which {ending}'}\n{clipped(done.output.rstrip(), 400)}".strip()
    )
    return Outcome(text, ok=done.status == 0, final=False, summary=summary)
