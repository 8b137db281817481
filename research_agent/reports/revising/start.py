"""What a revision starts from: the file as it stands, and what its run kept. All is refused here that cannot work."""

from dataclasses import dataclass
from pathlib import Path

from research_agent.errors import ToolError, reason_of
from research_agent.i18n import tr
from research_agent.reports.render import TABLE_FORMATS, format_of
from research_agent.reports.render.text import as_markdown
from research_agent.reports.report import Report
from research_agent.reports.revising.edition import Edition, read_edition
from research_agent.reports.revising.history import Material, find_origin, material_of
from research_agent.reports.revising.readback import ReadBack, read_back
from research_agent.runs.changes import digest
from research_agent.runs.journal import Journal
from research_agent.runs.workspace import shown

MAX_FILE_BYTES = 20 * 2**20
MAX_TEXT_CHARS = 500_000


@dataclass(frozen=True)
class Start:
    """A stored record, so that a resumed run does not start from its own result.

    `would_lose` says that the user put into the file what a revision cannot carry over.
    """

    report: Report
    edition: Edition
    material: Material
    is_edited: bool
    would_lose: bool
    file_digest: str


def read_start(path: Path, journal: Journal) -> Start:
    """Raises ToolError."""
    try:
        return _read(path, journal)
    except (OSError, ToolError) as error:
        reason = tr("{reason}.", reason=reason_of(error)) if isinstance(error, OSError) else error
        raise ToolError(tr("Cannot revise {path}: {reason}", path=shown(path), reason=reason)) from error


def _read(path: Path, journal: Journal) -> Start:
    extension = format_of(path.name)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ToolError(tr("It is over {size} MB.", size=MAX_FILE_BYTES // 2**20))
    content, is_table = path.read_bytes(), extension in TABLE_FORMATS
    text, has_more = ReadBack("") if is_table else read_back(content, extension)
    if len(text) > MAX_TEXT_CHARS:
        raise ToolError(tr("It is over {size:,} characters long.", size=MAX_TEXT_CHARS))
    if not (origin := find_origin(journal, path, content, text)):
        raise ToolError(
            tr(
                "No run that is kept here saved it as a report, so its evidence is not at hand. "
                "Write it anew with `research`, or check it with `verify`."
            )
        )
    if is_table:  # it holds too little of the report to read back
        text, extension, has_more = as_markdown(origin.report), ".md", not origin.is_untouched
    edition = read_edition(journal.clean(text), origin.report, extension, is_untouched=origin.is_untouched)
    if not edition.units:
        raise ToolError(tr("It has no text."))
    material = material_of(journal, origin)
    return Start(origin.report, edition, material, not origin.is_untouched, has_more, digest(content))
