"""Writing a report to a file, and keeping with its run what `revise` needs."""

from dataclasses import dataclass
from pathlib import Path

from research_agent.i18n import tr
from research_agent.reports.render import TABLE_FORMATS, format_of, render_file
from research_agent.reports.report import Report
from research_agent.runs.run import Run
from research_agent.runs.workspace import Workspace, shown

SAVED_KEY = "/saved-report:"


@dataclass(frozen=True)
class SavedReport:
    """A stored record: a new field, here or in `Report`, needs a default."""

    path: str
    report: Report
    version: int = 1


def save_report(report: Report, file_path: str, workspace: Workspace, run: Run, *, append: bool = False) -> Path:
    """Call it inside the step that made the report, under whose key the pages that were read are kept too."""
    path = workspace.resolve(file_path)
    content = render_file(report, file_path)
    run.remember(f"{run.step_key}{SAVED_KEY}{path}", lambda: SavedReport(str(path), report), SavedReport)
    if format_of(file_path) in TABLE_FORMATS and not any(block.kind == "table" for block in report.body):
        run.watcher.note(tr("The report has no table, so {path} holds its sentences, one a row.", path=shown(path)))
    return workspace.write(file_path, content, append=append, gap=True)
