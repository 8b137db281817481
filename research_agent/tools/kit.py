"""What a bundle is given to make its tools from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol
from urllib.parse import unquote

from research_agent.runs.run import Run
from research_agent.runs.workspace import Workspace
from research_agent.settings import Settings
from research_agent.task import Task
from research_agent.text.urls import canonical_url
from research_agent.tools.base import Observation
from research_agent.types import Depth, Document

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex
    from research_agent.pantry.store import Pantry
    from research_agent.weather.service import Weather
    from research_agent.web.clients import WebClients


class Clients(Protocol):
    """Each is made on first use."""

    web: "WebClients"

    def weather(self) -> "Weather": ...
    def pantry(self) -> "Pantry": ...
    def index(self) -> "LocalIndex": ...


@dataclass
class Memory:
    """What a conversation has seen. The guards go by this, never by the model's word."""

    links: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    named_files: set[str] = field(default_factory=set)
    saved_files: set[str] = field(default_factory=set)
    stock: dict[str, int] = field(default_factory=dict)
    private: bool = False
    last_read: str | None = None
    changed: bool = False  # in this turn, one of our tools changed the user's data
    acted: bool = False  # in this turn, an outside tool may have

    def hear(self, task: Task) -> None:
        self._allow(task.urls)
        self.named_files.update(task.files_to_write)
        self.changed = self.acted = False

    def absorb(self, observation: Observation) -> None:
        self.read.update(canonical_url(source.url) for source in observation.sources)
        self._allow([*observation.links, *(source.url for source in observation.sources)])
        self.stock.update(observation.stock)
        self.private |= observation.private
        if observation.sources:
            self.last_read = observation.sources[0].url

    def leak_concern(self, url: str) -> str | None:
        """An address that the model made up after reading private data may carry that data out."""
        if self.private and _as_sent(url) not in self.links:
            return f"This conversation has read your own data, and {url} came from neither you, a search nor a page."
        return None

    def _allow(self, urls: Sequence[str]) -> None:
        self.links.update(map(_as_sent, urls), map(canonical_url, urls))


def _as_sent(url: str) -> str:
    """The canonical form, but with the whole query: a tracking parameter carries data as well as any other."""
    address, _, query = url.partition("#")[0].partition("?")
    return canonical_url(address) + (f"?{unquote(query)}" if query else "")


@dataclass
class Kit:
    """`research(question, queries, urls, depth, file_path)` is the report pipeline, which lives a layer above."""

    settings: Settings
    task: Task
    run: Run
    workspace: Workspace
    memory: Memory
    clients: Clients
    observation_chars: Callable[[], int]
    research: Callable[[str, Sequence[str] | None, Sequence[str], Depth, str | None], Observation]
    pages: dict[str, Document] = field(default_factory=dict)  # what was read, for checking citations

    @property
    def uses_web(self) -> bool:
        return self.settings.uses_web
