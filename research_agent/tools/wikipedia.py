"""The `wikipedia` bundle."""

from dataclasses import dataclass, replace

from research_agent.runs.observations import Observation
from research_agent.text.plain import language_of
from research_agent.tools.base import Effect, tool
from research_agent.tools.search import locale
from research_agent.tools.viewer import Viewer
from research_agent.types import Language
from research_agent.web.clients import WebClients


@dataclass
class WikipediaTools:
    web: WebClients
    viewer: Viewer
    task_language: Language

    @tool(Effect.READ)
    def wikipedia_search(self, query: str, language: Language | None = None) -> Observation:
        """Search Wikipedia, and read the best article."""
        edition = language or language_of(query)
        hits = self.web.wikipedia().search(query, edition)
        if not hits:
            return Observation(self.viewer.list_hits(hits))
        best = self.viewer.show(self.web.wikipedia().article(hits[0].title, edition))
        others = "".join(f"\n- {hit.title} {hit.url}" for hit in hits[1:6])
        text = f"{best.text}\nOther articles:{others}" if others else best.text
        return replace(best, text=text, links=[*best.links, *(hit.url for hit in hits)])

    @tool(Effect.READ)
    def wikipedia_lookup(self, title: str, language: Language | None = None, part: int = 1) -> Observation:
        """Read the Wikipedia article with this exact title."""
        edition = language or locale(self.task_language, title)
        return self.viewer.show(self.web.wikipedia().article(title, edition), part)
