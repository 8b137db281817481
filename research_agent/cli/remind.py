"""`research-agent remind`: the day's digest."""

import contextlib

import click

from research_agent.cli.output import json_option, note, say, say_json
from research_agent.cli.serve_line import line_extra
from research_agent.i18n import tr


@click.command("remind")
@click.option("--line", is_flag=True, help="Also push it to RESEARCH_AGENT_LINE_USERS, at most once a day.")
@json_option
def command(line: bool, as_json: bool) -> None:
    """Show food near its date, the shopping list and the weather at home. Needs no model."""
    from research_agent.app.remind import digest_of
    from research_agent.app.services import Services
    from research_agent.settings import load_settings

    with contextlib.closing(Services(load_settings())) as services:
        digest = digest_of(services)
    for problem in digest.problems:
        note(problem)
    if not as_json:
        say(digest.text)
    pushed = []
    if line:
        with line_extra():
            from research_agent.servers.line.reminding import Reminder

        pushed = Reminder(services.settings).push(digest)
        note(tr("Pushed to {chats}.", chats=", ".join(pushed)) if pushed else tr("It was already pushed today."))
    if as_json:
        say_json(vars(digest) | {"pushed": pushed})
