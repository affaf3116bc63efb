"""The MCP server: a thin face on the tracker, for review agents. It needs the extra `mcp`."""
