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
        ("llm-math", "--tools math"),
        ("slep", "Did you mean 'sleep'"),
    ],
)
def test_what_is_missing_is_named_with_its_fix(cli, model, monkeypatch, name, expected):
    monkeypatch.setitem(sys.modules, "twilio", None)
    for variable in ("WOLFRAM_ALPHA_APPID", "GRAPHQL_ENDPOINT"):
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
