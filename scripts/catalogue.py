"""Brings the Japanese catalogue up to date with the code, and compiles it: python scripts/catalogue.py

New messages are added to the .po file with no translation. Fill them in, and run it again.
"""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path

import click
import polib

from research_agent import i18n
from research_agent.cli.main import cli

SOURCE = i18n.FOLDER / "ja" / "LC_MESSAGES" / f"{i18n.DOMAIN}.po"
COMPILED = SOURCE.with_suffix(".mo")
# An entry with this comment translates a message of click's, and is kept by hand.
FROM_CLICK = "click"


def messages() -> list[str]:
    return list(dict.fromkeys([*_help(cli, click.Context(cli)), *_in_code(i18n.FOLDER.parent)]))


def _help(command: click.Command, context: click.Context) -> Iterator[str]:
    for holder in (command, *command.params):
        if text := getattr(holder, "english_help", getattr(holder, "help", None)):
            yield inspect.cleandoc(text)
    if isinstance(command, click.Group):
        for child in filter(None, (command.get_command(context, name) for name in command.list_commands(context))):
            yield from _help(child, context)


def _in_code(package: Path) -> Iterator[str]:
    for path in sorted(package.rglob("*.py")):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr"]
        for call in sorted(calls, key=lambda call: call.lineno):
            if not isinstance(message := call.args[0], ast.Constant):
                raise SystemExit(f"{path}:{call.lineno}: tr() takes a literal.")
            yield str(message.value)


def main() -> None:
    catalogue = polib.pofile(str(SOURCE), wrapwidth=0)
    known = {entry.msgid: entry for entry in catalogue}
    ours = [known.pop(message, None) or polib.POEntry(msgid=message) for message in messages()]
    catalogue[:] = [*(entry for entry in known.values() if entry.tcomment == FROM_CLICK), *ours]
    catalogue.save()
    catalogue.save_as_mofile(str(COMPILED))
    print(f"{len(catalogue.untranslated_entries())} of {len(catalogue)} messages have no translation.")


if __name__ == "__main__":
    main()
