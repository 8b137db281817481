"""The clients and stores of one process, each made on first use and shared by all of its runs."""

import contextlib
import threading
from typing import TYPE_CHECKING

from research_agent.settings import Settings
from research_agent.threads import once
from research_agent.web.clients import WebClients

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex
    from research_agent.models.client import ChatClient
    from research_agent.pantry.store import Pantry
    from research_agent.runs.journal import Journal
    from research_agent.tools.base import Tool
    from research_agent.weather.service import Weather


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.web = WebClients(settings, _describe_jma)
        self._closing = contextlib.ExitStack()
        self._session_locks: dict[str, threading.Lock] = {}

    def close(self) -> None:
        self._closing.close()
        vars(self).pop("_made_outside_tools", None)  # their servers are gone

    def session_lock(self, session: str) -> threading.Lock:
        return self._session_locks.setdefault(session, threading.Lock())

    @once
    def journal(self) -> "Journal":
        from research_agent.runs.journal import Journal

        return Journal(self.settings)

    @once
    def chat(self) -> "ChatClient":
        from research_agent.models.client import ChatClient

        return ChatClient(self.settings)

    @once
    def weather(self) -> "Weather":
        from research_agent.weather.service import Weather

        return Weather(self.settings, self.web.fetcher())

    @once
    def pantry(self) -> "Pantry":
        from research_agent.pantry.store import Pantry

        return Pantry(self.settings.home, self.settings.now)

    @once
    def index(self) -> "LocalIndex":
        from research_agent.documents.search.index import LocalIndex

        return LocalIndex(self.settings.home, self.settings.docs, self.settings.redact)

    @once
    def outside_tools(self) -> list["Tool"]:
        """The tools that are not ours: from LangChain's catalogue, installed packages, --tools-dir and --mcp."""
        from research_agent.tools.outside import load_outside_tools

        return load_outside_tools(self.settings, self._closing)


def _describe_jma(url: str, body: bytes) -> str | None:
    from research_agent.weather.describe import describe_reply

    return describe_reply(url, body)
