"""What the commands that start a run share: the terminal as its watcher, and its result on screen."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.output import note, say, say_json
from research_agent.i18n import tr
from research_agent.text.plain import language_of, printable, squash

if TYPE_CHECKING:
    from research_agent.app.runner import Runner
    from research_agent.runs.run import Watcher
    from research_agent.types import Result


@contextlib.contextmanager
def open_runner(**flags: Any) -> Iterator["Runner"]:
    from research_agent.app.runner import Runner
    from research_agent.app.services import Services
    from research_agent.settings import load_settings

    with contextlib.closing(Services(load_settings(**flags))) as services:
        yield Runner(services)


def tell(progress: str) -> None:
    """Progress that nobody reads any more, as after `| head`, does not end the work."""
    with contextlib.suppress(OSError):
        note(progress)


def status_name(status: str) -> str:
    names = {
        "done": tr("done"),
        "partial": tr("partial"),
        "failed": tr("failed"),
        "running": tr("running"),
        "interrupted": tr("interrupted"),
        "undone": tr("undone"),
    }
    return names.get(status, status)


def terminal() -> "Watcher":
    from research_agent.runs.run import Watcher

    can_ask = bool(sys.stdin and sys.stdin.isatty())

    def draft(text: str) -> None:
        with contextlib.suppress(OSError):
            click.secho(printable(text), nl=False, err=True, dim=True)

    def approve(question: str) -> bool:
        if not can_ask:
            return False
        click.echo(printable(f"{question}\n{tr('Allow it? [y/N]')} "), nl=False, err=True)
        return squash(sys.stdin.readline()) in ("y", "yes", "はい")

    return Watcher(tell, draft if sys.stderr.isatty() else None, approve, can_ask)


def show(start: Callable[[], "Result"], task: str, as_json: bool, *, brief: bool = False) -> int:
    """Run, print the result and its receipt, and return the exit status."""
    from research_agent.app.runner import Interrupted
    from research_agent.runs.receipt import receipt

    try:
        result = start()
    except Interrupted as stop:
        result = stop.result
    try:
        if as_json:
            say_json(result)
        elif result.answer:
            say(result.answer)
    finally:
        if _needs_a_receipt(result, brief):
            has_words = any(map(str.isalpha, task))  # a bare "2" is in no language
            tell(f"\n{receipt(result, language_of(task if has_words else result.answer))}")
    if result.error:
        is_failure = result.status == "failed"
        tell(
            tr("Error: {problem}", problem=result.error) if is_failure else tr("Stopped: {reason}", reason=result.error)
        )
    if result.can_resume:
        tell(tr("To go on: research-agent runs resume {id}", id=result.run_id))
    return result.exit_code


def _needs_a_receipt(result: "Result", brief: bool) -> bool:
    """With no model, a question back did nothing, and a `brief` answer is code's own and lists its changes."""
    if result.usage.model_calls or result.files or result.claims or result.skipped:
        return True
    asks_back = result.exit_code == 2 and not result.pantry_changes
    return not (asks_back or (brief and not result.error))
