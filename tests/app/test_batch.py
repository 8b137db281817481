import hashlib
import re
import signal
import threading
from pathlib import Path

import pytest
from scripted import action, answer
from stories import hang, outage, put, refusal, saved, wait_for

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.runs.run import Watcher
from research_agent.settings import load_settings


def number_in(prompt):
    return int(re.findall(r"その(\d+)", prompt)[-1])


def statuses(result):
    return [row["status"] for row in result.json]


def test_one_failure_stops_nothing_and_a_second_pass_does_what_is_left(cli, model):
    tasks = put("tasks.txt", "挨拶その1\n挨拶その2\n挨拶その3\n挨拶その3\n")
    model.will_reply(lambda prompt: outage() if number_in(prompt) == 2 else answer())
    first = cli("batch", tasks, "--json")
    assert (first.code, statuses(first), len(model.requests)) == (3, ["done", "failed", "done", "done"], 4)

    model.will_reply(answer())
    put("tasks.txt", "挨拶その0\n" + tasks.read_text())
    assert (cli("batch", tasks).code, len(model.requests)) == (0, 6)
    assert (cli("batch", tasks, "--again").code, len(model.requests)) == (0, 11)


def test_tasks_run_side_by_side(cli, model):
    together = threading.Barrier(8, timeout=60)
    model.will_reply(lambda _: answer(str(together.wait())))
    tasks = put(
        "tasks.txt", "".join(f"log{n}.txtにその{n}を追記して\n" if n % 2 else f"挨拶その{n}\n" for n in range(8))
    )
    cli("batch", tasks, "--jobs", 8, "--max-steps", 1)

    assert len(model.requests) == 8 and not together.broken


def test_a_task_out_of_budget_goes_on_and_a_dead_end_starts_afresh(cli, model):
    tasks = put("tasks.txt", "計算して")
    model.will_reply(action("Calculator", expression="1+1"))
    first = cli("batch", tasks, "--max-steps", 1, "--json").json[0]
    looping = cli("batch", tasks, "--json").json[0]
    model.will_reply(answer())
    last = cli("batch", tasks, "--json").json[0]

    assert first["run_id"] == looping["run_id"] != last["run_id"] and last["status"] == "done"


def test_a_second_pass_takes_another_model(cli, model):
    model.will_reply(refusal(404, "No such model."), answer())
    tasks = put("tasks.txt", "挨拶して")

    assert [cli("batch", tasks, "--model", name).code for name in ("wrong", "right")] == [1, 0]
    assert model.requests[-1]["model"] == "right"


def test_lines_that_save_to_one_file_run_in_order_with_a_warning(cli, model):
    def reply(prompt):
        wrote = re.search(r"(Saved|Appended) the text to outputs/r\.txt", prompt)
        n = number_in(prompt)
        return answer() if wrote else action("write_file", file_path="r.txt", text=str(n), append=n > 2)

    model.will_reply(reply)
    lines = ["その1をr.txtに保存", "その2をoutputs/r.txtに保存", *(f"その{n}をr.txtに追記" for n in (3, 4, 5))]
    result = cli("batch", put("tasks.txt", "\n".join(lines)), "--jobs", 8)

    assert saved("r.txt") == "2345" and "Lines 1, 2, 3, 4, 5 all name r.txt" in result.err


def test_ctrl_c_reports_what_was_done_and_the_same_command_goes_on(cli, model, spawn):
    model.will_reply(answer("一つ目"), hang, answer())
    tasks = put("tasks.txt", "挨拶その1\n挨拶その2\n挨拶その3\n")
    child = spawn("batch", tasks, "--jobs", 1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: len(model.requests) == 2)
    child.send_signal(signal.SIGINT)
    out, err = (text.decode() for text in child.communicate(timeout=60))

    assert child.returncode == 130 and "一つ目" in out and "2. [partial]" in out and "1 not started" in err
    assert (cli("batch", tasks).code, len(model.requests)) == (0, 4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
def test_a_task_file_as_windows_saves_it(cli, model, encoding):
    tasks = put("tasks.txt", "# 朝の仕事\r\n\r\n　北海道の名産品を教えて \r\n".encode(encoding))

    assert [(row["line"], row["task"]) for row in cli("batch", tasks, "--json").json] == [(3, "北海道の名産品を教えて")]


def test_a_file_without_tasks_is_wrong_usage(cli, model):
    assert cli("batch", put("tasks.txt", "# あとで\n")).code == 2


def test_a_line_waits_for_a_failed_one_that_names_its_file(cli, model):
    def reply(prompt):
        n = number_in(prompt)
        if n == 1 and down:
            return outage()
        wrote = "the text to outputs/r.txt" in prompt
        return answer() if wrote else action("write_file", file_path="r.txt", text=str(n), append=n == 2)

    down = True
    model.will_reply(reply)
    tasks = put("tasks.txt", "その1をr.txtに保存\nその2をr.txtに追記")
    assert "waits for line 1" in cli("batch", tasks).out
    down = False

    assert (cli("batch", tasks).code, saved("r.txt")) == (0, "12")


def test_bullets_and_numbers_are_not_part_of_a_task(cli, model):
    typed = ["・挨拶", "- 挨拶", "12. 挨拶", "３．挨拶", "(4) 挨拶", "＃ あとで", "1.5倍は？", "-3*4は？"]

    rows = cli("batch", put("tasks.txt", "\n".join(typed)), "--json").json

    assert [row["task"] for row in rows] == [*["挨拶"] * 5, "1.5倍は？", "-3*4は？"]


def test_a_line_that_was_finished_with_its_bullet_stays_finished(cli, model):
    tasks = put("tasks.txt", "・挨拶して")
    place = (str(tasks.resolve()), str(Path("outputs").resolve()))
    ticket = "batch-" + hashlib.sha256(repr((place, "・挨拶して", 1)).encode()).hexdigest()
    Runner(Services(load_settings())).run("・挨拶して", Watcher(), ticket=ticket)

    assert (cli("batch", tasks).code, len(model.requests)) == (0, 1)
