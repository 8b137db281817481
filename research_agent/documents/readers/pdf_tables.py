"""The tables of a page, told by their rules or by how their cells line up."""

import bisect
import re
import statistics
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from research_agent.documents.readers.lines import LIST_MARK, rejoin
from research_agent.documents.readers.pdf_lines import (
    Box,
    Cell,
    Glyph,
    Line,
    Span,
    in_reading_order,
    joined,
    level_groups,
    lines_of,
)

_SNAP = 2.5  # points
_MAX_RULES = 400  # in one direction; more are a drawing
_MAX_CELL_GLYPHS = 1000  # more are a framed column of text
_MAX_COLUMNS = 60
_FIGURE = re.compile(r"[-+−▲△¥￥$]? ?\d[\d,.]*+ ?\D{0,3}")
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


def aligned_tables(lines: list[Line]) -> list[Line]:
    """`lines` in reading order, with each run of rows whose cells line up made one table."""
    lines = in_reading_order(_with_rows_joined(lines))
    result = []
    n = 0
    while n < len(lines):
        rows = _rows_from(lines, n)
        table = _aligned_table(rows) if len(rows) > 1 else None
        result += [table] if table else rows
        n += len(rows)
    return result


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
    if not 3 <= len(xs) <= _MAX_COLUMNS + 1 or len(ys) < 3:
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
    has_unruled_columns = sum(sum(map(_is_figure, line.cells)) > 1 for line in lines) > 1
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
    figures = [cell for cell in row if cell and all(_FIGURE.fullmatch(line.text) for line in cell)]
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


def _with_rows_joined(lines: list[Line]) -> list[Line]:
    """Make rows of a table that was drawn column by column. Columns of prose or of bullets are left alone."""
    single = [line for line in lines if len(line.cells) == 1 and not line.vertical and not LIST_MARK.match(line.text)]
    blocks: list[list[list[Line]]] = []
    for level in level_groups(single, 0.2):
        level.sort(key=lambda line: line.span.start)
        is_row = len(level) > 1 and all(b.span.start - a.span.end > 0.6 * a.size for a, b in pairwise(level))
        if not is_row:
            continue
        if not blocks or level[0].span.near - blocks[-1][-1][0].span.near > 3.5 * level[0].size:
            blocks.append([])
        blocks[-1].append(level)
    rows, taken = [], set()
    for block in blocks:
        widths = [[line.span.length / (line.size or 1) for line in level] for level in block]
        is_narrow = statistics.median(each[0] for each in widths) <= 9
        is_prose = 2 * sum(sum(width > 10 for width in each) > 1 for each in widths) > len(block)
        if is_narrow and not is_prose and _aligned_table(made := [joined(level) for level in block]):
            rows += made
            taken |= {id(line) for level in block for line in level}
    return rows + [line for line in lines if id(line) not in taken]


def _rows_from(lines: list[Line], first: int) -> list[Line]:
    """The line at `first`, with the rows, labels and wrapped ends of cells that follow it."""
    row = lines[first]
    end = first + 1
    for n in range(first + 1, len(lines) if _is_row(row) else 0):
        line = lines[n]
        if (
            line.vertical
            or line.grid
            or not 0.5 * line.size < line.span.near - lines[n - 1].span.near < 3.5 * line.size
        ):
            break
        if _is_row(line):
            row, end = line, n + 1
        elif n > end + 1 or any(line.span.start < a.end and b.start < line.span.end for a, b in pairwise(row.cells)):
            break
        elif n == end and line.span.start > row.cells[0].end and line.span.near - lines[n - 1].span.far < line.size:
            end = n + 1
    return lines[first:end]


def _is_row(line: Line) -> bool:
    is_item = len(line.cells) == 2 and LIST_MARK.fullmatch(line.cells[0].text + " " * line.text.startswith("第"))
    return len(line.cells) > 1 and not line.vertical and not is_item


def _columns(rows: list[Line]) -> list[tuple[float, float]]:
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):
        for cell in row.cells:
            touched = _touched(cell, columns)
            if not touched and len(columns) <= _MAX_COLUMNS:
                bisect.insort(columns, (cell.start, cell.end))
            elif len(touched) == 1 and len(row.cells) > 1:
                start, end = columns[touched[0]]
                columns[touched[0]] = (min(start, cell.start), max(end, cell.end))
    # One column looks like two under a spaced-out name (氏　名), or where its name and figures keep to different sides.
    for n in range(len(columns) - 1, 0, -1):
        uses = [[found for cell in row.cells if (found := _touched(cell, columns[n - 1 : n + 1]))] for row in rows]
        apart, spanning = sum(len(each) > 1 for each in uses), uses.count([[0, 1]])
        only_named = len(uses[0]) == 1 and uses[0] not in uses[1:]
        if spanning > apart or (only_named and not apart):
            columns[n - 1 : n + 1] = [(columns[n - 1][0], columns[n][1])]
    return columns


def _touched(cell: Cell, columns: list[tuple[float, float]]) -> list[int]:
    return [n for n, (start, end) in enumerate(columns) if cell.start < end and start < cell.end]


def _aligned_table(rows: list[Line]) -> Line | None:
    full = [row for row in rows if len(row.cells) > 1]
    columns = _columns(rows) if len(full) > 1 else []
    if not 2 <= len(columns) <= _MAX_COLUMNS or len(full) + len(columns) < 5:
        return None
    size = statistics.median(row.size for row in rows)
    grid: list[list[str]] = []
    members: defaultdict[int, list[Cell]] = defaultdict(list)
    for row in rows:
        first = _touched(row.cells[0], columns)[:1]
        if len(row.cells) == 1 and grid and first and first[0] and grid[-1][first[0]] and not _is_figure(row.cells[0]):
            grid[-1][first[0]] = rejoin([grid[-1][first[0]], row.text])
            continue
        grid.append([""] * len(columns))
        for cell in row.cells:
            for n in _touched(cell, columns):
                grid[-1][n] = rejoin(list(filter(None, [grid[-1][n], cell.text])))
                members[n].append(cell)
    is_prose = all(statistics.median(cell.end - cell.start for cell in each) > 15 * size for each in members.values())
    if is_prose or sum(_line_up(cells, size) for cells in members.values()) < max(2, 0.7 * len(columns)):
        return None
    span = Span(columns[0][0], columns[-1][1], rows[0].span.near, rows[-1].span.far)
    return Line("", span, size, rows[0].order, grid=grid)


def _line_up(cells: list[Cell], size: float) -> bool:
    """Whether most cells share their left edge, right edge or middle, which the gaps of justified text do not."""
    for edges in zip(*((cell.start, cell.end, (cell.start + cell.end) / 2) for cell in cells), strict=True):
        usual = statistics.median_low(edges)
        if sum(abs(edge - usual) < 0.6 * size for edge in edges) >= 0.5 * len(edges):
            return True
    return False


def _is_figure(cell: Cell) -> bool:
    return bool(_FIGURE.fullmatch(cell.text))
