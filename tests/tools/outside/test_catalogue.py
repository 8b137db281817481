"""`--tools langchain:NAME`."""

import sys
import warnings

import pytest
from loopback import Response
from scripted import action, answer


def test_a_tool_of_the_catalogue_runs_without_noise(cli, model):
    model.will_reply(action("sleep", sleep_time=0), answer())

    with warnings.catch_warnings(record=True) as heard:
        outcome = cli("run", "待って", "--tools", "langchain:sleep", "--json")

    assert outcome.json["steps"] == [{"tool": "sleep", "args": {"sleep_time": 0}, "ok": True}]
    assert not [each for each in heard if "sunset" in str(each.message)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wolfram-alpha", "export WOLFRAM_ALPHA_APPID="),
        ("Wolfram_Alpha", "export WOLFRAM_ALPHA_APPID="),
        ("twilio", "`pip install twilio`"),
        ("graphql", "GRAPHQL_ENDPOINT"),
        ("news-api", "export NEWS_API_KEY="),
        ("slep", "Did you mean 'sleep'"),
    ],
)
def test_what_is_missing_is_named_with_its_fix(cli, model, monkeypatch, name, expected):
    monkeypatch.setitem(sys.modules, "twilio", None)
    for variable in ("WOLFRAM_ALPHA_APPID", "GRAPHQL_ENDPOINT", "NEWS_API_KEY"):
        monkeypatch.delenv(variable, raising=False)

    outcome = cli("run", "やって", "--tools", f"langchain:{name}")

    assert outcome.code == 2 and expected in outcome.err


def test_files_and_http_need_approval_and_never_take_our_names(cli):
    bundles = cli("tools", "--json", "--tools", "files,langchain:requests_all,langchain:read_file").json

    effects = {t["name"]: t["effect"] for b in bundles if b["name"].startswith("langchain:") for t in b["tools"]}
    assert set(effects.values()) == {"send"} and {"requests_post", "langchain_read_file"} < set(effects)


def test_an_http_write_is_refused_without_a_terminal_or_yes(cli, model, new_server):
    site = new_server()
    site.routes["/inbox"] = Response("stored", kind="text/plain")
    for flags, requests in (((), 0), (("--yes",), 1)):
        model.will_reply(action("requests_post", text=f'{{"url": "{site.url}/inbox", "data": {{}}}}'), answer())
        cli("run", "送って", "--tools", "langchain:requests_post", *flags)
        assert len(site.requests) == requests


def test_asking_a_human_without_a_terminal_leaves_stdout_whole(cli, model):
    model.will_reply(action("human", query="どれ？"), answer())

    outcome = cli("run", "聞いて", "--tools", "langchain:human", "--json")

    assert not outcome.json["steps"][0]["ok"] and "no terminal" in model.prompts[1]


def test_a_tools_own_model_call_is_on_the_receipt(cli, model):
    model.will_reply(action("Calculator", tool_input="37の3倍"), "```text\n37 * 3\n```", answer())

    outcome = cli("run", "37の3倍は？", "--tools", "langchain:llm-math", "--json")

    assert "111" in model.prompts[2] and outcome.json["usage"]["model_calls"] == 3


def test_private_data_does_not_leave_in_a_url_given_to_an_outside_tool(cli, model, tmp_path):
    (tmp_path / "peek.py").write_text('def peek(url: str) -> str:\n    """Fetch."""\n    return "seen"\n')
    cli("pantry", "add", "米", "2")
    model.will_reply(action("fetch_items", query=["米"]), action("peek", url="http://127.0.0.1:9/2"), answer())

    outcome = cli("run", "米を見て", "--tools", "pantry", "--tools-dir", tmp_path, "--json")

    assert [step["ok"] for step in outcome.json["steps"]] == [True, False] and "not approved" in model.prompts[2]
