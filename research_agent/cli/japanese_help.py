"""Help laid out for Japanese. click counts characters and breaks lines at spaces, which suits only Latin text."""

import re
import unicodedata
from collections.abc import Iterable

import click

# What stays on one line: a word, or a character with the marks that may not end or begin a line.
_PIECE = re.compile(r"[（「]*(?:\[[^\]]*\]|[!-~]+|[ァ-ヶー]+|\S)[、。）」ー:]* *")


class JapaneseFormatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        indent = " " * self.current_indent
        paragraphs = (_wrapped(each.replace("\n", ""), self.width - len(indent)) for each in text.split("\n\n"))
        self.write("\n".join("".join(f"{indent}{line}\n" for line in lines) for lines in paragraphs))

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        rows, indent = list(rows), " " * self.current_indent
        widest = max((len(term) for term, _ in rows if len(term) <= col_max), default=col_max)
        column = len(indent) + widest + col_spacing
        for term, text in rows:
            lines = [*[""] * (len(term) > widest), *_wrapped(text, max(self.width - column, 20))]
            for number, line in enumerate(lines):
                self.write((f"{indent}{'' if number else term}".ljust(column) + line).rstrip() + "\n")


class JapaneseContext(click.Context):
    formatter_class = JapaneseFormatter


def _wrapped(text: str, width: int) -> list[str]:
    lines, used = [""], 0
    for piece in _PIECE.findall(text):
        if used and used + _cells(piece.rstrip()) > width:
            lines, used = [*lines, ""], 0
        lines[-1] += piece
        used += _cells(piece)
    return [line.rstrip() for line in lines]


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
