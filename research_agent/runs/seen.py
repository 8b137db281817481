"""What a conversation has seen. The guards go by this, never by the model's word."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from research_agent.i18n import tr
from research_agent.runs.observations import Observation, StockObservation
from research_agent.text.urls import canonical_url


@dataclass
class Seen:
    """It is stored with its session. `named_files` are those that earlier tasks named and did not read."""

    links: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    named_files: set[str] = field(default_factory=set)
    saved_files: set[str] = field(default_factory=set)
    stock: dict[str, int | float] = field(default_factory=dict)
    private: bool = False
    last_read: str | None = None
    allowed_tools: set[str] = field(default_factory=set)
    open_question: dict[str, Any] | None = None  # with no model, what the next message may be the answer to

    def allow(self, urls: Sequence[str]) -> None:
        """These came from the user, a search or a page, so they carry nothing of the user's."""
        self.links.update(map(_as_sent, urls), map(canonical_url, urls))

    def add(self, observation: Observation) -> None:
        self.read.update(canonical_url(source.url) for source in observation.sources)
        self.allow([*observation.links, *(source.url for source in observation.sources)])
        self.private |= observation.private
        if observation.sources:
            self.last_read = observation.sources[0].url
        if isinstance(observation, StockObservation):
            self.stock.update(observation.stock)

    def leak_concern(self, url: str) -> str | None:
        """An address that the model made up after reading private data may carry that data out."""
        if self.private and _as_sent(url) not in self.links:
            return tr(
                "This conversation has read your own data, and {url} came from neither you, a search nor a page.",
                url=url,
            )
        return None


def _as_sent(url: str) -> str:
    """The canonical form, but with the whole query: a tracking parameter carries data as well as any other."""
    address, _, query = url.partition("#")[0].partition("?")
    return canonical_url(address) + (f"?{unquote(query)}" if query else "")
