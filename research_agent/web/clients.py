"""The web's clients, each made on first use and shared by all runs of a process."""

from typing import TYPE_CHECKING

from research_agent.settings import Settings
from research_agent.threads import once

if TYPE_CHECKING:
    from research_agent.web.fetch import Fetcher
    from research_agent.web.pages import Describe, PageReader
    from research_agent.web.search.arxiv import Arxiv
    from research_agent.web.search.searcher import Searcher
    from research_agent.web.search.wikipedia import Wikipedia


class WebClients:
    def __init__(self, settings: Settings, describe_jma: "Describe | None" = None) -> None:
        self._settings, self._describe_jma = settings, describe_jma

    @once
    def fetcher(self) -> "Fetcher":
        from research_agent.web.fetch import Fetcher

        return Fetcher(self._settings)

    @once
    def reader(self) -> "PageReader":
        from research_agent.web.pages import PageReader

        return PageReader(self._settings, self.fetcher(), self._describe_jma)

    @once
    def searcher(self) -> "Searcher":
        from research_agent.web.search.searcher import Searcher

        return Searcher(self._settings, self.fetcher())

    @once
    def wikipedia(self) -> "Wikipedia":
        from research_agent.web.search.wikipedia import Wikipedia

        return Wikipedia(self._settings, self.fetcher())

    @once
    def arxiv(self) -> "Arxiv":
        from research_agent.web.search.arxiv import Arxiv

        return Arxiv(self._settings, self.fetcher())
