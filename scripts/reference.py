"""Prints docs/commands.md from the commands' own help: python scripts/reference.py > docs/commands.md"""

from collections import Counter
from collections.abc import Iterable, Iterator

import click

from research_agent.cli.main import cli

INTRODUCTION = """# Command reference

Generated from the code by `python scripts/reference.py > docs/commands.md`.

The result goes to stdout and progress to stderr. With `--json` a command prints one JSON value, on failure too.
Every command takes `-h`, and `research-agent --version` prints the version.

| Exit status | Meaning |
| --- | --- |
| 0 | Done |
| 1 | Failed |
| 2 | Wrong usage, missing set-up or an ambiguous name |
| 3 | Partial: a budget ended, no evidence was found, or `verify` found unsupported claims |
| 130 | Interrupted |
"""
# An option that this many commands have is described once.
SHARED_BY = 3

Record = tuple[str, str]


def contexts(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, **command.context_settings)
    yield context
    if not isinstance(command, click.Group):
        return
    for child_name in command.list_commands(context):
        if child := command.get_command(context, child_name):
            yield from contexts(child, child_name, context)


def options(context: click.Context) -> list[Record]:
    flags = [each for each in context.command.params if isinstance(each, click.Option)]
    return [record for each in flags if (record := each.get_help_record(context))]


def listing(records: Iterable[Record]) -> str:
    formatter = click.HelpFormatter(width=110)
    formatter.write_dl(list(records))
    return formatter.getvalue()


def section(context: click.Context, shared: list[Record]) -> str:
    formatter, records = click.HelpFormatter(width=110), options(context)
    formatter.write_text(context.command.help or "")
    own = [record for record in records if record not in shared]
    usage = " ".join(piece for each in context.command.params for piece in each.get_usage_pieces(context))
    also = " ".join(flags.split(", ")[-1].split()[0] for flags, text in records if (flags, text) in shared)
    parts = [formatter.getvalue(), listing(own) if own else "", f"Shared: {also}\n" if also else ""]
    heading = f"{context.command_path.partition(' ')[2]} {usage}".strip()
    return f"## `{heading}`\n\n```text\n" + "\n".join(filter(None, parts)) + "```\n"


if __name__ == "__main__":
    commands = list(contexts(cli, "research-agent"))[1:]
    counts = Counter(record for context in commands for record in options(context))
    shared = [record for record, count in counts.items() if count >= SHARED_BY]
    common = f"## Shared options\n\n```text\n{listing(shared)}```\n"
    print("\n".join([INTRODUCTION, common, *(section(context, shared) for context in commands)]), end="")
