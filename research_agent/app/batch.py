"""Many tasks in one process. Each line is a run with a ticket, so a second pass does only what is left."""

import hashlib
import queue
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from research_agent.app.runner import Runner
from research_agent.errors import ToolError, UserError
from research_agent.run.door import Watcher
from research_agent.text.plain import decode
from research_agent.threads import background
from research_agent.types import Result

MAX_FILE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Line:
    number: int
    task: str
    ticket: str


def read_lines(path: Path, output_dir: Path) -> list[Line]:
    """The tasks of a file. A ticket goes by the task's words, so lines can be added and moved between passes."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over {MAX_FILE_BYTES // 2**20} MB.", next_step="Split it.")
        text = decode(path.read_bytes())
    except (OSError, ToolError) as error:
        raise UserError(f"Cannot read {path}: {error}", next_step="Give a text file with one task a line.") from error
    seen: Counter[str] = Counter()
    lines, place = [], (str(path.resolve()), str(output_dir.resolve()))
    for number, line in enumerate(text.splitlines(), 1):
        if (task := line.strip().strip("\ufeff")) and not task.startswith("#"):
            seen[task] += 1
            lines.append(
                Line(number, task, "batch-" + hashlib.sha256(repr((place, task, seen[task])).encode()).hexdigest())
            )
    return lines


def run_batch(runner: Runner, lines: list[Line], jobs: int, *, again: bool) -> Iterator[tuple[Line, Result]]:
    """Each line with its result, as they finish."""
    waiting: queue.SimpleQueue[Line] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[Line, Result]] = queue.SimpleQueue()
    stopped = threading.Event()
    for line in lines:
        waiting.put(line)

    def work() -> None:
        while not stopped.is_set():
            line = waiting.get_nowait()  # raises when none is left, which ends this worker
            finished.put((line, _run_line(runner, line, again)))

    for _ in range(min(jobs, len(lines))):
        background(work)
    try:
        for _ in lines:
            yield finished.get()
    finally:
        stopped.set()


def _run_line(runner: Runner, line: Line, again: bool) -> Result:
    try:
        journal = runner.services.journal()
        earlier = journal.by_ticket(line.ticket)
        if earlier and (again or earlier.status == "undone" or _is_dead_end(runner, earlier.id, earlier.status)):
            journal.release_ticket(line.ticket)
        return runner.run(line.task, Watcher(), ticket=line.ticket)
    except Exception as error:  # whatever it is, the other lines go on
        problem = str(error) if isinstance(error, UserError) else repr(error)
        return Result("failed", "", "", error=runner.settings.redact(problem), exit_code=1)


def _is_dead_end(runner: Runner, run_id: str, status: str) -> bool:
    """A run whose every step finished would only replay to the same failure; if it changed nothing, start afresh."""
    from research_agent.app.results import result_of

    journal = runner.services.journal()
    if status not in ("failed", "partial") or not all(step.finished for step in journal.steps(run_id)):
        return False
    result = result_of(runner.services, journal.find(run_id))
    return not (
        result.files or result.pantry_changes or runner.services.outside_tools() or "(--" in (result.error or "")
    )
