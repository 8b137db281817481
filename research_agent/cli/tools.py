"""`tools`: what the agent can use, and what each bundle still needs."""

from typing import Any

import click

from research_agent.cli.options import tool_options
from research_agent.cli.output import json_option, say, say_json, table
from research_agent.i18n import tr
from research_agent.text.plain import shorten

_DESCRIPTION_CHARS = 70


@click.command("tools")
@tool_options
@json_option
def command(as_json: bool, **flags: Any) -> None:
    """List the bundles, their tools and what each still needs."""
    from research_agent.app.listing import list_bundles
    from research_agent.settings import load_settings

    bundles = list_bundles(load_settings(**flags))
    if as_json:
        say_json(bundles)
        return
    rows: list[tuple[str, ...]] = []
    for bundle in bundles:
        lines = [(tool.name, tool.effect, shorten(tool.description, _DESCRIPTION_CHARS)) for tool in bundle.tools]
        lines += [("", "", tr("Needs: {need}", need=need)) for need in bundle.needs]
        label = shorten(bundle.name, 40) + (" *" if bundle.chosen else "")
        rows += [("" if n else label, *line) for n, line in enumerate(lines or [("", "", "")])]
    say(table((tr("Bundle"), tr("Tool"), tr("Effect"), tr("Description")), rows))
    say("\n" + tr("* is in use. Choose with --tools A,B; add with --tools langchain:NAME, --tools-dir or --mcp."))
