"""Starting, resuming and undoing runs."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from research_agent.app.assembly import Assembly
from research_agent.app.jobs import CallJob, Job, ReportJob, ReviseJob, TaskJob, VerifyJob
from research_agent.app.kept_settings import kept_settings, restored_settings
from research_agent.app.services import Services
from research_agent.errors import BudgetError, SetupError, ToolError, UserError, exit_code_of
from research_agent.i18n import tr
from research_agent.models.pricing import cost_cap
from research_agent.pantry import PANTRY_FILE
from research_agent.reports.request import ReportRequest
from research_agent.runs.budget import Budget
from research_agent.runs.changes import FileChanges
from research_agent.runs.journal import RunEntry
from research_agent.runs.result import interrupted, result_of, usage_of
from research_agent.runs.run import Run, Watcher
from research_agent.runs.workspace import shown
from research_agent.text.files import find_file_names, narrowed
from research_agent.text.plain import shorten
from research_agent.text.urls import find_urls
from research_agent.threads import background
from research_agent.tools.base import Tool, declared_by
from research_agent.tools.bundles import STYLE_BUNDLES, chosen_bundles
from research_agent.tools.research import check_destination
from research_agent.tools.revise import report_to_revise
from research_agent.tools.toolbox import Call
from research_agent.types import Ending, Result

MAX_TASK_CHARS = 20_000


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

    def run(
        self,
        text: str,
        watcher: Watcher,
        *,
        session: str | None = None,
        ticket: str | None = None,
        brief: bool = False,
        who: str = "",
    ) -> Result:
        """A task that comes again with the same `ticket` goes on where it stopped, or gives its stored result."""
        task = _checked(text)
        self.prepare()
        if not (self.settings.has_model or session):  # in a session, it may answer a question
            from research_agent.offline.reading import read_request

            read_request(task, self.settings)  # a task that is refused is no run
        return self._start(task, TaskJob(session, brief, who), watcher, ticket)

    def research(self, request: ReportRequest, watcher: Watcher, file_path: str | None = None) -> Result:
        task = _checked(request.question)
        job = self._as_worded(ReportJob(replace(request, question=task), file_path), task)
        if job.file_path:
            check_destination(job.file_path, self.settings.output_dir, append=job.append)
        return self._start(task, job, watcher)

    def revise(self, report: str | Path, instruction: str, watcher: Watcher, file_path: str | None = None) -> Result:
        task, source = _checked(instruction), report_to_revise(report, self.settings)
        if file_path:
            check_destination(file_path, self.settings.output_dir)
        return self._start(task, ReviseJob(str(source), file_path), watcher)

    def call(self, tool: str, args: dict[str, Any], watcher: Watcher, session: str = "", named: str = "") -> Result:
        """One tool call. The calls of one `session` take turns: each must know what the one before has read."""
        with self.services.session_lock(session) if session else contextlib.nullcontext():
            return self._start(shorten(str(Call(tool, args)), 200), CallJob(tool, args, session, named), watcher)

    def tools(self) -> list[Tool]:
        """The chosen tools, to describe them; calling one takes a run."""
        ours = [tool for bundle in chosen_bundles(self.settings) for tool in declared_by(bundle)]
        return ours if self.settings.agent in STYLE_BUNDLES else [*ours, *self.services.outside_tools()]

    def result_of(self, entry: RunEntry) -> Result:
        journal = self.services.journal()
        used_pantry = (journal.home / PANTRY_FILE).exists() and journal.steps(entry.id, "tool")
        changes = self.services.pantry().changes_of(entry.id) if used_pantry else []
        return result_of(journal, entry, [change.describe() for change in changes])

    def resume(self, name: str, watcher: Watcher, mcp: Sequence[str] = (), **budgets: Any) -> Result:
        """Moves the process, meanwhile, to the folder where the run began: its paths and `.env` are there."""
        journal = self.services.journal()
        entry = journal.find(name)
        if isinstance(_job_of(entry), VerifyJob):
            raise SetupError(
                tr("A verification cannot be resumed."), next_step=tr("Run `research-agent verify` again.")
            )
        if entry.status == "undone":
            raise SetupError(tr("Run {id} was undone.", id=entry.id), next_step=tr("Run its task anew."))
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
            used_pantry = self.result_of(entry).pantry_changes
            with FileChanges(journal, entry.id).undoing() as plan:
                stock = self.services.pantry().undo_run(entry.id) if used_pantry else []
            if plan or stock:
                journal.set_status(entry.id, "undone", entry.ending)
        restored = [
            tr("Removed {path}", path=shown(path)) if old is None else tr("Restored {path}", path=shown(path))
            for path, old in plan.items()
        ]
        return restored + [tr("Reverted {change}", change=change.describe()) for change in stock]

    def _start(self, task: str, job: Job, watcher: Watcher, ticket: str | None = None) -> Result:
        cost_cap(self.settings)
        options = msgspec.to_builtins(job, enc_hook=str) | {
            "settings": kept_settings(self.settings),
            "folder": Path.cwd(),
        }
        entry = self.services.journal().create(task, options, ticket)
        return self._result(entry if entry.status in ("done", "undone") else self._execute(entry, watcher))

    def _result(self, entry: RunEntry) -> Result:
        result = self.result_of(entry)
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
            status = "interrupted" if ending == interrupted() else ending.status
            # On a full disk the user still gets the answer and the receipt, and the run counts as interrupted.
            with contextlib.suppress(UserError):
                journal.set_status(entry.id, status, ending)
        return replace(entry, status=status, ending=json.loads(journal.encode(ending)))

    def _ending_of(self, entry: RunEntry, run: Run) -> Ending:
        self._going.add(run)
        try:
            ending = interrupted() if self._interrupted else self._work(entry, run)
        except KeyboardInterrupt:
            return interrupted()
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
            return interrupted()
        return replace(ending, can_resume=ending.can_resume or run.budget.reached)

    def _is_one_call(self, entry: RunEntry) -> bool:
        return isinstance(_job_of(entry), ReportJob | ReviseJob) or not self.settings.has_model

    def _call_failed(self, entry: RunEntry) -> bool:
        """Such as a search that was down. An agent's model has been told of its errors, so those stand."""
        return any(step.finished and step.error for step in self.services.journal().steps(entry.id, "tool"))

    def _work(self, entry: RunEntry, run: Run) -> Ending:
        match job := _job_of(entry):
            case TaskJob():
                if self.settings.has_model and self.settings.docs:
                    background(import_module, "research_agent.agent.decider")  # LangChain loads while they are indexed
                return Assembly(self.services, run, entry.task, job.session).do_task(job)
            case CallJob():
                return Assembly(self.services, run, job.named, job.session).do_call(job)
            case ReviseJob():
                return Assembly(self.services, run, entry.task, None).do_revision(job)
            case ReportJob(request=None):
                job = self._as_worded(ReportJob(ReportRequest(entry.task, depth=job.depth), job.file_path), entry.task)
        assert isinstance(job, ReportJob) and job.request
        return Assembly(self.services, run, entry.task, None).do_report(job, job.request)

    def _as_worded(self, job: ReportJob, task: str) -> ReportJob:
        """`research` also takes a whole task, such as 「鮭を調べてa.txtに保存」, if every word of it is understood."""
        if not (job.request and (find_file_names(task) or (find_urls(task) and not self.settings.has_model))):
            return job
        from research_agent.offline.lookup import Lookup
        from research_agent.offline.reading import understand

        understood = understand(" ".join(narrowed(task).split()), forecasts=False)
        if not (understood and isinstance(lookup := understood.wanted, Lookup)):
            return job
        request = replace(job.request, question=lookup.topic, urls=lookup.urls, task=task)
        to = None if job.file_path else understood.destination
        return ReportJob(request, to.name, to.append) if to else ReportJob(request, job.file_path)


def _job_of(entry: RunEntry) -> Job:
    job: Job = msgspec.convert(entry.options, Job)
    return job


def _checked(text: str) -> str:
    if not text.strip():
        raise SetupError(
            tr("The task is empty."), next_step=tr('Say what to do, as in "北海道の名産品を調べてresult.txtに保存".')
        )
    if len(text) > MAX_TASK_CHARS:
        raise SetupError(
            tr("The task is over {limit:,} characters.", limit=MAX_TASK_CHARS),
            next_step=tr("Put long material under --docs."),
        )
    return text.strip()
