"""A SearXNG server."""

from typing import Any

from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.types import Hit, Language, SearchScope
from research_agent.web.search.hits import hits_of
from research_agent.web.search.scope import recent_period, with_site_operators
from research_agent.web.search.service import Service


class Searxng(Service):
    name, url_setting = "SearXNG", "searxng_url"

    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        reply = self._call(
            f"{str(self._settings.searxng_url).removesuffix('/search')}/search",
            params={
                "q": with_site_operators(query, scope),
                "format": "json",
                "language": language,
                "time_range": recent_period(scope, self._settings.now().date()),
            },
            headers={"Accept-Language": language},  # its limiter turns away a request without one
        )
        if not isinstance(reply.get("results"), list):
            raise self._failed(tr("Its reply holds no list of results."))
        hits = hits_of(reply["results"], url="url", snippet="content")
        if not hits and (silent := _engines(reply.get("unresponsive_engines"))):
            raise self._failed(
                tr("It found nothing, and these engines did not answer it: {engines}.", engines=self._quoted(silent)),
                tr("Try again later, or turn on other engines in the server's settings.yml."),
            )
        return hits

    def _failure(self, status: int, reply: dict[str, Any] | None) -> Exception:
        if status == 403:
            return UserError(
                tr("SearXNG refused the search (HTTP 403)."),
                next_step=tr("Add json to search.formats in the server's settings.yml, and restart it."),
            )
        if status == 429 and reply is None:
            return self._failed(
                tr("Its rate limit was reached (HTTP 429)."),
                tr("Add this machine's address to pass_ip in the server's limiter.toml, or try again later."),
            )
        return super()._failure(status, reply)


def _engines(pairs: Any) -> str:
    rows = pairs if isinstance(pairs, list) else ()
    return ", ".join(f"{row[0]} ({row[-1]})" if isinstance(row, list) and row else str(row) for row in rows)
