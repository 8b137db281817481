"""Brave Search."""

import re

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Hit, Language, SearchScope
from research_agent.web.fetch import Fetched
from research_agent.web.search.hits import MAX_HITS, dig, hits_of
from research_agent.web.search.scope import MAX_QUERY_WORDS, with_site_operators
from research_agent.web.search.service import Service


class Brave(Service):
    name, url_setting, key_setting = "Brave Search", "brave_url", "brave_api_key"
    # The free plan's one call a second, and a little for jitter, until a reply shows a better plan.
    seconds_between_calls = 1.1

    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        if len(query.split()) > MAX_QUERY_WORDS:
            raise ToolError(
                tr("The query has more than {limit} words. Search with a few keywords.", limit=MAX_QUERY_WORDS)
            )
        country, code = ("JP", "jp") if language == "ja" else ("US", "en")  # Brave's code for Japanese is "jp"
        params = {"q": with_site_operators(query, scope), "country": country, "search_lang": code, "count": MAX_HITS}
        if scope.since:
            params["freshness"] = f"{scope.since}to{self._settings.now().date()}"
        reply = self._call(
            f"{self._settings.brave_url}/res/v1/web/search",
            params=params,
            headers={"X-Subscription-Token": self._settings.brave_api_key, "Accept": "application/json"},
        )
        return hits_of(dig(reply, "web", "results"), url="url", snippet="description")

    def _allowed_interval(self, fetched: Fetched) -> float:
        return self.seconds_between_calls / (_for_this_second(fetched, "X-RateLimit-Limit") or 1)

    def _asked_wait(self, fetched: Fetched, default: float) -> float:
        reset = _for_this_second(fetched, "X-RateLimit-Reset") if fetched.status == 429 else 0
        return fetched.retry_after(reset or default)


def _for_this_second(fetched: Fetched, header: str) -> int:
    """Each rate header has two numbers: for the second, then for the month."""
    number = re.match(r"\s*([0-9]{1,9})", fetched.headers.get(header, ""))
    return int(number[1]) if number else 0
