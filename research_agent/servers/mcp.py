"""`serve mcp`: our tools for an MCP client, on stdio."""

import asyncio
import contextlib
import inspect
import itertools
import os
import threading
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError as RefusedError
from mcp.types import ToolAnnotations

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.app.verifying import MAX_REPORT_BYTES, verify
from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.i18n import in_english, tr
from research_agent.reports.options import report_request
from research_agent.runs.run import Watcher
from research_agent.settings import load_settings
from research_agent.threads import background
from research_agent.tools.base import Effect, Tool
from research_agent.tools.bundles import described
from research_agent.types import STYLES, Depth, Language, Result

# Clients give up on a call that stays silent, some after a minute, and one model call can take longer.
HEARTBEAT_SECONDS = 10.0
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
        make_server(services).run()


def make_server(services: Services) -> MCPServer:
    server = MCPServer("research-agent", version=version("research-agent"), log_level="WARNING")

    def offer(name: str, work: Callable[..., Any], like: Callable[..., Any], hints: ToolAnnotations) -> None:
        description = " ".join((like.__doc__ or "").split())
        server.add_tool(
            _served(work, like, services), name, description=description, annotations=hints, structured_output=False
        )

    offer("research", _Request.research, _Request.research, _SAVES)
    offer("verify", _Request.verify, _Request.verify, _LOOKS_UP)
    offer("read", _Request.read, _Request.read, _LOOKS_UP)
    for tool in described("weather"):
        offer(tool.name, _calling(tool), tool.declared, _LOOKS_UP)
    session = f"mcp-{os.urandom(8).hex()}"  # so that an update knows the amounts that were fetched
    for tool in described("pantry"):
        hints = _READS_STOCK if tool.effect is Effect.READ else _CHANGES_STOCK
        offer(tool.name, _calling(tool, session), tool.declared, hints)
    return server


class _Request:
    """One call of a client, with a runner that can be stopped alone. The client's model reads the tools' docstrings."""

    def __init__(self, services: Services, watcher: Watcher) -> None:
        self.runner, self.watcher, self._cancelled = Runner(services), watcher, threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()
        self.runner.interrupt()

    def research(
        self,
        question: str,
        depth: Depth = "standard",
        file_path: str | None = None,
        language: Language | None = None,
        length: int | None = None,
        reader: str | None = None,
        sites: list[str] | None = None,
        exclude_sites: list[str] | None = None,
        since: str | None = None,
    ) -> str:
        """Look a topic up and write a report in which every citation is checked against the page that was read.
        file_path saves it in the server's output folder, as .md, .txt, .html, .docx or .json. Give the rest only if
        the user asks: length in characters, who the reader is, sites as domains, since as YYYY-MM-DD."""
        request = report_request(
            question,
            depth=depth,
            language=language,
            length=length,
            reader=reader,
            sites=sites,
            exclude_sites=exclude_sites,
            since=since,
        )
        return _answer(self.runner.research(request, self.watcher, file_path or None))

    def verify(self, report: str) -> dict[str, Any]:
        """Check the text of a Markdown report, sentence by sentence, against the pages that it cites."""
        if len(report.encode(errors="replace")) > MAX_REPORT_BYTES:
            raise ToolError(tr("The report is over {limit} MB. Verify it in parts.", limit=MAX_REPORT_BYTES // 2**20))
        claims = verify(self.runner.services, report, self.watcher, is_cancelled=self._cancelled.is_set)
        return {"claims": [asdict(claim) for claim in claims]}

    def read(self, url: str, part: int = 1) -> str:
        """Read the main text of a web page, PDF, JSON or CSV. A long one comes in parts."""
        # The client speaks for the user, so its URLs need no earlier link, and no session to remember one.
        return _answer(self.runner.call("requests_get", {"url": url, "part": part}, self.watcher))


def _calling(tool: Tool, session: str = "") -> Callable[..., str]:
    def call(request: _Request, /, **args: Any) -> str:
        return _answer(request.runner.call(tool.name, args, request.watcher, session))

    return call


def _answer(result: Result) -> str:
    if result.status == "failed":
        raise ToolError(result.error)
    saved = [f"Saved to {path}." for path in result.files]
    return "\n\n".join(filter(None, [result.answer, *saved, result.error and f"Partial: {in_english(result.error)}"]))


def _served(work: Callable[..., Any], like: Callable[..., Any], services: Services) -> Callable[..., Awaitable[Any]]:
    """`work(request, **args)` as a handler that has the parameters of the method `like`."""

    async def handle(context: Context, **args: Any) -> Any:
        loop, notes = asyncio.get_running_loop(), asyncio.Queue[str]()

        def note(progress: str) -> None:
            with contextlib.suppress(RuntimeError):  # the client has left
                loop.call_soon_threadsafe(notes.put_nowait, progress)

        request, telling = _Request(services, Watcher(note)), asyncio.create_task(_tell(context, notes))
        try:
            # On a daemon thread, so that the server ends when its client leaves, whatever is under way.
            return await asyncio.wrap_future(background(work, request, **args))
        except asyncio.CancelledError:
            request.cancel()  # the SDK cancels this task only
            raise
        except (UserError, ToolError, BudgetError) as error:
            raise RefusedError(services.settings.redact(in_english(str(error)))) from None
        finally:
            telling.cancel()

    _, *parameters = inspect.signature(like, eval_str=True).parameters.values()
    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Context)
    vars(handle)["__signature__"] = inspect.Signature([context, *parameters])
    return handle


async def _tell(context: Context, notes: asyncio.Queue[str]) -> None:
    """The SDK sends progress only to a client that asked for it."""
    latest = None
    for count in itertools.count(1):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                latest = (await notes.get()).strip()
        await context.report_progress(count, message=latest)
