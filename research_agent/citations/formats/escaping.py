"""Writing Markdown in which a report's own words stay text."""

import re
from collections.abc import Sequence

from research_agent.documents.readers.limits import check_cells
from research_agent.documents.readers.lines import superscript

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~]")
_NUMBERS = re.compile(r"\d{1,3}(?:\s?[,，、–-]\s?\d{1,3})*")
_POWER_BASE = re.compile(r"(?:(?<![\d.,])10|(?<![A-Za-z])[kcm]?m)$")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def link(words: str, target: str) -> str:
    return f"[{words}](<{escaped(' '.join(target.split()))}>)"


def raised(text: str, before: str) -> str:
    """A raised number is a citation, unless it is a power: m², 10^6."""
    if not _NUMBERS.fullmatch(text.strip()):
        return text
    return superscript(text, before) if _POWER_BASE.search(before[-6:]) else f"\\[{text.strip()}\\]"


def table(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows), default=0)
    check_cells(width * len(rows))
    lines = [[*row, *[""] * (width - len(row))] for row in [*rows[:1], ["---"] * width, *rows[1:]]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if width else ""
