"""The options that several commands share. Each is named as its setting."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from research_agent.choices import EFFORTS, STYLES

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _switch(*names: str, help: str) -> Callable[[Any], Any]:
    """A flag that is None unless given, so that it does not hide the config file's value."""
    return click.option(*names, is_flag=True, default=None, help=help)


def _complete_bundles(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from research_agent.tools.bundles import BUNDLES

    chosen, comma, last = typed.rpartition(",")
    return [chosen + comma + name for name in BUNDLES if name.startswith(last)]


budget_options = _together(
    click.option("--max-steps", type=int, metavar="N", help="Most model replies in the agent's loop.  [default: 20]"),
    click.option("--timeout", type=float, metavar="SECONDS", help="Time limit of the run.  [default: 600]"),
    click.option("--max-cost", type=float, metavar="USD", help="Cost limit.  [default: 1, where the price is known]"),
)
report_options = _together(
    click.option(
        "--model", metavar="NAME", help="The model, or PROVIDER:NAME as in ollama:qwen3.  [default: gpt-6-luna]"
    ),
    _switch("--no-model", help="Quote from the sources instead of asking a model."),
    click.option("--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="How long the model reasons."),
    click.option("--context-tokens", type=int, metavar="N", help="The context size of a small model."),
    click.option("--docs", multiple=True, type=click.Path(), help="Use this file or folder in place of the web."),
    _switch("--web", help="Use the web as well as --docs."),
    click.option("--output-dir", type=click.Path(file_okay=False), help="Where files go.  [default: outputs]"),
    budget_options,
)
tool_options = _together(
    click.option("--tools", metavar="A,B", shell_complete=_complete_bundles, help="Bundles; see the `tools` command."),
    click.option("--tools-dir", multiple=True, type=click.Path(), help="Load your own Python tools from this folder."),
    click.option("--mcp", multiple=True, metavar="COMMAND_OR_URL", help="Use this MCP server's tools."),
)
agent_options = _together(
    tool_options,
    click.option("--agent", type=click.Choice(STYLES), help="The agent style.  [default: structured-chat]"),
    _switch("--yes", "-y", help="Approve whatever would be asked."),
    report_options,
)
session_option = click.option("--session", metavar="NAME", help="Carry on the conversation of this name.")
