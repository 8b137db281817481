"""The two tools of the `docstore` style, over Wikipedia or the user's documents."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation, numbered
from research_agent.runs.seen import Seen
from research_agent.text.plain import language_of, shorten, squash
from research_agent.text.sentences import split_sentences
from research_agent.tools.base import Effect, as_data, tool
from research_agent.tools.viewer import Viewer
from research_agent.types import Document
from research_agent.web.clients import WebClients

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex

SENTENCES_PER_LOOKUP = 3


@dataclass
class DocstoreTools:
    web: WebClients
    index: "LocalIndex | None"
    viewer: Viewer
    seen: Seen
    _lookups: Counter[tuple[str, str]] = field(default_factory=Counter)

    @tool(Effect.READ, name="Search")
    def search(self, query: str) -> Observation:
        """Open the article on a subject, and give its beginning."""
        if self.index:
            found = list(dict.fromkeys((each.url, each.title) for each in self.index.search(query, 20)))
        else:
            found = [(hit.url, hit.title) for hit in self.web.wikipedia().search(query, language_of(query))]
        if not found:
            raise ToolError("There is no such article. Search for another name.")
        url, title = next((each for each in found if squash(each[1]) == squash(query)), found[0])
        if not self.index:
            self.viewer.pages[url] = self.web.wikipedia().article(title, language_of(query))
        similar = ", ".join([other for _, other in found if other != title][:5])
        beginning = as_data(shorten(self._opened(url).text, self.viewer.room() // 3), f"{title} {url}")
        text = f"{beginning}\nSimilar: {similar}" if similar else beginning
        return Observation(text, sources=numbered([(url, title)]), private=bool(self.index))

    @tool(Effect.READ, name="Lookup")
    def lookup(self, keyword: str) -> str:
        """Give the next sentences with a keyword in the open article."""
        if self.seen.last_read is None:
            raise ToolError("No article is open. Search first.")
        document = self._opened(self.seen.last_read)
        matches = [sentence for sentence in split_sentences(document.text) if squash(keyword) in squash(sentence)]
        start = self._lookups[document.url, keyword] * SENTENCES_PER_LOOKUP
        self._lookups[document.url, keyword] += 1
        if not (found := matches[start : start + SENTENCES_PER_LOOKUP]):
            return "No more results." if matches else "No results. Try a shorter keyword."
        sentences = as_data("\n".join(found), document.url)
        return f"Results {start + 1}-{start + len(found)} of {len(matches)}:\n{sentences}"

    def _opened(self, url: str) -> Document:
        pages = self.viewer.pages
        if url not in pages:
            pages[url] = self.index.document(url) if self.index else self.web.reader().read(url)
        return pages[url]
