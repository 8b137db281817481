"""The process that reads PDFs: a line with the size and seconds, then the bytes, in; a line of JSON out."""

import contextlib
import faulthandler
import io
import itertools
import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTFigure, LTImage
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import decode_text

from research_agent.documents.readers import limits
from research_agent.documents.readers.pdf_layout import Glyph, page_text
from research_agent.errors import ToolError

_NO_REAL_TITLE = re.compile(r"^Microsoft \w+ - |\.\w{2,4}$|^(untitled|無題|slide|スライド|PowerPoint)", re.IGNORECASE)
_STRING_OR_PATH = re.compile(
    rb"(\((?:[^()\\]|\\.|\([^()]*+\))*+\))|(?<=\s)(?:(?:[-.\d]++\s++){2,6}+(?:[mlcvy]|re)\s++)++", re.DOTALL
)
_UNKNOWN = "\ufffd"


class _TextOnly(PDFPageAggregator):
    def paint_path(self, *args: Any, **kwargs: Any) -> None:
        """Drawings hold no text."""

    def handle_undefined_char(self, font: Any, cid: int) -> str:
        return _UNKNOWN


class _Interpreter(PDFPageInterpreter):
    def execute(self, streams: Sequence[object]) -> None:
        """Most of the time on a page with a chart goes to parsing its lines and curves, so cut those first."""
        for stream in map(resolve1, streams):
            if isinstance(stream, PDFStream):
                stream.data = _STRING_OR_PATH.sub(rb"\1", stream.get_data())
        super().execute(streams)


def _read(data: bytes) -> dict[str, str]:
    document = PDFDocument(PDFParser(io.BytesIO(data)))
    pages = list(itertools.islice(PDFPage.create_pages(document), limits.MAX_PDF_PAGES + 1))
    limits.check_count(len(pages), limits.MAX_PDF_PAGES, "pages")
    resources = PDFResourceManager()
    device = _TextOnly(resources)
    interpreter = _Interpreter(resources, device)
    texts = []
    has_images = False
    for page in pages:
        interpreter.process_page(page)
        items = list(_leaves(device.get_result()))
        has_images = has_images or any(isinstance(item, LTImage) for item in items)
        texts.append(page_text([Glyph(item.get_text(), *item.bbox) for item in items if isinstance(item, LTChar)]))
    if not pages:
        raise ToolError("The PDF is damaged: it has no pages.")
    text = "\f".join(texts)
    if text.count(_UNKNOWN) > len(text) / 2:
        raise ToolError("The PDF's fonts do not say which characters they draw; it needs OCR.")
    if not text.strip():
        raise ToolError("The PDF is scanned images with no text; it needs OCR." if has_images else "It has no text.")
    # One page still gets a form feed, so that its passages have a page number.
    return {"title": _title(document), "text": text.replace(_UNKNOWN, "") + "\f" * (len(pages) == 1)}


def _leaves(container: Any) -> Iterator[Any]:
    for item in container:
        yield from _leaves(item) if isinstance(item, LTFigure) else (item,)


def _title(document: PDFDocument) -> str:
    raw = resolve1(document.info[0].get("Title")) if document.info else None
    # A Japanese title that is not UTF-16 is in some encoding that the file does not name.
    title = decode_text(raw) if isinstance(raw, bytes) and (raw.isascii() or raw.startswith(b"\xfe\xff")) else ""
    return "" if _NO_REAL_TITLE.search(title) else title


def _reply(data: bytes) -> dict[str, str]:
    try:
        return _read(data)
    except ToolError as error:
        return {"error": str(error)}
    except PDFEncryptionError:
        return {"error": "The PDF is encrypted; save a copy without the password."}
    except MemoryError:
        pass  # answered below, once the memory is free again
    except Exception:  # pdfminer raises errors of every kind on damaged files
        return {"error": "The PDF is damaged or cut off."}
    return {"error": f"The PDF is too large unpacked: the limit is {limits.MAX_PDF_MEMORY_BYTES // 1_000_000} MB."}


def _serve() -> None:
    logging.disable()
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_PDF_MEMORY_BYTES, limits.MAX_PDF_MEMORY_BYTES))
    while request := sys.stdin.buffer.readline():
        size, seconds = request.split()
        # A watchdog that works inside C code too, and after the parent is gone.
        faulthandler.dump_traceback_later(float(seconds), exit=True)
        reply = _reply(sys.stdin.buffer.read(int(size)))
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
