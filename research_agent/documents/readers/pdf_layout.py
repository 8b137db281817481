"""From the glyphs of a PDF page, in the order drawn, to paragraphs.

The order drawn is nearly always the reading order, in columns and vertical writing too, where pdfminer's own
layout analysis is slow and shuffles lines.
"""

import itertools
import re
import statistics
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from research_agent.documents.readers.lines import LIST_MARK, body_line, is_wide, one_line, rejoin

# Ligatures, radicals that stand in for kanji, and punctuation turned for vertical writing.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf\ufe10-\ufe19\ufe35-\ufe44]")
_RUBY = re.compile("[ぁ-ゖァ-ー ]+")
_PAGE_NUMBER = re.compile(r"[-‐–—－ ]*\d{1,4}[-‐–—－ ]*")
_NEIGHBOURS = 4


class Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float


class _Span(NamedTuple):
    """A box as a reader meets it: `start` to `end` along the line, `near` to `far` from one line to the next."""

    start: float
    end: float
    near: float
    far: float


@dataclass
class _Line:
    text: str
    span: _Span
    size: float
    vertical: bool


def page_text(glyphs: list[Glyph]) -> str:
    lines = _lines(glyphs)
    if not lines:
        return ""
    usual = statistics.median(glyph.top - glyph.bottom for glyph in glyphs)
    lines = [line for line in lines if not (line.size < 0.6 * usual and _RUBY.fullmatch(line.text))]
    paragraphs: list[list[str]] = []
    for n, line in enumerate(lines):
        if n and _continues(lines[n - 1], line, lines[max(n - _NEIGHBOURS, 0) : n + _NEIGHBOURS]):
            paragraphs[-1].append(line.text)
        else:
            paragraphs.append([line.text])
    texts = [rejoin(paragraph) for paragraph in paragraphs]
    if len(texts) > 1 and _PAGE_NUMBER.fullmatch(texts[-1]) and lines[-1].span.near > lines[-2].span.far + 2 * usual:
        texts.pop()
    return "\n".join(map(body_line, texts))


def _span(glyph: Glyph, vertical: bool) -> _Span:
    if vertical:
        return _Span(-glyph.top, -glyph.bottom, -glyph.right, -glyph.left)
    return _Span(glyph.left, glyph.right, -glyph.top, -glyph.bottom)


def _follows(last: Glyph, glyph: Glyph, vertical: bool) -> bool:
    a, b = _span(last, vertical), _span(glyph, vertical)
    overlap = min(a.far, b.far) - max(a.near, b.near)
    return overlap > 0.4 * min(a.far - a.near, b.far - b.near) and b.end > a.start + 0.1 * (a.end - a.start)


def _lines(glyphs: list[Glyph]) -> list[_Line]:
    runs: list[tuple[list[Glyph], bool]] = []
    n = 0
    while n < len(glyphs):
        vertical = _starts_vertical(glyphs[n : n + 3])
        run = [glyphs[n]]
        n += 1
        while n < len(glyphs) and (_follows(run[-1], glyphs[n], vertical) or _is_inset(run[-1], glyphs[n], vertical)):
            if not _is_overprint(run[-1], glyphs[n]):
                run.append(glyphs[n])
            n += 1
        runs.append((run, vertical))
    return [line for run, vertical in runs if (line := _line(run, vertical)).text]


def _starts_vertical(glyphs: list[Glyph]) -> bool:
    if len(glyphs) < 2 or not any(is_wide(glyph.text) for glyph in glyphs):
        return False
    first, second, third = glyphs[0], glyphs[1], glyphs[-1]
    goes_down = _follows(first, second, True) and not _follows(first, second, False)
    return goes_down and (third is second or not _follows(second, third, False))


def _is_inset(last: Glyph, glyph: Glyph, vertical: bool) -> bool:
    """Digits set side by side within a vertical line."""
    return vertical and glyph.text.isascii() and last.text.isascii() and abs(glyph.left - last.right) < 1


def _is_overprint(last: Glyph, glyph: Glyph) -> bool:
    """Bold is often faked by drawing each glyph again, slightly aside."""
    shift = abs(glyph.left - last.left) + abs(glyph.top - last.top)
    return glyph.text == last.text and shift < 0.2 * (last.right - last.left)


def _line(run: list[Glyph], vertical: bool) -> _Line:
    spans = [_span(glyph, vertical) for glyph in run]
    size = statistics.median(span.far - span.near for span in spans)
    parts = [run[0].text]
    for n in range(1, len(run)):
        spaced = is_wide(run[n].text) or is_wide(run[n - 1].text)
        if spans[n].start - spans[n - 1].end > size * (0.8 if spaced else 0.15):
            parts.append(" ")
        parts.append(run[n].text)
    text = _LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), "".join(parts))
    inked = [span for span, glyph in zip(spans, run, strict=True) if glyph.text.strip()] or spans
    return _Line(one_line(text), inked[0]._replace(end=inked[-1].end), size, vertical)


def _continues(last: _Line, line: _Line, around: list[_Line]) -> bool:
    """Whether `last` was wrapped into `line`: it reaches the margin, and `line` starts nothing new."""
    size = last.size
    if last.vertical != line.vertical or abs(line.size - size) > 0.15 * size or LIST_MARK.match(line.text):
        return False
    step = line.span.near - last.span.near
    finished = last.text[-1] in "。．.!?！？:："
    column = [other.span for other in around if other.vertical == last.vertical and _overlap(other.span, last.span)]
    margin = max((span.end for span in column), default=last.span.end)
    # The next word, or a character or two that may not start a line, would not have fitted.
    slack = size * (2.5 if is_wide(line.text[0]) else 2 + 0.6 * len(line.text.partition(" ")[0][:20]))
    if margin - last.span.end > slack or last.span.end - last.span.start < 8 * size:
        return False
    # Of a few short lines, as in verse or on a slide, the longest is not wrapped.
    if last.span.end - last.span.start < 28 * size and sum(margin - span.end <= slack for span in column) < 2:
        return False
    if not _overlap(last.span, line.span):  # the top of the next column
        return not finished and step < 0 and line.span.start > last.span.end and len(line.text) > 10
    if not 0 < step < 2.4 * size or line.span.start > last.span.start + 10 * size:
        return False
    if finished:
        steps = [b.span.near - a.span.near for a, b in itertools.pairwise(around)]
        usual = min((other for other in steps if other > 0.8 * size), default=step)
        return line.span.start < last.span.start + 0.5 * size and step < 1.2 * usual
    return not (_is_row(last.text) and _is_row(line.text))


def _overlap(a: _Span, b: _Span) -> bool:
    return min(a.end, b.end) > max(a.start, b.start)


def _is_row(text: str) -> bool:
    """Table rows all reach the margin, too."""
    cells = text.split()
    return len(cells) > 1 and sum(cell.strip("-△▲¥$(")[:1].isdigit() for cell in cells[1:]) >= len(cells) / 2
