"""The LINE webhook and the MCP server."""
