"""What sites' robots.txt files allow."""

import functools
import time
from urllib.parse import urlsplit

from protego import Protego

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.network import ROBOT_NAME
from research_agent.types import Document
from research_agent.web.cache import Entry, PageCache
from research_agent.web.fetch import Fetcher, StatusError
from research_agent.web.pacing import SharedWork

ROBOTS_TIMEOUT_SECONDS = 3.0
ROBOTS_KEPT_SECONDS = 3600
# The amount that RFC 9309 asks a crawler to parse.
MAX_ROBOTS_BYTES = 500 * 1024
_RETRY_SECONDS = 60
_REMEMBERED_SITES = 256


class Robots:
    def __init__(self, fetcher: Fetcher, cache: PageCache) -> None:
        self._fetcher, self._cache = fetcher, cache
        self._loading: SharedWork[Protego | None] = SharedWork()
        # Remembered for one period at most, so a long-running server sees changes.
        self._rules = functools.lru_cache(_REMEMBERED_SITES)(lambda address, _period: self._load(address))
        self._started = time.monotonic()

    def check(self, url: str) -> None:
        """Raise ToolError unless the site lets robots read `url`."""
        parts = urlsplit(url)
        address = f"{parts.scheme}://{parts.netloc.lower()}/robots.txt"
        period = (time.monotonic() - self._started) // _RETRY_SECONDS
        rules = self._loading.do(address, lambda: self._rules(address, period))
        if rules is None:
            raise ToolError(tr("The site's robots.txt gives a server error, which means that robots must stay out."))
        if not rules.can_fetch(url, ROBOT_NAME):
            raise ToolError(tr("The site's robots.txt does not allow reading this page."))

    def _load(self, address: str) -> Protego | None:
        key = f"robots {self._fetcher.route(address)[0]}"
        if entry := self._cache.get(key):
            return Protego.parse(entry.document.text)
        try:
            body = self._fetcher.get(address, seconds=ROBOTS_TIMEOUT_SECONDS).body
        except StatusError as error:
            if error.status >= 500:
                return None
            if error.status == 429:
                return Protego.parse("")
            body = b""
        except ToolError:
            # If the site is down or private, the request for the page says so better.
            return Protego.parse("")
        text = body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        self._cache.put(key, Entry(Document(address, "", text)), ROBOTS_KEPT_SECONDS)
        return Protego.parse(text)
