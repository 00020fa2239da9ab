"""A transcription model deployed on Azure OpenAI."""

import re
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from sayso_speech.providers.openai import OpenAi
from sayso_speech.providers.provider import DEADLINE_S

if TYPE_CHECKING:
    import httpx2
    import openai

_API_VERSION = "2025-04-01-preview"


class AzureOpenAi(OpenAi):
    name = "azure-openai"
    label = "Azure OpenAI"
    _settings = "AZURE_OPENAI_API_KEY, AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_DEPLOYMENT_NAME"

    def __init__(self, key: str, endpoint: str, deployment: str = "", patience_s: float = DEADLINE_S) -> None:
        # The portal shows a deployment's whole address, and people paste that. It may well be a chat model's,
        # or end in /translations; only the resource is taken from those parts.
        url = urlsplit(endpoint)
        base = re.split(r"/openai(?:/|$)", url.path)[0].rstrip("/")
        pasted = re.search(r"/deployments/([^/]+)/audio/", url.path)
        self._api_version = parse_qs(url.query).get("api-version", [_API_VERSION])[0] if pasted else _API_VERSION
        model = deployment or (pasted[1] if pasted else "whisper")
        super().__init__(key, f"{url.scheme}://{url.netloc}{base}", model, patience_s)

    def _sdk_client(self, http: "httpx2.AsyncClient") -> "openai.AsyncOpenAI":
        import openai

        return openai.AsyncAzureOpenAI(
            api_key=self._key,
            azure_endpoint=self._address,
            azure_deployment=self._models[0],
            api_version=self._api_version,
            http_client=http,
            max_retries=0,
        )

    def _headers(self, client: "openai.AsyncOpenAI") -> dict[str, Any]:
        """The SDK adds OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, which are another service's."""
        import openai

        own = {"accept", "content-type", "user-agent", "api-key"}
        return {name: openai.omit for name in client.default_headers if name.lower() not in own}
