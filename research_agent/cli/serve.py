"""`serve`: the agent behind a LINE bot, or its tools for an MCP client."""

import importlib
from typing import Any

import click

from research_agent.cli.options import report_options
from research_agent.cli.running import open_runner


class _Servers(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["line", "mcp"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "line":
            line: click.Command = importlib.import_module("research_agent.cli.serve_line").command
            return line
        return super().get_command(ctx, cmd_name)


@click.group("serve", cls=_Servers)
def command() -> None:
    """Serve a LINE bot or an MCP client."""


@command.command("mcp")
@report_options
def serve_mcp(**flags: Any) -> None:
    """Offer research, verify, read, weather and the pantry over stdio."""
    from research_agent.servers.mcp import BUNDLES, serve

    with open_runner(**flags, tools=BUNDLES) as runner:
        serve(runner)
