"""How much of a document is read; past a limit it is refused whole."""

from research_agent.errors import ToolError
from research_agent.i18n import tr

MAX_WORKERS = 8  # processes of one kind, however many cores there are
LARGE_BYTES = 2_000_000  # larger files are read one at a time, so that memory stays bounded
MAX_FILE_BYTES = 50_000_000
MAX_TEXT_BYTES = 20_000_000  # of HTML, XML, JSON, CSV or plain text, and of one part of an Office file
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
# Of an Office file. Sheets are streamed a row at a time, and all else is parsed whole.
MAX_UNPACKED_BYTES = 300_000_000
MAX_PARSED_BYTES = 100_000_000
MAX_ROW_BYTES = 5_000_000
MAX_ZIP_MEMBERS = 20_000
MAX_SHEET_ROWS = 500_000
MAX_OFFICE_CELLS = 4_000_000
MAX_CHARACTERS = 50_000_000  # once merged cells and shared strings are written out
MAX_SLIDES = 2000
MAX_MAIL_PARTS = 200
MAX_MAIL_DEPTH = 5
MAX_IMAGE_PIXELS = 80_000_000
MAX_OCR_PAGES = 200
MAX_OCR_WEB_PAGES = 10  # a report waits for its pages
MAX_OCR_PAGE_SECONDS = 120


class OutOfTimeError(ToolError):
    """The limit was reached this time; on a less busy machine it might not be."""


class MissingExtraError(ToolError):
    """It can be read once an extra is installed."""

    def __init__(self, problem: str, extra: str) -> None:
        self.problem = tr("{problem} That needs the {extra} extra.", problem=problem, extra=extra)
        self.next_step = tr('Run `pip install ".[{extra}]"` in the checkout.', extra=extra)
        super().__init__(f"{self.problem} {self.next_step}")


def too_many(limit: int, things: str) -> ToolError:
    return ToolError(tr("It is too large: the limit is {limit} {things}.", limit=f"{limit:,}", things=things))


def too_large_unpacked(limit: int) -> ToolError:
    return ToolError(tr("It is too large unpacked: the limit is {n} MB.", n=limit // 1_000_000))


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise too_many(limit // 1_000_000, "MB")


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise too_large_unpacked(limit)


def check_count(count: int, limit: int, things: str) -> None:
    """`things` is already translated."""
    if count > limit:
        raise too_many(limit, things)


def check_cells(count: int) -> None:
    if count > MAX_OFFICE_CELLS:
        raise too_many(MAX_OFFICE_CELLS, tr("cells"))


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise too_many(MAX_CHARACTERS, tr("characters"))


def check_markup(data: bytes, max_tags: int) -> None:
    check_size(len(data), MAX_TEXT_BYTES)
    check_count(data.count(b"<") - data.count(b"</") + data.count(b"="), max_tags, tr("tags and attributes"))
