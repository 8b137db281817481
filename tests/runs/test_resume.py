import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import killer
import pytest
from loopback import Response
from scripted import action, answer
from stocked import EXAMPLE, amounts
from stories import SALMON, hang, outage, put, refusal, salmon_page, saved, wait_for


def append(text, name="log.txt"):
    return action("write_file", file_path=name, text=text, append=True)


@pytest.fixture
def kills(cli, tmp_path, monkeypatch):
    """For each point at which a command can be killed: a fresh folder in which it was, with a run to resume."""
    killers = []

    def each(*arguments, prepare):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        killers.append(process := subprocess.Popen([sys.executable, killer.__file__], **pipes))
        for n in itertools.count(1):
            folder, home = tmp_path / f"work{n}", tmp_path / f"home{n}"
            folder.mkdir()
            monkeypatch.chdir(folder)
            monkeypatch.setenv("RESEARCH_AGENT_HOME", str(home))
            prepare()
            print(json.dumps([str(folder), str(home), n, arguments]), file=process.stdin, flush=True)
            if (status := int(process.stdout.readline())) != -signal.SIGKILL:
                assert status == 0
                return
            if cli("runs", "list", "--json").json:
                yield n

    yield each
    for process in killers:
        process.kill()
        process.wait()


def test_a_kill_at_any_point_repeats_no_call_append_or_purchase(cli, model, kills):
    script = [
        append("鮭,1\n", "log.csv"),
        action("fetch_items", query=["味噌汁"]),
        action("mark_as_used", id="zzz", new_amount=27),
        action("add_item", product="昆布", amount=2),
        append("鮭,1\n", "log.csv"),
        answer(),
    ]

    def prepare():
        cli("pantry", "import", EXAMPLE)
        model.requests.clear()
        model.will_reply(*script)

    points = 0
    for point in kills("run", "log.csvに追記して", "--tools", "files,pantry", prepare=prepare):
        result = cli("runs", "resume", "last", "--json")

        assert (result.code, len(model.requests), result.json["usage"]["model_calls"]) == (0, 6, 6), point
        assert Path("outputs/log.csv").read_bytes() == "鮭,1\n鮭,1\n".encode("utf-8-sig"), point
        assert sorted(amounts(cli).values()) == [2, 10, 20, 27], point
        assert cli("runs", "undo", "last").code == 0
        assert (os.listdir("outputs"), sorted(amounts(cli).values())) == ([], [10, 20, 30]), point  # noqa: PTH208
        points += 1
    assert points > 30


def test_a_kill_at_any_point_of_a_report_pays_for_no_call_twice(cli, model, web, kills):
    salmon_page(web)

    def prepare():
        put("outputs/result.txt", "旧")
        model.requests.clear()
        model.will_reply(action("research", question="北海道の鮭", file_path="result.txt", finish=True), f"{SALMON}[1]")

    points = 0
    for point in kills("run", "北海道の鮭を調べてresult.txtに保存", "--tools", "research", prepare=prepare):
        assert (cli("runs", "resume", "last").code, len(model.requests)) == (0, 2), point
        assert SALMON[:-1] in saved("result.txt")
        assert (cli("runs", "undo", "last").code, saved("result.txt")) == (0, "旧"), point
        points += 1
    assert points > 12


def test_an_append_counts_once_though_the_file_was_edited_after_the_kill(cli, model, kills):
    def prepare():
        put("outputs/log.txt", "零\n")
        model.will_reply(append("一\n"), answer())

    for point in kills("run", "log.txtに追記して", "--tools", "files", prepare=prepare):
        put("outputs/log.txt", saved("log.txt") + "手書き\n")

        assert cli("runs", "resume", "last").code == 0
        assert sorted(saved("log.txt").split()) == sorted(["零", "一", "手書き"]), point


def test_ctrl_c_gives_a_receipt_and_the_run_goes_on_from_another_folder(cli, model, spawn, tmp_path, monkeypatch):
    model.will_reply(append("一\n"), hang, append("二\n"), answer())
    put(".env", f"OPENAI_BASE_URL={os.environ['OPENAI_BASE_URL']}\n")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    child = spawn("run", "log.txtに追記して", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: len(model.requests) == 2)
    assert "still going" in cli("runs", "resume", "last").err

    child.send_signal(signal.SIGINT)
    receipt = child.communicate(timeout=60)[1].decode()
    assert child.returncode == 130 and "outputs/log.txt" in receipt and "runs resume" in receipt
    assert cli("runs", "list", "--json").json[0]["status"] == "interrupted"

    monkeypatch.chdir(tmp_path)
    assert cli("runs", "resume", "last", "--json").json["files"] == ["work/outputs/log.txt"]
    assert Path("work/outputs/log.txt").read_text() == "一\n二\n" and Path.cwd() == tmp_path


def test_after_an_outage_only_the_missing_call_is_made(cli, model):
    rejected = refusal(400, "Tool call validation failed.", code="tool_use_failed")
    model.will_reply(rejected, append("一\n"), outage(), answer())
    failed = cli("run", "log.txtに追記して")
    assert failed.code == 1 and "runs resume" in failed.err

    assert cli("runs", "resume", "last").code == 0
    assert cli("runs", "resume", "last").code == 0
    assert (saved("log.txt"), len(model.requests)) == ("一\n", 4)


def test_a_report_whose_search_was_down_searches_again(cli, web):
    salmon_page(web)
    web.server.routes["/search"] = Response({"error": "Broken"}, 400)
    assert cli("research", "北海道の鮭").code == 1

    web.server.routes["/search"] = web.search
    assert "川を上って" in cli("runs", "resume", "last").out


def test_an_outside_tool_that_was_cut_short_is_not_called_again(cli, model):
    put(
        "mine/post.py",
        "import time\ndef post(text: str) -> str:\n"
        '    """Post a letter."""\n'
        "    with open('posted', 'a') as log:\n        log.write(text)\n    time.sleep(60)\n    return 'sent'\n",
    )
    model.will_reply(action("post", text="便り"), answer())
    assert cli("run", "便りを出して", "--tools", "math", "--tools-dir", "mine", "--yes", "--timeout", 4).code == 3

    assert cli("runs", "resume", "last", "--timeout", 50).code == 0
    assert Path("posted").read_text() == "便り" and "may have taken effect" in model.prompts[-1]
