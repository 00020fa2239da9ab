"""What goes wrong with a request to a model, in words for the user."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sayso_agent.errors import AgentError

Stop = Literal["broken", "malformed", "too_long", "refused", "context_full"]

_AGAIN = "Try again in a moment."
_AFRESH = "Start a new conversation with /new or --new."
_STOPS: dict[Stop, tuple[str, str, str]] = {
    "broken": ("model_interrupted", "{}'s reply broke off.", _AGAIN),
    "malformed": ("model_interrupted", "{}'s reply was malformed.", _AGAIN),
    "too_long": ("reply_too_long", "{}'s reply hit its length limit.", "Ask for less at a time."),
    "refused": ("model_refused", "{} declined this request.", "Put it another way."),
    "context_full": ("context_full", "The conversation is too long for {}.", _AFRESH),
}
_FULL = re.compile(r"prompt is too long|context.(length|size|window)|maximum context", re.IGNORECASE)
_CONTEXT = re.compile(r"context (?:length|size|window) (?:is |of |\()(?:only )?(\d{4,8})\b|> (\d{4,8}) maximum")
_LONGEST_QUOTE = 400
_SHORTEST_SECRET = 7  # A stand-in such as "x" or "ollama" would be found in ordinary words.


class Stopped(Exception):
    """A reply is not whole, so none of it may be acted on."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Rejected(Exception):
    """The service answered with an error. One in mid-stream has the status of the stream, which is 200."""

    def __init__(self, status: int, body: object, headers: Mapping[str, str] | None = None) -> None:
        details = body.get("error", body) if isinstance(body, dict) else body
        fields = details if isinstance(details, dict) else {"message": details}
        said = str(fields.get("message") or fields.get("detail") or "").strip()
        self.status = status
        self.said = said if said and not said.startswith("<") else f"error {status}"
        self.kind = f"{fields.get('type')} {fields.get('code')} {fields.get('param')}"
        stated = _CONTEXT.search(said)
        self.context_tokens = int(stated[stated.lastindex or 0]) if stated else 0
        self.retry_after_s = _retry_after_s(headers or {})


def _retry_after_s(headers: Mapping[str, str]) -> float:
    """The headers that the SDKs would heed, if their own slow retries were on."""
    if headers.get("x-should-retry") == "false":
        return math.inf
    for name, unit_s in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit_s
    return 0


@dataclass(frozen=True)
class Faults:
    """One service's errors. The fields after its name are remedies."""

    service: str
    give_key: str
    mend_key: str
    mend_address: str
    choose_model: str
    mend_request: str

    def no_key(self) -> AgentError:
        message = f"That request needs {self.service}, and there is no key for it."
        return AgentError("no_model_key", message, self.give_key)

    def stopped(self, stop: Stop) -> AgentError:
        code, message, remedy = _STOPS[stop]
        return AgentError(code, message.format(self.service), remedy, retryable=code == "model_interrupted")

    def unreachable(self, *, timed_out: bool) -> AgentError:
        if timed_out:
            return AgentError("timeout", f"{self.service} did not answer in time.", _AGAIN, retryable=True)
        message = f"{self.service} could not be reached."
        return AgentError("model_unreachable", message, self.mend_address, retryable=True)

    def rejected(self, error: Rejected, model: str, key: str) -> AgentError:
        said = error.said.replace(key, "(the key)") if len(key) >= _SHORTEST_SECRET else error.said
        said, status, service = " ".join(said.split())[:_LONGEST_QUOTE], error.status, self.service
        if status == 401:
            rejected = AgentError("model_key_rejected", f"{service} rejected the API key.", self.mend_key)
            return rejected if key else self.no_key()
        if status == 404 or "model_not_found" in error.kind:
            return AgentError("unknown_model", f"{service} has no model named {model}: {said}", self.choose_model)
        if 300 <= status < 400:
            return AgentError("model_unreachable", f"{service} has moved to another address.", self.mend_address)
        if status == 413 or _FULL.search(f"{error.said} {error.kind}"):
            return AgentError("context_full", f"The conversation is too long for {service}: {said}", _AFRESH)
        if "insufficient_quota" not in error.kind:
            if status == 429 or "rate_limit" in error.kind:
                message = f"{service} is over its rate limit: {said}"
                return AgentError("model_rate_limited", message, _AGAIN, retryable=True)
            if status >= 500 or status in (200, 408, 409):
                return AgentError("model_unavailable", f"{service} is unavailable: {said}", _AGAIN, retryable=True)
        return AgentError("model_rejected", f"{service} rejected the request: {said}", self.mend_request)
