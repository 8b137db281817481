"""Google results through SerpAPI."""

from typing import Any

from research_agent.settings import Settings
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.search.hits import dig, distinct, hits_of
from research_agent.web.search.service import Service

SERVICE = Service("SerpAPI", "serpapi_url", "serpapi_api_key")


def search(settings: Settings, fetcher: Fetcher, query: str, language: Language) -> list[Hit]:
    from serpapi import GoogleSearch

    country = "jp" if language == "ja" else "us"
    client = GoogleSearch({"q": query, "hl": language, "gl": country, "api_key": settings.serpapi_api_key})
    client.BACKEND = settings.serpapi_url
    # The client builds the request and our fetcher sends it: its own `get_dict` has no limits and hides the status.
    url, params = client.construct_url()
    reply = SERVICE.call(settings, fetcher, url, params={**params, "output": "json"})
    if reply.get("error") and not _found_nothing(reply):
        raise SERVICE.failed(SERVICE.quoted(settings, str(reply["error"])))
    organic = hits_of(reply.get("organic_results"), url="link", snippet="snippet")
    return distinct([*_answer(reply.get("answer_box")), *organic, *_panel(reply.get("knowledge_graph"))])


def _found_nothing(reply: dict[str, Any]) -> bool:
    return dig(reply, "search_metadata", "status") == "Success" or "any results" in str(reply["error"])


def _answer(box: Any) -> list[Hit]:
    """An answer box counts only with a link, since nothing else can be read and cited."""
    if not isinstance(box, dict):
        return []
    text = " — ".join(part for name in ("answer", "snippet") if isinstance(part := box.get(name), str))
    return hits_of([{**box, "snippet": text}], url="link", snippet="snippet") if text else []


def _panel(graph: Any) -> list[Hit]:
    row = {"title": dig(graph, "title"), "link": dig(graph, "source", "link"), "text": dig(graph, "description")}
    return hits_of([row], url="link", snippet="text")
