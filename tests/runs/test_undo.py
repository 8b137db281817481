import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from loopback import Response
from scripted import MODEL_KEY, SEARCH_KEY, action, answer
from stocked import EXAMPLE, amounts
from stories import outage, put, refusal, saved

from research_agent.app.kept_settings import kept_settings, restored_settings
from research_agent.errors import SetupError
from research_agent.runs.journal import RunEntry
from research_agent.settings import load_settings


def write(name, text, **more):
    return action("write_file", file_path=name, text=text, **more)


@pytest.fixture
def changed(cli, model):
    """A run that replaced a file, added to it, made another and used some food."""
    cli("pantry", "import", EXAMPLE)
    put("outputs/result.txt", "旧".encode("cp932"))
    files = write("result.txt", "新"), write("result.txt", "続", append=True), write("new.txt", "初")
    stock = action("fetch_items", query=["味噌汁"]), action("mark_as_used", id="zzz", new_amount=27)
    model.will_reply(*files, *stock, answer())
    return cli("run", "result.txtに保存して", "--json").json["run_id"]


def test_undo_restores_files_and_amounts_once(cli, changed):
    assert len(cli("runs", "undo", changed, "--json").json["undone"]) == 3
    assert Path("outputs/result.txt").read_bytes() == "旧".encode("cp932") and not Path("outputs/new.txt").exists()
    assert amounts(cli)["zzz"] == 30
    assert "nothing to undo" in cli("runs", "undo", changed).out
    assert cli("runs", "resume", changed).code == 2


def test_undo_changes_nothing_when_a_file_was_edited_since(cli, changed):
    put("outputs/new.txt", "手書き")
    refused = cli("runs", "undo", changed)

    assert refused.code == 1 and "new.txt" in refused.err
    assert (saved("result.txt"), saved("new.txt"), amounts(cli)["zzz"]) == ("新続", "手書き", 27)
    Path("outputs/new.txt").unlink()
    assert cli("runs", "undo", changed).code == 0


def test_undo_changes_nothing_when_an_amount_was_changed_since(cli, changed):
    cli("pantry", "use", "味噌汁", 1)

    assert cli("runs", "undo", changed).code == 1
    assert (saved("result.txt"), amounts(cli)["zzz"]) == ("新続", 26)


def test_runs_are_listed_shown_and_pruned(cli, changed):
    second = cli("run", "こんにちは", "--session", "home", "--json").json["run_id"]
    assert [row["run_id"] for row in cli("runs", "list", "--json").json] == [second, changed]
    shown = cli("runs", "show", changed[-8:], "--full").out
    assert all(text in shown for text in ("system:", "write_file", "1000 in, 100 out, $0.000150", "result.txt"))
    assert cli("runs", "show", "nothing", "--json").code == 2

    assert cli("runs", "prune", "--json").json["runs"] == 0
    assert cli("runs", "prune", "--older-than", 0, "--json").json["runs"] == 2
    assert cli("runs", "list", "--json").json == [] and saved("result.txt") == "新続"


def test_no_key_is_stored_shown_or_sent_to_the_model(cli, model, web, tmp_path):
    notes = put("outputs/notes.txt", f"鍵 {MODEL_KEY}")
    web.server.routes["/search"] = Response({"error": f"No plan for {SEARCH_KEY}"}, 400)
    model.will_reply(
        action("read_file", file_path="notes.txt"),
        write("notes.txt", f"新 {MODEL_KEY}"),
        refusal(500, f"Failed for {MODEL_KEY}", {"Retry-After": "0"}),
        action("Search", query=SEARCH_KEY),
        answer(f"鍵は {MODEL_KEY}"),
    )
    outcomes = [
        cli("run", f"{MODEL_KEY} をnotes.txtに保存", "--session", MODEL_KEY),
        cli("runs", "show", "last", "--full"),
        cli("batch", put("tasks.txt", f"鍵は {SEARCH_KEY}")),
        cli("run", "鍵は", MODEL_KEY),
    ]

    stored = [path.read_bytes().decode("latin-1") for path in (tmp_path / "home").rglob("*") if path.is_file()]
    everything = "".join([*stored, *model.prompts, saved("notes.txt"), *(each.out + each.err for each in outcomes)])
    assert MODEL_KEY not in everything and SEARCH_KEY not in everything
    cli("runs", "undo", cli("runs", "list", "--json").json[-1]["run_id"])
    assert notes.read_text() == f"鍵 {MODEL_KEY}"


@pytest.mark.parametrize(
    "server",
    [
        "http://127.0.0.1:9/mcp?k=hunter2",
        "http://me:hunter2@127.0.0.1:9/mcp",
        "http://127.0.0.1:9/s/hunter2abcdefghijklmnopqrst/mcp",
        "env API_TOKEN=hunter2 notes-server",
        "notes-server --api-key hunter2",
    ],
)
def test_an_mcp_servers_credentials_are_not_stored_and_are_asked_for_again(server, tmp_path):
    kept = kept_settings(load_settings(mcp=[server, "python notes.py"]))
    entry = RunEntry("1", "task", {"settings": kept}, None, 0, "interrupted", None)

    assert "hunter2" not in json.dumps(kept)
    with pytest.raises(SetupError, match="--mcp"):
        restored_settings(entry, tmp_path, [], {})
    assert restored_settings(entry, tmp_path, [server], {}).mcp == (server, "python notes.py")


def test_a_version_1_journal_still_lists_shows_resumes_and_undoes(cli, model, tmp_path):
    dump = Path(__file__).with_name("runs-v1.sql").read_text("utf-8")
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/runs.db")) as database:
        database.executescript(dump.replace("/FOLDER", str(Path.cwd())))
    put("outputs/result.txt", "新\n")
    model.will_reply(write("result.txt", "続\n", append=True), answer())

    assert [row["status"] for row in cli("runs", "list", "--json").json] == ["failed", "done"]
    assert cli("runs", "show", "last", "--json").json["files"] == ["outputs/result.txt"]
    assert cli("runs", "resume", "last", "--json").json["usage"]["model_calls"] == 3
    assert saved("result.txt") == "新\n続\n" and "こんにちは" in model.prompts[0]
    assert (cli("runs", "undo", "last").code, saved("result.txt")) == (0, "旧\n")


def test_a_journal_of_a_later_version_is_left_alone(cli, model, tmp_path):
    model.will_reply(outage())
    cli("run", "こんにちは")
    with closing(sqlite3.connect(tmp_path / "home/runs.db")) as database:
        database.execute("PRAGMA user_version = 99")

    assert "Upgrade" in cli("runs", "list").err
