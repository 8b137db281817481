"""PDF text, with OCR for the pages that are pictures, and a note for each kind of page that was not read."""

from collections import defaultdict
from pathlib import Path

from research_agent.documents.readers import limits, ocr
from research_agent.documents.readers.lines import number_ranges, place_line
from research_agent.documents.readers.workers import Workers
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import squash
from research_agent.threads import cores
from research_agent.types import Document

_workers = Workers(f"{__package__}.pdf_worker", min(max(cores(), 2), limits.MAX_WORKERS))


def read_pdf(data: bytes, url: str, home: Path | None, *, marks_links: bool = False) -> Document:
    reply = _workers.ask(data, limits.MAX_PDF_SECONDS, marks_links=marks_links)
    if reply is None:
        seconds = limits.MAX_PDF_SECONDS
        raise limits.OutOfTimeError(tr("The PDF could not be read within the limit of {n} seconds.", n=seconds))
    if "error" in reply:
        raise _refusal(reply["error"])
    texts: list[str] = reply["texts"]
    pages: defaultdict[str, list[int]] = defaultdict(list)
    for number, state in enumerate(reply["states"], 1):
        pages[state].append(number)
    for number in pages["unmapped"]:
        texts[number - 1] = ""
    for number in pages["recognised"]:
        texts[number - 1] = f"{place_line('OCR')}\n{texts[number - 1]}"
    notes: list[str] = []
    if scans := sorted(pages["picture"] + pages["unmapped"]):
        if ocr.is_installed():
            recognised, notes = ocr.recognise(data, scans, url, home, has_other_text=any(texts))
            for number, text in recognised.items():
                texts[number - 1] = _with_recognised(texts[number - 1], text)
        elif not any(texts):
            what = tr("The PDF is scanned images, or its fonts do not say which characters they draw.")
            raise limits.MissingExtraError(what, "ocr")
        else:
            what = tr(
                "Scanned pages, or pages with no legible text, were not read: {pages}.", pages=number_ranges(scans)
            )
            notes.append(str(limits.MissingExtraError(what, "ocr")))
    if numbers := number_ranges(pages["gaps"]):
        notes.append(
            tr("Characters that could not be decoded are shown as \ufffd on these pages: {pages}.", pages=numbers)
        )
    if numbers := number_ranges(pages["damaged"]):
        notes.append(tr("Damaged pages were not read: {pages}.", pages=numbers))
    # One page still gets a form feed, so that its passages have a page number.
    text = "\f".join(texts) + "\f" * (len(texts) == 1)
    return Document(url, reply["title"], text, tuple(reply["links"]), reply["published"], tuple(notes))


def _with_recognised(typed: str, recognised: str) -> str:
    """What was typed on the page is exact, so OCR adds only the rest."""
    known = squash(typed)
    lines = [line for line in recognised.split("\n") if squash(line.lstrip("#")) not in known]
    return "\n".join(filter(None, [typed, place_line("OCR"), *lines])) if lines else typed


def _refusal(error: str) -> ToolError:
    return {
        "pages": limits.too_many(limits.MAX_PDF_PAGES, tr("pages")),
        "memory": limits.too_large_unpacked(limits.MAX_PDF_MEMORY_BYTES),
        "encrypted": ToolError(tr("The PDF is encrypted; save a copy without the password.")),
        "damaged": ToolError(tr("The PDF is damaged or cut off.")),
    }[error]
