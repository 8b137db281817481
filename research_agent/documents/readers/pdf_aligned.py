"""The tables of a page that have few rules or none, told by how their cells line up."""

import bisect
import math
import re
import statistics
from collections import defaultdict
from itertools import pairwise

from research_agent.documents.readers.lines import LIST_MARK, rejoin
from research_agent.documents.readers.pdf_lines import Cell, Line, Span, in_reading_order, joined, level_groups

MAX_COLUMNS = 60
_MAX_WRAPPED_LINES = 6
_FIGURE = re.compile(r"[-+−▲△¥￥$]? ?\d[\d,.]*+ ?\D{0,3}")
_Column = tuple[float, float]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def aligned_tables(lines: list[Line]) -> list[Line]:
    """`lines` in reading order, with each run of rows whose cells line up made one table."""
    lines = in_reading_order(_with_columns_joined(_with_rows_mended(lines)))
    result: list[Line] = []
    n = 0
    while n < len(lines):
        rows = _rows_from(lines, n)
        n += len(rows)
        # The cells of a header that are one line high beside others of two stand half a line off.
        while len(rows) > 1 and result and _overlaps(result[-1], rows[:_MAX_WRAPPED_LINES]):
            rows.insert(0, result.pop())
        table = _aligned_table(rows) if len(rows) > 1 else None
        result += [table] if table else rows
    return result


def _with_rows_mended(lines: list[Line]) -> list[Line]:
    """A row goes on after the further lines of a cell that is wrapped."""
    result: list[Line] = []
    for line in lines:
        for n in range(max(len(result) - _MAX_WRAPPED_LINES, 0), len(result)):
            start = result[n]
            is_level = abs(start.span.far - line.span.far) < 0.2 * line.size and start.span.end < line.span.start
            if is_level and (_is_row(start) or _is_row(line)) and _is_text(start) and _is_text(line):
                result[n] = joined([start, line])
                break
        else:
            result.append(line)
    return result


def _with_columns_joined(lines: list[Line]) -> list[Line]:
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
        made = [joined(level) for level in block] if is_narrow and not is_prose else []
        are_pairs = (
            len(block) == 2 and max(map(max, widths)) < 10 and all(level[0].text[0].isalpha() for level in block)
        )
        if made and (are_pairs or _aligned_table(made)):
            rows += made
            taken |= {id(line) for level in block for line in level}
    return rows + [line for line in lines if id(line) not in taken]


def _rows_from(lines: list[Line], first: int) -> list[Line]:
    """The line at `first`, with the rows, labels and wrapped ends of cells that follow it."""
    row = lines[first]
    top = lowest = row.span.near
    end = first + 1
    for n in range(first + 1, len(lines) if _is_row(row) else 0):
        line = lines[n]
        if not _is_text(line) or line.span.near < top - line.size or abs(line.span.near - lowest) > 4 * line.size:
            break
        gutters = (line.span.start < a.end and b.start < line.span.end for a, b in pairwise(row.cells))
        if _is_row(line):
            row, end = line, n + 1
        elif n > end + 3 or any(gutters):
            break
        elif n == end and line.span.start > row.cells[0].end and line.span.near - lowest < 2 * line.size:
            end = n + 1
        lowest = max(lowest, line.span.near)
    return lines[first:end]


def _is_text(line: Line) -> bool:
    return not line.vertical and not line.grid


def _is_row(line: Line) -> bool:
    is_item = len(line.cells) == 2 and LIST_MARK.fullmatch(line.cells[0].text + " " * line.text.startswith("第"))
    return len(line.cells) > 1 and not line.vertical and not is_item


def _overlaps(line: Line, rows: list[Line]) -> bool:
    is_short = line.span.length < 12 * line.size
    return _is_text(line) and is_short and any(abs(line.span.far - row.span.far) < 0.8 * line.size for row in rows)


def _columns(rows: list[Line]) -> list[_Column]:
    columns: list[_Column] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):
        for cell in row.cells:
            touched = _touched(cell, columns)
            # A name over two columns may stand wholly in the gap between them.
            is_over_two = row is rows[0] and 0 < bisect.bisect(columns, cell[:2]) < len(columns) > len(row.cells) + 1
            if not touched and not is_over_two and len(columns) <= MAX_COLUMNS:
                bisect.insort(columns, (cell.start, cell.end))
            elif len(touched) == 1 and len(row.cells) > 1:
                start, end = columns[touched[0]]
                columns[touched[0]] = (min(start, cell.start), max(end, cell.end))
    # One column looks like two under a spaced-out name, or where its name and its figures keep to different sides.
    for n in range(len(columns) - 1, 0, -1):
        uses = [[found for cell in row.cells if (found := _touched(cell, columns[n - 1 : n + 1]))] for row in rows]
        apart, spanning = sum(len(each) > 1 for each in uses), uses.count([[0, 1]])
        only_named = len(uses[0]) == 1 and uses[0] not in uses[1:]
        if spanning > apart or (only_named and not apart):
            columns[n - 1 : n + 1] = [(columns[n - 1][0], columns[n][1])]
    return columns


def _touched(cell: Cell, columns: list[_Column]) -> list[int]:
    return [n for n, (start, end) in enumerate(columns) if cell.start < end and start < cell.end]


def _aligned_table(lines: list[Line]) -> Line | None:
    rows = [joined(level) for level in level_groups(lines, 0.3)]
    full = [row for row in rows if len(row.cells) > 1]
    columns = _columns(rows) if len(full) > 1 else []
    if not 2 <= len(columns) <= MAX_COLUMNS or len(full) + len(columns) < 5:
        return None
    size = statistics.median(row.size for row in rows)
    members: defaultdict[int, list[Cell]] = defaultdict(list)
    values: list[dict[int, str]] = []
    for row in rows:
        values.append({})
        for cell in row.cells:
            after = bisect.bisect(columns, cell[:2])
            places = _touched(cell, columns) or [n for n in (after - 1, after) if 0 <= n < len(columns)]
            words = cell.text.split()
            for n, text in zip(places, words if len(words) == len(places) else [cell.text] * len(places), strict=True):
                values[-1][n] = rejoin([values[-1][n], text]) if n in values[-1] else text
                members[n].append(cell)
    is_prose = all(statistics.median(cell.end - cell.start for cell in each) > 15 * size for each in members.values())
    is_list = not any(character.isalnum() for cell in members[0] for character in cell.text) and len(columns) == 2
    if is_prose or is_list or sum(_line_up(cells, size) for cells in members.values()) < max(2, 0.7 * len(columns)):
        return None
    pitch = statistics.median_high(b.span.far - a.span.far for a, b in pairwise(full))
    grid = _gathered(values, [row.span.far for row in rows], pitch, size)
    span = Span(columns[0][0], columns[-1][1], rows[0].span.near, rows[-1].span.far)
    return Line("", span, size, lines[0].order, grid=[[row.get(n, "") for n in range(len(columns))] for row in grid])


def _gathered(lines: list[dict[int, str]], heights: list[float], pitch: float, size: float) -> list[dict[int, str]]:
    """The rows, once each line that is only part of one has been given to it. Text is by column."""
    rows: list[dict[int, str]] = []
    waiting: dict[int, str] = {}
    steps = [math.inf, *(b - a for a, b in pairwise(heights)), math.inf]
    for line, following, up, down in zip(lines, [*lines[1:], {}], steps, steps[1:], strict=False):
        above = rows[-1] if rows else {}
        is_halfway = abs(up - down) < 0.2 * size and up + down < 1.4 * pitch
        is_rest = len(line) == 1 and 0 not in line and line.keys() <= above.keys() and not is_figure(*line.values())
        if is_halfway and line.keys().isdisjoint(above | following) and len(line) <= max(len(following), 3):
            above |= line  # a merged cell, between the two rows that it covers
            waiting = line
        elif len(line) == 1 < len(following) and down < min(up, 0.8 * size):
            waiting = _continued(waiting, line)
        elif is_rest or (len(line) == 1 < len(above) and up < 0.8 * size):
            rows[-1] = _continued(above, line)
        else:
            rows.append(_continued(waiting, line))
            waiting = {}
    return rows


def _continued(row: dict[int, str], more: dict[int, str]) -> dict[int, str]:
    return row | {n: rejoin([row[n], text]) if n in row else text for n, text in more.items()}


def _line_up(cells: list[Cell], size: float) -> bool:
    """Whether most cells share their left edge, right edge or middle, which the gaps of justified text do not."""
    for edges in zip(*((cell.start, cell.end, (cell.start + cell.end) / 2) for cell in cells), strict=True):
        usual = statistics.median_low(edges)
        if sum(abs(edge - usual) < 0.6 * size for edge in edges) >= 0.5 * len(edges):
            return True
    return False
