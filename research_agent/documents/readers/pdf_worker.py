"""The process that reads PDFs. It replies with the text and state of each page, or with the name of an error."""

import contextlib
import io
import itertools
import re
from typing import NamedTuple

from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import dict_value, list_value, resolve1, stream_value

from research_agent.documents.readers import limits
from research_agent.documents.readers.dates import iso_date
from research_agent.documents.readers.pdf_annotations import Annotations, pdf_text
from research_agent.documents.readers.pdf_canvas import UNKNOWN, Canvas, Painter
from research_agent.documents.readers.pdf_flow import page_texts
from research_agent.documents.readers.pdf_layout import Block, page_blocks
from research_agent.documents.readers.workers import Message, serve
from research_agent.text.plain import squash

_NO_REAL_TITLE = re.compile(r"^Microsoft \w+ - |\.\w{2,4}$|^(untitled|無題|slide|スライド|PowerPoint)", re.IGNORECASE)
_PUBLISHED = re.compile(rb"prism:(?:publicationDate|coverDate)(?:>|=.)([-\d]{10})")
_STAMP_GLYPHS = 40  # a page number or a scanner's name
_OUTLINED_LETTERS = 100
_MAX_BOOKMARKS = 5000


class _Page(NamedTuple):
    """`state` is blank for typed text, else "picture", "recognised", "unmapped", "gaps" or "damaged"."""

    blocks: list[Block]
    state: str
    links: list[str]


def _read(data: bytes, marks_links: bool) -> Message:
    document = PDFDocument(PDFParser(io.BytesIO(data)))
    sheets = list(itertools.islice(PDFPage.create_pages(document), limits.MAX_PDF_PAGES + 1))
    if len(sheets) > limits.MAX_PDF_PAGES:
        return {"error": "pages"}
    resources = PDFResourceManager()
    layers = dict_value(dict_value(document.catalog.get("OCProperties")).get("D"))
    layers_off = {layer.objid for layer in list_value(layers.get("OFF")) if hasattr(layer, "objid")}
    pages = []
    marked: dict[str, int] | None = {} if marks_links else None
    for sheet in sheets:
        try:
            pages.append(_read_page(sheet, resources, Canvas(resources, layers_off), marked))
        except MemoryError:
            raise
        except Exception:  # pdfminer raises errors of every kind on damaged files
            pages.append(_Page([], "damaged", []))
    if all(page.state == "damaged" for page in pages):
        return {"error": "damaged"}
    return {
        "title": _title(document),
        "published": _published(document),
        "texts": page_texts([page.blocks for page in pages], _outline(document)),
        "states": [page.state for page in pages],
        "links": [link for page in pages for link in page.links] if marked is None else list(marked),
    }


def _read_page(sheet: PDFPage, resources: PDFResourceManager, canvas: Canvas, marked: dict[str, int] | None) -> _Page:
    Painter(resources, canvas).process_page(sheet)
    glyphs, is_recognised = canvas.seen_glyphs()
    annotations = Annotations(sheet, canvas.matrix)
    inked = [glyph.text for glyph in glyphs if glyph.text.strip()]
    state = "recognised" if is_recognised else "gaps" if UNKNOWN in inked else ""
    # Text that is all covered, or drawn as outlines, is known only by its picture too.
    is_drawn_on = canvas.picture_share or len(canvas.glyphs) > _STAMP_GLYPHS or len(canvas.fills) > _OUTLINED_LETTERS
    is_stamped_scan = len(inked) <= _STAMP_GLYPHS and canvas.picture_share > 0.6 and not is_recognised
    if 2 * inked.count(UNKNOWN) > len(inked):
        state = "unmapped"
    elif is_stamped_scan or (is_drawn_on and not inked):
        state = "picture"
    glyphs = annotations.applied(glyphs, canvas.page)
    if marked is not None:
        glyphs = annotations.with_links_marked(glyphs, marked)
    blocks = page_blocks(glyphs, canvas.strokes, canvas.page)
    return _Page(blocks, state, annotations.links())


def _title(document: PDFDocument) -> str:
    raw = resolve1(document.info[0].get("Title")) if document.info else None
    # A Japanese title that is not UTF-16 is in some encoding that the file does not name.
    title = pdf_text(raw) if isinstance(raw, bytes) and (raw.isascii() or raw.startswith(b"\xfe\xff")) else ""
    return "" if _NO_REAL_TITLE.search(title) else title


def _published(document: PDFDocument) -> str | None:
    """As a journal states it. When the file was made says nothing about that."""
    with contextlib.suppress(Exception):
        if found := _PUBLISHED.search(stream_value(document.catalog["Metadata"]).get_data()):
            return iso_date(found[1].decode())
    return None


def _outline(document: PDFDocument) -> dict[str, int]:
    levels = {}
    with contextlib.suppress(Exception):  # there is none, or it is damaged
        for level, title, *_ in itertools.islice(document.get_outlines(), _MAX_BOOKMARKS):
            levels[squash(title)] = level
    return levels


def _answer(data: bytes, marks_links: bool) -> Message:
    try:
        return _read(data, marks_links)
    except PDFEncryptionError:
        return {"error": "encrypted"}
    except MemoryError:
        pass  # answered below, once the memory is free again
    except Exception:
        return {"error": "damaged"}
    return {"error": "memory"}


if __name__ == "__main__":
    serve(_answer, limits.MAX_PDF_MEMORY_BYTES)
