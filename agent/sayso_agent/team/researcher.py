"""The researcher: a conversation of its own, with tools that only read, which is gone once it has answered."""

from dataclasses import replace

from msgspec import structs

from sayso_agent.consulting import take_turn
from sayso_agent.conversation import DELEGATED, Conversation, new_id
from sayso_agent.errors import AgentError, ToolError
from sayso_agent.events import AgentEvent, Text, Thinking, ToolResult
from sayso_agent.execution import Turn
from sayso_agent.loop import Answer
from sayso_agent.prompt import RESEARCHER_PROMPT
from sayso_agent.role import Role
from sayso_agent.team.briefing import opening

_NOT_ITS_OWN = ("ask_researcher", "keep_answer", "message_read")


async def research(parent: Role, question: str, within: Turn) -> Answer:
    """Its calls and questions are part of the turn that it works `within`. Its prose is not."""

    def emit(event: AgentEvent) -> None:
        if isinstance(event, ToolResult) and event.ok:  # Without a summary, it would be shown as the answer.
            within.emit(structs.replace(event, summary=event.summary or event.text.partition("\n")[0] or event.name))
        elif not isinstance(event, Text | Thinking):
            within.emit(event)

    tools = {name: tool for name, tool in parent.tools.items() if tool.reads_only and name not in _NOT_ITS_OWN}
    role = replace(parent, prompt=RESEARCHER_PROMPT, tools=tools, brief=f"The question:\n{question}")
    turn = replace(within, id=new_id(), conversation=Conversation(parent.scene.store, DELEGATED), emit=emit)
    try:
        return await take_turn(role, [opening(question, within.conversation)], turn, "")
    except AgentError as error:
        raise ToolError(f"The researcher failed: {error.message}") from error
    finally:
        turn.conversation.delete()
