"""OpenAI's transcription API, and any server that imitates it."""

from functools import partial
from typing import TYPE_CHECKING, Any

from sayso_speech.audio import RATE, Samples, to_wav
from sayso_speech.hints import Hints
from sayso_speech.providers.provider import DEADLINE_S, refused, unreachable
from sayso_speech.providers.uploading import Uploader

if TYPE_CHECKING:
    import httpx2
    import openai

ADDRESS = "https://api.openai.com/v1"
_MODEL = "gpt-transcribe"
_COMPATIBLE_MODEL = "whisper-1"  # The name that other servers answer to.
_KEYWORDS = 100
_SHORT_S = 5


class OpenAi(Uploader):
    name = "openai"
    label = "OpenAI"
    _settings = "OPENAI_API_KEY and OPENAI_BASE_URL"

    def __init__(self, key: str, address: str = ADDRESS, model: str = "", patience_s: float = DEADLINE_S) -> None:
        super().__init__(address, patience_s)
        self._key = key
        self._models = [model] if model else [_MODEL] if address == ADDRESS else [_MODEL, _COMPATIBLE_MODEL]

    def _sdk_client(self, http: "httpx2.AsyncClient") -> "openai.AsyncOpenAI":
        import openai

        return openai.AsyncOpenAI(api_key=self._key, base_url=self._address, http_client=http, max_retries=0)

    def _headers(self, client: "openai.AsyncOpenAI") -> dict[str, Any]:
        return {}

    def _load(self) -> "httpx2.AsyncClient":
        http = super()._load()
        client = self._sdk_client(http)
        self._create = partial(client.audio.transcriptions.create, extra_headers=self._headers(client))
        return http

    async def _upload(self, http: "httpx2.AsyncClient", clip: Samples, hints: Hints, before: str) -> str:
        import openai

        model = self._models[0]
        options = _hint_options(model, hints, before, len(clip) / RATE)
        try:
            reply = await self._create(file=("speech.wav", to_wav(clip)), model=model, **options)
        except openai.APIStatusError as error:
            if error.status_code in (400, 404, 422) and len(self._models) > 1:
                del self._models[0]
                return await self._upload(http, clip, hints, before)
            raise refused(self.label, error.status_code, self._settings) from error
        except (openai.APIError, ValueError) as error:
            raise unreachable(self.label, self._settings) from error
        text = getattr(reply, "text", None)
        if not isinstance(text, str):  # Such as the sign-in page of a hotel's network.
            raise unreachable(self.label, self._settings)
        return text


def _hint_options(model: str, hints: Hints, before: str, seconds: float) -> dict[str, Any]:
    codes = hints.language_codes
    options: dict[str, Any]
    if model.startswith(_MODEL):
        options = {
            "languages": codes,
            "keywords": list(hints.vocabulary[:_KEYWORDS]),
            "prompt": before[-200:],
        }
    else:
        # Older models translate into a language that they are told, so they are told only where they guess badly.
        language = codes[0] if len(codes) == 1 and seconds < _SHORT_S else ""
        options = {"language": language, "prompt": hints.prompt_after(before)}
    return {name: value for name, value in options.items() if value}
