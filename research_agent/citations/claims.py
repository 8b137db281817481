"""Which claims a report makes, and what each one cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from research_agent.citations.markdown import Element, Span, citing
from research_agent.citations.sources import names_sources
from research_agent.text.report_words import WORDING
from research_agent.types import ClaimKind

# Where a claim stands in its block: a cell's row and column, or 0 and a sentence's number.
Position = tuple[int, int]

_MARKS = tuple(words.mark.strip() for words in WORDING.values())
_BLANK = re.compile(r"[\s\-–—―ー－‐…]*|(?i:n/?a)")
_ROW_NUMBER = re.compile(r"(?i:no\.? ?|#)?\d{1,3}[.位]?")


@dataclass(frozen=True)
class Cited:
    """A sentence or cell, and what it cites.

    `borrowed` means that the citation closes its paragraph and may not be meant for it: if the source says nothing
    either way, it is uncited. `dangling` holds its [n] if the source list resolves none of them.
    `before` is the sentence before it, or its table's header. `cell` is its row's heading, its column's, and itself.
    `kind` is what one of our own reports has tagged it as.
    """

    text: str
    urls: tuple[str, ...]
    heading: str = ""
    borrowed: bool = False
    dangling: tuple[int, ...] = ()
    before: str = ""
    cell: tuple[str, str, str] | None = None
    kind: ClaimKind = "fact"


def claims_by_block(blocks: Sequence[Element]) -> list[dict[Position, Cited]]:
    """The claims of each block. They depend on nothing after the block, so a draft can be checked as it grows."""
    found: list[dict[Position, Cited]] = []
    heading, last = "", Span("")
    for block in blocks:
        if block.kind == "heading":
            heading, last = block.sentences[0].text, Span("")
            found.append({})
        elif block.kind == "table":
            found.append(_cells(block, heading, last))
            # "The first two" after a table means its rows.
            last = replace(last, text=" | ".join(row[0].text for row in block.rows))
        elif block.kind == "code":
            found.append({})
        else:
            found.append(_sentences(block.sentences, heading, last.text))
            last = block.sentences[-1] if block.kind == "paragraph" or block.level == 1 else last
    return found


def _sentences(sentences: list[Span], heading: str, before: str) -> dict[Position, Cited]:
    """A sentence that cites nothing borrows the next citation in its paragraph."""
    claims = {}
    following = Span("")
    for n, sentence in reversed(list(enumerate(sentences))):
        text = unmarked(sentence.text)
        own = sentence.cites or text != sentence.text or sentence.kind != "fact"
        following = sentence if own else following
        dangling = () if sentence.urls else sentence.numbers
        previous = unmarked(sentences[n - 1].text if n else before)
        claims[0, n] = Cited(text, following.urls, heading, not own, dangling, previous, kind=sentence.kind)
    return dict(reversed(claims.items()))


def _cells(table: Element, heading: str, lead_in: Span) -> dict[Position, Cited]:
    """A cell that cites nothing takes the citations of its row and column, or else of the table."""
    header, *rows = table.rows
    names = [cell.text for cell in header]
    columns = [n for n, name in enumerate(names) if not names_sources(name)]
    whole = table.sentences[0] if table.sentences[0].cites else lead_in
    claims, label, heads = {}, "", " | ".join(names)
    for r, row in enumerate(rows, 1):
        whole_row = citing("", row)
        # Where the other cells cite for themselves, one under 参考 that cites too is a remark, not their source.
        has_own = any(row[n].numbers for n in columns)
        stating = [n for n, cell in enumerate(row) if n in columns or (has_own and cell.numbers)]
        filled = [n for n in stating if not _BLANK.fullmatch(row[n].text)]
        label = unmarked(row[0].text) or label  # merged cells come as empty ones
        for n in [n for n in filled if n] or [n for n in filled if len(columns) == 1]:
            # A rank or a running number names nothing, so the next cell joins it.
            numbered = f"{names[0]} {label}" + (f" {unmarked(row[1].text)}" if n > 1 else "")
            subject = "" if not n else numbered if _ROW_NUMBER.fullmatch(label) else label
            shared = citing("", [whole_row, header[n]])
            source = row[n] if row[n].cites or row[n].kind != "fact" else shared if shared.cites else whole
            value = unmarked(row[n].text)
            text = f"{' / '.join(filter(None, (subject, names[n])))}: {value}".removeprefix(": ")
            dangling = () if source.urls else source.numbers
            cell = (subject, names[n], value)
            claims[r, n] = Cited(text, source.urls, heading, source is lead_in, dangling, heads, cell, row[n].kind)
    return claims


def unmarked(text: str) -> str:
    """`text` without the mark that one of our own reports gave it."""
    return next((text.removeprefix(mark).strip() for mark in _MARKS if text.startswith(mark)), text)
