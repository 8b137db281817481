"""`serve mcp`, as the official SDK's client sees it."""

import asyncio
import json
import os
import re
import sys
import threading
from pathlib import Path

import pytest
from jma_site import JmaSite
from loopback import page
from mcp import Client, StdioServerParameters

from research_agent.app.services import Services
from research_agent.servers import mcp
from research_agent.servers.mcp import make_server
from research_agent.settings import load_settings
from research_agent.tools.bundles import described

FACT = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"


@pytest.fixture
def connect():
    """Makes a server, and gives a function that calls one of its tools."""

    def start():
        server = make_server(Services(load_settings()))

        async def call(tool, args):
            async with Client(server) as client:
                result = await client.call_tool(tool, args)
            return ("Error: " if result.is_error else "") + result.content[0].text

        return lambda tool, **args: asyncio.run(call(tool, args))

    return start


def test_the_command_speaks_stdio_whatever_the_config_file_adds():
    Path(os.environ["RESEARCH_AGENT_CONFIG"]).write_text('agent = "self-ask"\nmcp = ["missing"]\ntools = ["math"]')
    arguments = ["-c", "from research_agent.cli.main import main; main()", "serve", "mcp"]

    async def talk():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=os.environ)) as client:
            return await client.list_tools(), await client.call_tool("add_item", {"product": "米", "amount": 2})

    listing, added = asyncio.run(talk())

    offered = {tool.name: list(tool.input_schema["properties"]) for tool in listing.tools}
    pantry = {tool.name: list(tool.schema["properties"]) for tool in described("pantry")}
    assert offered.keys() == {"research", "verify", "read", "weather", *pantry}
    assert pantry.items() <= offered.items()
    assert not added.is_error


def test_progress_goes_on_while_the_model_is_silent_and_a_cancelled_call_stops(cli, model, web, monkeypatch):
    monkeypatch.setattr(mcp, "HEARTBEAT_SECONDS", 0.05)
    web.publish("北見の玉ねぎ", page("北見の玉ねぎ", FACT))
    released, told = threading.Event(), []
    model.will_reply(lambda _: released.wait(60) and f"{FACT}[1]")
    arguments = {"question": "北見市の玉ねぎの収穫量は？", "depth": "quick", "file_path": "a.md"}

    async def hear(progress, total, message):
        told.append((progress, message, len(model.requests)))

    async def talk():
        async with Client(make_server(Services(load_settings()))) as client, asyncio.timeout(60):
            call = asyncio.create_task(client.call_tool("research", arguments, progress_callback=hear))
            while sum(asked for *_, asked in told) < 3:
                await asyncio.sleep(0.02)
            call.cancel()
            while cli("runs", "list", "--json").json[0]["status"] == "running":
                await asyncio.sleep(0.02)
            released.set()
            return await client.call_tool("research", arguments | {"file_path": "b.md"})

    assert not asyncio.run(talk()).is_error
    assert [progress for progress, *_ in told] == list(range(1, len(told) + 1))
    assert told[-1][1]
    assert [path.name for path in Path("outputs").iterdir()] == ["b.md"]


def test_research_takes_the_commands_options(connect, web):
    call = connect()

    assert call("research", question="玉ねぎ", since="いつか").startswith("Error")
    call("research", question="玉ねぎ", depth="quick", sites=["go.jp"])
    assert "site:go.jp" in web.queries[0]


def test_the_pantry_is_guarded_and_a_change_can_be_undone(connect, cli):
    cli("pantry", "add", "みそ汁", "30", "--id", "zzz")
    call = connect()

    assert re.match("Error.*fetch_items first", call("mark_as_used", id="zzz", new_amount=27))
    assert "id=zzz" in call("fetch_items", query=["味噌汁"])
    assert call("mark_as_used", id="zzz", new_amount=27).startswith("Updated")
    assert cli("runs", "undo", "last").code == 0
    assert cli("pantry", "list", "--json").json[0]["amount"] == 30


def test_the_clients_urls_are_the_users_own_but_private_hosts_stay_closed(connect, new_server):
    site, closed = new_server(), new_server(allowed=False)
    site.routes["/a"] = page("玉ねぎ", FACT)
    call = connect()
    call("add_item", product="米", amount=1)

    assert FACT in call("read", url=f"{site.url}/a")
    assert call("read", url=closed.url).startswith("Error")
    assert not closed.requests


def test_research_verify_and_weather(connect, web, new_server, monkeypatch, cli):
    url = web.publish("北見の玉ねぎ", page("北見の玉ねぎ", FACT))
    JmaSite(new_server(), monkeypatch)
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "帯広")
    call = connect()

    assert FACT in call("research", question="北見市の玉ねぎの収穫量は？", depth="quick", file_path="a.md")
    assert FACT in Path("outputs/a.md").read_text("utf-8")
    assert call("research", question="玉ねぎ", file_path="../a.md").startswith("Error")
    claims = json.loads(call("verify", report=f"{FACT.replace('24', '42')}[1]\n\n[1] {url}"))["claims"]
    assert [claim["verdict"] for claim in claims] == ["unsupported"]
    assert "気象庁" in call("weather", place="札幌")
    assert [run["status"] for run in cli("runs", "list", "--json").json] == ["done"] * 3
    assert "帯広" in call("weather")
