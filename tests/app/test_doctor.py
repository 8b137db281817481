"""`doctor`, against loopback services."""

import os
import threading
from pathlib import Path

import pytest
from jma_site import JmaSite
from loopback import Response
from scripted import MODEL_KEY, SEARCH_KEY

from research_agent.app import doctor


@pytest.fixture(autouse=True)
def jma(web, new_server, monkeypatch):
    return JmaSite(new_server(), monkeypatch)


def findings(cli, *flags):
    return {check["name"]: check for check in cli("doctor", "--json", *flags).json["checks"]}


def test_a_healthy_set_up_costs_no_model_call(cli, model):
    outcome = cli("doctor")

    assert outcome.code == 0
    assert "serves gpt-6-luna" in outcome.out
    assert "serpapi answers" in outcome.out
    assert not model.requests
    assert not Path("outputs").exists()


def test_no_model_is_no_failure(cli):
    assert cli("doctor").code == 0
    assert "OPENAI_API_KEY" in findings(cli)["model"]["next_step"]


def test_another_providers_key_is_mentioned_and_its_absence_is_named(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "other-0123456789")

    assert "GEMINI_API_KEY (--model gemini:NAME)" in findings(cli)["model"]["next_step"]
    assert "GROQ_API_KEY" in findings(cli, "--model", "groq:m")["model"]["detail"]


def test_a_dotenv_line_that_sets_nothing_is_named_without_its_text(cli):
    Path(".env").write_text("OTHER_MODE=1\nLINE_CHANNEL_SECRET＝s3cr3t", "utf-8")

    outcome = cli("doctor")

    assert outcome.code == 1
    assert "Line 2" in outcome.out
    assert "s3cr3t" not in outcome.out + outcome.err


def test_a_model_that_is_not_served_gets_the_nearest_names(cli, model):
    model.server.routes["/v1/models"] = {"data": [{"id": "qwen3:latest"}]}

    assert "qwen3:latest" in findings(cli, "--model", "qwen")["model"]["next_step"]
    assert findings(cli, "--model", "qwen3")["model"]["status"] == "ok"


def test_rejected_keys_are_named_and_never_shown(cli, model, web, new_server, monkeypatch):
    line = new_server()
    monkeypatch.setenv("RESEARCH_AGENT_LINE_URL", line.url)
    monkeypatch.setenv("LINE_CHANNEL_SECRET", "secret-0123456789")
    monkeypatch.setenv("LINE_CHANNEL_ACCESS_TOKEN", "token-0123456789")
    echo = Response({"error": f"Bad key {MODEL_KEY} {SEARCH_KEY} token-0123456789"}, 401)
    model.server.routes["/v1/models"] = web.server.routes["/search"] = line.routes["/v2/bot/info"] = echo

    outcome = cli("doctor")

    assert outcome.code == 1
    assert all(name in outcome.out for name in ("OPENAI_API_KEY", "SERPAPI_API_KEY", "LINE_CHANNEL_ACCESS_TOKEN"))
    assert not any(key in outcome.out + outcome.err for key in (MODEL_KEY, SEARCH_KEY, "0123456789"))


def test_one_failure_does_not_hide_the_rest(cli, model, web, jma, monkeypatch):
    released = threading.Event()
    web.server.routes["/search"] = lambda request: released.wait(30)
    monkeypatch.setattr(doctor, "CHECK_SECONDS", 3)
    model.server.stop()
    Path("outputs").write_text("a file")

    found = findings(cli, "--tools-dir", "nowhere")
    released.set()

    failed = {name for name, check in found.items() if check["status"] == "failed" and check["next_step"]}
    assert failed == {"model", "search", "output folder", "dir:nowhere"}


def test_a_broken_config_file_is_a_finding(cli):
    Path(os.environ["RESEARCH_AGENT_CONFIG"]).write_text("\nmodel = qwen")

    assert "line 2" in findings(cli)["settings"]["detail"]
