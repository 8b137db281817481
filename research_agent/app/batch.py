"""Many tasks in one process. Each line is a run with a ticket, so a second pass does only what is left."""

import hashlib
import queue
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from research_agent.app.kept_settings import has_same_means
from research_agent.app.results import result_of
from research_agent.app.runner import Runner
from research_agent.errors import SetupError, ToolError, UserError
from research_agent.runs.journal import RunEntry
from research_agent.runs.run import Watcher
from research_agent.task import MAX_TASK_CHARS, read_task
from research_agent.text.plain import decode
from research_agent.threads import background
from research_agent.types import Result

MAX_FILE_BYTES = 20 * 2**20
_STOP_SECONDS = 3.0
_APPENDS = re.compile(r"追記|追加|\b(?:append|add)\b", re.IGNORECASE)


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
    if not lines:
        raise SetupError(
            f"{path} has no tasks.", next_step="Write one task a line; a line that starts with # is skipped."
        )
    return lines


class Batch:
    """`replaced` names each file that several lines save to, with their numbers; the last one's text will stay."""

    def __init__(self, runner: Runner, lines: list[Line], *, again: bool) -> None:
        self._runner, self._again, self._left = runner, again, len(lines)
        self._chains, self.replaced = _chained(lines)
        self._finished: queue.SimpleQueue[tuple[Line, Result]] = queue.SimpleQueue()
        self._going: set[Line] = set()
        self._stopped = False

    def run(self, jobs: int) -> Iterator[tuple[Line, Result]]:
        """Each line with its result, as they finish."""
        self._chains.reverse()
        for _ in range(min(jobs, len(self._chains))):
            background(self._work)
        for _ in range(self._left):
            yield self._finished.get()

    def stop(self) -> Iterator[tuple[Line, Result]]:
        """Start nothing more, interrupt what is under way, and give the results that `run` has not."""
        self._stopped = True
        self._runner.interrupt()
        deadline = time.monotonic() + _STOP_SECONDS
        while self._going and time.monotonic() < deadline:
            time.sleep(0.02)
        while not self._finished.empty():
            yield self._finished.get()

    def _work(self) -> None:
        while True:
            for line in self._chains.pop():  # raises when none is left, which ends this worker
                self._going.add(line)
                try:
                    if self._stopped:
                        return
                    self._finished.put((line, self._run_line(line)))
                finally:
                    self._going.discard(line)

    def _run_line(self, line: Line) -> Result:
        try:
            journal = self._runner.services.journal()
            earlier = journal.by_ticket(line.ticket)
            if earlier and earlier.status != "running" and (self._again or self._starts_afresh(earlier)):
                journal.release_ticket(line.ticket)
            return self._runner.run(line.task, Watcher(), ticket=line.ticket)
        except BaseException as error:  # whatever it is, even a user's tool that exits, the other lines go on
            problem = str(error) if isinstance(error, UserError) else repr(error)
            return Result("failed", "", "", error=self._runner.settings.redact(problem), exit_code=1)

    def _starts_afresh(self, earlier: RunEntry) -> bool:
        """Where a resume would only replay the same failure, or the options have changed; never after a change."""
        if earlier.status in ("done", "undone"):
            return earlier.status == "undone"
        services = self._runner.services
        result = result_of(services, earlier)
        outside = {tool.name for tool in services.outside_tools()}
        if result.files or result.pantry_changes or any(step.tool in outside for step in result.steps):
            return False
        return not (result.can_resume and has_same_means(earlier, services.settings))


def _chained(lines: list[Line]) -> tuple[list[list[Line]], dict[str, list[int]]]:
    """Lines that must run one after the other, since one writes a file that another names. Appends need no order."""
    naming: defaultdict[str, list[Line]] = defaultdict(list)
    saving: defaultdict[str, list[int]] = defaultdict(list)
    appending: Counter[str] = Counter()
    for line in lines:
        task = read_task(line.task[:MAX_TASK_CHARS])
        for name in set(map(_file_key, task.files)):
            naming[name].append(line)
        for name in set(map(_file_key, task.files_to_write)):
            if _APPENDS.search(line.task):
                appending[name] += 1
            else:
                saving[name].append(line.number)
    leader = {line: line for line in lines}

    def first_of(line: Line) -> Line:
        while leader[line] is not line:
            leader[line] = leader[leader[line]]
            line = leader[line]
        return line

    for name, users in naming.items():
        if name in saving or 0 < appending[name] < len(users):
            for line in users:
                leader[first_of(line)] = first_of(users[0])
    chains: defaultdict[Line, list[Line]] = defaultdict(list)
    for line in lines:
        chains[first_of(line)].append(line)
    return list(chains.values()), {name: numbers for name, numbers in saving.items() if len(numbers) > 1}


def _file_key(name: str) -> str:
    return name.replace("\\", "/").casefold().removeprefix("./").removeprefix("outputs/")
