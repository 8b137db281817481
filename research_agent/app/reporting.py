"""The report pipeline as a step of a run: its searches, pages and model calls pass through the door."""

from collections.abc import Sequence

from research_agent.errors import ToolError
from research_agent.reports.steps import ReportSteps
from research_agent.runs.workspace import shown
from research_agent.text.plain import language_of, shorten
from research_agent.tools.base import Observation, as_data
from research_agent.tools.kit import Kit
from research_agent.types import Depth


def write_report(
    kit: Kit,
    reach: ReportSteps,
    question: str,
    queries: Sequence[str] | None,
    urls: Sequence[str],
    depth: Depth,
    file_path: str | None,
) -> Observation:
    from research_agent.reports.pipeline import research
    from research_agent.reports.render import render_file, render_text

    if not (question or urls):
        raise ToolError("The question is empty.")
    if file_path:
        check_report_path(kit, file_path)
    # A bare URL leaves the language to its page.
    language = None if set(kit.task.text.split()) <= set(urls) else language_of(kit.task.text)
    report = research(question, reach, depth=depth, queries=queries, urls=urls, language=language)
    kit.pages.update(reach.pages)
    text = render_text(report)
    # A report that found nothing never takes the place of an earlier one.
    if file_path and report.evidence:
        outcome = f"Saved the report to {shown(kit.workspace.write(file_path, render_file(report, file_path)))}."
    else:
        outcome = "The report is not saved." if report.evidence else "No evidence was found, and nothing was saved."
    return Observation(
        f"{outcome}\n{as_data(shorten(text, kit.observation_chars()), 'the report')}",
        sources=report.sources,
        private=reach.has_documents,
        evidence=report.evidence,
        claims=report.claims,
        skipped=report.skipped,
        answer=text.strip(),
        partial=report.status != "done",
        cut_short=reach.cut_short if report.status != "done" else None,
    )


def check_report_path(kit: Kit, file_path: str) -> None:
    """Refuse a place or format before anything is paid for."""
    from research_agent.reports.render import format_of

    kit.workspace.resolve(file_path)
    format_of(file_path)
