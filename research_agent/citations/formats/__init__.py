"""A report in any format as Markdown, with the links and raised numbers that the readers of sources leave out."""

from pathlib import PurePath

from research_agent.citations.formats.escaping import escaped, link
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import decode


def markdown_of(data: bytes, name: str) -> str:
    """Raises ToolError for a file that is no report."""
    suffix = PurePath(name).suffix.lower()
    if data.startswith(b"PK\x03\x04") or suffix == ".docx":
        from research_agent.citations.formats.word import word_markdown

        return word_markdown(data)
    if data.startswith(b"%PDF") or suffix == ".pdf":
        from research_agent.citations.formats.pdf import pdf_markdown

        return pdf_markdown(data, name)
    if suffix in (".html", ".htm", ".xhtml") or data[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        from research_agent.citations.formats.webpage import webpage_markdown

        return webpage_markdown(data)
    return _json_markdown(data) if suffix == ".json" else decode(data)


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
