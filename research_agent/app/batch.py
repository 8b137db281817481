"""Many tasks in one process. Each line is a run with a ticket, so a second pass does only what is left."""

import contextlib
import hashlib
import queue
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from research_agent.app.kept_settings import has_same_means
from research_agent.app.runner import MAX_TASK_CHARS, Runner
from research_agent.errors import SetupError, ToolError, UserError
from research_agent.i18n import tr
from research_agent.runs.journal import RunEntry
from research_agent.runs.run import Watcher
from research_agent.text.files import find_file_names
from research_agent.text.plain import decode
from research_agent.threads import WAKE_SECONDS, background
from research_agent.types import Result

MAX_FILE_BYTES = 20 * 2**20
_STOP_SECONDS = 3.0
# Not the sign of "-3 * 4", nor the number of "1.5倍" or "(1)+(2)".
_BULLET = re.compile(
    r"""(?: [・･●○■□◆◇•①-⑳]\s* | [-*+]\s+(?:\[[ ]\]\s+)?
          | \d{1,4}(?:[.)]\s+|[.．)）](?=[^\d!-~])\s*) | [(（]\d{1,4}[)）]\s*(?=\w) ) (?=\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Line:
    """Format version 1 made a ticket of the line as typed, bullet and all: that is `typed_ticket`."""

    number: int
    task: str
    ticket: str
    typed_ticket: str


def read_lines(path: Path, output_dir: Path) -> list[Line]:
    """The tasks of a file. A ticket goes by the task's words, so lines can be added and moved between passes."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(
                tr("{path} is over {limit} MB.", path=path, limit=MAX_FILE_BYTES // 2**20), next_step=tr("Split it.")
            )
        text = decode(path.read_bytes())
    except (OSError, ToolError) as error:
        raise UserError(
            tr("Cannot read {name}: {reason}", name=path, reason=error),
            next_step=tr("Give a text file with one task a line."),
        ) from error
    seen: Counter[tuple[str, str]] = Counter()
    lines, place = [], (str(path.resolve()), str(output_dir.resolve()))

    def ticket(kind: str, words: str) -> str:
        seen[kind, words] += 1
        return "batch-" + hashlib.sha256(repr((place, words, seen[kind, words])).encode()).hexdigest()

    for number, line in enumerate(text.splitlines(), 1):
        if (typed := line.strip().strip("\ufeff")) and not typed.startswith(("#", "＃")):
            task = typed[bullet.end() :] if (bullet := _BULLET.match(typed)) else typed
            lines.append(Line(number, task, ticket("task", task), ticket("typed", typed)))
    if not lines:
        raise SetupError(
            tr("{path} has no tasks.", path=path),
            next_step=tr("Write one task a line; a line that starts with # is skipped."),
        )
    return lines


class Batch:
    """`shared` names each file that several lines name, with their numbers. Those lines run in the file's order."""

    def __init__(self, runner: Runner, lines: list[Line], *, again: bool) -> None:
        self._runner, self._again, self._left = runner, again, len(lines)
        chains, self.shared = _chained(lines)
        self._waiting = iter(chains)  # threads can share a list's iterator
        self._finished: queue.SimpleQueue[tuple[Line, Result]] = queue.SimpleQueue()
        self._going: set[Line] = set()
        self._stopped = False

    def run(self, jobs: int) -> Iterator[tuple[Line, Result]]:
        """Each line with its result, as they finish."""
        for _ in range(min(jobs, self._left)):
            background(self._work)
        while self._left:
            with contextlib.suppress(queue.Empty):
                yield self._finished.get(timeout=WAKE_SECONDS)
                self._left -= 1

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
        for chain in self._waiting:
            unfinished: Line | None = None
            for n, line in enumerate(chain):
                self._going.add(line)
                try:
                    if self._stopped:
                        return
                    result = self._run_line(line, unfinished, chain[n + 1 :])
                    self._finished.put((line, result))
                    unfinished = unfinished or (line if result.status != "done" and result.run_id else None)
                finally:
                    self._going.discard(line)

    def _entry_of(self, line: Line) -> RunEntry | None:
        journal = self._runner.services.journal()
        return journal.by_ticket(line.typed_ticket) or journal.by_ticket(line.ticket)

    def _run_line(self, line: Line, unfinished: Line | None, later: list[Line]) -> Result:
        try:
            earlier = self._entry_of(line)
            ticket = earlier.ticket if earlier and earlier.ticket else line.ticket
            if self._again or not (earlier and earlier.status == "done"):
                self._check_order(unfinished, later if earlier and not self._again else [])
            if earlier and earlier.status != "running" and (self._again or self._starts_afresh(earlier)):
                self._runner.services.journal().release_ticket(ticket)
            return self._runner.run(line.task, Watcher(), ticket=ticket)
        except BaseException as error:  # whatever it is, even a user's tool that exits, the other lines go on
            problem = str(error) if isinstance(error, UserError) else repr(error)
            return Result("failed", "", "", error=self._runner.settings.redact(problem), exit_code=1)

    def _check_order(self, unfinished: Line | None, later: list[Line]) -> None:
        """Done out of order, one line's save would erase what a later one has added."""
        if unfinished:
            raise UserError(
                tr("It waits for line {n}, which names the same file.", n=unfinished.number),
                next_step=tr("Run the batch again, or remove that line."),
            )
        for line in later:
            if (entry := self._entry_of(line)) and entry.status == "done":
                raise UserError(
                    tr("Line {n}, which names the same file, has been done since.", n=line.number),
                    next_step=tr("Do them all in order with --again, or remove this line."),
                )

    def _starts_afresh(self, earlier: RunEntry) -> bool:
        """Where a resume would only replay the same failure, or the options have changed; never after a change."""
        if earlier.status in ("done", "undone"):
            return earlier.status == "undone"
        services = self._runner.services
        result = self._runner.result_of(earlier)
        outside = {tool.name for tool in services.outside_tools()}
        if result.files or result.pantry_changes or any(step.tool in outside for step in result.steps):
            return False
        return not (result.can_resume and has_same_means(earlier, services.settings))


def _chained(lines: list[Line]) -> tuple[list[list[Line]], dict[str, list[int]]]:
    """Lines that name the same file run one after the other, since one may write what another reads or adds to."""
    naming: defaultdict[str, list[Line]] = defaultdict(list)
    for line in lines:
        for name in set(map(_file_key, find_file_names(line.task[:MAX_TASK_CHARS]))):
            naming[name].append(line)
    leader = {line: line for line in lines}

    def first_of(line: Line) -> Line:
        while leader[line] is not line:
            leader[line] = leader[leader[line]]
            line = leader[line]
        return line

    for users in naming.values():
        for line in users:
            leader[first_of(line)] = first_of(users[0])
    chains: defaultdict[Line, list[Line]] = defaultdict(list)
    for line in lines:
        chains[first_of(line)].append(line)
    shared = {name: [line.number for line in users] for name, users in naming.items() if len(users) > 1}
    return list(chains.values()), shared


def _file_key(name: str) -> str:
    """Without any Japanese words that may stand before the name."""
    return re.split("[ぁ-ん ](?=[^ぁ-ん.])", PurePosixPath(name.replace("\\", "/")).name.casefold())[-1]
