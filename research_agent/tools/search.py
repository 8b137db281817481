"""The `search` bundle: the web, or the user's documents."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation, numbered
from research_agent.text.plain import language_of
from research_agent.tools.base import Effect, as_data, tool
from research_agent.tools.viewer import Viewer
from research_agent.types import Hit, Language
from research_agent.web.clients import WebClients
from research_agent.web.search import SearchFailedError

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex

MAX_HITS = 8
MAX_FAILURES_IN_A_ROW = 3


@dataclass
class SearchTools:
    """`language` is the task's."""

    web: WebClients | None
    index: "LocalIndex | None"
    viewer: Viewer
    language: Language
    _failures_in_a_row: int = 0

    @tool(Effect.READ, name="Search")
    def search(self, query: str) -> Observation:
        """Search for keywords. Gives titles, URLs and snippets."""
        passages = self.index.search(query, MAX_HITS // 2 + 1) if self.index else []
        local = [Hit(passage.title, passage.url, passage.text) for passage in passages]
        found = self._search_web(self.web, query) if self.web else []
        if self.index and not (local or self.web):
            # Names show the model what the documents are about, and in which language to search.
            names = as_data("\n".join(dict.fromkeys(each.url for each in self.index.openings(MAX_HITS))), "file names")
            return Observation(f"{self.viewer.list_hits([])} The documents include:\n{names}", private=True)
        # In turns, so that neither kind is cut off in a small context.
        hits = [hit for pair in zip_longest(local, found) for hit in pair if hit]
        return Observation(
            self.viewer.list_hits(hits),
            sources=numbered(list(dict.fromkeys((hit.url, hit.title) for hit in local))),
            links=[hit.url for hit in found],
            private=bool(local),
        )

    def _search_web(self, web: WebClients, query: str) -> list[Hit]:
        """One slow or refused search is the model's to work around; a service that stays down is the user's."""
        try:
            hits = web.searcher().search(query, locale(self.language, query))
        except SearchFailedError as error:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                raise
            raise ToolError(str(error).splitlines()[0]) from error
        self._failures_in_a_row = 0
        return hits[:MAX_HITS]


def locale(language: Language, query: str) -> Language:
    """The task's locale, or Japan's for a Japanese query."""
    return "ja" if "ja" in (language, language_of(query)) else "en"
