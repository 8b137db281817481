"""The command line for someone whose language is Japanese."""

import gettext
import re
import runpy
import string
import subprocess
import sys
from pathlib import Path

import click
import polib
import pytest
from rich.cells import cell_len
from scripted import action, answer

from research_agent.cli.main import cli as root

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "catalogue.py"))
CATALOGUE = polib.pofile(str(SCRIPT["SOURCE"]))
OURS = [entry for entry in CATALOGUE if entry.tcomment != SCRIPT["FROM_CLICK"]]
CLICKS = [entry for entry in CATALOGUE if entry.tcomment == SCRIPT["FROM_CLICK"]]


@pytest.fixture
def japanese(monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")


def fields(message):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(message) if name is not None}


def literals(message):
    """Flags, variables and commands, which the user has to type as they are."""
    return set(re.findall(r"`[^`]+`|--[a-z][a-z-]*|\b[A-Z]+_[A-Z_]+", message, re.ASCII))


def command_paths(command=root, path=()):
    yield path
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_paths(command.get_command(context, name), (*path, name))


def test_every_message_is_translated():
    """If not, run scripts/catalogue.py, translate what it adds, and run it again."""
    assert {entry.msgid for entry in OURS if entry.translated()} == set(SCRIPT["messages"]())


def test_translations_keep_their_fields_and_flags():
    assert [entry.msgid for entry in OURS if fields(entry.msgid) != fields(entry.msgstr)] == []
    assert [entry.msgid for entry in OURS if not literals(entry.msgid) <= literals(entry.msgstr)] == []


@pytest.mark.parametrize("entry", CLICKS, ids=lambda entry: entry.msgid)
def test_a_translation_of_click_uses_only_what_click_gives(entry):
    translated = entry.msgstr or entry.msgstr_plural[0]
    assert fields(translated) <= fields(entry.msgid + entry.msgid_plural)


def test_the_compiled_catalogue_is_current():
    assert SCRIPT["COMPILED"].read_bytes() == CATALOGUE.to_binary()


@pytest.mark.parametrize("path", list(command_paths()), ids=" ".join)
def test_help_is_japanese_and_fits_the_terminal(cli, japanese, path):
    shown = cli(*path, "--help").out

    assert shown.startswith("使い方: research-agent")
    assert "この説明を表示して終了" in shown
    assert re.findall(r"[a-z]+ [a-z]+ [a-z]+", shown.partition("\n\n")[2]) == []
    assert max(map(cell_len, shown.splitlines())) <= 80


def test_english_comes_back_in_the_same_process(cli, monkeypatch):
    english = cli("pantry", "--help").out
    monkeypatch.setenv("RESEARCH_AGENT_LANGUAGE", "ja")
    assert cli("pantry", "--help").out != english
    monkeypatch.setenv("RESEARCH_AGENT_LANGUAGE", "en")
    assert cli("pantry", "--help").out == english
    assert gettext.gettext("Options") == "Options"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["pantry", "lst"], "もしかして: 'list'"),
        (["wether"], "もしかして: 'weather'"),
        (["pantry", "use", "卵"], "食品と数量"),
        (["run"], "引数がありません"),
        (["run", "a", "b"], "余分な引数があります（b）"),
        (["run", "a", "--agent", "x"], "「x」は使えません"),
        (["pantry", "expiring", "--days"], "値が必要です"),
        (["pantry", "add", "卵", "たくさん"], "「たくさん」は数量として読めません"),
        (["pantry", "import", "none.csv"], "ファイルやフォルダがありません。\n対処: "),
    ],
)
def test_errors_are_japanese(cli, japanese, arguments, said):
    assert said in cli(*arguments).err


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("../config.toml", 'Language = "ja"', "utf-8"),
        (".env", "RESEARCH_AGENT_LANGUAGE=ja", "utf-8"),
        (".env", "RESEARCH_AGENT_LANGUAGE=ja", "utf-16"),
    ],
)
def test_a_file_may_set_the_language(cli, name, text, encoding):
    Path(name).write_text(text, encoding)
    assert cli("--help").out.startswith("使い方")


def test_help_does_not_load_the_settings():
    code = "import sys; from research_agent.cli.main import invoke; invoke(['-h']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert "research_agent.cli.pantry" in loaded
    assert {"research_agent.settings", "research_agent.types"}.isdisjoint(loaded)


def test_the_model_is_told_the_same_in_either_language(cli, model, monkeypatch):
    told = {}
    for language in ("en", "ja"):
        monkeypatch.setenv("RESEARCH_AGENT_LANGUAGE", language)
        model.will_reply(action("write_file", file_path="../out.txt", text="x"), answer("It cannot be saved."))
        result = cli("run", "Write a note.", "--tools", "files", "--json")
        told[language] = model.requests[-1]["messages"], result.json["status"], result.json["steps"]

    assert told["ja"] == told["en"]
    assert "出力フォルダの外です" in result.err
