"""`chat`: a conversation in the terminal."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.options import agent_options, session_option
from research_agent.cli.output import note
from research_agent.cli.running import open_runner, show, terminal
from research_agent.errors import UserError

if TYPE_CHECKING:
    from research_agent.settings import Settings

_GOODBYES = ("exit", "quit", "/exit", "/quit", "終了")


@click.command("chat")
@agent_options
@session_option
def command(session: str | None, **flags: Any) -> None:
    """Talk with the agent. Ctrl-C stops a task, and Ctrl-D leaves."""
    session = session or f"chat-{os.urandom(3).hex()}"
    with open_runner(**flags) as runner:
        runner.prepare()
        note(f"Ctrl-D or `exit` leaves; `--session {session}` comes back to this conversation.")
        for line in _typed_lines(runner.settings) if sys.stdin.isatty() else sys.stdin:
            if line.strip().lower() in _GOODBYES:
                break
            try:
                if line.strip():
                    show(functools.partial(runner.run, line, terminal(), session=session), line, as_json=False)
            except UserError as error:
                note(f"Error: {error}")


def _typed_lines(settings: "Settings") -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import FileHistory

    class KeylessHistory(FileHistory):
        def store_string(self, string: str) -> None:
            with contextlib.suppress(OSError):  # the conversation matters more than its history
                super().store_string(settings.redact(string))

    editor: PromptSession[str] = PromptSession(history=KeylessHistory(Path(settings.home, "chat-history")))
    while True:
        try:
            yield editor.prompt("\n> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
