"""Tavily."""

from research_agent.types import Hit, Language, SearchScope
from research_agent.web.search.hits import MAX_HITS, hits_of
from research_agent.web.search.service import Service


class Tavily(Service):
    name, url_setting, key_setting = "Tavily", "tavily_url", "tavily_api_key"

    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        request = {
            "query": query,
            "max_results": MAX_HITS,
            "country": "japan" if language == "ja" else None,
            "include_domains": scope.sites,
            "exclude_domains": scope.excluded_sites,
            "start_date": scope.since,
        }
        reply = self._call(
            f"{self._settings.tavily_url}/search",
            json={name: value for name, value in request.items() if value},
            headers={"Authorization": f"Bearer {self._settings.tavily_api_key}"},
        )
        return hits_of(reply.get("results"), url="url", snippet="content")
