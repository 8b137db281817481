"""`run`: the agent does a task."""

from typing import Any

import click

from research_agent.cli.options import agent_options, session_option
from research_agent.cli.output import json_option
from research_agent.cli.running import open_runner, show, terminal


@click.command("run")
@click.argument("task")
@agent_options
@session_option
@json_option
def command(task: str, session: str | None, as_json: bool, **flags: Any) -> int:
    """Do a task, such as "北海道の名産品を調べてresult.txtに保存"."""
    with open_runner(**flags) as runner:
        return show(lambda: runner.run(task, terminal(), session=session), task, as_json)
