"""`batch`: one task a line."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.options import agent_options
from research_agent.cli.output import json_option, note, say, say_json
from research_agent.cli.running import open_runner, status_name, tell
from research_agent.i18n import tr
from research_agent.text.plain import shorten

if TYPE_CHECKING:
    from research_agent.app.batch import Line
    from research_agent.settings import Settings
    from research_agent.types import Result

_ANSWER_CHARS = 2000
_SHARED_FILES = 10


@click.command("batch")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(1, 64), default=4, show_default=True, help="Tasks at a time.")
@click.option("--again", is_flag=True, help="Do finished tasks again too.")
@agent_options
@json_option
def command(file: Path, jobs: int, again: bool, as_json: bool, **flags: Any) -> int:
    """Do a file of tasks, one a line. Running it again does only what is left.

    Budgets hold for each task. Nothing is asked: a call that needs approval needs --yes.
    """
    from research_agent.app.batch import Batch, read_lines

    rows: list[dict[str, Any]] = []
    interrupted = False
    with open_runner(**flags) as runner:
        lines = read_lines(file, runner.settings.output_dir)
        runner.prepare()
        batch = Batch(runner, lines, again=again)
        for name, numbers in list(batch.shared.items())[:_SHARED_FILES]:
            listed = shorten(", ".join(map(str, numbers)), 60)
            note(
                tr(
                    "Lines {numbers} all name {name}, so they run in order. A save replaces what is there.",
                    numbers=listed,
                    name=name,
                )
            )
        try:
            with click.progressbar(length=len(lines), show_pos=True, file=sys.stderr) as progress:
                for line, result in batch.run(jobs):
                    rows.append(_row(line, result, runner.settings))
                    progress.update(1)
                    if not sys.stderr.isatty():
                        ended = tr("line {n}: {status}", n=line.number, status=status_name(result.status))
                        tell(f"{len(rows)}/{len(lines)} {ended}")
        except KeyboardInterrupt:
            interrupted = True
            rows += [_row(line, result, runner.settings) for line, result in batch.stop()]
    rows.sort(key=lambda row: row["line"])
    say_json(rows) if as_json else _print(rows)
    statuses = Counter(row["status"] for row in rows)
    counts = {each: statuses[each] for each in ("done", "partial", "failed")}
    note(tr("{done} done, {partial} partial, {failed} failed", **counts))
    if interrupted:
        note(tr("Interrupted, with {n} not started. The same command goes on from here.", n=len(lines) - len(rows)))
        return 130
    return 0 if statuses["done"] == len(rows) else 1 if statuses["failed"] == len(rows) else 3


def _row(line: "Line", result: "Result", settings: "Settings") -> dict[str, Any]:
    return {
        "line": line.number,
        "task": settings.redact(line.task),
        "status": result.status,
        "run_id": result.run_id,
        "answer": shorten(result.answer, _ANSWER_CHARS),  # `runs show` has it whole
        "files": result.files,
        "cost_usd": result.usage.cost_usd,
        "error": result.error,
    }


def _print(rows: list[dict[str, Any]]) -> None:
    for row in rows:
        run = row["run_id"] or tr("not started")
        say(f"{row['line']}. [{status_name(row['status'])}] {shorten(row['task'], 200)} ({run})")
        for detail in filter(None, [shorten(row["answer"], 200), ", ".join(row["files"]), row["error"]]):
            say(f"   {' '.join(detail.split())}")
