"""Changing a saved report, a part of the `research` bundle."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr
from research_agent.reports.steps import ReportSteps
from research_agent.runs.changes import digest
from research_agent.runs.observations import ReportObservation
from research_agent.runs.run import Run
from research_agent.runs.workspace import Workspace, shown
from research_agent.settings import Settings
from research_agent.text.plain import shorten
from research_agent.tools.base import Effect, as_data, tool
from research_agent.tools.replacing import ReplacementGuard
from research_agent.tools.viewer import Viewer


@dataclass
class ReviseTools:
    """Unless `web_was_asked_for`, a report on the user's own files is not followed up on the web."""

    new_steps: Callable[[], ReportSteps]
    run: Run
    workspace: Workspace
    guard: ReplacementGuard
    viewer: Viewer
    web_was_asked_for: bool

    def _concern(self, report: str, file_path: str | None = None, **_: object) -> str | None:
        return self.guard.concern(file_path or report)

    def _choices(self) -> dict[str, list[str]]:
        """On offer once the task, the conversation or a look at the user's files may have named a report."""
        named, seen = self.guard.existing(), self.guard.seen
        may_be_known = seen.saved_files or (not named and (seen.private or self.workspace.written()))
        return {} if may_be_known or any(map(self._is_report, named)) else {"report": []}

    def _is_report(self, name: str) -> bool:
        from research_agent.reports.revising.start import read_start

        try:
            return bool(read_start(self.workspace.resolve(name), self.run.journal))
        except ToolError:
            return False

    @tool(Effect.WRITE, concern=_concern, choices=_choices)
    def revise(
        self, report: str, instruction: str, file_path: str | None = None, finish: bool = False
    ) -> ReportObservation:
        """Change a report file that research saved (shorten, add, translate) and check it again.
        Saves in place, or to file_path."""
        observation = self.deliver(self.workspace.resolve(report), instruction, file_path or report)
        return replace(observation, finish=finish)

    def deliver(self, source: Path, instruction: str, file_path: str) -> ReportObservation:
        from research_agent.reports.render import format_of, render_text
        from research_agent.reports.revising.history import START_KEY
        from research_agent.reports.revising.pipeline import revise
        from research_agent.reports.revising.start import Start, read_start
        from research_agent.reports.saving import SAVED_KEY, save_report

        run, steps = self.run, self.new_steps()
        if not steps.has_model:
            raise ToolError(tr("Revising a report needs a model."))
        if not instruction.strip():
            raise ToolError(tr("The instruction is empty."))
        format_of(file_path)
        start = run.remember(run.step_key + START_KEY, lambda: read_start(source, run.journal), Start)
        in_place = self.workspace.resolve(file_path) == source
        if start.would_lose:
            loss = tr(
                "{path} has changes that a revision cannot carry over (pictures, comments, footnotes, or "
                "edits to a spreadsheet).",
                path=shown(source),
            )
            if in_place:
                raise ToolError(f"{loss} {tr('Save the revision under another name (-o FILE).')}")
            steps.note(loss)
        elif start.is_edited and source.suffix.lower() in (".docx", ".html", ".htm"):
            steps.note(tr("Text that you changed by hand is kept; fonts, colours and layout are set anew."))
        if start.material.passages and not start.material.pages:
            steps.has_web &= self.web_was_asked_for
        report = revise(start, instruction, steps)
        # A resumed run may find its own revision in the file.
        is_unsaved = in_place and not run.has_finished(f"{run.step_key}{SAVED_KEY}{source}")
        if is_unsaved and digest(source.read_bytes()) != start.file_digest:
            raise ToolError(
                tr("{path} was changed meanwhile, so it is left as it is. Revise it anew.", path=shown(source))
            )
        self.viewer.pages.update(steps.pages)
        path, text = save_report(report, file_path, self.workspace, run), render_text(report)
        return ReportObservation(
            f"Saved the revised report to {shown(path)}.\n{as_data(shorten(text, self.viewer.room()), 'the report')}",
            sources=report.sources,
            private=steps.has_documents or bool(start.material.passages or start.edition.by_hand),
            evidence=report.evidence,
            claims=report.claims,
            skipped=report.skipped,
            answer=text.strip(),
        )


def report_to_revise(name: str | Path, settings: Settings) -> Path:
    """The file that the user means, here or in the output folder. Raises SetupError before a run starts."""
    if not settings.has_model:
        raise SetupError(
            tr("Revising a report needs a model."),
            next_step=tr("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local model, and leave out --no-model."),
        )
    for path in (Path(name), settings.output_dir / name):
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            return path.resolve()
    raise SetupError(tr("There is no file {name}.", name=name), next_step=tr("Name a report that was saved with -o."))
