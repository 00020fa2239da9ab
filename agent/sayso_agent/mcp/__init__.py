"""The MCP client. The SDK is slow to import, so that waits until a server starts."""
