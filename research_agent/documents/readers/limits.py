"""How much of a document is read; past a limit it is refused whole."""

from research_agent.errors import ToolError

MAX_FILE_BYTES = 50_000_000
MAX_TEXT_BYTES = 20_000_000  # of HTML, XML, JSON, CSV or plain text, and of a Word file's unpacked text
# Tags and attributes, each of which takes hundreds of bytes once parsed.
MAX_HTML_TAGS = 250_000
MAX_XML_TAGS = 1_000_000
MAX_LINES = 1_000_000
MAX_CELLS = 2_000_000
MAX_JSON_VALUES = 1_000_000
MAX_JSON_DEPTH = 100
MAX_PDF_PAGES = 1000
MAX_PDF_SECONDS = 30
MAX_PDF_MEMORY_BYTES = 200_000_000


class OutOfTimeError(ToolError):
    """The limit was reached this time; on a less busy machine it might not be."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ToolError(f"It is too large: the limit is {limit // 1_000_000} MB.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ToolError(f"It is too large: the limit is {limit:,} {things}.")


def check_markup(data: bytes, max_tags: int) -> None:
    check_size(len(data), MAX_TEXT_BYTES)
    check_count(data.count(b"<") - data.count(b"</") + data.count(b"="), max_tags, "tags and attributes")
