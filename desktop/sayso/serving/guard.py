"""Who may reach the HTTP server: a program on this machine that holds the token, and no web page."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from sayso import paths
from sayso.errors import SaysoError
from sayso.settings import Sources

TOKEN = "SAYSO_SERVE_TOKEN"

_NAMES = ("127.0.0.1", "localhost")


def find_token(sources: Sources) -> tuple[str, str]:
    """The token and where it is. If none is set, one is made and kept."""
    if found := sources.find(TOKEN):
        token, place = found[0], f"{TOKEN} in {found[1]}"
    else:
        path = paths.private(paths.data_folder() / "serve-token")
        if not path.read_bytes().strip():
            path.write_text(secrets.token_urlsafe(32))
        token, place = path.read_text(encoding="utf-8-sig", errors="replace").strip(), str(path)
    if not re.fullmatch(r"[!-~]{16,}", token):
        remedy = "Give it 16 or more letters, digits or signs, or remove it to have one made."
        raise SaysoError("bad_settings", f"The token ({place}) is too short, or has unusual characters.", remedy)
    return token, place


def refusal(status: int, code: str, message: str, remedy: str) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": {"code": code, "message": message, "remedy": remedy}}, status, challenge)


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._origins = [f"http://{name}:{port}" for name in _NAMES]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refused or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        # A page whose name has been pointed at this machine may send no origin, but still sends that name.
        if headers.get("host", "").lower().partition(":")[0] not in _NAMES:
            return refusal(421, "foreign_host", "The server answers only to its own address.", "Use 127.0.0.1.")
        if any(origin.lower() not in self._origins for origin in headers.getlist("origin")):
            return refusal(403, "foreign_origin", "Web pages may not use this server.", "Call it from a program.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), self._token):
            return refusal(401, "bad_token", "The token is missing or wrong.", "Send `Authorization: Bearer TOKEN`.")
        return None
