"""The MCP server: a thin layer over the actions, for review agents. It needs the extra `mcp`."""
