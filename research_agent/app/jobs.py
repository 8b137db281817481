"""What a run does: an agent's task, a report, or one tool call."""

import importlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from research_agent.app.reporting import write_report
from research_agent.app.services import Services
from research_agent.app.session import Session
from research_agent.errors import BudgetError, ToolError
from research_agent.models.model import Model
from research_agent.models.pricing import price_of
from research_agent.reports.steps import ReportSteps
from research_agent.runs.run import Run
from research_agent.runs.workspace import Workspace
from research_agent.settings import Settings
from research_agent.task import Task
from research_agent.text.urls import canonical_url, find_urls
from research_agent.threads import background
from research_agent.tools.base import Effect, Observation, Tool
from research_agent.tools.bundles import DEFAULT_BUNDLES, built_in
from research_agent.tools.kit import Kit
from research_agent.tools.outside.lending import within_run
from research_agent.tools.toolbox import Call, Toolbox
from research_agent.types import Claim, Depth, Document, Ending

OBSERVATION_CHARS = 4000


def chosen_tools(settings: Settings, services: Services, kit: Kit, model: Model | None = None) -> list[Tool]:
    """Making a tool does not touch `kit`; only calling it does."""
    if settings.agent == "docstore":
        from research_agent.tools import docstore

        return docstore.tools(kit)
    if settings.agent == "self-ask":
        return built_in(["search"], kit)
    ours = built_in(DEFAULT_BUNDLES if settings.tools is None else settings.tools, kit)
    return [*ours, *(within_run(tool, kit, model) for tool in services.outside_tools())]


class Job:
    """One run's objects."""

    def __init__(self, settings: Settings, services: Services, run: Run, task: Task, session: str | None) -> None:
        self._settings, self._services, self._run = settings, services, run
        self._model = Model(services.chat(), price_of(settings), run) if settings.has_model else None
        self._unreadable = run.wait(background(services.refresh_documents)) if settings.docs else []
        for skipped in self._unreadable:
            run.watcher.note(f"Cannot read {skipped.url}: {skipped.reason}")
        self._session = Session(run, session)
        memory = self._session.memory
        memory.hear(task)
        workspace = Workspace(settings.output_dir, run, settings.home)
        self.kit = Kit(settings, task, run, workspace, memory, services, self._observation_chars, self._research)

    def agent(self) -> Ending:
        from research_agent.agent.decider import Decider
        from research_agent.agent.loop import Loop
        from research_agent.agent.transcript import Turn

        assert self._model is not None
        toolbox, turn = Toolbox(self._tools(), self.kit), Turn(self.kit.task.text, [])
        history = msgspec.convert(self._session.turns, list[Turn])
        loop = Loop(self.kit, toolbox, Decider(self.kit, toolbox, self._model), history, turn)
        ending = Ending("partial", "")
        if not toolbox.tools.keys().isdisjoint(("research", "requests_get")):
            background(_load_for_reports)  # while the model thinks
        try:
            ending = loop.run()
        finally:
            # What a failed turn changed is part of the conversation too.
            if ending.answer or turn.exchanges:
                self._keep_turn(replace(turn, answer=ending.answer))
        written = [call.args["text"] for each in turn.exchanges for call in each.calls if _writes_prose(call)]
        own_words = [ending.answer] if ending.status == "done" and not loop.ended_with_report else []
        return replace(ending, claims=self._check_citations([*own_words, *dict.fromkeys(written)]))

    def report(self, question: str, urls: Sequence[str], depth: Depth, file_path: str | None) -> Ending:

        def research(question: str, file_path: str | None) -> Observation:
            return self._research(question, None, urls, depth, file_path)

        call = Call("research", {"question": question, "file_path": file_path})
        return self.call_alone(Tool("research", "", Effect.WRITE, research), call)

    def call(self, name: str, args: dict[str, Any]) -> Ending:
        """One call from another program's agent; the session holds what the guards need to know."""
        from research_agent.agent.arguments import fit_call

        tools = {tool.name: tool for tool in self._tools()}
        call = fit_call(name, args, tools)
        ending = self.call_alone(tools[call.tool], call)
        self._keep_turn(None)
        return ending

    def call_alone(self, tool: Tool, call: Call) -> Ending:
        """A run that is this one call."""
        (outcome,) = Toolbox([tool], self.kit).call_all("tool:1", [call])
        seen = outcome.observation
        if outcome.error:
            raise outcome.error
        if seen.partial:
            return Ending("partial", seen.answer or seen.text, seen.cut_short or "No evidence was found.", 3)
        return Ending("done", seen.answer or seen.text)

    def _research(
        self, question: str, queries: Sequence[str] | None, urls: Sequence[str], depth: Depth, file_path: str | None
    ) -> Observation:
        index = self._services.index() if self._settings.docs else None
        reach = ReportSteps(self._settings, self._run, self._model, self._services.web, index, self._unreadable)
        return write_report(self.kit, reach, question, queries, urls, depth, file_path)

    def _tools(self) -> list[Tool]:
        return chosen_tools(self._settings, self._services, self.kit, self._model)

    def _observation_chars(self) -> int:
        return min(OBSERVATION_CHARS, self._model.prompt_tokens // 3) if self._model else OBSERVATION_CHARS

    def _keep_turn(self, turn: object) -> None:
        self.kit.memory.saved_files.update(map(str, self.kit.workspace.written()))
        self._session.keep(turn)

    def _check_citations(self, texts: list[str]) -> list[Claim]:
        """The model's own cited sentences, against the pages that this conversation really read."""
        texts = [text for text in texts if find_urls(text)]
        if not texts:
            return []
        from research_agent.citations.report import verify_report

        pages = {canonical_url(url): page for url, page in self.kit.pages.items()}

        def read(url: str) -> Document:
            if canonical_url(url) in pages:
                return pages[canonical_url(url)]
            if canonical_url(url) not in self.kit.memory.read:
                raise ToolError("It was never read.")
            return self._run.wait(background(self._services.web.reader().read, url))  # read before this process began

        try:
            return [claim for text in texts for claim in verify_report(text, read) if claim.verdict != "uncited"]
        except BudgetError:
            return []


def _load_for_reports() -> None:
    from research_agent.documents.readers.extract import warm_up

    warm_up()
    importlib.import_module("research_agent.reports.pipeline")


def _writes_prose(call: Call) -> bool:
    return call.tool == "write_file" and str(call.args.get("file_path")).lower().endswith((".txt", ".md"))
