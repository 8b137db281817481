"""The `research-agent` command, and what every failure looks like."""

import contextlib
import gc
import importlib
import io
import os
import sys
import threading
from collections.abc import Sequence
from typing import Any

import click

from research_agent.cli.language import choose_language, translate_help
from research_agent.cli.output import note, say_json
from research_agent.errors import BudgetError, ToolError, UserError, exit_code_of
from research_agent.i18n import tr

COMMANDS = (
    "run",
    "research",
    "revise",
    "verify",
    "read",
    "weather",
    "pantry",
    "shopping",
    "remind",
    "chat",
    "tools",
    "runs",
    "batch",
    "serve",
    "doctor",
)
_EXIT_SECONDS = 2.0


class LazyGroup(click.Group):
    """Each command is `command` in the module of its name, which is imported only when needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"research_agent.cli.{cmd_name}").command
        return translate_help(command)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # click suggests only among the commands that are loaded
            raise click.NoSuchCommand(error.command_name, possibilities=COMMANDS, ctx=ctx) from None


@click.group("research-agent", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="research-agent")
def cli() -> None:
    """Looks things up and writes them down, in Japanese and English."""


def invoke(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    choose_language()
    try:
        status: Any = translate_help(cli).main(list(arguments), "research-agent", standalone_mode=False)
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        note(_without_keys(usage.getvalue().rstrip()))
        problem, status = _without_keys(error.format_message()), error.exit_code
    except (click.Abort, KeyboardInterrupt):
        problem, status = tr("Interrupted."), 130
        note(problem)
    except (UserError, ToolError, BudgetError) as error:
        problem, status = _without_keys(str(error)), exit_code_of(error)
        note(tr("Error: {problem}", problem=problem))
    except OSError as error:  # such as output to a full disk, or a current folder that is gone
        step = tr("Check the disk space, and the folder and its permissions.")
        problem, status = _without_keys(str(UserError(str(error), next_step=step))), 1
        note(tr("Error: {problem}", problem=problem))
    else:
        return status if isinstance(status, int) else 0
    if "--json" in arguments:
        from research_agent.types import Result

        is_a_run = arguments[0] in ("run", "research", "revise") or " ".join(arguments[:2]) in (
            "runs show",
            "runs resume",
        )
        failure: dict[str, Any] = {"status": "failed", "error": problem} | (
            {"claims": []} if arguments[0] == "verify" else {}
        )
        with contextlib.suppress(OSError):
            say_json(Result("failed", "", "", error=problem, exit_code=status) if is_a_run else failure)
    return int(status)


def main() -> None:
    gc.set_threshold(50_000)  # at the default of 700, collections take a fifth of the time spent importing
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a cp932 console has no emoji
    # Bytes that the locale could not decode arrive as lone surrogates, which nothing can store.
    status = invoke([argument.encode(errors="replace").decode() for argument in sys.argv[1:]])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except (OSError, ValueError):
            os._exit(status)  # Python would try again, and complain
    # Python waits for other people's threads, and one that hangs must not outlast --timeout or Ctrl-C.
    deadline = threading.Timer(_EXIT_SECONDS, os._exit, [status])
    deadline.daemon = True
    deadline.start()
    gc.freeze()  # a last collection of every imported module would only delay the exit
    sys.exit(status)


def _without_keys(text: str) -> str:
    from research_agent.settings import load_settings

    try:
        return load_settings().redact(text)
    except (UserError, OSError):
        return text
