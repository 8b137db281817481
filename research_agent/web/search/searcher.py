"""Web search through whichever provider is set up."""

from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.types import Hit, Language, SearchScope
from research_agent.web.fetch import Fetcher
from research_agent.web.pacing import SharedWork
from research_agent.web.search.brave import Brave
from research_agent.web.search.hits import checked_query
from research_agent.web.search.keyless import Keyless
from research_agent.web.search.searxng import Searxng
from research_agent.web.search.serpapi import SerpApi
from research_agent.web.search.service import Service
from research_agent.web.search.tavily import Tavily

# In order of preference.
_SERVICES: dict[str, type[Service]] = {"serpapi": SerpApi, "brave": Brave, "tavily": Tavily, "searxng": Searxng}


class Searcher:
    """Thread-safe. The set-up of `provider` is checked at the first search."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        ready = (name for name, service in _SERVICES.items() if service.is_set_up(settings))
        self.provider: str = settings.search or next(ready, "keyless")
        self._service = (Keyless if self.provider == "keyless" else _SERVICES[self.provider])(settings, fetcher)
        self._searching: SharedWork[list[Hit]] = SharedWork()

    def search(self, query: str, language: Language | None = None, scope: SearchScope | None = None) -> list[Hit]:
        """The hits, best first. `scope` is passed to the service, which may still return pages outside it.

        Raises ToolError for a bad query, SearchFailedError for a failure that may pass, and else UserError.
        """
        query = checked_query(query)
        asked = query, language or language_of(query), scope or SearchScope()
        return list(self._searching.do(asked, lambda: self._service.search(*asked)))
