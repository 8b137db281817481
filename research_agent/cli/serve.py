"""`serve`: the agent behind a LINE bot, or its tools for an MCP client."""

from typing import Any

import click

from research_agent.cli.options import report_options
from research_agent.cli.serve_line import command as serve_line


@click.group("serve")
def command() -> None:
    """Serve a LINE bot or an MCP client."""


command.add_command(serve_line)


@command.command("mcp")
@report_options
def serve_mcp(**flags: Any) -> None:
    """Offer research, verify, read, weather and the pantry over stdio."""
    from research_agent.tools.outside.mcp_target import require_sdk

    require_sdk()
    from research_agent.servers.mcp import serve

    serve(flags)
