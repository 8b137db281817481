"""`--mcp`, against servers made with the official SDK."""

import contextlib
import io
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import notes_server
import pytest
from loopback import Response
from scripted import action, answer

from research_agent.errors import SetupError, ToolError
from research_agent.settings import Settings
from research_agent.tools.outside import load_outside_tools, mcp_client, origins_of

NOTES = shlex.join([sys.executable, notes_server.__file__])
PAGED = """
import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def page(context, params):
    n = int(params and params.cursor or 0)
    tool = types.Tool(name=f"page.{n}", input_schema={"type": "object"})
    return types.ListToolsResult(tools=[tool], next_cursor=str(n + 1) if n < 2 else None)

async def main():
    server = Server("paged", on_list_tools=page)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""


def test_a_run_uses_a_server_which_gets_none_of_our_keys_and_is_stopped(cli, model, monkeypatch):
    monkeypatch.setenv("MINE", "token-0123456789")
    model.will_reply(action("describe"), action("erase"), action("mcp_Calculator"), answer())

    outcome = cli("run", "メモを見て", "--mcp", f"NOTES_TOKEN=$MINE {NOTES}", "--json")

    assert [step["ok"] for step in outcome.json["steps"]] == [True, False, False]
    seen = model.prompts[-1]
    assert "NOTES_TOKEN" in seen and "OPENAI_API_KEY" not in seen and "not approved" in seen and "out of order" in seen
    with pytest.raises(ProcessLookupError):
        os.kill(int(re.search(r"pid=(\d+)", seen)[1]), 0)


@pytest.mark.parametrize(("typed", "ran"), [("n\ny\n", [True, False, True, True]), (None, [True] * 4)])
def test_a_tool_with_no_annotations_is_asked_about_at_a_terminal_until_allowed(cli, model, monkeypatch, typed, ran):
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", terminal)
    calls = [action("describe"), action("describe", part=1), action("describe")]
    model.will_reply(action("double", number=1), *calls, answer())

    assert [step["ok"] for step in cli("run", "メモを見て", "--mcp", NOTES, "--json").json["steps"]] == ran


def test_descriptions_at_any_depth_of_a_parameter_reach_the_model(cli, model):
    schema = {
        "type": "object",
        "properties": {
            "day": {"anyOf": [{"type": "string", "description": "As DDMM"}, {"type": "null"}]},
            "stops": {"type": "array", "items": {"$ref": "#/definitions/stop"}},
        },
        "definitions": {"stop": {"properties": {"code": {"type": "string", "description": "Three capitals"}}}},
    }
    server = PAGED.replace('{"type": "object"}', repr(schema))
    model.will_reply(answer())

    cli("run", "予約して", "--tools", "math", "--mcp", shlex.join([sys.executable, "-c", server]))

    assert "day: As DDMM" in model.prompts[0]
    assert "stops[].code: Three capitals" in model.prompts[0]


def test_pages_effects_threads_and_a_call_that_hangs(monkeypatch):
    monkeypatch.setattr(mcp_client, "CALL_SECONDS", 2)
    servers = (NOTES, shlex.join([sys.executable, "-c", PAGED]))
    with contextlib.ExitStack() as closing, ThreadPoolExecutor(8) as pool:
        tools = {tool.name: tool for tool in load_outside_tools(Settings(mcp=servers), closing)}

        assert {"page_0", "page_1", "page_2"} < set(tools)
        assert [tools[name].effect.value for name in ("double", "erase", "hang")] == ["read", "send", "act"]
        with pytest.raises(ToolError, match=r"(?i)timed out"):
            tools["hang"].call()
        texts = pool.map(lambda n: tools["double"].call(number=n).text, range(16))
        assert all(f"twice is {2 * n}\n" in text for n, text in enumerate(texts))


def test_a_server_on_http(cli, model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([sys.executable, notes_server.__file__, str(port)])
    try:
        while server.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        model.will_reply(action("double", number=21), answer())

        assert cli("run", "倍にして", "--mcp", f"http://127.0.0.1:{port}/mcp").code == 0
        assert "twice is 42" in model.prompts[1]
    finally:
        server.kill()
        server.wait()


def test_a_rejected_token_is_sent_but_never_shown(cli, model, new_server):
    site = new_server()
    site.routes["/mcp"] = Response("no", 401, "text/plain")

    outcome = cli("run", "やって", "--mcp", f"BEARER=token-0123456789 {site.url}/mcp?key=hush-hush")

    assert site.requests[0].headers["Authorization"] == "Bearer token-0123456789"
    assert outcome.code == 2 and site.host in outcome.err and not re.search("token-0|hush", outcome.err)


@pytest.mark.parametrize(
    ("server", "expected"),
    [
        ("no-such-program-here", "no-such-program-here"),
        (shlex.join([sys.executable, "-c", "exit('bad flag')"]), "It said: bad flag"),
        ("python 'open", "Cannot read --mcp"),
        ("", "Cannot read --mcp"),
        ("A=$NOT_SET_ANYWHERE x", "NOT_SET_ANYWHERE"),
    ],
)
def test_a_server_that_cannot_start_says_why(cli, model, server, expected):
    outcome = cli("run", "やって", "--mcp", server)

    assert outcome.code == 2 and expected in outcome.err


def test_a_silent_server_is_given_up_and_stopped():
    silent = shlex.join(
        [sys.executable, "-c", "import os; print(os.getpid(), file=open('pid', 'w')); input(); input()"]
    )
    with contextlib.ExitStack() as closing, pytest.raises(SetupError, match="did not answer within 1 s"):
        origins_of(Settings(mcp=(silent,)), closing, 1)[0].load()

    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_a_missing_extra_is_named(cli, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)

    for outcome in (cli("run", "やって", "--mcp", NOTES), cli("serve", "mcp")):
        assert outcome.code == 2 and 'pip install ".[mcp]"' in outcome.err
