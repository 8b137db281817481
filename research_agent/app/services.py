"""The clients and stores of one process, each made on first use and shared by all of its runs."""

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from research_agent.settings import Settings
from research_agent.types import Skipped

if TYPE_CHECKING:
    from research_agent.documents.index import LocalIndex
    from research_agent.models.client import ChatClient
    from research_agent.pantry.store import Pantry
    from research_agent.run.journal import Journal
    from research_agent.tools.base import Tool
    from research_agent.web.fetch import Fetcher
    from research_agent.web.jma.service import Weather
    from research_agent.web.pages import PageReader
    from research_agent.web.search.arxiv import Arxiv
    from research_agent.web.search.searcher import Searcher
    from research_agent.web.search.wikipedia import Wikipedia

T = TypeVar("T")


def _once(make: Callable[["Services"], T]) -> Callable[["Services"], T]:
    """As functools.cache, but threads that ask at the same moment get the same object."""

    @functools.wraps(make)
    def get(self: "Services") -> T:
        with self._locks.setdefault(make.__name__, threading.Lock()):
            if make.__name__ not in self._made:
                self._made[make.__name__] = make(self)
            made: T = self._made[make.__name__]
            return made

    return get


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._made: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._closing = contextlib.ExitStack()

    def close(self) -> None:
        self._closing.close()
        self._made.clear()

    @_once
    def journal(self) -> "Journal":
        from research_agent.run.journal import Journal

        return Journal(self.settings)

    @_once
    def chat(self) -> "ChatClient":
        from research_agent.models.client import ChatClient

        return ChatClient(self.settings)

    @_once
    def fetcher(self) -> "Fetcher":
        from research_agent.web.fetch import Fetcher

        return Fetcher(self.settings)

    @_once
    def reader(self) -> "PageReader":
        from research_agent.web.pages import PageReader

        return PageReader(self.settings, self.fetcher())

    @_once
    def searcher(self) -> "Searcher":
        from research_agent.web.search.searcher import Searcher

        return Searcher(self.settings, self.fetcher())

    @_once
    def wikipedia(self) -> "Wikipedia":
        from research_agent.web.search.wikipedia import Wikipedia

        return Wikipedia(self.settings, self.fetcher())

    @_once
    def arxiv(self) -> "Arxiv":
        from research_agent.web.search.arxiv import Arxiv

        return Arxiv(self.settings, self.fetcher())

    @_once
    def weather(self) -> "Weather":
        from research_agent.web.jma.service import Weather

        return Weather(self.settings, self.fetcher())

    @_once
    def pantry(self) -> "Pantry":
        from research_agent.pantry.store import Pantry

        return Pantry(self.settings.home)

    @_once
    def index(self) -> "LocalIndex":
        from research_agent.documents.index import LocalIndex

        return LocalIndex(self.settings.home, self.settings.docs, self.settings.redact)

    def refresh_documents(self) -> list[Skipped]:
        """Bring the index up to date, and name the files that cannot be read."""
        return self.index().refresh()

    @_once
    def outside_tools(self) -> list["Tool"]:
        """The tools that are not ours: from LangChain's catalogue, installed packages, --tools-dir and --mcp."""
        from research_agent.tools.outside import load_outside_tools

        return load_outside_tools(self.settings, self._closing)
