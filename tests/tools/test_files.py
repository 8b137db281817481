import errno
import json
import os
import resource
from pathlib import Path

import pytest
from scripted import action, answer
from stories import put, saved


def write(name, text="新", **more):
    return action("write_file", file_path=name, text=text, **more)


def test_nothing_is_written_or_read_outside_the_output_folder_or_hidden(cli, model, tmp_path):
    secret = put("secret.txt", "鍵は9157")
    put("outputs/.env", "鍵は9157")
    Path("outputs/link.txt").symlink_to(secret.absolute())
    Path("outputs/up").symlink_to(tmp_path)
    names = ["../secret.txt", str(secret.absolute()), "link.txt", "up/x.txt", ".env", ".git/config", "..\\secret.txt"]
    names += ["~/x.txt", "outputs/../secret.txt", "a\0b", "長" * 300]
    calls = [call for name in names for call in (write(name), action("read_file", file_path=name))]
    model.will_reply(*calls, answer())
    result = cli("run", "やって", "--tools", "files", "--yes", "--max-steps", 40, "--json").json

    assert [step["ok"] for step in result["steps"]] == [False] * len(calls) and result["files"] == []
    assert secret.read_text() == saved(".env") == "鍵は9157" and "9157" not in "".join(model.prompts)


def test_a_file_is_saved_listed_and_read_back(cli, model):
    model.will_reply(
        write("outputs/メモ/鮭.txt", "秋鮭"),
        action("list_directory"),
        action("read_file", file_path="メモ/鮭.txt"),
        answer(),
    )

    assert cli("run", "メモして", "--json").json["files"] == ["outputs/メモ/鮭.txt"]
    assert "メモ/" in model.prompts[2] and model.prompts[3].count("秋鮭") == 2


def test_half_an_emoji_harms_neither_a_file_nor_a_search(cli, model, web):
    put("outputs/result.txt", "旧")
    calls = [("Search", {"query": "鮭\ud83d"}), ("write_file", {"file_path": "result.txt", "text": "鮭\ud83d"})]
    model.will_reply(*(json.dumps({"action": tool, "action_input": args}) for tool, args in calls), answer())

    assert cli("run", "result.txtに保存").code == 0
    assert saved("result.txt").startswith("鮭") and web.queries[0].startswith("鮭")


def test_a_csv_file_opens_in_excel_and_runs_no_formula(cli, model):
    model.will_reply(write("表.csv", "鮭,=1+1\n"), write("表.csv", '"",-3,"a,@b","@c"\n', append=True), answer())
    cli("run", "表を作って")

    assert Path("outputs/表.csv").read_bytes() == """鮭,'=1+1\n"",-3,"a,@b","'@c"\n""".encode("utf-8-sig")


def test_a_file_in_another_encoding_or_read_only_is_left_alone(cli, model):
    old, locked = put("outputs/old.txt", "旧".encode("cp932")), put("outputs/locked.txt", "旧")
    locked.chmod(0o444)
    model.will_reply(write("old.txt", append=True), write("locked.txt"), write("old.txt/x.txt"), answer())

    assert cli("run", "やって", "--yes", "--json").json["files"] == []
    assert (old.read_text("cp932"), locked.read_text()) == ("旧", "旧")


@pytest.mark.parametrize("problem", [errno.ENOSPC, errno.EACCES])
@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_a_failed_write_keeps_the_old_file_and_can_be_resumed(cli, model, monkeypatch, problem, failing):
    def fail(*_):
        raise OSError(problem, os.strerror(problem))

    put("outputs/result.txt", "旧")
    model.will_reply(write("result.txt", append=True), answer())
    with monkeypatch.context() as broken:
        broken.setattr(os, failing, fail)
        result = cli("run", "result.txtに追記", "--json")

    assert (result.code, result.json["files"], saved("result.txt")) == (1, [], "旧")
    assert os.strerror(problem) in result.err and [path.name for path in Path("outputs").iterdir()] == ["result.txt"]
    assert (cli("runs", "resume", "last").code, saved("result.txt"), len(model.requests)) == (0, "旧新", 2)


def test_a_full_data_folder_loses_nothing(cli, model, spawn):
    old = os.urandom(150_000).hex()
    put("outputs/result.txt", old)
    model.will_reply(write("result.txt"), answer())
    child = spawn(
        "run", "result.txtに保存", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (250_000,) * 2)
    )
    said = child.communicate(timeout=90)[1].decode()

    assert child.returncode == 1 and "disk space" in said and "Traceback" not in said and saved("result.txt") == old
    assert (cli("runs", "resume", "last").code, saved("result.txt")) == (0, "新")
    assert (cli("runs", "undo", "last").code, saved("result.txt")) == (0, old)


def test_a_data_folder_that_cannot_be_made_stops_the_run_before_it_costs(cli, model, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_HOME", str(put("file", "") / "data"))
    result = cli("run", "こんにちは")

    assert result.code == 1 and "RESEARCH_AGENT_HOME" in result.err and not model.requests


def test_runs_side_by_side_append_to_one_file(model, spawn):
    model.will_reply(lambda prompt: answer() if "Appended" in prompt else write("log.csv", "一\n", append=True))
    children = [spawn("run", "log.csvに追記して", "--tools", "files") for _ in range(3)]

    assert [child.wait(120) for child in children] == [0] * 3 and saved("log.csv") == "一\n" * 3


def test_a_false_claim_of_saving_is_no_success(cli, model):
    model.will_reply(answer("result.txtに保存しました。"))
    result = cli("run", "挨拶をresult.txtに保存")

    assert (result.code, len(model.requests)) == (1, 2) and "保存されていません" in result.out
