"""The `search` bundle: the web, or the user's documents."""

from collections.abc import Sequence
from itertools import zip_longest

from research_agent.text.plain import language_of, shorten
from research_agent.tools.base import Effect, Observation, Tool, as_data, numbered, tool
from research_agent.tools.kit import Kit
from research_agent.types import Hit, Language

MAX_HITS = 8


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ, name="Search")
    def search(query: str) -> Observation:
        """Search for keywords. Gives titles, URLs and snippets."""
        passages = kit.clients.index().search(query, MAX_HITS // 2 + 1) if kit.settings.docs else []
        local = [Hit(passage.title, passage.url, passage.text) for passage in passages]
        found = kit.clients.web.searcher().search(query, locale(kit, query))[:MAX_HITS] if kit.uses_web else []
        if not local and not kit.uses_web:
            return _what_there_is(kit)
        # In turns, so that neither kind is cut off in a small context.
        hits = [hit for pair in zip_longest(local, found) for hit in pair if hit]
        return Observation(
            list_hits(kit, hits),
            sources=numbered(list(dict.fromkeys((hit.url, hit.title) for hit in local))),
            links=[hit.url for hit in found],
            private=bool(local),
        )

    return [search]


def _what_there_is(kit: Kit) -> Observation:
    """Names show the model what the documents are about, and in which language to search."""
    names = "\n".join(dict.fromkeys(passage.url for passage in kit.clients.index().openings(MAX_HITS)))
    return Observation(f"{list_hits(kit, [])} The documents include:\n{as_data(names, 'file names')}", private=True)


def locale(kit: Kit, query: str) -> Language:
    """The question's locale, or Japan's for a Japanese query."""
    return "ja" if "ja" in (language_of(kit.task.text), language_of(query)) else "en"


def list_hits(kit: Kit, hits: Sequence[Hit]) -> str:
    if not hits:
        return "No results. Try other or fewer keywords."
    size = kit.observation_chars()
    hits = hits[: max(3, size // 300)]
    entries = [f"- {shorten(hit.title, 100)}\n  {hit.url}\n  {shorten(hit.snippet, size // len(hits))}" for hit in hits]
    return as_data("\n".join(entries), "search results")
