import os
from pathlib import Path

import pytest
from scripted import action, answer
from stories import refusal, saved

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e[/bold]"


def test_escapes_from_a_model_or_server_are_printed_as_text(cli, model):
    model.will_reply(action("Calculator", expression=ESCAPES), answer(ESCAPES), refusal(403, ESCAPES))
    commands = [("run", ESCAPES), ("runs", "show", "last", "--full"), ("runs", "list"), ("run", "やあ", "--json")]
    for command in [*commands, ("run", "やあ", ESCAPES)]:
        result = cli(*command)
        assert "[/bold]" in result.out + result.err
        assert not set("\x1b\x07\x9b\u202e") & set(result.out + result.err)


def test_a_cp932_console_gets_readable_output(model, spawn):
    model.will_reply(answer("できました🍣"))
    child = spawn("run", "こんにちは", "--tools", "math", env=os.environ | {"PYTHONIOENCODING": "cp932"})

    assert child.communicate(timeout=90)[0].decode("cp932").strip() == "できました?" and child.returncode == 0


def test_a_closed_pipe_does_not_stop_the_work(cli, model, spawn):
    model.will_reply(action("write_file", file_path="result.txt", text="鮭"), answer())
    reading, writing = os.pipe()
    os.close(reading)
    child = spawn("run", "result.txtに保存", "--tools", "files", stdout=writing, stderr=writing)
    os.close(writing)

    assert child.wait(90) in (0, 1) and saved("result.txt") == "鮭"
    assert cli("runs", "list", "--json").json[0]["status"] == "done"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error_without_a_traceback(spawn):
    with Path("/dev/full").open("w") as full:
        child = spawn("runs", "list", "--json", stdout=full)
    said = child.communicate(timeout=60)[1].decode()

    assert child.returncode == 1 and "No space left" in said and "Traceback" not in said


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", " "),
        ("run", "長" * 20_001),
        ("run", "乱数を生成して"),
        ("run", "鮭", "--max-steps", 0),
        ("run", "鮭", "--timeout", "nan"),
        ("run", "鮭", "--tools", "nothing"),
        ("research", "鮭", "-o", "../out.md"),
        ("runs", "resume", "last"),
    ],
)
def test_wrong_usage_gives_a_next_step_as_json_too(cli, arguments):
    result = cli(*arguments, "--json")

    assert result.code == 2 and "Next:" in result.json["error"] and "Next:" in result.err
