"""A request as it enters the conversation."""

from collections.abc import Sequence
from datetime import datetime

from sayso_agent.errors import AgentError
from sayso_agent.history import Asked, Attachment

LONGEST_REQUEST = 200_000


def asked_now(text: str, attachments: Sequence[Attachment] = ()) -> Asked:
    if not (text.strip() or attachments):
        raise AgentError("empty_request", "The request is empty.", "Say or type what you want.")
    if len(text) > LONGEST_REQUEST:
        message = f"The request has {len(text):,} characters, and the limit is {LONGEST_REQUEST:,}."
        raise AgentError("request_too_long", message, "Shorten it.")
    # A terminal in another encoding hands over bytes that are not text, which could be neither saved nor sent.
    text = text.strip().encode(errors="replace").decode()
    return Asked(text, datetime.now().astimezone().strftime("%A %Y-%m-%d %H:%M %Z"), list(attachments))
