"""`revise`: change a saved report."""

from typing import Any

import click

from research_agent.cli.options import report_options
from research_agent.cli.output import json_option
from research_agent.cli.running import open_runner, show, terminal


@click.command("revise")
@click.argument("report", type=click.Path(dir_okay=False))
@click.argument("instruction")
@click.option("-o", "--output", metavar="FILE", help="Save under this name in the output folder, not in place.")
@report_options
@json_option
def command(report: str, instruction: str, output: str | None, as_json: bool, **flags: Any) -> int:
    """Change a saved report, and check it again.

    It works from the evidence kept with the report's run, and keeps what you wrote by hand. `runs undo` takes it back.
    """
    with open_runner(**flags) as runner:
        return show(lambda: runner.revise(report, instruction, terminal(), output), instruction, as_json)
