"""The MCP session with a search server. Only this package imports `mcp` and `httpx`."""
