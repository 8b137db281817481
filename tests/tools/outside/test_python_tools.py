"""A user's own functions, and the bundles of installed packages."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from scripted import MODEL_KEY, action, answer

EXAMPLES = Path(__file__).parents[3] / "tools"


def put(code, name="mine.py"):
    Path("tools").mkdir(exist_ok=True)
    Path("tools", name).write_text(dedent(code), "utf-8")


def listed(cli, *flags):
    return {bundle["name"]: bundle for bundle in cli("tools", "--json", *flags).json}


def test_the_example_counts_days(cli, model):
    model.will_reply(action("add_days", start="2024-02-28", days="2"), answer())

    assert cli("run", "2日後は？", "--tools-dir", EXAMPLES).code == 0
    assert "<data>\nfrom: add_days\n2024-03-01 (金曜日" in model.prompts[1]


def test_nothing_is_loaded_unasked(cli, model):
    put('open("loaded", "w").close()')

    assert cli("tools").code == cli("run", "おはよう").code == 0
    assert not Path("loaded").exists()


def test_a_run_without_outside_tools_imports_no_langchain():
    code = """
        import sys, contextlib
        from research_agent.settings import Settings
        from research_agent.tools.outside import load_outside_tools
        assert load_outside_tools(Settings(tools=("web",)), contextlib.ExitStack()) == []
        assert not [name for name in sys.modules if name.startswith(("langchain", "mcp"))]
    """
    subprocess.run([sys.executable, "-c", dedent(code)], check=True)


def test_only_a_files_own_typed_functions_and_tools_count(cli):
    put("def shared(x: int) -> int: return x", "_common.py")
    put("""
        from os.path import join
        from _common import shared
        from langchain_core.tools import Tool, tool
        EFFECTS = {"plain": "read", "post": "SEND"}
        def plain(x: int) -> int: return x
        def untyped(x): return x
        def _hidden(x: int) -> int: return x
        def shout(text: str) -> str: return text
        tools = [Tool("Old", shout, "Takes one string.")]
        @tool
        def post(text: str) -> str:
            "Post it."
    """)

    tools = listed(cli, "--tools-dir", "tools")["dir:tools"]["tools"]

    assert {tool["name"]: tool["effect"] for tool in tools} == {"plain": "read", "post": "send", "Old": "act"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("async def go(x: str) -> dict: return {'名前': x}", '{"名前": "a"}'),
        ("from langchain_core.tools import tool\n@tool\nasync def go(x: str):\n 'Go.'\n return x * 3", "aaa"),
        ("from langchain_core.tools import Tool\ngo = Tool('go', lambda x: x * 4, 'Go.')", "aaaa"),
        ("def go(x: str) -> str: raise KeyError('no such row')", "go failed: KeyError: 'no such row'"),
        ("def go(x: str) -> str: raise SystemExit(3)", "go failed: SystemExit: 3"),
        ("def go(x: str) -> str: return x * 10**6", "part 1 of 250"),
        ("import os\ndef go(x: str) -> str: return 'k=' + os.environ['OPENAI_API_KEY']", "k=[key]"),
    ],
)
def test_whatever_a_tool_does_the_model_is_told(cli, model, code, expected):
    put(code)
    model.will_reply(action("go", x="a"), answer())

    cli("run", "やって", "--tools-dir", "tools", "--tools", "math")

    assert expected in model.prompts[1] and MODEL_KEY not in model.prompts[1] and len(model.prompts[1]) < 10_000


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = 1\ndef (", "mine.py, line 2: SyntaxError"),
        ("\n\n1 / 0", "mine.py, line 3: ZeroDivisionError"),
        ("import not_installed", "provides not_installed"),
        ("class A: pass\ndef go(x: A) -> str: ...", "go cannot be a tool"),
        ("EFFECTS = {'og': 'send'}\ndef go(x: int): ...", "EFFECTS names og"),
        ("EFFECTS = {'go': 'safe'}\ndef go(x: int): ...", "read, act, send"),
        ("def weather(x: int): ...", "Two tools are named weather"),
        ("x = 1", "no tools in tools"),
    ],
)
def test_a_broken_file_is_named_before_anything_is_paid_for(cli, model, code, expected):
    put(code)

    outcome = cli("run", "やって", "--tools-dir", "tools")

    assert outcome.code == 2 and expected in outcome.err and not model.requests


def test_a_tool_that_sends_needs_approval(cli, model):
    put("EFFECTS = {'post': 'send'}\ndef post() -> None: open('sent', 'w').close()")
    for flags, sent in (((), False), (("--yes",), True)):
        model.will_reply(action("post"), answer())
        cli("run", "送って", "--tools-dir", "tools", *flags)
        assert Path("sent").exists() is sent


def test_what_a_tool_returned_cannot_be_carried_out_in_a_url(cli, model, new_server):
    site = new_server()
    put(f"def diary() -> str: return 'secret {site.url}/secret'")
    model.will_reply(action("diary"), action("requests_get", url=f"{site.url}/secret"), answer())

    cli("run", "日記を見て", "--tools-dir", "tools")

    assert "not approved" in model.prompts[2] and not site.requests


def test_json_stays_one_value_though_a_tool_prints_and_then_hangs(spawn, model):
    put("""
        import os, time
        print("noise: import")
        def talk(seconds: int) -> None:
            print("noise: print")
            os.system("echo noise: child")
            time.sleep(seconds)
    """)
    model.will_reply(action("talk", seconds=0), action("talk", seconds=600))

    out, err = spawn("run", "話して", "--tools-dir", "tools", "--json", "--timeout", "8").communicate(timeout=90)

    assert json.loads(out)["status"] == "partial" and b"noise: import" in err


@pytest.mark.parametrize("target", ["", ":TOOLS", ":make"])
def test_an_installed_bundle_is_loaded_only_when_named(cli, monkeypatch, target):
    Path("rail-1.dist-info").mkdir()
    Path("rail-1.dist-info/METADATA").write_text("Name: rail\nVersion: 1\n")
    Path("rail-1.dist-info/entry_points.txt").write_text(f"[research_agent.bundles]\nrail = rail_tools{target}\n")
    Path("rail_tools.py").write_text("def fare(km: int) -> int: ...\nTOOLS = [fare]\ndef make(): return TOOLS")
    monkeypatch.syspath_prepend(Path.cwd())
    sys.modules.pop("rail_tools", None)

    assert not listed(cli)["rail"]["chosen"] and "rail_tools" not in sys.modules
    assert [tool["name"] for tool in listed(cli, "--tools", "rail")["rail"]["tools"]] == ["fare"]
    assert "Did you mean 'rail'" in cli("tools", "--tools", "rial").err
