"""A grid of cells, from any format, as the lines of a table: titles above it, one header, notes below."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import body_line, head_lines, one_line, row_line
from research_agent.i18n import tr

_MAX_TITLE_ROWS = 10
_MAX_HEADER_ROWS = 4
_MAX_LABEL_CHARS = 40
_MAX_CAPTION_CHARS = 200
_SAMPLE_ROWS = 30
_SHARED_CELLS = 20_000
_FIGURE = re.compile(r"[-+−▲△(約]?[¥￥$€£]?\d[\d,，.．/:億万千-]*+ ?[^\d\s]{0,4}")
# Figures that also name columns.
_PERIOD = re.compile(
    r"(?:19|20)\d\d(?:年度?)?|(?:\d{4}年)?\d{1,2}月(?:\d{1,2}日|期|末)?|\d{4}[-/]\d\d?(?:[-/]\d\d?)?"
    r"|\d{1,2}(?:年[度生目]?|[歳代位級]|Q|歳以上|歳未満)"
)
_SPREAD_OUT = re.compile("[々-ヿ㐀-鿿](?:(?:\u3000+[々-ヿ㐀-鿿])+|(?: [々-ヿ㐀-鿿]){2,})")
_DITTO = frozenset({"〃", "同上"})
_NOTE = re.compile(r"[※*＊(（]|注|出典|資料|備考|(?i:notes?|sources?)\b|.*。")


def table_lines(grid: Iterable[Sequence[str]], *, header_rows: int | None = None, caption: str = "") -> list[str]:
    """The lines of a table or of a whole sheet. A merged cell's text is given in every cell that it covers.

    `header_rows` is how many rows at the top the format marks as headers, 0 if it shows that there are none, and
    None to tell from the cells. Rows may be ragged or blank.
    """
    cleaned = functools.lru_cache(_SHARED_CELLS)(_cell)  # a value that repeats is in memory once
    rows = [list(map(cleaned, row)) for row in grid]
    if header_rows is not None:
        return list(_table(rows, header_rows and sum(map(any, rows[:header_rows])), one_line(caption)))
    return [line for part in _stacked(rows) for line in _table(_with_heading_joined(part), None, one_line(caption))]


def _cell(text: str) -> str:
    """東 京 都 is spaced only to fill its column."""
    text = one_line(text)
    return "".join(text.split()) if _SPREAD_OUT.fullmatch(text) else text


def _stacked(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    """The tables of a sheet. A new one starts where a gap is followed by names in place of all the figures."""
    start, last = 0, None
    for n, row in enumerate(rows):
        if len(set(row) - {""}) < 2:
            continue
        if last is not None and n > last + 1 and not _has_figures(row) and _has_figures(rows[last]):
            gaps = [gap for gap in range(last + 1, n) if not any(rows[gap])]
            # A row of data with its figures left blank is no header.
            replaced = [below for above, below in zip(rows[last], row, strict=False) if _is_figure(above)]
            if gaps and all(len(cell) > 1 for cell in replaced) and any(map(_has_figures, rows[n + 1 : n + 3])):
                yield rows[start : gaps[0]]
                start = gaps[0]
        last = n
    yield rows[start:]


def _with_heading_joined(rows: list[list[str]]) -> list[list[str]]:
    """The fields at the top of a form (部署, 作成者) are titles, if a gap parts them from a wider header."""
    widths = [len(set(row) - {""}) for row in rows[:_MAX_TITLE_ROWS]]
    for n in range(2, len(widths)):
        is_header = not widths[n - 1] and widths[n] > max(widths[:n]) > 1 and not _has_figures(rows[n])
        if is_header and any(map(_has_figures, rows[n + 1 : n + _MAX_HEADER_ROWS])):
            return [[_words(row)] for row in rows[:n]] + rows[n:]
    return rows


def _table(rows: list[list[str]], header_rows: int | None, caption: str) -> Iterator[str]:
    rows = _rectangle(rows)
    if not rows or len(rows[0]) < 2 or all(len(set(row) - {""}) < 2 for row in rows):
        yield from map(body_line, filter(None, [caption, *map(_words, rows)]))
        return
    top = _count_titles(rows)
    end = len(rows)
    while end > top + 1 and _is_note(rows[end - 1]):
        end -= 1
    titles = [title for title in [caption, *map(_words, rows[:top])] if title]
    if len(" ".join(titles)) > _MAX_CAPTION_CHARS:
        yield from map(body_line, titles)
        titles = []
    body = _rectangle(rows[top:end])
    depth = header_rows - top if header_rows and header_rows > top else 0 if header_rows == 0 else _count_headers(body)
    depth = depth if depth < len(body) else 0
    # A long table repeats its header for each printed page. Without figures, such a row may be data.
    repeated = body[:depth] if any(map(_has_figures, body[depth:_SAMPLE_ROWS])) else []
    data = [row for row in body[depth:] if row not in repeated] or body[depth:]
    header, body = _banded(_header(body[:depth], len(body[0])), data)
    for above, row in pairwise(body):
        if not _DITTO.isdisjoint(row):
            row[:] = [(over or cell) if cell in _DITTO else cell for over, cell in zip(above, row, strict=True)]
    yield from head_lines(header, " ".join(titles))
    yield from map(row_line, body)
    yield from (body_line(_words(row)) for row in rows[end:])


def _rectangle(rows: list[list[str]]) -> list[list[str]]:
    """Rows of one length, without blank rows and columns."""
    rows = [row for row in rows if any(row)]
    if len(set(map(len, rows))) == 1 and any(map(all, rows)):
        return rows
    used = sorted({n for row in rows for n, cell in enumerate(row) if cell})
    if len(used) * len(rows) > 4 * limits.MAX_CELLS:  # one very long row would pad all the others
        raise limits.too_many(limits.MAX_CELLS, tr("cells"))
    return [[row[n] if n < len(row) else "" for n in used] for row in rows]


def _count_titles(rows: list[list[str]]) -> int:
    """How many rows stand above the header: a title, a date, a unit."""
    widest = max(sum(map(bool, row)) for row in rows[:_SAMPLE_ROWS])
    for n, row in enumerate(rows[: min(_MAX_TITLE_ROWS, len(rows) - 1)]):
        values = set(row) - {""}
        is_corner = widest == 2 and not row[0] and not _NOTE.match(row[-1]) and _has_figures(rows[n + 1])
        is_spread = len(values) == 2 and widest > 2 and sum(map(bool, row)) == 2 and _is_remark(_words(row))
        if is_corner or (len(values) > 1 and not is_spread):
            return n
    return min(_MAX_TITLE_ROWS, len(rows) - 1)


def _is_remark(text: str) -> bool:
    return bool(re.search(r"単位|現在|時点|作成|更新|[:：]|(?i:\bas of\b|\bunits?\b)", text))


def _count_headers(rows: list[list[str]]) -> int:
    first = rows[0]
    if _has_figures(first) or any("。" in cell for cell in first):
        return 0
    if len(first) == 2:  # names beside their values, no two of which are of a kind, have no header
        shapes = [re.sub(r"\d[\d,.]*", "0", row[1]) for row in rows[1:_SAMPLE_ROWS]]
        counted = [shape for shape in shapes if "0" in shape]
        if first[0].endswith((":", "：")) or 1 < len(counted) == len(set(counted)):
            return 0
    depth = 1
    while depth < min(_MAX_HEADER_ROWS, len(rows) - 1) and _is_subheader(rows[depth - 1], rows[depth], rows[depth:]):
        depth += 1
    return depth


def _is_subheader(above: list[str], row: list[str], rest: list[list[str]]) -> bool:
    """Whether `row` tells apart columns that `above` names together, or gives their units."""
    if _has_figures(row) or any(len(cell) > _MAX_LABEL_CHARS for cell in row):
        return False
    divides = any(above[n] in ("", above[n - 1]) and row[n] not in ("", row[n - 1]) for n in range(1, len(row)))
    shares_corner = row[0] in ("", above[0])
    figures_follow = any(map(_has_figures, rest[1:_MAX_HEADER_ROWS]))
    return (divides and (shares_corner or figures_follow)) or (shares_corner and figures_follow)


def _header(rows: list[list[str]], width: int) -> list[str]:
    """One name a column, such as "人口 男" from two rows. CSV leaves the rest of a merged cell blank."""
    for above, below in pairwise(rows):
        for n in range(1, width):
            if not above[n] and below[n] and below[n - 1]:
                above[n] = above[n - 1]
    return [_words([row[n] for row in rows if row[n] != "-"]) for n in range(width)]


def _banded(header: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """A label across the whole table belongs to each row under it, so it becomes a column."""
    bands = {n for n, row in enumerate(rows) if row[0] == row[-1] and len(set(row)) == 1 and not _is_figure(row[0])}
    if not bands and not any(rows[0][1:]):
        # Unmerged, it could be a row without values, unless the names under it come again under the next.
        alone = {n for n, row in enumerate(rows) if not any(row[1:]) and not _is_figure(row[0])}
        names = [row[0] for n, row in enumerate(rows) if n not in alone and row[0]]
        bands = alone if len(alone) > 1 and len(set(names)) <= len(names) * 2 / 3 else bands
    labels = {rows[n][0] for n in bands}
    if 0 not in bands or len(rows) - 1 in bands or any(n + 1 in bands for n in bands):
        return header, rows
    # "yes" in every column is a row like the others.
    is_value = any(not labels.isdisjoint(row) for n, row in enumerate(rows) if n not in bands)
    if is_value or max(map(len, labels)) > _MAX_LABEL_CHARS:
        return header, rows
    labelled, label = [], ""
    for n, row in enumerate(rows):
        if n in bands:
            label = row[0]
        else:
            labelled.append([label, *row])
    return ["", *header], labelled


def _is_note(row: list[str]) -> bool:
    return len(set(row) - {""}) == 1 and bool(_NOTE.match(_words(row)))


def _words(cells: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, cells)))


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _PERIOD.fullmatch(cell)


def _has_figures(row: list[str]) -> bool:
    return any(map(_is_figure, row))
