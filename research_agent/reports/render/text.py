"""Plain text and Markdown, laid out so that `verify` can read either back."""

import re
import unicodedata
from collections.abc import Callable
from urllib.parse import quote

from research_agent.reports.render import parts
from research_agent.reports.report import Block, Report
from research_agent.text.report_words import WORDING

_WIDEST_RULE = 72
_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|&(?=#?\w+;)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def as_text(report: Report) -> str:
    return _lay_out(report, parts.one_line, _underlined, lambda url: url, "\n")


def as_markdown(report: Report) -> str:
    # Two spaces keep each source on a line of its own.
    return _lay_out(report, _escaped, lambda text, level: f"{'#' * level} {text}", _autolink, "  \n")


def _underlined(text: str, level: int) -> str:
    if level > 2:
        return f"■ {text}"
    width = sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
    return f"{text}\n{'=-'[level - 1] * min(max(width, 4), _WIDEST_RULE)}"


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", parts.one_line(text)).replace("<", "&lt;").replace(">", "&gt;")
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def _autolink(url: str) -> str:
    if not parts.is_web_address(url):
        return _escaped(url)
    return "<" + re.sub(r"[\s<>]", lambda found: quote(found[0]), url) + ">"


def _lay_out(
    report: Report,
    escape: Callable[[str], str],
    heading: Callable[[str, int], str],
    address: Callable[[str], str],
    line_break: str,
) -> str:
    words = WORDING[report.language]
    chunks = [heading(escape(parts.title_of(report)), 1), *(f"> {escape(notice)}" for notice in report.notices)]
    previous = None
    for block in report.body:
        if block.kind == "heading":
            chunks.append(heading(escape(block.text), block.level))
        elif block.kind == "paragraph":
            chunks.append(_prose(block, report, escape))
        elif previous == "item":
            chunks[-1] += f"\n- {_prose(block, report, escape)}"
        else:
            chunks.append(f"- {_prose(block, report, escape)}")
        previous = block.kind
    if references := parts.references(report):
        lines = (
            f"[{n}] {escape(title)}{parts.separator(title, url)}{address(url)}{pages}"
            for n, title, url, pages in references
        )
        chunks += [heading(words.sources, 2), line_break.join(lines)]
    if skipped := parts.skipped_lines(report):
        # Under the source list, these are not taken for claims.
        chunks += [heading(words.skipped, 3 if references else 2), "\n".join(f"- {escape(line)}" for line in skipped)]
    if tally := parts.tally(report):
        chunks.append(f"> {tally}")
    return "\n\n".join(chunks) + "\n"


def _prose(block: Block, report: Report, escape: Callable[[str], str]) -> str:
    space = WORDING[report.language].space
    return " ".join(
        (
            parts.mark_of(sentence, report)
            + escape(sentence.claim.text)
            + space
            + "".join(f"[{n}]" for n in sentence.sources)
        ).rstrip()
        for sentence in block.sentences
    )
