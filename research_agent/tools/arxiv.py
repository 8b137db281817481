"""The `arxiv` bundle."""

from dataclasses import dataclass

from research_agent.runs.observations import Observation, numbered
from research_agent.tools.base import Effect, tool
from research_agent.tools.viewer import Viewer
from research_agent.types import Document
from research_agent.web.clients import WebClients

MAX_PAPERS = 3


@dataclass
class ArxivTools:
    web: WebClients
    viewer: Viewer

    @tool(Effect.READ)
    def arxiv_search(self, query: str) -> Observation:
        """Search arXiv with English keywords. Gives titles, URLs and abstracts."""
        hits = self.web.arxiv().search(query)[:MAX_PAPERS]
        self.viewer.pages.update({hit.url: Document(hit.url, hit.title, hit.snippet) for hit in hits})
        return Observation(self.viewer.list_hits(hits), sources=numbered([(hit.url, hit.title) for hit in hits]))

    @tool(Effect.READ)
    def arxiv_lookup(self, identifier: str) -> Observation:
        """Read the abstract of the arXiv paper with this id, such as 1706.03762."""
        return self.viewer.show(self.web.arxiv().paper(identifier))
