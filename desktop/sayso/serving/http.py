"""The HTTP server, on the loopback address only."""

import os
import socket
from functools import partial

import uvicorn
from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.routing import Route

from sayso.errors import SaysoError
from sayso.pipeline import Pipeline
from sayso.serving.activity import take_activity
from sayso.serving.guard import Guard
from sayso.serving.mcp import mcp_server

_LARGEST_BODY = 1024 * 1024


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        message = f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise SaysoError("port_unavailable", message, "Choose another with --port.") from error
    # asyncio does not set this for a socket that it is handed, and each reply would then wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(pipeline: Pipeline, listener: socket.socket, token: str) -> None:
    """Until it is told to end."""
    app = mcp_server(pipeline).streamable_http_app(
        custom_starlette_routes=[Route("/api/messages", partial(take_activity, pipeline), methods=["POST"])],
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # The guard sees to it.
    )
    guarded = Guard(RequestBodyLimitMiddleware(app, _LARGEST_BODY), token, listener.getsockname()[1])
    config = uvicorn.Config(guarded, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
    await _Server(config, pipeline).serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, pipeline: Pipeline) -> None:
        super().__init__(config)
        self._pipeline = pipeline

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._pipeline.cancel()  # First, so that those who wait are told.
        await super().shutdown(sockets)
