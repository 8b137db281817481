"""`serve mcp`: our tools for an MCP client, on stdio."""

import asyncio
import contextlib
import functools
import os
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError as RefusedError
from mcp.types import ToolAnnotations

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.app.verifying import MAX_REPORT_BYTES, verify
from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.reports.request import ReportRequest
from research_agent.runs.run import Watcher
from research_agent.settings import load_settings
from research_agent.threads import background
from research_agent.types import STYLES, Depth, Ending, Result

_LOOKS_UP = ToolAnnotations(read_only_hint=True, open_world_hint=True)
_SAVES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
_READS_STOCK = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_CHANGES_STOCK = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def serve(flags: dict[str, Any]) -> None:
    # The config file's own tools are left out: its `mcp` may well be this very server.
    settings = replace(
        load_settings(**flags), agent=STYLES[0], tools=("web", "weather", "pantry"), tools_dir=(), mcp=()
    )
    with contextlib.closing(Services(settings)) as services:
        make_server(Runner(services)).run()


def make_server(runner: Runner) -> MCPServer:
    server = MCPServer("research-agent", version=version("research-agent"), log_level="WARNING")
    tools = _Tools(runner)
    offered: dict[Callable[..., Any], ToolAnnotations] = {
        tools.research: _SAVES,
        tools.verify: _LOOKS_UP,
        tools.read: _LOOKS_UP,
        tools.weather: _LOOKS_UP,
        tools.fetch_items: _READS_STOCK,
        tools.mark_as_used: _CHANGES_STOCK,
        tools.add_item: _CHANGES_STOCK,
    }
    for tool, hints in offered.items():
        description = " ".join((tool.__doc__ or "").split())
        threaded = _threaded(tool, runner.settings.redact)
        server.add_tool(threaded, description=description, annotations=hints, structured_output=False)
    return server


class _Tools:
    """The signatures and docstrings are what the client's model reads."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._session = runner, f"mcp-{os.urandom(8).hex()}"

    def research(self, question: str, depth: Depth = "standard", file_path: str | None = None) -> str:
        """Look a topic up and write a report in which every citation is checked against the page that was read.
        file_path saves it in the server's output folder, as .md, .txt, .html, .docx or .json."""
        return _answer(self._runner.research(ReportRequest(question, depth=depth), Watcher(), file_path or None))

    def verify(self, report: str) -> dict[str, Any]:
        """Check the text of a Markdown report, sentence by sentence, against the pages that it cites."""
        if len(report.encode(errors="replace")) > MAX_REPORT_BYTES:
            raise ToolError(f"The report is over {MAX_REPORT_BYTES // 2**20} MB. Verify it in parts.")
        journal = self._runner.services.journal()
        entry = journal.create("verify, for an MCP client", {"job": "verify"}, None)
        with journal.holding(entry.id):
            claims = verify(self._runner.services, report, Watcher())
            journal.set_status(entry.id, "done", Ending("done", "", claims=claims))
        return {"claims": [asdict(claim) for claim in claims]}

    def read(self, url: str, part: int = 1) -> str:
        """Read the main text of a web page, PDF, JSON or CSV. A long one comes in parts."""
        # The client speaks for the user, so its URLs need no earlier link, and no session to remember one.
        return _answer(self._runner.call("requests_get", {"url": url, "part": part}, Watcher(), ""))

    def weather(self, place: str) -> str:
        """The Japan Meteorological Agency's forecast and warnings for a prefecture, city or town in Japan."""
        return _answer(self._runner.call("weather", {"place": place}, Watcher(), ""))

    def fetch_items(self, query: list[str]) -> str:
        """Find food in the user's pantry (在庫) that matches every word. An empty list gives all."""
        return self._pantry("fetch_items", query=query)

    def mark_as_used(self, id: str, new_amount: int) -> str:
        """Set how many of a pantry item are left. Call fetch_items first."""
        return self._pantry("mark_as_used", id=id, new_amount=new_amount)

    def add_item(
        self,
        product: str,
        amount: int,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
    ) -> str:
        """Put newly bought food into the pantry."""
        details = {"category": category, "manufacturer": manufacturer, "location": location, "expires_on": expires_on}
        return self._pantry("add_item", product=product, amount=amount, **details)

    def _pantry(self, tool: str, **args: Any) -> str:
        return _answer(self._runner.call(tool, args, Watcher(), self._session))


def _answer(result: Result) -> str:
    if result.status == "failed":
        raise ToolError(result.error)
    saved = [f"Saved to {path}." for path in result.files]
    return "\n\n".join(filter(None, [result.answer, *saved, result.error and f"Partial: {result.error}"]))


def _threaded(tool: Callable[..., Any], redact: Callable[[str], str]) -> Callable[..., Awaitable[Any]]:
    """On a daemon thread, so that the server ends when its client leaves, whatever is under way."""

    @functools.wraps(tool)
    async def call(**args: Any) -> Any:
        try:
            return await asyncio.wrap_future(background(tool, **args))
        except (UserError, ToolError, BudgetError) as error:
            raise RefusedError(redact(str(error))) from None

    return call
