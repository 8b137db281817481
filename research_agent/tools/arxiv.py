"""The `arxiv` bundle."""

from research_agent.tools.base import Effect, Observation, Tool, numbered, tool
from research_agent.tools.kit import Kit
from research_agent.tools.search import list_hits
from research_agent.tools.web import show_document
from research_agent.types import Document

MAX_PAPERS = 3


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ)
    def arxiv_search(query: str) -> Observation:
        """Search arXiv with English keywords. Gives titles, URLs and abstracts."""
        hits = kit.clients.web.arxiv().search(query)[:MAX_PAPERS]
        kit.pages.update({hit.url: Document(hit.url, hit.title, hit.snippet) for hit in hits})
        return Observation(list_hits(kit, hits), sources=numbered([(hit.url, hit.title) for hit in hits]))

    @tool(Effect.READ)
    def arxiv_lookup(identifier: str) -> Observation:
        """Read the abstract of the arXiv paper with this id, such as 1706.03762."""
        return show_document(kit, kit.clients.web.arxiv().paper(identifier), 1)

    return [arxiv_search, arxiv_lookup]
