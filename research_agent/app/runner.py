"""Starting, resuming and undoing runs."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from research_agent.app.jobs import Job, chosen_tools
from research_agent.app.results import INTERRUPTED, result_of, usage_of
from research_agent.app.services import Services
from research_agent.errors import BudgetError, SetupError, ToolError, UserError, exit_code_of
from research_agent.models.pricing import cost_cap
from research_agent.run.budget import Budget
from research_agent.run.changes import FileChanges
from research_agent.run.door import Run, Watcher
from research_agent.run.journal import RunEntry
from research_agent.run.workspace import confine, shown
from research_agent.settings import load_settings
from research_agent.task import MAX_TASK_CHARS, Task, read_task
from research_agent.text.plain import shorten
from research_agent.tools.base import Tool
from research_agent.tools.kit import Kit
from research_agent.tools.toolbox import Call
from research_agent.types import Depth, Ending, Result

# What a resumed run keeps from its start; keys and addresses are always today's.
_KEPT_SETTINGS = ("model", "agent", "tools", "tools_dir", "mcp", "docs", "web", "yes", "context_tokens", "price")
_KEPT_BUDGETS = ("max_steps", "timeout", "max_cost")
SET_UP_A_MODEL = (
    "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server such as Ollama or llama.cpp, and leave out --no-model. "
    "Without a model I can look a topic up, read a URL and give the weather."
)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what the run had done by then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Runner:
    """Thread-safe. Wrong usage raises SetupError before anything starts; a run that starts ends in a Result."""

    def __init__(self, services: Services) -> None:
        self.services, self.settings = services, services.settings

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
        if file_path:
            self._check_report_path(file_path)
        return self._start(_read(question).text, {"job": "research", "depth": depth, "file_path": file_path}, watcher)

    def call(self, tool: str, args: dict[str, Any], watcher: Watcher, session: str) -> Result:
        """One tool call for another program's agent. Calls of one `session` share the guards' memory."""
        options = {"job": "call", "tool": tool, "args": args, "session": session}
        return self._start(shorten(str(Call(tool, args)), 200), options, watcher)

    def tools(self) -> list[Tool]:
        """The chosen tools, to describe them; calling one takes a run."""
        return chosen_tools(self.settings, self.services, cast(Kit, None))

    def resume(self, name: str, watcher: Watcher, **budgets: Any) -> Result:
        entry = self.services.journal().find(name)
        if entry.options["job"] == "verify":
            raise SetupError("A verification cannot be resumed.", next_step="Run `research-agent verify` again.")
        if entry.status == "undone":
            raise SetupError(f"Run {entry.id} was undone.", next_step="Run its task anew.")
        kept = entry.options["settings"] | {name: value for name, value in budgets.items() if value}
        if Path.cwd() != (folder := Path(entry.options["folder"])):
            kept |= {name: [str(folder / path) for path in kept[name]] for name in ("docs", "tools_dir")}
        settings = load_settings(**kept, home=self.settings.home)
        if not kept["no_model"] and not settings.has_model:
            raise SetupError("This run used a model, and none is set up.", next_step=SET_UP_A_MODEL)
        services = Services(settings)
        try:
            return Runner(services)._execute(entry, watcher)
        finally:
            services.close()

    def undo(self, name: str) -> list[str]:
        """Restore all that a run changed, or nothing. Returns a line for each thing restored."""
        journal = self.services.journal()
        entry = journal.find(name)
        with journal.holding(entry.id):
            files = FileChanges(journal, entry.id)
            plan = files.plan_undo()
            stock = self.services.pantry().undo_run(entry.id) if result_of(self.services, entry).pantry_changes else []
            files.undo(plan)
            if plan or stock:
                journal.set_status(entry.id, "undone", entry.ending)
        restored = [f"{'Removed' if old is None else 'Restored'} {shown(path)}" for path, old in plan.items()]
        return restored + [f"Reverted {change.describe()}" for change in stock]

    def _start(self, task: str, options: dict[str, Any], watcher: Watcher, ticket: str | None = None) -> Result:
        cost_cap(self.settings)
        kept = {name: getattr(self.settings, name) for name in (*_KEPT_SETTINGS, *_KEPT_BUDGETS)}
        kept |= {"no_model": not self.settings.has_model, "output_dir": self.settings.output_dir.absolute()}
        entry = self.services.journal().create(task, options | {"settings": kept, "folder": Path.cwd()}, ticket)
        return self._execute(entry, watcher)

    def _execute(self, entry: RunEntry, watcher: Watcher) -> Result:
        journal, settings = self.services.journal(), self.settings
        if entry.status in ("done", "undone"):
            return result_of(self.services, entry)
        with journal.holding(entry.id):
            budget = Budget(settings.timeout, cost_cap(settings), usage_of(journal, entry.id).cost_usd or 0)
            run = Run(entry, journal, budget, replace(watcher, note=lambda text: watcher.note(settings.redact(text))))
            journal.set_status(entry.id, "running")
            try:
                ending = self._work(entry, run)
            except KeyboardInterrupt:
                ending = INTERRUPTED
            except BudgetError as error:
                ending = Ending("partial", "", str(error), 3)
            except (UserError, ToolError) as error:
                ending = Ending("failed", "", str(error), exit_code_of(error))
            finally:
                run.close()
            journal.set_status(entry.id, "interrupted" if ending is INTERRUPTED else ending.status, ending)
        result = result_of(self.services, journal.find(entry.id))
        if ending is INTERRUPTED:
            raise Interrupted(result)
        return result

    def _work(self, entry: RunEntry, run: Run) -> Ending:
        options, task = entry.options, read_task(entry.task)
        if options["job"] == "call":
            # The caller's own words are not known, so they name no file and vouch for no URL.
            task = Task(entry.task, (), (), (), "", is_plain_research=False)
        job = Job(self.settings, self.services, run, task, options.get("session"))
        if options["job"] == "call":
            return job.call(options["tool"], options["args"])
        if options["job"] == "research":
            return job.report(task.topic if task.urls else task.text, task.urls, options["depth"], options["file_path"])
        return job.agent() if self.settings.has_model else job.without_model()

    def _check_needs_no_model(self, task: Task) -> None:
        from research_agent.web.jma.question import asks_weather

        bundles = self.settings.tools
        usable = {"research", "search", "wikipedia", "weather"} | (
            {"web"} if task.urls or self.settings.docs else set()
        )
        if not (task.is_plain_research or asks_weather(task.text)) or (bundles and usable.isdisjoint(bundles)):
            raise SetupError("This task needs a model, and none is set up.", next_step=SET_UP_A_MODEL)
        for name in task.files_to_write:
            self._check_report_path(name)

    def _check_report_path(self, name: str) -> None:
        from research_agent.research.render import format_of

        try:
            confine(self.settings.output_dir, name)
            format_of(name)
        except ToolError as error:
            raise SetupError(str(error), next_step="Name another file, or another folder with --output-dir.") from None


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
