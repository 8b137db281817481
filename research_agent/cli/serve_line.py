"""`serve line`: the agent as a LINE bot."""

import contextlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click

from research_agent.cli.options import report_options, tool_options
from research_agent.cli.output import note
from research_agent.errors import SetupError
from research_agent.i18n import tr

_EXTRA = ("linebot", "waitress")


@click.command("line")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="The port to listen on.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--remind", type=click.DateTime(["%H:%M"]), metavar="HH:MM", help="Push the day's digest at this time.")
@tool_options
@click.option("--agent", type=click.Choice(("structured-chat", "react", "tools")), help="The agent style.")
@report_options
def command(port: int, host: str, remind: datetime | None, **flags: Any) -> None:
    """Answer LINE messages. The webhook is /callback.

    The bot has the pantry and weather bundles, unless these options give it more.
    """
    with line_extra():
        from research_agent.servers.line.serve import serve

    serve(host, port, flags, note, remind.time() if remind else None)


@contextlib.contextmanager
def line_extra() -> Iterator[None]:
    """Around an import that needs the `line` extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise SetupError(
            tr("The LINE bot's libraries are not installed."),
            next_step=tr('Run `pip install ".[line]"` in the checkout.'),
        ) from None
