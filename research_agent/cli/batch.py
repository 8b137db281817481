"""`batch`: one task a line."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from research_agent.cli.options import agent_options
from research_agent.cli.output import json_option, note, say, say_json
from research_agent.cli.running import open_runner
from research_agent.text.plain import shorten

_ANSWER_CHARS = 2000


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
    from research_agent.app.batch import read_lines, run_batch

    rows: list[dict[str, Any]] = []
    statuses: Counter[str] = Counter()
    with open_runner(**flags) as runner:
        lines = read_lines(file, runner.settings.output_dir)
        runner.prepare()
        results = run_batch(runner, lines, jobs, again=again)
        with click.progressbar(results, len(lines), show_pos=True, file=sys.stderr) as progress:
            for line, result in progress:
                statuses[result.status] += 1
                answer = shorten(result.answer, _ANSWER_CHARS)  # `runs show` has it whole
                about = {"line": line.number, "task": line.task, "status": result.status, "run_id": result.run_id}
                rows.append(about | {"answer": answer, "files": result.files, "error": result.error})
    rows.sort(key=lambda row: row["line"])
    if as_json:
        say_json(rows)
    for row in () if as_json else rows:
        say(f"{row['line']}. [{row['status']}] {row['task']} ({row['run_id'] or 'not started'})")
        for detail in filter(None, [shorten(row["answer"], 200), ", ".join(row["files"]), row["error"]]):
            say(f"   {' '.join(detail.split())}")
    note(", ".join(f"{statuses[status]} {status}" for status in ("done", "partial", "failed")))
    return 0 if statuses["done"] == len(rows) else 1 if statuses["failed"] == len(rows) else 3
