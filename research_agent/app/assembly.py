"""One run's objects, put together from the settings, and the job done with them."""

import functools
import importlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from research_agent.app.jobs import CallJob, ReportJob, ReviseJob, TaskJob
from research_agent.app.services import Services
from research_agent.i18n import tr
from research_agent.models.model import Model
from research_agent.models.pricing import Price
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import ReportSteps
from research_agent.runs.run import Run
from research_agent.runs.session import Session
from research_agent.runs.workspace import Workspace
from research_agent.text.files import find_file_names
from research_agent.text.plain import language_of
from research_agent.text.urls import find_urls
from research_agent.threads import background
from research_agent.tools.arxiv import ArxivTools
from research_agent.tools.base import Tool, tools_of
from research_agent.tools.bundles import STYLE_BUNDLES, chosen_bundles
from research_agent.tools.docstore import DocstoreTools
from research_agent.tools.files import FileTools
from research_agent.tools.math import MathTools
from research_agent.tools.outside.in_run import within_run
from research_agent.tools.pantry import PantryTools
from research_agent.tools.random import RandomTools
from research_agent.tools.replacing import ReplacementGuard
from research_agent.tools.research import ResearchTools, write_with_model
from research_agent.tools.revise import ReviseTools
from research_agent.tools.search import SearchTools
from research_agent.tools.tables import TableTools
from research_agent.tools.toolbox import Toolbox
from research_agent.tools.viewer import Viewer
from research_agent.tools.weather import WeatherTools
from research_agent.tools.web import WebTools
from research_agent.tools.wikipedia import WikipediaTools
from research_agent.types import Ending

if TYPE_CHECKING:
    from research_agent.reports.report import Report

OBSERVATION_CHARS = 4000


class Assembly:
    """`task` is the user's own wording: only it names files and vouches for addresses."""

    def __init__(self, services: Services, run: Run, task: str, session: str | None) -> None:
        settings = services.settings
        self._settings, self._services, self._run, self._task = settings, services, run, task
        self._model = Model(services.chat(), Price(settings), run) if settings.has_model else None
        self._index = services.index() if settings.docs else None
        self._unreadable = run.wait(background(self._index.refresh, self._indexed)) if self._index else []
        for skipped in self._unreadable:
            run.watcher.note(f"{skipped.url}: {skipped.reason}")
        self._session = Session(run, session)
        self._session.seen.allow(find_urls(task))
        self._workspace = Workspace(settings.output_dir, run, settings.home)
        self._guard = ReplacementGuard(self._workspace, self._session.seen, task)
        self._viewer = Viewer(task, functools.partial(_observation_chars, self._model))

    def do_task(self, job: TaskJob) -> Ending:
        return self._with_model(self._model) if self._model else self._without_model(job)

    def do_report(self, job: ReportJob, request: ReportRequest) -> Ending:
        if self._model:
            background(self._model.client.sdk)
        elif not self._settings.no_model and (hint := self._settings.unused_keys_hint()):
            self._run.watcher.note(hint)
        research = self._research()
        return self._toolbox([]).do_alone(
            "research",
            {"question": request.question, "file_path": job.file_path},
            lambda: research.deliver(request, job.file_path, append=job.append),
        )

    def do_revision(self, job: ReviseJob) -> Ending:
        source = Path(job.report)
        # The user named the file, so it is replaced wherever it is.
        workspace = self._workspace if job.file_path else Workspace(source.parent, self._run, self._settings.home)
        return self._toolbox([]).do_alone(
            "revise",
            {"report": job.report, "instruction": self._task, "file_path": job.file_path},
            lambda: self._reviser(workspace).deliver(source, self._task, job.file_path or job.report),
        )

    def do_call(self, job: CallJob) -> Ending:
        """The session holds what the guards need to know of earlier calls."""
        from research_agent.agent.arguments import fit_call

        toolbox = self._toolbox(self._tools())
        ending = toolbox.call_alone(fit_call(job.tool, job.args, toolbox.tools))
        self._keep(None)
        return ending

    def _with_model(self, model: Model) -> Ending:
        from research_agent.agent.decider import Decider
        from research_agent.agent.declaration import Record
        from research_agent.agent.loop import Loop
        from research_agent.agent.own_citations import check_citations, own_texts
        from research_agent.agent.transcript import Turn

        run, seen, toolbox, turn = self._run, self._session.seen, self._toolbox(self._tools()), Turn(self._task, [])
        record, history = Record(self._task, self._workspace, toolbox), msgspec.convert(self._session.turns, list[Turn])
        decider = Decider(self._settings, model, toolbox.tools, self._task, run.began.date())
        loop = Loop(run, toolbox, decider, record, history, turn, self._settings.max_steps)
        ending = Ending("partial", "")
        if not toolbox.tools.keys().isdisjoint(("research", "requests_get")):
            background(_load_for_reports)  # while the model thinks
        try:
            ending = loop.finish()
        finally:
            # What a failed turn changed is part of the conversation too.
            if ending.answer or turn.exchanges:
                seen.named_files.update(name for name in find_file_names(self._task) if not record.read(name))
                self._keep(replace(turn, answer=ending.answer, did=record.declaration(), extras=loop.answer_fields))
        if texts := own_texts(loop.own_answer, turn):
            fetch = self._services.web.reader().read
            return replace(ending, claims=check_citations(texts, self._viewer.pages, fetch, run, seen, model))
        return ending

    def _without_model(self, job: TaskJob) -> Ending:
        from research_agent.offline.doing import Doer

        services = self._services
        clients = (self._research(), services.weather, services.pantry)
        try:
            doer = Doer(self._run, self._session.seen, self._toolbox([]), self._workspace, *clients)
            return doer.do(self._task, self._settings, brief=job.brief)
        finally:
            self._keep(None)

    def _indexed(self, done: int, total: int) -> None:
        self._run.watcher.note(tr("Indexed {done:,} of {total:,} files", done=done, total=total))

    def _keep(self, turn: object) -> None:
        self._session.seen.saved_files.update(map(str, self._workspace.written()))
        self._session.keep(turn)

    def _toolbox(self, tools: list[Tool]) -> Toolbox:
        return Toolbox(tools, self._run, self._session.seen, approves_all=self._settings.yes)

    def _tools(self) -> list[Tool]:
        services, run, seen, viewer, index = self._services, self._run, self._session.seen, self._viewer, self._index
        web, language = services.web, language_of(self._task)
        makers: dict[type, Callable[[], object]] = {
            ResearchTools: self._research,
            ReviseTools: lambda: self._reviser(self._workspace),
            SearchTools: lambda: SearchTools(web if self._settings.uses_web else None, index, viewer, language),
            WebTools: lambda: WebTools(web, index, viewer, seen),
            FileTools: lambda: FileTools(self._workspace, self._guard, index, viewer),
            TableTools: lambda: TableTools(index, viewer),
            RandomTools: RandomTools,
            MathTools: MathTools,
            WeatherTools: lambda: WeatherTools(services.weather, language, viewer.room),
            PantryTools: lambda: PantryTools(services.pantry, run, seen, viewer.room),
            WikipediaTools: lambda: WikipediaTools(web, viewer, language),
            ArxivTools: lambda: ArxivTools(web, viewer),
            DocstoreTools: lambda: DocstoreTools(web, index, viewer, seen),
        }
        ours = [tool for bundle in chosen_bundles(self._settings) for tool in tools_of(makers[bundle]())]
        outside = [] if self._settings.agent in STYLE_BUNDLES else services.outside_tools()
        return [*ours, *(within_run(tool, run, seen, self._model) for tool in outside)]

    def _report_steps(self) -> ReportSteps:
        return ReportSteps(self._settings, self._run, self._model, self._services.web, self._index, self._unreadable)

    def _reviser(self, workspace: Workspace) -> ReviseTools:
        return ReviseTools(self._report_steps, self._run, workspace, self._guard, self._viewer, self._settings.web)

    def _research(self) -> ResearchTools:
        return ResearchTools(
            self._report_steps,
            self._run,
            self._workspace,
            self._guard,
            self._viewer,
            self._session.seen,
            self._task,
            write_with_model if self._model else _write_from_excerpts,
        )


def _observation_chars(model: Model | None) -> int:
    return min(OBSERVATION_CHARS, model.prompt_tokens // 3) if model else OBSERVATION_CHARS


def _write_from_excerpts(request: ReportRequest, steps: ReportSteps) -> "Report":
    from research_agent.offline.extractive.report import write_report

    return write_report(request, steps)


def _load_for_reports() -> None:
    from research_agent.documents.readers.extract import warm_up

    warm_up()
    importlib.import_module("research_agent.reports.pipeline")
