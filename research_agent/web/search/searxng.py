"""A SearXNG server."""

from research_agent.settings import Settings
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.search.hits import hits_of
from research_agent.web.search.service import Service

SERVICE = Service(
    "SearXNG", "searxng_url", forbidden_step="Add json to search.formats in the server's settings.yml, and restart it."
)


def search(settings: Settings, fetcher: Fetcher, query: str, language: Language) -> list[Hit]:
    url = f"{str(settings.searxng_url).removesuffix('/search')}/search"
    reply = SERVICE.call(settings, fetcher, url, params={"q": query, "format": "json", "language": language})
    if not isinstance(reply.get("results"), list):
        raise SERVICE.failed("its reply holds no list of results.")
    return hits_of(reply["results"], url="url", snippet="content")
