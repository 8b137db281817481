"""A report as text, Markdown, JSON, Word, a web page or a spreadsheet. Each is imported when it is asked for."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.i18n import tr

if TYPE_CHECKING:
    from research_agent.reports.report import Report

FORMATS: tuple[str, ...] = (".txt", ".md", ".json", ".docx", ".html", ".xlsx", ".csv")
TABLE_FORMATS = (".xlsx", ".csv")
JSON_VERSION = 1
_OTHER_SPELLINGS = {".htm": ".html", ".markdown": ".md", ".text": ".txt", "": ".txt"}


def render_text(report: "Report") -> str:
    from research_agent.reports.render.text import as_text

    return as_text(report)


def format_of(file_name: str) -> str:
    """The one of FORMATS that `file_name` ends in. Raises ToolError if there is none."""
    extension = PurePath(file_name).suffix.lower()
    if (known := _OTHER_SPELLINGS.get(extension, extension)) not in FORMATS:
        raise ToolError(
            tr(
                "A report cannot be saved as {extension}. Use one of: {formats}.",
                extension=extension,
                formats=", ".join(FORMATS),
            )
        )
    return known


def render_file(report: "Report", file_name: str) -> bytes:
    """The report in the format that `file_name` ends in. Raises ToolError for one that is not in FORMATS."""
    match format_of(file_name):
        case ".txt":
            return render_text(report).encode()
        case ".md":
            from research_agent.reports.render.text import as_markdown

            return as_markdown(report).encode()
        case ".html":
            from research_agent.reports.render.page import as_html

            return as_html(report).encode()
        case ".docx":
            from research_agent.reports.render.word import as_docx

            return as_docx(report)
        case ".xlsx":
            from research_agent.reports.render.workbook import as_xlsx

            return as_xlsx(report)
        case ".csv":
            from research_agent.reports.render.grids import as_csv

            return as_csv(report)
        case _:
            import json
            from dataclasses import asdict

            text = json.dumps({"version": JSON_VERSION, **asdict(report)}, ensure_ascii=False, indent=2)
            return f"{text}\n".encode(errors="replace")
