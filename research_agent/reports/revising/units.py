"""A report's Markdown as a row of units (sentences, headings and tables) that can be compared with another's."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from research_agent.documents.readers.lines import one_line
from research_agent.text.plain import squash
from research_agent.text.report_words import TAGS, WORDING
from research_agent.text.sentences import split_sentences

Kind = Literal["heading", "paragraph", "item", "numbered", "table"]

CITATION = re.compile(r" ?\[(\d{1,3})\](?!\()")
_MARKS = re.compile("|".join(re.escape(words.mark.strip()) for words in WORDING.values()))
_TAGS = re.compile("|".join(f" ?{re.escape(tag)}" for tag in TAGS.values()))
_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_CLOSING_EMPHASIS = re.compile(r"\*\*(?: ?\[\d{1,3}\])*")
_PARSER = MarkdownIt("commonmark").enable("table").disable("code")


@dataclass(frozen=True)
class Unit:
    """`text` is Markdown, with its citations. A sentence `continues` the block of the one before it.

    A table has `rows` of cells as well, its header first. The title is a heading of `level` 1.
    """

    kind: Kind
    text: str
    level: int = 0
    continues: bool = False
    rows: tuple[tuple[str, ...], ...] = ()

    @property
    def key(self) -> str:
        return "|".join(key_of(cell) for row in self.rows for cell in row) if self.rows else key_of(self.text)


def unmarked(text: str) -> str:
    return _MARKS.sub("", text).strip()


def key_of(text: str) -> str:
    """What stays the same when a sentence is renumbered, marked or escaped."""
    return squash(CITATION.sub("", html.unescape(_ESCAPE.sub("", unmarked(text)))))


def plain(markdown: str) -> str:
    """The words of `markdown`, each link followed by its address."""
    pieces, address = list[str](), ""
    for token in _PARSER.parseInline(markdown)[0].children or []:
        if token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close" and unquote(address).removeprefix("mailto:") not in map(unquote, pieces[-1:]):
            pieces.append(f" ({address})")
        else:
            pieces.append(" " if token.tag == "br" else token.content)
    # CommonMark leaves ** in place next to Japanese punctuation.
    return "".join(pieces).replace("**", "")


def units_of(markdown: str) -> list[Unit]:
    markdown = _TAGS.sub("", markdown)
    return list(_units(SyntaxTreeNode(_PARSER.parse(markdown)), "paragraph", markdown.split("\n")))


def as_markdown(units: Sequence[Unit], wrap: Callable[[int, str], str] = lambda place, text: text) -> str:
    """`wrap` may put something around the text of the unit at each place."""
    pieces = []
    for place, unit in enumerate(units):
        in_list = place and unit.kind == units[place - 1].kind and unit.kind in ("item", "numbered")
        prefix = {"heading": f"{'#' * unit.level} ", "item": "- ", "numbered": "1. "}.get(unit.kind, "")
        pieces += [" " if unit.continues else ("\n" if in_list else "\n\n") + prefix, wrap(place, unit.text)]
    return "".join(pieces).strip()


def _units(parent: SyntaxTreeNode, kind: Kind, lines: list[str]) -> Iterator[Unit]:
    for node in parent.children:
        text = node.children[0].content if node.type in ("heading", "paragraph") else ""
        typed = "\n".join(lines[slice(*node.map or (0, 0))]).strip()
        if node.type in ("bullet_list", "ordered_list", "list_item"):
            yield from _units(node, {"ul": "item", "ol": "numbered"}.get(node.tag, kind), lines)  # type: ignore[arg-type]
        elif node.type == "heading":
            yield from [Unit("heading", one_line(text), int(node.tag[1]))] if text else []
        elif text.startswith("■ ") and "\n" not in text:
            yield Unit("heading", text[2:], 3)
        elif node.type == "table":
            rows = (row for part in node.children for row in part.children)
            yield Unit(
                "table", typed, rows=tuple(tuple(cell.children[0].content for cell in row.children) for row in rows)
            )
        elif text and (CITATION.search(text) or "\n" not in text):
            yield from (Unit(kind, each, continues=bool(n)) for n, each in enumerate(_sentences(one_line(text))))
        else:  # code, a quotation, or lines that the user broke on purpose
            yield Unit(kind if text else "paragraph", text or typed)


def _sentences(line: str) -> list[str]:
    sentences: list[str] = []
    for piece in split_sentences(line):
        if sentences and sentences[-1].count("**") % 2 and (closing := _CLOSING_EMPHASIS.match(piece)):
            sentences[-1] += closing[0]
            piece = piece[closing.end() :].strip()
        sentences += [piece] if piece else []
    return sentences
