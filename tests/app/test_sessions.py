import io
import sqlite3
from contextlib import closing

from scripted import action, answer
from stories import refusal

from research_agent.runs.session import MAX_CHARS


def test_a_session_remembers_what_tools_returned_until_it_is_pruned(cli, model):
    model.will_reply(action("Calculator", expression="1234*2"), answer())
    cli("run", "計算して", "--session", "home")
    for prune, remembered in ((), True), (["--sessions"], False):
        cli("runs", "prune", "--older-than", 0, *prune)
        cli("run", "それで？", "--session", "home")
        assert ("2468" in model.prompts[-1]) == remembered


def test_a_long_session_stays_within_its_size(cli, model, tmp_path):
    for n in range(24):
        model.will_reply(answer(f"第{n}話。" + "a long tale " * 1200))
        cli("run", f"お話その{n}", "--session", "home", "--tools", "math")

    with closing(sqlite3.connect(tmp_path / "home/runs.db")) as database:
        assert database.execute("SELECT sum(length(turn)) FROM turns").fetchone()[0] < MAX_CHARS + 1000
    assert "第22話" in model.prompts[-1] and "第0話" not in model.prompts[-1] and len(model.prompts[-1]) < 70_000


def test_chat_is_one_conversation_that_outlives_an_error(cli, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("私は花子です\n\n失敗して\n私の名前は？\nexit\n届かない\n"))
    model.will_reply(answer("はじめまして"), refusal(402, "No credit."), answer("花子さん"))
    result = cli("chat")

    assert (result.code, result.out, len(model.requests)) == (0, "はじめまして\n花子さん\n", 3)
    assert "quota" in result.err and "私は花子です" in model.prompts[-1]
