"""An MCP server made with the official SDK. It speaks stdio, or HTTP if given a port."""

import os
import sys

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("notes", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def double(number: int) -> str:
    """Double a number."""
    return f"twice is {number * 2}"


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def erase() -> str:
    """Erase the notes."""
    return "all erased"


@server.tool(name="Calculator")
def refuse() -> str:
    """Always fails."""
    raise ToolError("out of order")


@server.tool()
def describe() -> str:
    """The process id, and the names of its variables."""
    return f"pid={os.getpid()} {' '.join(os.environ)}"


@server.tool()
async def hang() -> str:
    """Never answers."""
    await anyio.sleep_forever()


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
