"""Plain text and Markdown, laid out so that `verify` can read either back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

from research_agent.reports.render import parts
from research_agent.reports.report import Block, Report
from research_agent.text.report_words import WORDING, Wording

_WIDEST_RULE = 72
_WIDEST_PADDING = 40
_MARKUP = re.compile(r"[\\`*\[\]~]|^\||(?<![^\W_])_|_(?![^\W_])|^[#+=-]|&(?=#?\w+;)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")
_BARE_BAR = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class _Style:
    escape: Callable[[str], str]
    heading: Callable[[str, int], str]
    address: Callable[[str], str]
    line_break: str
    padding: int


def as_text(report: Report) -> str:
    return _lay_out(report, _Style(parts.one_line, _underlined, lambda url: url, "\n", _WIDEST_PADDING))


def as_markdown(report: Report) -> str:
    return _lay_out(report, _MARKDOWN)


def _underlined(text: str, level: int) -> str:
    if level > 2:
        return f"■ {text}"
    return f"{text}\n{'=-'[level - 1] * min(max(parts.width_of(text), 4), _WIDEST_RULE)}"


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", parts.one_line(text)).replace("<", "&lt;").replace(">", "&gt;")
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def _autolink(url: str) -> str:
    if not parts.is_web_address(url):
        return escaped(url)
    return "<" + re.sub(r"[\s<>]", lambda found: quote(found[0]), url) + ">"


# Two spaces keep each source on a line of its own.
_MARKDOWN = _Style(escaped, lambda text, level: f"{'#' * level} {text}", _autolink, "  \n", 0)


def _lay_out(report: Report, style: _Style) -> str:
    words, escape = WORDING[report.language], style.escape
    chunks = [style.heading(escape(parts.title_of(report)), 1), *(f"> {escape(notice)}" for notice in report.notices)]
    chunks += _body(report.body, words, style)
    if references := parts.references(report, sites=False):
        lines = (
            f"[{n}] {escape(title)}{parts.separator(title, url)}{style.address(url)} {escape(details)}".rstrip()
            for n, title, url, details in references
        )
        chunks += [style.heading(words.sources, 2), style.line_break.join(lines)]
    for title, skipped in parts.skipped_lists(report).items():
        # Under the source list, these are not taken for claims.
        heading = style.heading(title, 3 if references else 2)
        chunks += [heading, "\n".join(f"- {escape(line)}" for line in skipped)]
    if tally := parts.tally(report):
        chunks.append(f"> {tally}")
    return "\n\n".join(chunks) + "\n"


def _body(body: Sequence[Block], words: Wording, style: _Style) -> Iterator[str]:
    def prose(block: Block) -> str:
        return " ".join(_statement(parts.shown(each, words), words, style) for each in block.sentences)

    for kind, blocks in groupby(body, key=lambda block: block.kind):
        match kind:
            case "heading":
                yield from (style.heading(style.escape(block.text), block.level) for block in blocks)
            case "item":
                yield "\n".join(f"- {prose(block)}" for block in blocks)
            case "numbered":
                yield "\n".join(f"{n}. {prose(block)}" for n, block in enumerate(blocks, 1))
            case "table":
                yield from (_table(block, words, style) for block in blocks)
            case _:
                yield from map(prose, blocks)


def _statement(shown: parts.Shown, words: Wording, style: _Style) -> str:
    text = (shown.sentence and shown.sentence.as_typed) or style.escape(shown.text)
    return f"{shown.mark}{text}{words.space}{shown.citations}{shown.tag}".rstrip()


def _table(table: Block, words: Wording, style: _Style) -> str:
    rows = [[_BARE_BAR.sub(r"\\|", _statement(cell, words, style)) for cell in row] for row in parts.grid(table, words)]
    widths = [min(max(map(parts.width_of, column)), style.padding) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * max(width, 3) for width in widths])
    padded = (
        [cell + " " * (width - parts.width_of(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)
