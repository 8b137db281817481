"""`research`: a cited report."""

from typing import Any, BinaryIO, get_args

import click

from research_agent.choices import Depth
from research_agent.cli.options import report_options
from research_agent.cli.output import json_option
from research_agent.cli.running import open_runner, show, terminal
from research_agent.errors import ToolError

_OWN_OPTIONS = ("depth", "language", "length", "reader", "sites", "exclude_sites", "since", "plan_only")


@click.command("research")
@click.argument("question")
@click.option("--depth", type=click.Choice(get_args(Depth)), default="standard", show_default=True)
@click.option(
    "-o", "--output", metavar="FILE", help="Save as .txt, .md, .html, .docx, .json, .xlsx or .csv in the output folder."
)
@click.option("--language", metavar="CODE", help="Write in ja or en.  [default: as the question asks]")
@click.option("--length", type=int, metavar="CHARACTERS", help="How long the text may be.")
@click.option("--reader", metavar="TEXT", help="Who will read it, and what for.")
@click.option("--site", "sites", multiple=True, metavar="HOST", help="Read only this site and its subdomains.")
@click.option("--exclude-site", "exclude_sites", multiple=True, metavar="HOST", help="Never read this site.")
@click.option("--since", metavar="DATE", help="Leave out sources that are dated earlier.")
@click.option("--plan-only", is_flag=True, help="Print the outline and stop.")
@click.option("--outline", type=click.File("rb"), metavar="FILE", help="Its Markdown headings become the sections.")
@report_options
@json_option
def command(question: str, output: str | None, outline: BinaryIO | None, as_json: bool, **flags: Any) -> int:
    """Write a report in which every citation is checked."""
    from research_agent.reports.options import MAX_OUTLINE_CHARS, report_request
    from research_agent.text.plain import decode

    options = {name: flags.pop(name) for name in _OWN_OPTIONS}
    try:
        markdown = decode(outline.read(5 * MAX_OUTLINE_CHARS)) if outline else None
        request = report_request(question, outline=markdown, **options)
    except ToolError as error:
        raise click.UsageError(str(error)) from None
    with open_runner(**flags) as runner:
        return show(lambda: runner.research(request, terminal(), output), question, as_json)
