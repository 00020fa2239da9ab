"""Microsoft's Activity protocol. Replies are returned inline, so Sayso never calls an activity's `serviceUrl`."""

import json

from microsoft_agents.activity import Activity, ActivityTypes, ExpectedReplies
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from sayso.caller import Caller
from sayso.pipeline import Pipeline
from sayso.serving.guard import refusal
from sayso.serving.host import final_words

_WELCOME = "Hello, I am Sayso. Ask me anything, or try “add oat milk to my shopping list”."


async def take_activity(pipeline: Pipeline, request: Request) -> Response:
    try:
        activity = Activity.model_validate_json(await request.body())
        activity.service_url = activity.service_url or str(request.base_url)  # The library makes no reply without one.
        # Before the turn: a client whose request had been carried out, and then refused, would send it again.
        text, reply = activity.remove_recipient_mention(), activity.create_reply()
    except (ValueError, TypeError) as error:
        return refusal(400, "bad_message", f"That is not an activity: {_fault(error)}.", "Send one as JSON.")
    if activity.type == ActivityTypes.installation_update and activity.action in ("add", "add-upgrade"):
        reply.text = _WELCOME
    elif activity.type == ActivityTypes.message:
        if not (activity.conversation and activity.conversation.id):
            return refusal(400, "bad_message", "The message belongs to no conversation.", "Give it `conversation.id`.")
        caller = Caller(lambda _: None, conversation=_conversation(activity))
        reply.text = final_words(await pipeline.ask(text, caller=caller))
    replies = ExpectedReplies(activities=[reply] if reply.text else [])
    return JSONResponse(replies.model_dump(mode="json", by_alias=True, exclude_none=True))


def _fault(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return "a field is empty, or a mention has neither text nor a name"
    first = error.errors()[0]
    return first["msg"] + "".join(f" ({part})" for part in first["loc"][-1:])


def _conversation(activity: Activity) -> str:
    """An id is unique only within its channel and tenant."""
    return f"activity:{json.dumps([activity.channel_id, activity.conversation.tenant_id, activity.conversation.id])}"
