"""The `web` bundle: reading a page."""

from research_agent.errors import ToolError
from research_agent.text.urls import clean_url, find_urls
from research_agent.tools.base import Effect, Observation, Tool, as_data, numbered, tool
from research_agent.tools.kit import Kit
from research_agent.types import Document


def tools(kit: Kit) -> list[Tool]:
    def is_local(url: str) -> bool:
        return bool(kit.settings.docs) and "://" not in url

    def concern(url: str, part: int = 1) -> str | None:
        try:
            return None if is_local(url) else kit.memory.leak_concern(clean_url(url))
        except ToolError:
            return None

    @tool(Effect.READ, concern=concern)
    def requests_get(url: str, part: int = 1) -> Observation:
        """Read the text at a URL."""
        if is_local(url):
            return show_document(kit, kit.clients.index().document(url.strip()), part, private=True)
        return show_document(kit, kit.clients.web.reader().read(clean_url(url)), part)

    return [requests_get]


def show_document(kit: Kit, document: Document, part: int, *, private: bool = False) -> Observation:
    """The passages most relevant to the task, and how to read on."""
    kit.pages[document.url] = document
    return Observation(
        in_parts(kit, document, part),
        sources=numbered([(document.url, document.title)]),
        links=[] if private else [*document.links, *find_urls(document.text)],
        private=private,
    )


def in_parts(kit: Kit, document: Document, part: int) -> str:
    from research_agent.documents.search.excerpt import excerpt

    text, parts = excerpt(document, kit.task.topic, part, kit.observation_chars())
    more = f"\nThis is part {part} of {parts}. To read on, call again with part={part + 1}." if part < parts else ""
    return as_data(text, f"{document.title} {document.url}") + more
