"""Showing pages and search results to the model, in the room that its context leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from research_agent.i18n import in_english
from research_agent.runs.observations import Observation
from research_agent.text.plain import shorten
from research_agent.text.urls import find_urls
from research_agent.tools.base import as_data
from research_agent.types import Document, Hit, Source


@dataclass
class Viewer:
    """`room` gives the characters that one result may have. `pages` are those shown, for checking citations."""

    task: str
    room: Callable[[], int]
    pages: dict[str, Document] = field(default_factory=dict)

    def show(self, document: Document, part: int = 1, *, private: bool = False) -> Observation:
        self.pages[document.url] = document
        return Observation(
            self.in_parts(document, part),
            sources=[Source(1, document.url, document.title, document.published)],
            links=[] if private else [*document.links, *find_urls(document.text)],
            private=private,
        )

    def in_parts(self, document: Document, part: int) -> str:
        """The passages most relevant to the task, and how to read on."""
        from research_agent.documents.search.excerpt import excerpt

        query = self.task
        for url in find_urls(query):
            query = query.replace(url, " ")
        text, parts = excerpt(document, query, part, self.room())
        about = " ".join(filter(None, [document.title, document.url, document.published]))
        more = f"\nThis is part {part} of {parts}. To read on, call again with part={part + 1}." if part < parts else ""
        return as_data("\n".join([*map(in_english, document.notes), text]), about) + more

    def list_hits(self, hits: Sequence[Hit]) -> str:
        if not hits:
            return "No results. Try other or fewer keywords."
        room = self.room()
        hits = hits[: max(3, room // 300)]
        each = room // len(hits)
        entries = [f"- {shorten(hit.title, 100)}\n  {hit.url}\n  {shorten(hit.snippet, each)}" for hit in hits]
        return as_data("\n".join(entries), "search results")
