"""From the glyphs of a page to its lines.

The order drawn is nearly always the reading order, in columns and vertical writing too, where pdfminer's own layout
analysis is slow and shuffles lines. So it is followed, and mended where the places on the page contradict it.
"""

import bisect
import math
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from research_agent.documents.readers.lines import is_wide, one_line
from research_agent.documents.readers.symbols import shifted

DESCENT = 0.15  # of a glyph's height lies below its baseline, in every font, so that baselines can be compared
# Ligatures, radicals that stand in for kanji, and punctuation turned for vertical writing.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf\ufe10-\ufe19\ufe35-\ufe44]")
# NFKC leaves these radicals as they are, or gives a form that Japanese does not use.
_RADICALS = str.maketrans("⻘⻄⻑⺠⻨⻯⻲⻭⻫⻩⻤⻝⻣⺟⼾⿊⻁⻆⺒", "青西長民麦竜亀歯斉黄鬼食骨母戸黒虎角巳")
_LOOKBACK = 300


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.top - self.bottom, 0)

    def upright(self, turn: int) -> "Box":
        """Where it stands once the page is turned so that text at `turn` degrees is level."""
        cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
        x, y = (self.left + self.right) / 2, (self.bottom + self.top) / 2
        x, y = x * cos + y * sin, y * cos - x * sin
        across, up = (self.right - self.left) / 2, (self.top - self.bottom) / 2
        across, up = (up, across) if turn % 180 == 90 else (across, up)
        return Box(x - across, y - up, x + across, y + up)


class Glyph(NamedTuple):
    """`order` is its place in the drawing, and `turn` the angle of its baseline."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    order: float = 0
    turn: int = 0
    is_vertical: bool = False  # its font is one for vertical writing

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Span(NamedTuple):
    """A box as a reader meets it: `start` to `end` along the line, `near` to `far` from one line to the next."""

    start: float
    end: float
    near: float
    far: float

    def overlap(self, other: "Span") -> float:
        return min(self.end, other.end) - max(self.start, other.start)

    @property
    def length(self) -> float:
        return self.end - self.start


class Cell(NamedTuple):
    """A stretch of a line between wide gaps."""

    start: float
    end: float
    text: str


@dataclass
class Line:
    """A line of text, or with `grid` a whole table."""

    text: str
    span: Span
    size: float
    order: float
    vertical: bool = False
    cells: list[Cell] = field(default_factory=list)
    glyphs: list[Glyph] = field(default_factory=list)
    grid: list[list[str]] = field(default_factory=list)


def without_overprints(glyphs: list[Glyph]) -> list[Glyph]:
    """Bold and shadows are often faked by drawing the text again, slightly aside."""
    seen: defaultdict[tuple[str, float], list[tuple[float, float]]] = defaultdict(list)
    kept = []
    for glyph in glyphs:
        across, up = 0.25 * (glyph.right - glyph.left), min(0.2 * glyph.height, 4)
        others = seen[glyph.text, glyph.top // 8]
        if not [
            1 for left, top in others[-_LOOKBACK:] if abs(left - glyph.left) < across and abs(top - glyph.top) < up
        ]:
            for band in {(glyph.top - up) // 8, (glyph.top + up) // 8}:
                seen[glyph.text, band].append((glyph.left, glyph.top))
            kept.append(glyph)
    return kept


def lines_of(glyphs: list[Glyph]) -> list[Line]:
    lines = [line for run, vertical in _runs(glyphs) if (line := make_line(run, vertical)).text]
    return sorted([*_mended(lines, False), *_mended(lines, True)], key=lambda line: line.order)


def make_line(run: list[Glyph], vertical: bool = False) -> Line:
    inked = [(n, glyph, _span(glyph, vertical)) for n, glyph in enumerate(run) if glyph.text.strip()]
    if not inked:
        return Line("", _span(run[0], vertical), 0, run[0].order)
    size = statistics.median_high(span.far - span.near for *_, span in inked)
    cuts = [0]
    for n, ((_, last, a), (_, glyph, b)) in enumerate(pairwise(inked), 1):
        digits = last.text.isdigit() + glyph.text.isdigit()  # the columns of figures stand closest
        if b.start - a.end > size * (1.3, 1.15, 0.7)[digits]:
            cuts.append(n)
    cells = [
        Cell(inked[a][2].start, inked[b - 1][2].end, _text(run[inked[a][0] : inked[b - 1][0] + 1], vertical, size))
        for a, b in pairwise([*cuts, len(inked)])
    ]
    usual = next(span for *_, span in inked if span.far - span.near == size)
    span = usual._replace(start=cells[0].start, end=cells[-1].end)
    text = one_line(" ".join(cell.text for cell in cells))
    return Line(text, span, size, min(glyph.order for glyph in run), vertical, cells, run)


def in_reading_order(lines: list[Line]) -> list[Line]:
    """A line that was drawn after one that stands right under it goes before that one."""
    ordered: list[Line] = []
    place = 0
    for line in sorted(lines, key=lambda line: line.order):
        # The rest of a paragraph follows its first line.
        last = ordered[place] if ordered else None
        follows = last and _is_under(line, last) and line.span.near - last.span.far < 1.5 * line.size
        latest = place + 1 if follows else len(ordered)
        is_tick = not line.grid and not any(map(str.isalpha, line.text))  # on the axis of a chart
        candidates = range(latest if is_tick else max(latest - _LOOKBACK, 0), latest)
        place = next((n for n in candidates if _is_under(ordered[n], line) and not _is_tight(ordered, n)), latest)
        ordered.insert(place, line)
    return ordered


def _is_tight(lines: list[Line], n: int) -> bool:
    """Whether there is no room for another line above this one."""
    return n > 0 and _is_under(lines[n], lines[n - 1]) and lines[n].span.near - lines[n - 1].span.far < lines[n].size


def _is_under(line: Line, other: Line) -> bool:
    a, b = line.span, other.span
    is_later = a.near > b.far - 0.3 * other.size and line.vertical == other.vertical
    return is_later and a.overlap(b) > 0.5 * min(a.length, b.length)


def _span(glyph: Glyph, vertical: bool) -> Span:
    if vertical:
        return Span(-glyph.top, -glyph.bottom, -glyph.right, -glyph.left)
    return Span(glyph.left, glyph.right, -glyph.top, -glyph.bottom)


def follows(last: Glyph, glyph: Glyph, vertical: bool) -> bool:
    if not vertical and glyph.top == last.top and glyph.left >= last.right:  # as nearly all do
        return True
    a, b = _span(last, vertical), _span(glyph, vertical)
    overlap = min(a.far, b.far) - max(a.near, b.near)
    return overlap > 0.3 * min(a.far - a.near, b.far - b.near) and b.end > a.start + 0.1 * (a.end - a.start)


def _runs(glyphs: list[Glyph]) -> Iterator[tuple[list[Glyph], bool]]:
    n = 0
    while n < len(glyphs):
        vertical = _starts_vertical(glyphs[n : n + 4])
        run = [glyphs[n]]
        n += 1
        while n < len(glyphs) and (follows(run[-1], glyphs[n], vertical) or _is_inset(run[-1], glyphs[n], vertical)):
            run.append(glyphs[n])
            n += 1
        yield run, vertical


def _starts_vertical(glyphs: list[Glyph]) -> bool:
    if len(glyphs) < 2 or not any(is_wide(glyph.text) for glyph in glyphs[:3]):
        return False
    first, second, third = glyphs[0], glyphs[1], glyphs[:3][-1]
    goes_down = follows(first, second, True) and not follows(first, second, False)
    # Characters that all have room between them are the column of a table.
    is_close = first.is_vertical or any(abs(a.bottom - b.top) < 0.35 * a.height for a, b in pairwise(glyphs))
    return goes_down and is_close and (third is second or not follows(second, third, False))


def _is_inset(last: Glyph, glyph: Glyph, vertical: bool) -> bool:
    """Digits set side by side within a vertical line."""
    return vertical and glyph.text.isascii() and last.text.isascii() and abs(glyph.left - last.right) < 1


def _mended(lines: list[Line], vertical: bool) -> Iterator[Line]:
    """Join the pieces of a line that were drawn at different times."""
    for level in level_groups([line for line in lines if line.vertical == vertical], 0.45):
        level.sort(key=lambda line: line.span.start)
        pieces, end = level[:1], level[0].span.end
        for line in level[1:]:
            size = max(line.size, pieces[-1].size)
            if line.span.start - end < 0.6 * size and _fits(line, pieces):
                pieces.append(line)
                end = max(end, line.span.end)
            else:
                yield joined(pieces)
                pieces, end = [line], line.span.end
        yield joined(pieces)


def level_groups(lines: list[Line], tolerance: float) -> Iterator[list[Line]]:
    """Lines that stand level with each other, to within this share of their size, from the top down."""
    group: list[Line] = []
    for line in sorted(lines, key=lambda line: line.span.near + line.span.far):
        if group:
            apart = (line.span.near + line.span.far - group[0].span.near - group[0].span.far) / 2
            if apart > tolerance * max(line.size, group[0].size):
                yield group
                group = []
        group.append(line)
    if group:
        yield group


def _fits(line: Line, pieces: list[Line]) -> bool:
    """Whether `line` stands after the other pieces or in their gaps, and not on top of them."""
    for piece in pieces[-_LOOKBACK:]:
        if not 0.5 <= line.size / (piece.size or 1) <= 2:
            return False
        if line.span.overlap(piece.span) > 0:
            middles = sorted(sum(_span(each, line.vertical)[:2]) / 2 for each in piece.glyphs if each.text.strip())
            spans = (_span(glyph, line.vertical) for glyph in line.glyphs if glyph.text.strip())
            if not all(_is_free(span, middles) for span in spans):
                return False
    return True


def joined(pieces: list[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    vertical = pieces[0].vertical
    placed = sorted((_span(glyph, vertical), glyph) for piece in pieces for glyph in piece.glyphs)
    middles = sorted((span.start + span.end) / 2 for span, glyph in placed if glyph.text.strip())
    # A space may only have kept room for another piece.
    return make_line([glyph for span, glyph in placed if glyph.text.strip() or _is_free(span, middles)], vertical)


def _is_free(span: Span, middles: list[float]) -> bool:
    return bisect.bisect(middles, span.start) == bisect.bisect(middles, span.end)


def _text(run: list[Glyph], vertical: bool, size: float) -> str:
    pieces: list[tuple[int, str]] = [(0, run[0].text)]
    base = run[0]
    for last, glyph in pairwise(run):
        gap = last.bottom - glyph.top if vertical else glyph.left - last.right
        spaced = gap > size * (0.8 if is_wide(glyph.text) or is_wide(last.text) else 0.15)
        shift = 0
        if not vertical and glyph.text.strip():
            if abs(glyph.bottom - base.bottom) > 0.05 and gap < 0.5 * size and last.text.strip():
                shift = _shift(base, glyph)
                # A footnote's own mark, before a figure.
                spaced |= not pieces[-1][0] and (last.text + glyph.text).isdigit() and _shift(glyph, last) > 0
            base = base if shift else glyph
        pieces.append((shift, f" {glyph.text}" if spaced and not shift else glyph.text))
    text = ""
    for shift, group in groupby(pieces, key=lambda piece: piece[0]):
        piece = "".join(each for _, each in group)
        text += shifted(piece, ("", "superscript", "subscript")[shift], text)
    return one_line(_LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.translate(_RADICALS)))


def _shift(base: Glyph, glyph: Glyph) -> int:
    """1 if `glyph` is raised against `base`, and -1 if it is lowered."""
    rise = (glyph.bottom + DESCENT * glyph.height - base.bottom - DESCENT * base.height) / (base.height or 1)
    if glyph.height < 0.88 * base.height:
        return 1 if rise > 0.2 else -1 if rise < -0.08 else 0
    return int(rise > 0.25 and glyph.height < 1.05 * base.height and glyph.text.isdigit())
