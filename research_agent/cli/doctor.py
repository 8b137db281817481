"""`doctor`: try each configured service."""

from typing import Any

import click

from research_agent.cli.options import tool_options
from research_agent.cli.output import json_option, say, say_json
from research_agent.i18n import tr

_MARKS = {"ok": "ok  ", "off": "off ", "failed": "FAIL"}


@click.command("doctor")
@click.option("--model", metavar="NAME", help="The model to look for.")
@tool_options
@json_option
def command(as_json: bool, **flags: Any) -> int:
    """Try each configured service, and say what to do next.

    Exits 1 if something that is set up does not work.
    """
    from research_agent.app.doctor import examine

    findings = examine(**flags)
    healthy = all(finding.status != "failed" for finding in findings)
    if as_json:
        say_json({"ok": healthy, "checks": findings})
    names = {
        "settings": tr("settings"),
        "data folder": tr("data folder"),
        "output folder": tr("output folder"),
        "model": tr("model"),
        "search": tr("search"),
        "JMA": tr("JMA"),
        "docs": tr("docs"),
        "tools": tr("tools"),
    }
    for finding in () if as_json else findings:
        say(f"{_MARKS[finding.status]}  {names.get(finding.name, finding.name)}: {finding.detail}")
        if finding.next_step:
            say("      " + tr("Next: {step}", step=finding.next_step))
    return 0 if healthy else 1
