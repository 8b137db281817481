"""`--mcp`: another server's tools. The SDK is async, so each connection lives on an event loop of its own."""

import concurrent.futures
import contextlib
import functools
import logging
import math
import os
import re
import tempfile
from concurrent.futures import Future
from typing import Any, TextIO

import anyio
import anyio.from_thread
import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr
from research_agent.network import certificate_problem, certificate_step, httpx_options
from research_agent.settings import Settings
from research_agent.tools.base import Effect, Tool
from research_agent.tools.outside.adapter import adapted, explain, hiding
from research_agent.tools.outside.mcp_target import Target

CALL_SECONDS = 300.0
GOODBYE_SECONDS = 3.0
MAX_TOOLS = 1000
_LOG_TAIL_BYTES = 2000

# What the SDK would log with a traceback reaches the user as an error of ours.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def load_server(target: Target, settings: Settings, closing: contextlib.ExitStack, seconds: float) -> list[Tool]:
    redact = hiding(settings.redact, list(target.variables.values()))
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        connection = _Connection(stack.enter_context(anyio.from_thread.start_blocking_portal()), settings.timeout)
        stack.callback(connection.close)
        # Handed over before the wait, so that Ctrl-C stops a server that is still starting.
        closing.enter_context(stack.pop_all())
    try:
        offered = connection.open(target, log, seconds)
        tools = [adapted(_as_tool(each, connection), redact, private=True) for each in offered]
    except Exception as error:
        log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES))
        said = [
            tr(
                "Cannot use the MCP server {server}: {reason}.",
                server=target.label,
                reason=explain(error, redact).rstrip("."),
            )
        ]
        said += [tr("It said: {line}", line=explain(ToolError(line), redact)) for line in log.read().splitlines()[-1:]]
        if certificate_problem(error, target.label):
            step = certificate_step()
        elif target.is_url:
            step = tr("Check that it is running, and its URL (often ending in /mcp) and BEARER token.")
        else:
            step = tr("Check that the command runs by itself, and speaks MCP on stdio.")
        raise SetupError(" ".join(said), next_step=step) from None
    return tools


def _as_tool(offered: types.Tool, connection: "_Connection") -> Tool:
    hints = offered.annotations
    return Tool(
        re.sub(r"[^\w-]", "_", offered.name)[:64],
        " ".join((offered.description or offered.title or offered.name).split()),
        _effect(hints),
        functools.partial(connection.call, offered.name),
        declared=offered.input_schema,
        # The protocol takes such a tool to be destructive, though most are not.
        asks_first=not (hints and (hints.read_only_hint or hints.destructive_hint is not None)),
    )


def _effect(hints: types.ToolAnnotations | None) -> Effect:
    if hints and hints.destructive_hint and not hints.read_only_hint:
        return Effect.SEND
    return Effect.READ if hints and hints.read_only_hint else Effect.ACT


class _Connection:
    """Thread-safe."""

    def __init__(self, portal: anyio.from_thread.BlockingPortal, run_seconds: float) -> None:
        self._portal, self._call_seconds = portal, min(CALL_SECONDS, run_seconds)
        self._leaving = portal.call(anyio.Event)
        self._listed: Future[list[types.Tool]] = Future()
        self._holding: Future[None] | None = None

    def open(self, target: Target, log: TextIO, seconds: float) -> list[types.Tool]:
        self._holding = self._portal.start_task_soon(self._hold, target, log, seconds)
        either: list[Future[Any]] = [self._holding, self._listed]
        concurrent.futures.wait(either, return_when=concurrent.futures.FIRST_COMPLETED)
        if not self._listed.done():
            self._holding.result()
            raise ToolError(tr("it did not answer within {seconds:g} s", seconds=seconds))
        return self._listed.result()

    def call(self, name: str, /, **args: Any) -> Any:
        result = self._portal.call(self._client.call_tool, name, args, self._call_seconds)
        text = "\n".join(map(_text_of, result.content))
        if result.is_error:
            raise ToolError(text)
        return text or result.structured_content

    def close(self) -> None:
        if self._holding and self._listed.done():
            self._portal.call(self._leaving.set)
            concurrent.futures.wait([self._holding], GOODBYE_SECONDS)
        self._portal.call(self._portal.stop, True)

    async def _hold(self, target: Target, log: TextIO, seconds: float) -> None:
        with anyio.move_on_after(seconds) as starting:
            async with contextlib.AsyncExitStack() as stack:
                if target.is_url:
                    token = target.variables.get("BEARER")
                    headers = {"Authorization": f"Bearer {token}"} if token else {}
                    http = httpx2.AsyncClient(headers=headers, timeout=CALL_SECONDS, **httpx_options(target.words[0]))
                    await stack.enter_async_context(http)
                    transport = streamable_http_client(target.words[0], http_client=http)
                else:
                    # The SDK adds only PATH, HOME and the like to these variables.
                    child = StdioServerParameters(command=target.words[0], args=target.words[1:], env=target.variables)
                    transport = stdio_client(child, log)
                self._client = await stack.enter_async_context(Client(transport))
                tools = await self._list()
                starting.deadline = math.inf
                self._listed.set_result(tools)
                await self._leaving.wait()

    async def _list(self) -> list[types.Tool]:
        tools: list[types.Tool] = []
        cursor = None
        while len(tools) <= MAX_TOOLS:
            page = await self._client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                return tools
        raise ToolError(tr("it offers over {limit:,} tools", limit=MAX_TOOLS))


def _text_of(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return f"{block.name}: {block.uri}" if isinstance(block, types.ResourceLink) else f"({block.type}, not shown)"
