"""Stands in for OpenAI, Azure OpenAI and a Whisper service."""

import email
import io
import wave
from dataclasses import dataclass

from tests.servers.loopback import LoopbackServer


@dataclass
class Upload:
    path: str
    headers: dict
    fields: dict
    seconds: float


class TranscriptionServer(LoopbackServer):
    """`fault` is a status, "drop", "silent" or "page"."""

    def __init__(self):
        self.text, self.fault, self.uploads = "Add oat milk to my shopping list.", None, []
        self.models = None  # If set, any other is a 404.

    def answer(self, exchange):
        if exchange.command != "POST":
            return exchange.reply(404)
        form = email.message_from_bytes(
            f"Content-Type: {exchange.headers['Content-Type']}\n\n".encode() + exchange.body
        )
        fields = {}
        for part in form.get_payload():
            fields.setdefault(part.get_param("name", header="Content-Disposition"), []).append(
                part.get_payload(decode=True)
            )
        with wave.open(io.BytesIO(fields.pop("file")[0])) as sound:
            seconds = sound.getnframes() / sound.getframerate()
        fields = {name: [value.decode() for value in values] for name, values in fields.items()}
        self.uploads.append(Upload(exchange.path, exchange.headers, fields, seconds))
        if self.fault == "silent":
            self.closing.wait()
        if self.fault in ("drop", "silent"):
            return exchange.drop()
        if self.fault == "page":
            return exchange.reply(200, b"<html>Please sign in</html>", {"Content-Type": "text/html"})
        if self.fault or (self.models and fields["model"][0] not in self.models):
            return exchange.reply(self.fault or 404, {"error": {"message": "No"}}, {"Retry-After": "60"})
        return exchange.reply(200, {"transcription" if exchange.path == "/transcribe/" else "text": self.text})
