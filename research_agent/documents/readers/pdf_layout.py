"""From the glyphs and strokes of a page to its paragraphs and tables."""

import itertools
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field, replace

from research_agent.documents.readers.lines import LIST_MARK, is_wide, rejoin
from research_agent.documents.readers.pdf_aligned import aligned_tables
from research_agent.documents.readers.pdf_lines import Box, Glyph, Line, follows, lines_of, without_overprints
from research_agent.documents.readers.pdf_ruled import ruled_tables
from research_agent.documents.readers.pdf_strokes import with_fractions, without_struck

_NEVER_LAST = "、，,はがをにの"
_FULL_STOPS = "。．.!?！？:："
_RUBY = re.compile("[ぁ-ゖァ-ー ]+")
_NEIGHBOURS = 4
_DOWNWARDS = 270


@dataclass
class Block:
    """A paragraph, or with `grid` a table."""

    text: str
    size: float
    grid: list[list[str]] = field(default_factory=list)
    sides: tuple[float, float] = (0, 0)
    edge: float = 1  # how far it stands from the top or bottom of the page, in pages; 1 unless it is set apart there
    is_spread: bool = False  # it is in several pieces, across the page
    is_last: bool = False  # nothing stands under it
    is_cut_off: bool = False  # it stops in the middle of a sentence


def page_blocks(glyphs: list[Glyph], strokes: list[Box], page: Box) -> list[Block]:
    """Text is read in each direction that it runs in, the commonest first."""
    blocks: list[Block] = []
    for turn, turned in sorted(_by_turn(without_overprints(glyphs)).items(), key=lambda each: -len(each[1])):
        if turn:
            turned = [
                Glyph(glyph.text, *Box(*glyph[1:5]).upright(turn), glyph.order, 0, glyph.is_vertical)
                for glyph in turned
            ]
        rules = [] if turn % 90 else [stroke.upright(turn) for stroke in strokes]
        tables, rest = ruled_tables(with_fractions(without_struck(turned, rules), rules), rules)
        usual = statistics.median(glyph.height for glyph in turned)
        lines = [line for line in lines_of(rest) if not (line.size < 0.6 * usual and _RUBY.fullmatch(line.text))]
        found = _paragraphs(aligned_tables(lines + tables), page.upright(turn))
        # A slanted watermark is no heading, however large.
        blocks += [replace(block, size=0) for block in found] if blocks and turn % 90 else found
    return blocks


def _by_turn(glyphs: list[Glyph]) -> dict[int, list[Glyph]]:
    """Latin letters and brackets lie on their side within vertical writing, and belong to it."""
    found: defaultdict[int, list[Glyph]] = defaultdict(list)
    runs = [list(run) for _, run in itertools.groupby(glyphs, key=lambda glyph: glyph.turn)]
    for n, run in enumerate(runs):
        joints = [(a[-1], b[0]) for a, b in itertools.pairwise(runs[max(n - 1, 0) : n + 2])]
        is_inline = any(follows(a, b, True) and abs(a.bottom - b.top) < a.right - a.left for a, b in joints)
        found[0 if run[0].turn == _DOWNWARDS and is_inline else run[0].turn] += run
    return found


def _paragraphs(lines: list[Line], page: Box) -> list[Block]:
    groups: list[tuple[list[Line], list[Line]]] = []
    for n, line in enumerate(lines):
        around = [other for other in lines[max(n - _NEIGHBOURS, 0) : n + _NEIGHBOURS] if not other.grid]
        is_text = n and not line.grid and not lines[n - 1].grid
        paragraph = groups.pop()[0] if is_text and _continues(lines[n - 1], line, around) else []
        paragraph.append(line)
        groups.append((paragraph, around))
    heights = sorted(_heights(line) for line in lines)
    lowest = sorted(far for _, far in heights)
    blocks = []
    for paragraph, around in groups:
        first, last = paragraph[0], paragraph[-1]
        block = Block(rejoin([line.text for line in paragraph]), first.size, first.grid, first.span[:2])
        if not first.grid:
            block.is_spread = len(first.cells) > 2
            is_full = last.text[-1] not in _FULL_STOPS and _is_full(last, last.text[-1] * 10, around)
            block.is_cut_off = is_full or (last.text[-1] in _NEVER_LAST and last.span.length > 10 * last.size)
        if len(paragraph) == 1 and not first.grid and not first.vertical:
            near, far = first.span[2:]
            # A header or footer is one of the outer lines, with a gap on its inner side.
            under = next((top for top, _ in heights[:12] if top > far - 0.3 * first.size), far + first.size)
            over = next((end for end in lowest[:-13:-1] if end < near + 0.3 * first.size), near - first.size)
            from_top, from_bottom = page.top + far, -page.bottom - near
            if (under - far if from_top < from_bottom else near - over) >= 0.8 * first.size:
                block.edge = min(from_top, from_bottom) / (page.top - page.bottom)
            block.is_last = len(lines) > 1 and far >= lowest[-1] and near - lowest[-2] > 2 * first.size
        blocks.append(block)
    return blocks


def _heights(line: Line) -> tuple[float, float]:
    return line.span[:2] if line.vertical else line.span[2:]


def _is_full(line: Line, following: str, around: list[Line]) -> bool:
    """Whether `line` reaches the margin, so that the start of the text `following` would not have fitted."""
    column = [other.span for other in around if other.vertical == line.vertical and other.span.overlap(line.span) > 0]
    margin = max((span.end for span in column), default=line.span.end)
    # The next word, or a character or two that may not start a line.
    slack = line.size * (2.5 if is_wide(following[0]) else 2 + 0.6 * len(following.partition(" ")[0][:20]))
    if margin - line.span.end > slack or line.span.length < 8 * line.size:
        return False
    # Of a few short lines, as in verse or on a slide, the longest is not wrapped.
    return line.span.length >= 28 * line.size or sum(margin - span.end <= slack for span in column) >= 2


def _continues(last: Line, line: Line, around: list[Line]) -> bool:
    """Whether `last` was wrapped into `line`: it reaches the margin, and `line` starts nothing new."""
    size = last.size
    if last.vertical != line.vertical or abs(line.size - size) > 0.15 * size or LIST_MARK.match(line.text):
        return False
    if not _is_full(last, line.text, around) or (len(last.cells) > 1 and len(line.cells) > 1 and not line.vertical):
        return False
    step = line.span.near - last.span.near
    finished = last.text[-1] in _FULL_STOPS
    if last.span.overlap(line.span) <= 0:  # the top of the next column
        return not finished and step < 0 and line.span.start > last.span.end and len(line.text) > 10
    if not 0 < step < 2.4 * size or line.span.start > last.span.start + 10 * size:
        return False
    if finished:
        steps = [b.span.near - a.span.near for a, b in itertools.pairwise(around)]
        usual = min((other for other in steps if other > 0.8 * size), default=step)
        return line.span.start < last.span.start + 0.5 * size and step < 1.2 * usual
    return not (_is_row(last.text) and _is_row(line.text))


def _is_row(text: str) -> bool:
    """Table rows all reach the margin, too."""
    cells = text.split()
    return len(cells) > 1 and sum(cell.strip("-△▲¥$(")[:1].isdigit() for cell in cells[1:]) >= len(cells) / 2
