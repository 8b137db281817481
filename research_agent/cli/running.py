"""What the commands that start a run share: the terminal as its watcher, and its result on screen."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.output import note, say, say_json
from research_agent.text.plain import language_of, printable

if TYPE_CHECKING:
    from research_agent.app.runner import Runner
    from research_agent.run.door import Watcher
    from research_agent.types import Result


@contextlib.contextmanager
def open_runner(**flags: Any) -> Iterator["Runner"]:
    from research_agent.app.runner import Runner
    from research_agent.app.services import Services
    from research_agent.settings import load_settings

    with contextlib.closing(Services(load_settings(**flags))) as services:
        yield Runner(services)


def terminal() -> "Watcher":
    from research_agent.run.door import Watcher

    def draft(text: str) -> None:
        click.secho(printable(text), nl=False, err=True, dim=True)

    def approve(question: str) -> bool:
        try:
            return sys.stdin.isatty() and click.confirm(printable(f"{question}\nAllow it?"), err=True)
        except click.Abort:
            raise KeyboardInterrupt from None

    return Watcher(note, draft if sys.stderr.isatty() else None, approve)


def show(start: Callable[[], "Result"], task: str, as_json: bool) -> int:
    """Run, print the result and its receipt, and return the exit status."""
    from research_agent.app.receipt import receipt
    from research_agent.app.runner import Interrupted

    try:
        result = start()
    except Interrupted as stop:
        result = stop.result
    if as_json:
        say_json(result)
    elif result.answer:
        say(result.answer)
    note(f"\n{receipt(result, language_of(task))}")
    if result.error:
        note(f"{'Error' if result.status == 'failed' else 'Stopped'}: {result.error}")
    if result.exit_code == 130 or "(--" in (result.error or ""):
        note(f"To go on: research-agent runs resume {result.run_id}")
    return result.exit_code
