"""The `wikipedia` bundle."""

from dataclasses import replace

from research_agent.text.plain import language_of
from research_agent.tools.base import Effect, Observation, Tool, tool
from research_agent.tools.kit import Kit
from research_agent.tools.search import list_hits, locale
from research_agent.tools.web import show_document
from research_agent.types import Language


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ)
    def wikipedia_search(query: str, language: Language | None = None) -> Observation:
        """Search Wikipedia, and read the best article."""
        edition = language or language_of(query)
        hits = kit.clients.web.wikipedia().search(query, edition)
        if not hits:
            return Observation(list_hits(kit, hits))
        best = show_document(kit, kit.clients.web.wikipedia().article(hits[0].title, edition), 1)
        others = "".join(f"\n- {hit.title} {hit.url}" for hit in hits[1:6])
        text = f"{best.text}\nOther articles:{others}" if others else best.text
        return replace(best, text=text, links=[*best.links, *(hit.url for hit in hits)])

    @tool(Effect.READ)
    def wikipedia_lookup(title: str, language: Language | None = None, part: int = 1) -> Observation:
        """Read the Wikipedia article with this exact title."""
        return show_document(kit, kit.clients.web.wikipedia().article(title, language or locale(kit, title)), part)

    return [wikipedia_search, wikipedia_lookup]
