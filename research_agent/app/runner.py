"""Starting, resuming and undoing runs."""

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from research_agent.app.jobs import Job, chosen_tools
from research_agent.app.kept_settings import SET_UP_A_MODEL, kept_settings, restored_settings
from research_agent.app.model_free import without_model
from research_agent.app.results import INTERRUPTED, result_of, usage_of
from research_agent.app.services import Services
from research_agent.errors import BudgetError, SetupError, ToolError, UserError, exit_code_of
from research_agent.models.pricing import cost_cap
from research_agent.runs.budget import Budget
from research_agent.runs.changes import FileChanges
from research_agent.runs.journal import RunEntry
from research_agent.runs.run import Run, Watcher
from research_agent.runs.workspace import confine, shown
from research_agent.task import MAX_TASK_CHARS, Task, read_task
from research_agent.text.plain import shorten
from research_agent.tools.base import Tool
from research_agent.tools.kit import Kit
from research_agent.tools.toolbox import Call
from research_agent.types import Depth, Ending, Result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what the run had done by then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Runner:
    """Thread-safe. Wrong usage raises SetupError before anything starts; a run that starts ends in a Result."""

    def __init__(self, services: Services) -> None:
        self.services, self.settings = services, services.settings
        self._going: set[Run] = set()
        self._interrupted = False

    def prepare(self) -> None:
        """Raise now what would stop every task."""
        cost_cap(self.settings)
        self.services.journal()
        if self.settings.tools or self.settings.has_model:
            self.services.outside_tools()

    def run(self, text: str, watcher: Watcher, *, session: str | None = None, ticket: str | None = None) -> Result:
        """A task that comes again with the same `ticket` goes on where it stopped, or gives its stored result."""
        task = _read(text)
        self.prepare()
        if not self.settings.has_model:
            self._check_needs_no_model(task)
        return self._start(task.text, {"job": "run", "session": session}, watcher, ticket)

    def research(self, question: str, watcher: Watcher, depth: Depth, file_path: str | None) -> Result:
        task = _read(question)
        if file_path := file_path or _report_file(task):
            self._check_report_path(file_path)
        return self._start(task.text, {"job": "research", "depth": depth, "file_path": file_path}, watcher)

    def call(self, tool: str, args: dict[str, Any], watcher: Watcher, session: str) -> Result:
        """One tool call for another program's agent. Calls of one `session` share the guards' memory."""
        options = {"job": "call", "tool": tool, "args": args, "session": session}
        return self._start(shorten(str(Call(tool, args)), 200), options, watcher)

    def tools(self) -> list[Tool]:
        """The chosen tools, to describe them; calling one takes a run."""
        return chosen_tools(self.settings, self.services, cast(Kit, None))

    def resume(self, name: str, watcher: Watcher, mcp: Sequence[str] = (), **budgets: Any) -> Result:
        """Moves the process, meanwhile, to the folder where the run began: its paths and `.env` are there."""
        journal = self.services.journal()
        entry = journal.find(name)
        if entry.options["job"] == "verify":
            raise SetupError("A verification cannot be resumed.", next_step="Run `research-agent verify` again.")
        if entry.status == "undone":
            raise SetupError(f"Run {entry.id} was undone.", next_step="Run its task anew.")
        if entry.status != "done":
            folder = Path(entry.options["folder"])
            with contextlib.chdir(folder if folder.is_dir() else Path.cwd()):
                services = Services(restored_settings(entry, journal.home, mcp, budgets))
                with contextlib.closing(services):
                    entry = Runner(services)._execute(entry, watcher)
        return self._result(entry)

    def interrupt(self) -> None:
        """Ctrl-C for the runs on other threads, and for any that starts later."""
        self._interrupted = True
        for run in list(self._going):
            run.close()

    def undo(self, name: str) -> list[str]:
        """Restore all that a run changed, or nothing. Returns a line for each thing restored."""
        journal = self.services.journal()
        entry = journal.find(name)
        with journal.holding(entry.id):
            used_pantry = result_of(self.services, entry).pantry_changes
            with FileChanges(journal, entry.id).undoing() as plan:
                stock = self.services.pantry().undo_run(entry.id) if used_pantry else []
            if plan or stock:
                journal.set_status(entry.id, "undone", entry.ending)
        restored = [f"{'Removed' if old is None else 'Restored'} {shown(path)}" for path, old in plan.items()]
        return restored + [f"Reverted {change.describe()}" for change in stock]

    def _start(self, task: str, options: dict[str, Any], watcher: Watcher, ticket: str | None = None) -> Result:
        cost_cap(self.settings)
        options |= {"settings": kept_settings(self.settings), "folder": Path.cwd()}
        entry = self.services.journal().create(task, options, ticket)
        return self._result(entry if entry.status in ("done", "undone") else self._execute(entry, watcher))

    def _result(self, entry: RunEntry) -> Result:
        result = result_of(self.services, entry)
        if entry.status == "interrupted" and not self._interrupted:
            raise Interrupted(result)
        return result

    def _execute(self, entry: RunEntry, watcher: Watcher) -> RunEntry:
        """The entry as the run leaves it."""
        journal, settings = self.services.journal(), self.settings
        with journal.holding(entry.id):
            budget = Budget(settings.timeout, cost_cap(settings), usage_of(journal, entry.id).cost_usd or 0)
            if entry.status == "failed" and self._is_one_call(entry) and self._call_failed(entry):
                journal.reopen_failed_steps(entry.id)
            journal.set_status(entry.id, "running")
            ending = self._ending_of(entry, Run(entry, journal, budget, watcher))
            status = "interrupted" if ending is INTERRUPTED else ending.status
            # On a full disk the user still gets the answer and the receipt, and the run counts as interrupted.
            with contextlib.suppress(UserError):
                journal.set_status(entry.id, status, ending)
        return replace(entry, status=status, ending=json.loads(journal.encode(ending)))

    def _ending_of(self, entry: RunEntry, run: Run) -> Ending:
        self._going.add(run)
        try:
            ending = INTERRUPTED if self._interrupted else self._work(entry, run)
        except KeyboardInterrupt:
            return INTERRUPTED
        except BudgetError as error:
            ending = Ending("partial", "", str(error), 3)
        except UserError as error:
            ending = Ending("failed", "", str(error), error.exit_code, can_resume=not isinstance(error, SetupError))
        except ToolError as error:
            ending = Ending("failed", "", str(error), exit_code_of(error))
        finally:
            run.close()
            self._going.discard(run)
        if ending.status == "done":
            return ending
        if self._interrupted:
            return INTERRUPTED
        return replace(ending, can_resume=ending.can_resume or run.budget.reached)

    def _is_one_call(self, entry: RunEntry) -> bool:
        return bool(entry.options["job"] == "research" or not self.settings.has_model)

    def _call_failed(self, entry: RunEntry) -> bool:
        """Such as a search that was down. An agent's model has been told of its errors, so those stand."""
        return any(step.finished and step.error for step in self.services.journal().steps(entry.id, "tool"))

    def _work(self, entry: RunEntry, run: Run) -> Ending:
        options, task = entry.options, read_task(entry.task)
        if options["job"] == "call":
            # The caller's own words are not known, so they name no file and vouch for no URL.
            task = Task(entry.task, (), (), (), "", is_plain_research=False)
        job = Job(self.settings, self.services, run, task, options.get("session"))
        if options["job"] == "call":
            return job.call(options["tool"], options["args"])
        if options["job"] == "research":
            question = task.topic if task.urls or _report_file(task) else task.text
            return job.report(question, task.urls, options["depth"], options["file_path"])
        return job.agent() if self.settings.has_model else without_model(job)

    def _check_needs_no_model(self, task: Task) -> None:
        from research_agent.weather.question import asks_weather

        bundles = self.settings.tools
        usable = {"research", "search", "wikipedia"} | ({"web"} if task.urls or self.settings.docs else set())
        # Nothing may be asked after the forecast, as in 「天気を調べて俳句にして」.
        ends_there = task.is_plain_research or re.search(r"(?:天気|予報|気温)(?:を?お願い.*)?$", task.topic)
        wants_forecast = task.saves_plainly and ends_there and asks_weather(task.text)
        if wants_forecast:
            usable.add("weather")
        if not (task.is_plain_research or wants_forecast) or (bundles and usable.isdisjoint(bundles)):
            raise SetupError("This task needs a model, and none is set up.", next_step=SET_UP_A_MODEL)
        for name in task.files_to_write:
            self._check_report_path(name)

    def _check_report_path(self, name: str) -> None:
        from research_agent.reports.render import format_of

        try:
            confine(self.settings.output_dir, name)
            format_of(name)
        except ToolError as error:
            raise SetupError(str(error), next_step="Name another file, or another folder with --output-dir.") from None


def _report_file(task: Task) -> str | None:
    """The file that a question such as 「鮭を調べてa.txtに保存」 names for its report."""
    return task.files_to_write[0] if task.files_to_write and task.is_plain_research else None


def _read(text: str) -> Task:
    if not text.strip():
        raise SetupError(
            "The task is empty.", next_step='Say what to do, as in "北海道の名産品を調べてresult.txtに保存".'
        )
    if len(text) > MAX_TASK_CHARS:
        raise SetupError(
            f"The task is over {MAX_TASK_CHARS:,} characters.", next_step="Put long material under --docs."
        )
    return read_task(text.strip())
