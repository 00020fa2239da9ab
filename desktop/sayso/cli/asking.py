"""Puts a question to the user at a terminal."""

import sys

from sayso_agent.events import Approval
from sayso_agent.trust import Verdict


async def ask_user(approval: Approval) -> Verdict:
    """The question itself has been shown by now, as any event is."""
    if not sys.stdin.isatty():
        print("There is nobody to ask. To allow such calls in a script, add --approve yes.", file=sys.stderr)
        return Verdict(False)
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    for number, label in enumerate(approval.always, 1):
        print(f"  {number}: always allow {label}", file=sys.stderr)
    numbers = [str(number) for number in range(1, len(approval.always) + 1)]
    prompt: PromptSession[str] = PromptSession(output=create_output(sys.stderr), interrupt_exception=EOFError)
    try:
        answer = (await prompt.prompt_async(f"Allow? [{'/'.join(['y', 'N', *numbers])}] ")).strip().lower()
    except EOFError:
        answer = "no"
    return Verdict(True, numbers.index(answer)) if answer in numbers else Verdict(answer in ("y", "yes"))
