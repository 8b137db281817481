"""Text from pictures, with the `ocr` extra. A page takes seconds, so each is cached as soon as it is read."""

import contextlib
import hashlib
import importlib.util
import io
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import number_ranges, one_line, place_line
from research_agent.documents.readers.workers import Workers
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.storage import replace_file
from research_agent.text.plain import shorten
from research_agent.text.urls import is_web_address
from research_agent.types import Document

IMAGE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
# Raise this when the engine or the layout of its text changes.
_CACHE_VERSION = 1
_workers = Workers(f"{__package__}.ocr_worker", 1)  # it takes about 1 GB
_one_bar = threading.Lock()


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime", "pypdfium2")))


def read_image(data: bytes, url: str, home: Path | None) -> Document:
    if not is_installed():
        raise limits.MissingExtraError(tr("It is an image."), "ocr")
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            pixels = image.width * image.height
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except Image.DecompressionBombError:
        pixels, count = limits.MAX_IMAGE_PIXELS + 1, 1
    except Exception as error:  # Pillow raises errors of every kind on damaged files
        raise ToolError(tr("It is an image that is damaged or of an unknown kind.")) from error
    limits.check_count(pixels, limits.MAX_IMAGE_PIXELS, tr("pixels"))
    limits.check_count(count, limits.MAX_PDF_PAGES, tr("pages"))
    found, notes = recognise(data, list(range(1, count + 1)), url, home)
    texts = [f"{place_line('OCR')}\n{found[n]}" if n in found else "" for n in range(1, count + 1)]
    return Document(url, "", "\f".join(texts), notes=tuple(notes))


def recognise(
    data: bytes, pages: list[int], url: str, home: Path | None, *, has_other_text: bool = False
) -> tuple[dict[int, str], list[str]]:
    """The text of those pages of a PDF or image that have any, and the notes for the user."""
    digest = hashlib.sha256(data).hexdigest()
    most = limits.MAX_OCR_WEB_PAGES if is_web_address(url) else limits.MAX_OCR_PAGES
    files = {page: home and _folder(home) / f"v{_CACHE_VERSION}-{digest}-{page}.txt" for page in pages[:most]}
    texts: dict[int, str] = {}
    with _one_bar:
        for page, file in files.items():
            with contextlib.suppress(OSError, ValueError):
                texts |= {page: file.read_text("utf-8")} if file else {}
        missing = [page for page in files if page not in texts]
        for page in _with_progress(missing, shorten(one_line(PurePosixPath(url).name), 30)):
            reply = _workers.ask(data, limits.MAX_OCR_PAGE_SECONDS, page=page)
            if not reply or "error" in reply:
                break
            texts[page] = reply["text"]
            if file := files[page]:
                with contextlib.suppress(OSError):
                    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                    replace_file(file, texts[page].encode())
    if not texts and not has_other_text:
        raise limits.OutOfTimeError(tr("OCR failed or ran out of time."))
    found = {page: text for page, text in texts.items() if text}
    notes = []
    if numbers := number_ranges(found):
        notes.append(tr("Pages read by OCR, which can mistake figures and names: {pages}.", pages=numbers))
    if numbers := number_ranges(texts.keys() - found.keys()):
        notes.append(tr("Scanned pages in which OCR found no text: {pages}.", pages=numbers))
    if numbers := number_ranges(files.keys() - texts.keys()):
        notes.append(tr("OCR failed or ran out of time, so these pages were not read: {pages}.", pages=numbers))
    if numbers := number_ranges(pages[most:]):
        notes.append(tr("Pages past the OCR limit of {limit} were not read: {pages}.", limit=most, pages=numbers))
    return found, notes


def prune_ocr_cache(home: Path, older_than_days: float) -> int:
    """Delete the pages that were read longer ago than that, and return how many went."""
    old = [
        file for file in _folder(home).glob("*.txt") if file.stat().st_mtime <= time.time() - older_than_days * 86400
    ]
    for file in old:
        file.unlink(missing_ok=True)
    return len(old)


def _folder(home: Path) -> Path:
    return home / "cache" / "ocr"


def _with_progress(pages: list[int], name: str) -> Iterator[int]:
    """A bar on a terminal, and a line for each page in a log."""
    if pages and sys.stderr.isatty():
        import click

        with click.progressbar(pages, label=f"OCR {name}", show_pos=True, file=sys.stderr) as bar:
            yield from bar
        return
    for n, page in enumerate(pages, 1):
        with contextlib.suppress(OSError, ValueError):
            print(f"OCR {name} {n}/{len(pages)}", file=sys.stderr, flush=True)
        yield page
