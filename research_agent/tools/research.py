"""The `research` bundle. The pipeline saves its report itself, so the model never retypes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr
from research_agent.reports.options import report_request
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import ReportSteps
from research_agent.runs.observations import ReportObservation
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.runs.workspace import Workspace, confine, shown
from research_agent.text.plain import shorten
from research_agent.text.urls import find_urls
from research_agent.tools.base import Effect, as_data, tool
from research_agent.tools.replacing import ReplacementGuard
from research_agent.tools.viewer import Viewer
from research_agent.types import Depth, Language

if TYPE_CHECKING:
    from research_agent.reports.report import Report

_PLAIN_TEXT = (".txt", ".md")
ReportWriter = Callable[[ReportRequest, ReportSteps], "Report"]


def write_with_model(request: ReportRequest, steps: ReportSteps) -> "Report":
    from research_agent.reports.pipeline import write_report

    return write_report(request, steps)


@dataclass
class ResearchTools:
    """`task` is the user's own wording."""

    new_steps: Callable[[], ReportSteps]
    run: Run
    workspace: Workspace
    guard: ReplacementGuard
    viewer: Viewer
    seen: Seen
    task: str
    write: ReportWriter = write_with_model

    def _concern(self, question: str, file_path: str | None = None, **_: object) -> str | None:
        concerns = [self.seen.leak_concern(url) for url in find_urls(question)]
        concerns.append(self.guard.concern(file_path) if file_path else None)
        return " ".join(filter(None, concerns)) or None

    @tool(Effect.WRITE, concern=_concern)
    def research(
        self,
        question: str,
        file_path: str | None = None,
        queries: list[str] | None = None,
        finish: bool = False,
        append: bool = False,
        depth: Depth = "standard",
        language: Language | None = None,
        length: int | None = None,
        reader: str | None = None,
        sites: list[str] | None = None,
        exclude_sites: list[str] | None = None,
        since: str | None = None,
        outline: list[str] | None = None,
        plan_only: bool = False,
    ) -> ReportObservation:
        """Look a topic up (調べる) and write a report with checked sources. Saves it to file_path, if given.
        queries: up to 6 keyword searches, one for each part of the topic. finish: true if the report is all that the
        task asks for. Give the rest only if the user asks: length in characters, sites as domains, since as
        YYYY-MM-DD, outline as headings."""
        request = report_request(
            question,
            depth=depth,
            language=language,
            length=length or None,
            reader=reader,
            sites=sites,
            exclude_sites=exclude_sites,
            since=since,
            plan_only=plan_only,
            outline="\n".join(f"## {heading.lstrip('# ')}" for heading in outline) if outline else None,
        )
        # The agent's `queries` are the plan, which saves a planning call.
        request = replace(request, queries=tuple(queries or ()), task=self.task)
        return replace(self.deliver(request, file_path or None, append=append), finish=finish)

    def deliver(self, request: ReportRequest, file_path: str | None, *, append: bool = False) -> ReportObservation:
        """Write the report and save it. URLs in the question are the pages to read."""
        from research_agent.reports.render import render_text
        from research_agent.reports.saving import save_report

        question, urls = request.question, find_urls(request.question)
        for url in urls:
            question = question.replace(url, " ")
        tabular = (file_path or "").lower().endswith((".xlsx", ".csv"))
        request = replace(request, question=question.strip(), urls=(*request.urls, *urls), tabular=tabular)
        if not (request.question or request.urls):
            raise ToolError(tr("The question is empty."))
        if file_path:
            self.workspace.resolve(file_path)
            _check_format(file_path, append=append)
            if request.plan_only and not file_path.lower().endswith(_PLAIN_TEXT):
                raise ToolError(tr("An outline can be saved only as .md or .txt."))
        steps = self.new_steps()
        report = self.write(request, steps)
        self.viewer.pages.update(steps.pages)
        if request.plan_only and report.status == "done":
            return self._deliver_outline(report, file_path, private=steps.has_documents)
        text = render_text(report)
        # A report that found nothing never takes the place of an earlier one.
        if file_path and report.evidence:
            path = save_report(report, file_path, self.workspace, self.run, append=append)
            outcome = f"Saved the report to {shown(path)}."
        else:
            outcome = "The report is not saved." if report.evidence else "No evidence was found, and nothing was saved."
        return ReportObservation(
            f"{outcome}\n{as_data(shorten(text, self.viewer.room()), 'the report')}",
            sources=report.sources,
            private=steps.has_documents,
            evidence=report.evidence,
            claims=report.claims,
            skipped=report.skipped,
            answer=text.strip(),
            partial=report.status != "done",
            cut_short=steps.cut_short if report.status != "done" else None,
        )

    def _deliver_outline(self, plan: "Report", file_path: str | None, *, private: bool) -> ReportObservation:
        markdown = plan.body[0].text
        path = self.workspace.write(file_path, f"{markdown}\n".encode()) if file_path else None
        saved = f" Saved it to {shown(path)}." if path else ""
        text = f"Planned the report, and did not write it.{saved}\n{as_data(markdown, 'the outline')}"
        return ReportObservation(text, private=private, answer=markdown)


def check_destination(file_path: str, output_dir: Path, *, append: bool = False) -> None:
    """For a name that the user gave, before a run starts."""
    try:
        confine(output_dir, file_path)
        _check_format(file_path, append=append)
    except ToolError as error:
        raise SetupError(str(error), next_step=tr("Name another file, or another folder with --output-dir.")) from None


def _check_format(file_path: str, *, append: bool = False) -> None:
    """Refuse a format before anything is paid for."""
    from research_agent.reports.render import format_of

    format_of(file_path)
    if append and not file_path.lower().endswith(_PLAIN_TEXT):
        raise ToolError(tr("Only a .txt or .md file can be added to."))
