"""A Whisper service on another machine: a multipart `file` in, `{"transcription": "..."}` out."""

from typing import TYPE_CHECKING

import msgspec

from sayso_speech.audio import Samples, to_wav
from sayso_speech.hints import Hints
from sayso_speech.providers.provider import DEADLINE_S, refused, unreachable
from sayso_speech.providers.uploading import Uploader

if TYPE_CHECKING:
    import httpx2

_SETTINGS = "SAYSO_WHISPER_URL"


class _Reply(msgspec.Struct):
    transcription: str


class WhisperService(Uploader):
    name = "whisper-service"
    label = "Whisper service"

    def __init__(self, address: str, patience_s: float = DEADLINE_S) -> None:
        super().__init__(address.rstrip("/").removesuffix("/transcribe"), patience_s)

    async def _upload(self, http: "httpx2.AsyncClient", clip: Samples, hints: Hints, before: str) -> str:
        import httpx2

        try:
            response = await http.post(
                f"{self._address}/transcribe/",
                files={"file": ("speech.wav", to_wav(clip), "audio/wav")},
                data={"prompt": hints.prompt_after(before), "languages": ",".join(hints.language_codes)},
            )
            if not response.is_success:
                raise refused(self.label, response.status_code, _SETTINGS)
            return msgspec.json.decode(response.content, type=_Reply).transcription
        except (httpx2.HTTPError, msgspec.DecodeError) as error:
            raise unreachable(self.label, _SETTINGS) from error
