"""A small MCP server that holds state. With a port it speaks HTTP, and wants a bearer token."""

import os
import sys
import time

import uvicorn
from mcp.server import MCPServer
from starlette.responses import Response

server, calls = MCPServer("counter", log_level="ERROR"), []


@server.tool(name="count.up")
def count() -> str:
    """Counts its calls."""
    calls.append(None)
    return f"{len(calls)} in {os.getpid()}"


@server.tool()
def hang() -> str:
    time.sleep(3)
    return "Late"


for number in range(int(os.environ.get("EXTRA_TOOLS", 0))):
    server.add_tool(count, name=f"extra_{number}")

if len(sys.argv) == 1:
    server.run()
else:
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        is_known = scope["type"] != "http" or (b"authorization", b"Bearer dummy-token") in scope["headers"]
        await (app if is_known else Response(status_code=401))(scope, receive, send)

    uvicorn.run(guarded, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
