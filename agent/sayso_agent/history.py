"""The entries of a conversation: an append-only log that belongs to no provider."""

from typing import Any

from msgspec import Struct

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
LARGEST_IMAGE = 3_700_000  # In base64 it must stay under 5 MB.


class Image(Struct, frozen=True):
    media_type: str
    data: str  # In base64.


class Attachment(Struct, frozen=True):
    """A file that came with a request: its text, or else an image."""

    name: str
    text: str = ""
    image: Image | None = None


class Asked(Struct, frozen=True, tag="asked"):
    text: str
    when: str  # As the model is told it. It is kept, so that the history reads the same on every request.
    attachments: list[Attachment] = []


class Prose(Struct, frozen=True, tag="prose"):
    text: str
    citations: list[dict[str, Any]] = []  # In the provider's form.


class Call(Struct, frozen=True, tag="call"):
    id: str
    name: str
    arguments: dict[str, Any]  # As the model sent them.


class Opaque(Struct, frozen=True, tag="opaque"):
    """A block that only its provider understands, such as thinking. It is sent back only within its own turn."""

    block: dict[str, Any]


class Replied(Struct, frozen=True, tag="replied"):
    parts: list[Prose | Call | Opaque]
    found: list[str] = []  # The addresses that the provider's own web search returned.

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Prose))

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]


class Returned(Struct, frozen=True, tag="returned"):
    call: str
    ok: bool
    text: str
    summary: str = ""
    images: list[Image] = []


class Closed(Struct, frozen=True, tag="closed"):
    """The assistant's line in a turn that the model did not end itself: a tool's words, or what went wrong."""

    text: str


Entry = Asked | Replied | Returned | Closed
