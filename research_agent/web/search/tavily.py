"""Tavily."""

from research_agent.settings import Settings
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.search.hits import MAX_HITS, hits_of
from research_agent.web.search.service import Service

SERVICE = Service("Tavily", "tavily_url", "tavily_api_key")


def search(settings: Settings, fetcher: Fetcher, query: str, language: Language) -> list[Hit]:
    reply = SERVICE.call(
        settings,
        fetcher,
        f"{settings.tavily_url}/search",
        json={"query": query, "max_results": MAX_HITS, **({"country": "japan"} if language == "ja" else {})},
        headers={"Authorization": f"Bearer {settings.tavily_api_key}"},
    )
    return hits_of(reply.get("results"), url="url", snippet="content")
