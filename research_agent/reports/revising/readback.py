"""A saved report as Markdown again, as it stands after whatever the user did to it."""

import re
import zipfile
from io import BytesIO
from typing import NamedTuple

import msgspec

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.reports.render.text import as_markdown
from research_agent.reports.report import Report
from research_agent.text.plain import decode, printable

_OURS_IN_BRACKETS = re.compile(r"\\\[(\d{1,3}|[†‡])\\\]")
_MORE_IN_HTML = re.compile(rb"<(?:img|video|iframe)\b|<svg\b(?![^<>]*role=.img)", re.IGNORECASE)
_MORE_IN_WORD = re.compile(
    rb"<a:graphicData(?![^<>]*/chart\")|<w:(?:pict|object|(?:comment|footnote|endnote)Reference)\b"
)


class ReadBack(NamedTuple):
    """`has_more` says that the file holds what Markdown cannot: pictures, comments or footnotes."""

    markdown: str
    has_more: bool = False


def read_back(content: bytes, extension: str) -> ReadBack:
    """Raises ToolError for a damaged file."""
    match extension:
        case ".docx":
            from research_agent.citations.formats.word import word_markdown

            markdown = word_markdown(content, body_only=False)  # which refuses a file that unpacks to too much
            more = _MORE_IN_WORD.search(zipfile.ZipFile(BytesIO(content)).read("word/document.xml"))
        case ".html":
            from research_agent.citations.formats.webpage import webpage_markdown

            markdown, more = webpage_markdown(content, body_only=False), _MORE_IN_HTML.search(content)
        case ".json":
            try:
                return ReadBack(as_markdown(msgspec.json.decode(decode(content), type=Report)))
            except msgspec.DecodeError as error:
                raise ToolError(tr("It is not a report in JSON: {reason}", reason=error)) from error
        case _:
            return ReadBack(printable(decode(content)).lstrip("\ufeff"))
    return ReadBack(_OURS_IN_BRACKETS.sub(r"[\1]", printable(markdown)), bool(more))
