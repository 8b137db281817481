"""Google results through SerpAPI's own client."""

from collections.abc import Callable
from datetime import date
from types import SimpleNamespace
from typing import Any

from serpapi import GoogleSearch

from research_agent.types import Hit, Language, SearchScope
from research_agent.web.fetch import Fetched
from research_agent.web.search.hits import dig, distinct, hits_of
from research_agent.web.search.scope import with_site_operators
from research_agent.web.search.service import Service


class _GuardedSearch(GoogleSearch):  # type: ignore[misc]
    """The client's bare `requests.get` has no limits and no retries, drops the status, and puts the key in errors."""

    def __init__(self, params: dict[str, Any], backend: str, fetch: Callable[..., Fetched]) -> None:
        super().__init__(params)
        self.BACKEND, self._fetch = backend, fetch

    def get_response(self, path: str = "/search") -> SimpleNamespace:
        url, params = self.construct_url(path)
        return SimpleNamespace(text=self._fetch(url, params=params).body)


class SerpApi(Service):
    name, url_setting, key_setting = "SerpAPI", "serpapi_url", "serpapi_api_key"

    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        params = {
            "q": with_site_operators(query, scope),
            "hl": language,
            "gl": "jp" if language == "ja" else "us",
            "api_key": self._settings.serpapi_api_key,
        }
        if scope.since:
            params["tbs"] = f"cdr:1,cd_min:{date.fromisoformat(scope.since):%m/%d/%Y}"
        reply = _GuardedSearch(params, self._settings.serpapi_url, self._fetch).get_dict()
        if reply.get("error") and not _found_nothing(reply):
            raise self._failed(self._quoted(str(reply["error"])))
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
