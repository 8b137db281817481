"""The manual's commands work, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from research_agent.cli.main import cli as root_command

PROJECT = Path(__file__).parent.parent
READMES = [PROJECT / "README.md", PROJECT / "README.ja.md"]
PAGES = [*READMES, *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"(?:^|^\$ |\.venv/bin/)research-agent (.+)", re.MULTILINE)


def commands(page, *, runnable):
    """`sh` blocks and transcripts need no key or network."""
    return [
        shlex.split(line, comments=True)
        for kind, body in BLOCK.findall(page.read_text("utf-8"))
        if kind != "text" and (kind == "sh" or body.startswith("$ ")) == runnable
        for line in COMMAND.findall(body)
    ]


def pages_with(**kind):
    return pytest.mark.parametrize("page", [page for page in PAGES if commands(page, **kind)], ids=lambda p: p.name)


@pages_with(runnable=True)
def test_offline_commands_run(cli, page):
    shutil.copytree(PROJECT / "examples", "examples")
    for arguments in commands(page, runnable=True):
        outcome = cli(*arguments)
        assert outcome.code == 0 and outcome.out, (arguments, outcome.err)


@pages_with(runnable=False)
def test_other_commands_use_only_flags_that_exist(page):
    for arguments in commands(page, runnable=False):
        command = root_command
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        known = {flag for parameter in command.params for flag in parameter.opts}
        assert {each for each in arguments if each.startswith("-")} <= known


@pytest.mark.parametrize("readme", READMES, ids=lambda page: page.name)
def test_the_readme_shows_what_the_first_command_really_writes(cli, readme):
    shutil.copytree(PROJECT / "examples", "examples")
    cli(*commands(readme, runnable=True)[0])

    shown = next(body for kind, body in BLOCK.findall(readme.read_text("utf-8")) if kind == "text")
    written = Path("outputs/result.txt").read_text("utf-8")
    assert [line for line in shown.splitlines() if line != "…" and line not in written] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub("`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_command_reference_is_current():
    printed = subprocess.check_output([sys.executable, PROJECT / "scripts/reference.py"], encoding="utf-8")

    assert printed == (PROJECT / "docs/commands.md").read_text("utf-8")
