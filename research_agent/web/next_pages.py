"""An article that a site has cut into several pages, as one document."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import squash
from research_agent.types import Document

MAX_PAGES = 10
MAX_SECONDS = 8
_PAGE_KEY = re.compile(r"p|pg|pn|page[-_]?(?:d|n|no|num|number)?", re.IGNORECASE)
_PAGE_IN_PATH = re.compile(r"(?:[-_/](?:page[-_/]?|p)?)0?(\d\d?)$", re.IGNORECASE)
_PAGE_IN_TITLE = re.compile(r"page\d+(?:of\d+)?|\d+/\d+(?:ページ)?|\d+ページ目?|ページ\d+|\(\d+\)|\W")


def with_next_pages(first: Document, read: Callable[[str], Document]) -> Document:
    """`first` and the pages that follow it.

    `rel="next"` often leads to another article, so a next page is one that is linked, has the same address but for
    the next page number, and has the same title.
    """
    whole = page = first
    deadline = time.monotonic() + MAX_SECONDS
    for count in range(1, MAX_PAGES + 1):
        address = _next_address(page)
        if not address or not re.search(r"[。.][\s\"”」]|[。.]$", page.text):  # a list of links is no article
            break
        if count == MAX_PAGES or time.monotonic() > deadline:
            return _noted(whole, tr("It goes on at {url}, which was not read.", url=address))
        try:
            page = read(address)
        except ToolError as error:
            return _noted(whole, tr("Its next page, {url}, was not read: {reason}", url=address, reason=error))
        if not _is_same_title(page.title, first.title):
            break
        links = tuple(dict.fromkeys(whole.links + page.links))
        text = "\n".join([whole.text, *_new_lines(page.text, whole.text)])
        whole = replace(whole, text=text, links=links, notes=tuple(dict.fromkeys(whole.notes + page.notes)))
    return whole


def _next_address(page: Document) -> str | None:
    wanted = {(article, number + 1) for article, number in _readings(page.url)}
    host = urlsplit(page.url).netloc
    return next((link for link in page.links if host in link and wanted & _readings(link)), None)


def _readings(url: str) -> set[tuple[str, int]]:
    """Each way to take an address as an article and a page number."""
    parts = urlsplit(url)
    path = re.sub(r"(?:/index)?\.[a-z]{3,5}$|/$", "", parts.path).replace("/index_", "/").replace("/index-", "/")
    query = {key: value for key, value in parse_qsl(parts.query) if not key.startswith("utm_")}

    def article(path: str, without: str = "") -> str:
        return f"{parts.netloc}{path}?{sorted(pair for pair in query.items() if pair[0] != without)}"

    readings = {(article(path), 1)}
    if numbered := _PAGE_IN_PATH.search(path):
        readings.add((article(path[: numbered.start()]), int(numbered[1])))
    pages = {key: value for key, value in query.items() if _PAGE_KEY.fullmatch(key)}
    return readings | {(article(path, key), int(n)) for key, n in pages.items() if re.fullmatch(r"[0-9]{1,2}", n)}


def _is_same_title(title: str, first: str) -> bool:
    return _PAGE_IN_TITLE.sub("", squash(title)) == _PAGE_IN_TITLE.sub("", squash(first))


def _new_lines(text: str, earlier: str) -> list[str]:
    """Without the title and lead that each page repeats. A subheading or a table's header may well come again."""
    seen = set(earlier.split("\n"))
    lines = text.split("\n")
    start = next((n for n, line in enumerate(lines) if line not in seen), len(lines))
    while start < len(lines) and start and lines[start - 1].startswith(("##", "| ", "[table: ")):
        start -= 1
    return lines[start:]


def _noted(document: Document, note: str) -> Document:
    return replace(document, notes=(*document.notes, note))
