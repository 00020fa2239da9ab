"""A turn of the model in a conversation, in whichever role: the user's assistant, a teammate or the researcher."""

import asyncio
import platform
from collections.abc import Sequence
from contextlib import suppress

from sayso_agent.conversation import Conversation, Past
from sayso_agent.errors import AgentError
from sayso_agent.execution import Executor, Turn
from sayso_agent.fitting import can_fit, is_crowded
from sayso_agent.history import Entry
from sayso_agent.loop import Answer, converse
from sayso_agent.models.model import Request
from sayso_agent.role import Role
from sayso_agent.skills.shelf import LOAD_SKILL
from sayso_agent.store import StoreError
from sayso_agent.summaries import compact_or_drop, make_room
from sayso_agent.tools.notes import known_notes


async def take_turn(role: Role, entries: Sequence[Entry], turn: Turn, words: str, *, is_saved: bool = False) -> Answer:
    """`words` are the user's own, which can be leave to read the screen: never anything that a model wrote."""
    conversation = turn.conversation
    async with conversation.locked():
        past = conversation.past(without=turn.id)
        conversation.append(turn.id, *([] if is_saved else entries))
        try:
            return await _prompted(role, entries, past, Executor(role.scene, role.tools, words, turn))
        except asyncio.CancelledError:
            conversation.close_turn(turn.id, "[This request was cancelled.]")
            raise
        except AgentError as error:
            conversation.close_turn(turn.id, f"[This request failed: {error.message}]")
            raise


async def _prompted(role: Role, entries: Sequence[Entry], past: Past, executor: Executor) -> Answer:
    turn = executor.turn
    background = await _background(role, turn.conversation)
    request = _request(role, background, entries, past)
    if is_crowded(role.model(), request):
        request = _request(role, background, entries, await make_room(role.model(), past, turn, request))
    try:
        answer = await converse(role, request, executor)
    except AgentError as error:
        if error.code != "context_full":
            raise
        if not can_fit(role.model(), request):
            raise AgentError(error.code, error.message, "Shorten the request, or attach less.") from error
        # Not tried again unasked, since its first steps may have acted.
        await compact_or_drop(role.model(), turn.conversation.past(), turn)
        raise AgentError(error.code, error.message, "It has been summed up: ask again.", retryable=True) from error
    with suppress(StoreError):  # The request is answered.
        turn.conversation.mark_seen()
    return answer


def _request(role: Role, background: str, entries: Sequence[Entry], past: Past) -> Request:
    # What a model wrote is not put in a user's message, where its addresses would count as the user's own.
    known = [background, role.brief, past.summary and f"A summary of this conversation's earlier part:\n{past.summary}"]
    setting = f"The system is {platform.system()}, and the workspace is {role.scene.surroundings.workspace}."
    system = [f"{role.prompt}\n{setting}", "\n\n".join(filter(None, known))]
    return Request(system, entries, past.turns, [role.tools[name] for name in sorted(role.tools)], role.hosted)


async def _background(role: Role, conversation: Conversation) -> str:
    """The skills and the user's notes as they were when first needed, so that the prompt's start never changes."""
    if (text := conversation.background()) is None:
        skills = await role.skills.listing() if role.skills and LOAD_SKILL in role.tools else ""
        conversation.set_background(text := f"{skills}\n\n{known_notes(role.scene.store)}".strip())
    return text
