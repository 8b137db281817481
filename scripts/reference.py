"""Prints docs/commands.md from the commands' own help: python scripts/reference.py > docs/commands.md"""

from collections.abc import Iterator

import click

from research_agent.cli.main import cli

INTRODUCTION = """# Command reference

Generated from the code by `python scripts/reference.py > docs/commands.md`.

The result goes to stdout and progress to stderr. With `--json` a command prints one JSON value, on failure too.

| Exit status | Meaning |
| --- | --- |
| 0 | Done |
| 1 | Failed |
| 2 | Wrong usage, missing set-up or an ambiguous name |
| 3 | Partial: a budget ended, no evidence was found, or `verify` found unsupported claims |
| 130 | Interrupted |
"""


def sections(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            if child := command.get_command(context, child_name):
                yield from sections(child, child_name, context)


if __name__ == "__main__":
    print("\n".join([INTRODUCTION, *sections(cli, "research-agent")]), end="")
