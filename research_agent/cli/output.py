"""Printing: results to stdout, progress to stderr, and outside text never as anything but text."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from research_agent.text.plain import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def say(text: str) -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: Any) -> None:
    """Print `value`, which may hold dataclasses, dates and paths."""
    readable = json.dumps(value, ensure_ascii=False, indent=2, default=_plain)
    exact = printable(readable) == readable and (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    click.echo(readable if exact else json.dumps(value, indent=2, default=_plain).replace("\x7f", "\\u007f"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns that line up in a terminal, wide characters included. Nothing is cut or wrapped."""
    from rich.cells import cell_len

    lines = [list(header), *([" ".join(printable(str(cell)).split()) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)
