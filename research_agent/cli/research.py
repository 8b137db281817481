"""`research`: a cited report."""

from typing import Any, get_args

import click

from research_agent.cli.options import report_options
from research_agent.cli.output import json_option
from research_agent.cli.running import open_runner, show, terminal
from research_agent.reports.request import ReportRequest
from research_agent.types import Depth


@click.command("research")
@click.argument("question")
@click.option("--depth", type=click.Choice(get_args(Depth)), default="standard", show_default=True)
@click.option("-o", "--output", metavar="FILE", help="Save as .txt, .md, .json, .docx or .html in the output folder.")
@report_options
@json_option
def command(question: str, depth: Depth, output: str | None, as_json: bool, **flags: Any) -> int:
    """Write a report in which every citation is checked."""
    with open_runner(**flags) as runner:
        return show(
            lambda: runner.research(ReportRequest(question, depth=depth), terminal(), output), question, as_json
        )
