"""`fff-tui-server`: the picker's sources as tools for MCP clients."""
