"""Signs in to Azure as the user or the machine, in place of a key."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from azure.core.credentials import AccessToken, TokenCredential

_MARGIN_S = 660  # A token must outlast the longest request.


def default_credential() -> "TokenCredential":
    from azure.identity import DefaultAzureCredential

    return DefaultAzureCredential()


class KeptToken:
    """Keeps a token between requests: asking the Azure CLI for one takes a second each time."""

    def __init__(self, make_credential: Callable[[], "TokenCredential"]) -> None:
        self._make_credential = make_credential
        self._token: AccessToken | None = None

    def get_token(self, *scopes: str, **options: Any) -> "AccessToken":
        if self._token is None or self._token.expires_on < time.time() + _MARGIN_S:
            self._token = self._make_credential().get_token(*scopes, **options)
        return self._token
