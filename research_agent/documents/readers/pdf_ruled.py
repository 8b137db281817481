"""The tables of a page that are drawn with rules."""

import bisect
import statistics
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from research_agent.documents.readers.lines import rejoin
from research_agent.documents.readers.pdf_aligned import MAX_COLUMNS, is_figure
from research_agent.documents.readers.pdf_lines import (
    Box,
    Glyph,
    Line,
    Span,
    in_reading_order,
    level_groups,
    lines_of,
)

_SNAP = 2.5  # points
_MAX_RULES = 400  # in one direction; more are a drawing
_MAX_CELL_GLYPHS = 1000  # more are a framed column of text
_Place = tuple[int, int]


class _Rule(NamedTuple):
    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - _SNAP <= point <= self.end + _SNAP


def ruled_tables(glyphs: list[Glyph], strokes: list[Box]) -> tuple[list[Line], list[Glyph]]:
    """The tables that these strokes draw, and the glyphs outside them."""
    level = _rules([_Rule(-(b + t) / 2, left, r) for left, b, r, t in strokes if r - left > t - b])
    plumb = _rules([_Rule((left + r) / 2, -t, -b) for left, b, r, t in strokes if r - left <= t - b])
    tables = []
    if len(level) <= _MAX_RULES and len(plumb) <= _MAX_RULES:
        for across, down in sorted(_frames(level, plumb), key=lambda frame: max(r.end - r.start for r in frame[0])):
            if table := _ruled_table(glyphs, across, down):
                tables.append(table)
                taken = set(table.glyphs)
                glyphs = [glyph for glyph in glyphs if glyph not in taken]
    return tables, glyphs


def _rules(pieces: list[_Rule]) -> list[_Rule]:
    """Whole rules, from the pieces that were drawn cell by cell."""
    snapped: list[_Rule] = []
    for piece in sorted(pieces):
        snapped.append(piece._replace(at=snapped[-1].at) if snapped and piece.at - snapped[-1].at < _SNAP else piece)
    rules: list[_Rule] = []
    for piece in sorted(snapped):
        if rules and rules[-1].at == piece.at and rules[-1].reaches(piece.start):
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.end - rule.start > 2 * _SNAP]


def _frames(level: list[_Rule], plumb: list[_Rule]) -> list[tuple[set[_Rule], set[_Rule]]]:
    """Each set of rules that hang together."""
    frames: list[tuple[set[_Rule], set[_Rule]]] = []
    for rule in plumb:
        across, down = {other for other in level if rule.reaches(other.at) and other.reaches(rule.at)}, {rule}
        for frame in [frame for frame in frames if frame[0] & across]:
            frames.remove(frame)
            across, down = across | frame[0], down | frame[1]
        if across:
            frames.append((across, down))
    return frames


def _edges(rules: set[_Rule], crossing: set[_Rule]) -> list[float]:
    """Where the rules stand, and the sides that a table leaves open."""
    edges = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [first] * (first < edges[0] - 2 * _SNAP) + edges + [last] * (last > edges[-1] + 2 * _SNAP)


def _owners(xs: list[float], ys: list[float], across: set[_Rule], down: set[_Rule]) -> list[list[_Place]]:
    """For each square of the grid, the first square of the merged cell that it is part of."""
    above = [[rule for rule in across if rule.at == y] for y in ys]
    beside = [[rule for rule in down if rule.at == x] for x in xs]
    owners: list[list[_Place]] = []
    for r, (top, bottom) in enumerate(pairwise(ys)):
        row: list[_Place] = []
        for c, (left, right) in enumerate(pairwise(xs)):
            if c and not any(rule.start <= (top + bottom) / 2 <= rule.end for rule in beside[c]):
                row.append(row[-1])
            elif r and not any(rule.start <= (left + right) / 2 <= rule.end for rule in above[r]):
                row.append(owners[-1][c])
            else:
                row.append((r, c))
        owners.append(row)
    return owners


def _ruled_table(glyphs: list[Glyph], across: set[_Rule], down: set[_Rule]) -> Line | None:
    xs, ys = _edges(down, across), _edges(across, down)
    if not 3 <= len(xs) <= MAX_COLUMNS + 1 or len(ys) < 3:
        return None
    owners = _owners(xs, ys, across, down)
    held: defaultdict[_Place, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        x, y = glyph.centre
        if xs[0] < x < xs[-1] and ys[0] < -y < ys[-1]:
            held[owners[bisect.bisect(ys, -y) - 1][bisect.bisect(xs, x) - 1]].append(glyph)
    if not held or max(map(len, held.values())) > _MAX_CELL_GLYPHS:
        return None
    cells = {place: in_reading_order(lines_of(inside)) for place, inside in held.items()}
    lines = [line for each in cells.values() for line in each]
    is_vertical = 2 * sum(len(line.text) for line in lines if line.vertical) > sum(len(line.text) for line in lines)
    has_unruled_columns = sum(sum(is_figure(cell.text) for cell in line.cells) > 1 for line in lines) > 1
    used = [c for c in range(len(xs) - 1) if any(cells.get(row[c]) for row in owners)]
    rows = [[cells.get(row[c], []) for c in used] for row in owners if any(map(cells.get, row))]
    grid = [part for row in rows for part in _split_row(row, len(rows) <= 3)]
    # The labels of a chart or a diagram are scattered over its grid.
    full = [row for row in grid if len(set(row) - {""}) > 1 or (len(row) > 1 and all(row))]
    is_dense = any(sum(map(bool, row)) >= max(2, 0.7 * len(row)) for row in grid[:3])
    if is_vertical or has_unruled_columns or len(full) < 2 or len(cells) < 3 or not is_dense:
        return None
    taken = [glyph for inside in held.values() for glyph in inside]
    size, order = statistics.median(line.size for line in lines), min(line.order for line in lines)
    return Line("", Span(xs[0], xs[-1], ys[0], ys[-1]), size, order, glyphs=taken, grid=grid)


def _split_row(row: list[list[Line]], has_few_rules: bool) -> list[list[str]]:
    """Tables of figures often have no rules between their rows."""
    figures = [cell for cell in row if cell and all(is_figure(line.text) for line in cell)]
    levels = list(level_groups([line for cell in figures for line in cell], 0.4))
    if not (any(len(cell) > 1 for cell in figures) and len({id(cell) for cell in row if len(cell) > 1}) > 1):
        levels = list(level_groups([line for cell in row for line in cell], 0.4))
        if not (has_few_rules and len(levels) == len(row[0]) > 2 and all(len(level) > 1 for level in levels)):
            levels = []
    heights = [level[0].span.far for level in levels] or [0]
    parts: list[list[list[str]]] = [[[] for _ in row] for _ in heights]
    for c, cell in enumerate(row):
        for line in cell:
            _, nearest = min((abs(height - line.span.far), n) for n, height in enumerate(heights))
            parts[nearest][c].append(line.text)
    return [[rejoin(texts) for texts in part] for part in parts]
