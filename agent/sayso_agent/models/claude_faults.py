"""What goes wrong with a request to Claude, in words for the user."""

from typing import TYPE_CHECKING

from sayso_agent.errors import AgentError

if TYPE_CHECKING:
    import anthropic

_AGAIN = "Try again in a moment."
_AFRESH = "Start a new conversation with /new or --new."

STOPS = {
    None: ("model_interrupted", "Claude's reply broke off.", _AGAIN, True),
    "schema_enforcement_failed": ("model_interrupted", "Claude's reply was malformed.", _AGAIN, True),
    "max_tokens": (
        "reply_too_long",
        "Claude's reply hit its length limit.",
        "Ask for less at a time.",
        False,
    ),
    "refusal": ("model_refused", "Claude declined this request.", "Put it another way.", False),
    "model_context_window_exceeded": ("context_full", "The conversation is too long.", _AFRESH, False),
}


def no_key() -> AgentError:
    return AgentError(
        "no_model_key",
        "That request needs Claude, and there is no key for it.",
        "Run `sayso key set`, or set ANTHROPIC_API_KEY.",
    )


def stopped(reason: str | None) -> AgentError:
    code, message, remedy, retryable = STOPS.get(reason, STOPS[None])
    return AgentError(code, message, remedy, retryable=retryable)


def unreachable(*, timed_out: bool) -> AgentError:
    if timed_out:
        return AgentError("timeout", "Claude did not answer in time.", _AGAIN, retryable=True)
    remedy = "Check the network, and ANTHROPIC_BASE_URL if it is set."
    return AgentError("model_unreachable", "Claude could not be reached.", remedy, retryable=True)


def rejected(error: "anthropic.APIStatusError", model: str, key: str) -> AgentError:
    body = error.body.get("error") if isinstance(error.body, dict) else None
    details = body if isinstance(body, dict) else {}
    said = str(details.get("message") or f"error {error.status_code}").replace(key, "(the key)")
    status = error.status_code
    if status == 401:
        remedy = "Store a valid one with `sayso key set`, or mend ANTHROPIC_API_KEY."
        return AgentError("model_key_rejected", "Claude rejected the API key.", remedy)
    if status == 404:
        remedy = "Choose sonnet, opus or haiku with -m or SAYSO_MODEL, and check ANTHROPIC_BASE_URL if it is set."
        return AgentError("unknown_model", f"There is no model named {model}.", remedy)
    if status == 413 or "prompt is too long" in said:
        return stopped("model_context_window_exceeded")
    if status == 429 or details.get("type") == "rate_limit_error":
        return AgentError("model_rate_limited", f"Claude is over its rate limit: {said}", _AGAIN, retryable=True)
    # A fault in mid-stream arrives with the status of the stream, which is 200.
    if status >= 500 or status in (200, 408, 409):
        return AgentError("model_unavailable", f"Claude is unavailable: {said}", _AGAIN, retryable=True)
    remedy = "Check the account's credit and limits in the Claude Console, or start a new conversation."
    return AgentError("model_rejected", f"Claude rejected the request: {said}", remedy)
