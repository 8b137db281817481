"""A URL's main text, from the cache or the web."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace

from research_agent.errors import ToolError
from research_agent.settings import Settings
from research_agent.text.urls import canonical_url
from research_agent.types import Document
from research_agent.web.addresses import host_and_port
from research_agent.web.cache import Entry, PageCache
from research_agent.web.fetch import Fetched, Fetcher, StatusError
from research_agent.web.next_pages import with_next_pages
from research_agent.web.pacing import SharedWork
from research_agent.web.robots import Robots
from research_agent.web.search.wikipedia import Wikipedia, article_of

PAGE_KEPT_SECONDS = 6 * 3600
DATA_KEPT_SECONDS = 60
NEXT_PAGE_SECONDS = 8
_JMA_HOST = "www.jma.go.jp"
# Puts the body of a reply from this URL into words, if it knows its format.
Describe = Callable[[str, bytes], str | None]
# Raises a ToolError for an address that must not be requested.
Allow = Callable[[str], None]


class PageReader:
    """Thread-safe. Threads that want the same page at once share one request."""

    def __init__(self, settings: Settings, fetcher: Fetcher, describe_jma: Describe | None = None) -> None:
        self._settings, self._fetcher, self._describe_jma = settings, fetcher, describe_jma
        self._cache = PageCache(settings)
        self._robots = Robots(fetcher, self._cache)
        self._wikipedia = Wikipedia(settings, fetcher)
        self._reading: SharedWork[Document] = SharedWork()

    def read(self, url: str, *, polite: bool = False, fresh: bool = False, allow: Allow | None = None) -> Document:
        """The page at `url`. `polite` honours robots.txt, and `fresh` passes over the cache.

        `allow` is asked about every address on the way, before anything is requested from it.
        """

        def approve(address: str) -> None:
            if allow:
                allow(address)
            if polite:
                self._robots.check(address)

        if allow:
            allow(url)
        key = f"{canonical_url(url)} {canonical_url(self._fetcher.route(url)[0])}"  # a mirror has its own copy
        document = self._reading.do((key, polite, fresh, allow), lambda: self._read(url, key, fresh, approve))
        return replace(document, url=url)

    def _read(self, url: str, key: str, fresh: bool, approve: Allow) -> Document:
        entry = None if fresh else self._cache.get(key)
        if entry and self._is_still_allowed(entry):
            for address, _ in entry.visited:
                approve(address)
            return entry.document
        entry, seconds = self._fetch(url, approve)
        self._cache.put(key, entry, seconds)
        return entry.document

    def _is_still_allowed(self, entry: Entry) -> bool:
        return all(self._fetcher.route(address)[1] for address, was_trusted in entry.visited if was_trusted)

    def _fetch(self, url: str, approve: Allow) -> tuple[Entry, float]:
        # A Wikipedia page has the tables that the API leaves out, but a mirror may serve nothing but the API.
        api_first = bool(self._settings.wikipedia_url)
        if api_first and (article := self._article(url)):
            return Entry(article), PAGE_KEPT_SECONDS
        try:
            fetched = self._fetcher.get(url, approve=approve)
        except StatusError as error:
            if not api_first and error.status != 404 and (article := self._article(url)):
                return Entry(article), PAGE_KEPT_SECONDS
            raise
        is_jma = host_and_port(fetched.url)[0] == _JMA_HOST or fetched.url.startswith(
            f"{self._settings.jma_url}/bosai/"
        )
        addresses = list(fetched.visited)

        def read_next(address: str) -> Document:
            following = self._fetcher.get(address, approve=approve, seconds=NEXT_PAGE_SECONDS)
            addresses.extend(following.visited)
            return self._document(following, None)

        document = self._document(fetched, self._describe_jma if is_jma else None)
        whole = with_next_pages(document, read_next) if "html" in fetched.content_type.lower() else document
        visited = tuple((address, self._fetcher.route(address)[1]) for address in addresses)
        # What failed or was barred this time may be read the next.
        return Entry(whole, visited), _lifetime(fetched, is_jma) if whole.notes == document.notes else 0

    def _article(self, url: str) -> Document | None:
        if named := article_of(url):
            with contextlib.suppress(ToolError):
                return self._wikipedia.article(*named)
        return None

    def _document(self, fetched: Fetched, describe: Describe | None) -> Document:
        if describe and (text := describe(fetched.url, fetched.body)):
            return Document(fetched.url, text.partition("\n")[0].lstrip("# "), text)
        from research_agent.documents.readers.extract import extract

        return extract(fetched.body, fetched.url, fetched.content_type, self._settings.home)


def _lifetime(fetched: Fetched, is_jma: bool) -> float:
    control = fetched.headers.get("Cache-Control", "").lower()
    if "no-store" in control or "no-cache" in control:
        return 0
    is_data = is_jma or "json" in fetched.content_type.lower() or fetched.body[:64].lstrip()[:1] in (b"{", b"[")
    seconds = DATA_KEPT_SECONDS if is_data else PAGE_KEPT_SECONDS
    asked = re.search(r"\bmax-age=([0-9]{1,12})", control)
    return min(seconds, int(asked[1])) if asked else seconds
