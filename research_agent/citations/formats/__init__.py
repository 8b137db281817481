"""A report in any format as Markdown, with the links and raised numbers that the readers of sources leave out."""

import re
from pathlib import PurePath

from research_agent.citations.formats.escaping import escaped, link, table
from research_agent.citations.sources import names_sources
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import decode

_NEXT_ENTRY = re.compile(r"\s*(?=\[\d{1,3}\] )|\s(?=\d{1,3}\. )")
# A wrapped address goes on in a piece that is no word.
_WRAPPED_URL = re.compile(r"(https?://\S*) (?=(?!https?:)[\w%?&=#~-]*[./%=_-][!-~]+(?: |$))", re.ASCII)


def markdown_of(data: bytes, name: str) -> str:
    """Raises ToolError for a file that is no report."""
    suffix = PurePath(name).suffix.lower()
    if data.startswith(b"PK\x03\x04") or suffix == ".docx":
        from research_agent.citations.formats.word import word_markdown

        return word_markdown(data)
    if data.startswith(b"%PDF") or suffix == ".pdf":
        return _pdf_markdown(data, name)
    if suffix in (".html", ".htm", ".xhtml") or data[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        from research_agent.citations.formats.webpage import webpage_markdown

        return webpage_markdown(data)
    return _json_markdown(data) if suffix == ".json" else decode(data)


def _pdf_markdown(data: bytes, name: str) -> str:
    from research_agent.documents.readers.extract import extract
    from research_agent.documents.readers.lines import Row, place_of, read_lines

    blocks: list[str] = []
    header, listing = None, False
    for line in read_lines(extract(data, name, "application/pdf").text):
        if isinstance(line, Row):
            head, _, row = table([[*map(escaped, cells)] for cells in (line.header, line.cells)]).rpartition("\n")
            blocks.append(f"{blocks.pop() if line.header is header else head}\n{row}")
            header = line.header
        elif listing and not line.startswith("#"):
            for entry in filter(None, _NEXT_ENTRY.split(line)):
                while (joined := _WRAPPED_URL.sub(r"\1", entry[:2000])) != entry:
                    entry = joined
                blocks.append(entry)
        elif not place_of(line):
            listing = names_sources(line)
            blocks.append(line if line.startswith("#") else escaped(line))
    return "\n\n".join(blocks)


def _json_markdown(data: bytes) -> str:
    """Our own JSON report, whose claims stand in the order of its body."""
    import msgspec

    from research_agent.text.report_words import TAGS
    from research_agent.types import Claim

    try:
        claims = msgspec.convert(msgspec.json.decode(decode(data))["claims"], list[Claim])
    except (msgspec.MsgspecError, KeyError, TypeError, RecursionError) as error:
        raise ToolError(tr("It is not a JSON report of this program.")) from error
    return "\n\n".join(
        escaped(claim.text) + TAGS.get(claim.kind, "") + "".join(link("source", url) for url in claim.urls)
        for claim in claims
    )
