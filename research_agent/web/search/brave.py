"""Brave Search."""

from research_agent.errors import ToolError
from research_agent.settings import Settings
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.search.hits import MAX_HITS, dig, hits_of
from research_agent.web.search.service import Service

SERVICE = Service("Brave Search", "brave_url", "brave_api_key")
MAX_QUERY_WORDS = 50


def search(settings: Settings, fetcher: Fetcher, query: str, language: Language) -> list[Hit]:
    if len(query.split()) > MAX_QUERY_WORDS:
        raise ToolError(f"The query has more than {MAX_QUERY_WORDS} words. Search with a few keywords.")
    country, code = ("JP", "jp") if language == "ja" else ("US", "en")  # Brave's code for Japanese is "jp"
    reply = SERVICE.call(
        settings,
        fetcher,
        f"{settings.brave_url}/res/v1/web/search",
        params={"q": query, "country": country, "search_lang": code, "count": MAX_HITS},
        headers={"X-Subscription-Token": settings.brave_api_key, "Accept": "application/json"},
    )
    return hits_of(dig(reply, "web", "results"), url="url", snippet="description")
