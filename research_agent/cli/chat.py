"""`chat`: a conversation in the terminal."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.options import agent_options, session_option
from research_agent.cli.output import note, say
from research_agent.cli.running import open_runner, show, terminal
from research_agent.errors import ToolError, UserError
from research_agent.i18n import tr
from research_agent.text.plain import squash

if TYPE_CHECKING:
    from research_agent.app.runner import Runner
    from research_agent.settings import Settings

_GOODBYES = ("exit", "quit", "/exit", "/quit", "終了")
_CALLS_FOR_HELP = ("help", "ヘルプ", "使い方")
_RUNS_TO_LOOK_BACK = 500


@click.command("chat")
@agent_options
@session_option
def command(session: str | None, **flags: Any) -> None:
    """Talk with the agent. Ctrl-C stops a task, and Ctrl-D leaves."""
    session = session or f"chat-{os.urandom(3).hex()}"
    with open_runner(**flags) as runner:
        runner.prepare()
        note(tr("/help shows examples, and Ctrl-D leaves; `--session {name}` comes back here.", name=session))
        for line in _typed_lines(runner.settings) if sys.stdin.isatty() else sys.stdin:
            if (word := squash(line)) in _GOODBYES:
                break
            try:
                if word == "/undo":
                    say(_undo_last(runner, session))
                elif word in map(squash, _CALLS_FOR_HELP) or (
                    word.startswith("/")
                    and (word[1:].isalpha() or word == "/?")
                    and word.isascii()
                    and len(line.split()) == 1
                ):
                    say(_help())
                elif word:
                    start = functools.partial(runner.run, line, terminal(), session=session, brief=True)
                    show(start, line, as_json=False, brief=True)
            except (UserError, ToolError) as error:
                note(tr("Error: {problem}", problem=error))


def _help() -> str:
    lines = [
        tr("/undo  takes back the files and pantry changes of this conversation's last task that made any"),
        tr("/help  shows this"),
        tr("/exit  leaves"),
        tr("These work with no model too:"),
        "  在庫 / 牛乳ある？ / 卵を2個使った / 牛乳を1本買った / 期限 / 取り消し",
        "  買い物 / パンを買い物リストに追加 / 札幌の明日の天気 / 秋田の郷土料理を調べてakita.mdに保存",
        "  pantry / Do we have milk? / I used 2 eggs / shopping list / weather in Sapporo",
    ]
    return "\n".join(lines)


def _undo_last(runner: "Runner", session: str) -> str:
    for entry in runner.services.journal().recent(_RUNS_TO_LOOK_BACK):
        if entry.options.get("session") == session and entry.status != "undone" and (undone := runner.undo(entry.id)):
            return "\n".join(undone)
    return tr("There is nothing to undo.")


def _typed_lines(settings: "Settings") -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import FileHistory

    class KeylessHistory(FileHistory):
        def store_string(self, string: str) -> None:
            with contextlib.suppress(OSError):  # the conversation matters more than its history
                super().store_string(settings.redact(string))

    editor: PromptSession[str] = PromptSession(history=KeylessHistory(Path(settings.home, "chat-history")))
    while True:
        try:
            yield editor.prompt("\n> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
