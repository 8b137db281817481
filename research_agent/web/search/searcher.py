"""Web search through whichever provider is set up."""

from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.pacing import SharedWork
from research_agent.web.search import brave, keyless, searxng, serpapi, tavily
from research_agent.web.search.hits import checked_query

# In order of preference.
_SERVICES = {
    "serpapi": (serpapi.SERVICE, serpapi.search),
    "brave": (brave.SERVICE, brave.search),
    "tavily": (tavily.SERVICE, tavily.search),
    "searxng": (searxng.SERVICE, searxng.search),
}


class Searcher:
    """Thread-safe. `provider` is one of settings.SEARCH_PROVIDERS; its set-up is checked at the first search."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher = settings, fetcher
        self._searching: SharedWork[list[Hit]] = SharedWork()
        ready = (
            name
            for name, (service, _) in _SERVICES.items()
            if getattr(settings, service.key_setting or service.url_setting)
        )
        self.provider: str = settings.search or next(ready, "keyless")

    def search(self, query: str, language: Language | None = None) -> list[Hit]:
        """The hits, best first. Raises ToolError for a bad query and UserError for a failing service."""
        query = checked_query(query)
        locale = language or language_of(query)
        return list(self._searching.do((query, locale), lambda: self._search(query, locale)))

    def _search(self, query: str, language: Language) -> list[Hit]:
        if self.provider == "keyless":
            return keyless.search(self._settings, self._fetcher, query, language)
        service, search = _SERVICES[self.provider]
        service.require(self._settings)
        return search(self._settings, self._fetcher, query, language)
