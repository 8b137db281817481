"""The `web` bundle: reading a page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation
from research_agent.runs.seen import Seen
from research_agent.text.urls import clean_url
from research_agent.tools.base import Effect, tool
from research_agent.tools.viewer import Viewer
from research_agent.web.clients import WebClients

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex


@dataclass
class WebTools:
    web: WebClients
    index: "LocalIndex | None"
    viewer: Viewer
    seen: Seen

    def _concern(self, url: str, part: int = 1) -> str | None:
        try:
            return None if self.index and "://" not in url else self.seen.leak_concern(clean_url(url))
        except ToolError:
            return None

    def _choices(self) -> dict[str, list[str]]:
        """Before the user or a result has given a URL, one could only be made up."""
        return {} if self.seen.links or self.index else {"url": []}

    @tool(Effect.READ, concern=_concern, choices=_choices)
    def requests_get(self, url: str, part: int = 1) -> Observation:
        """Read the text at a URL."""
        if self.index and "://" not in url:
            return self.viewer.show(self.index.document(url.strip()), part, private=True)
        return self.viewer.show(self.web.reader().read(clean_url(url)), part)
