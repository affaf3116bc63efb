"""What the commands do, one file for each. The CLI, the MCP server and the Python API call these."""
