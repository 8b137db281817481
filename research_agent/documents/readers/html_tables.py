"""An HTML table as a grid, with each merged cell in every place that it covers."""

from collections.abc import Callable
from typing import Any

from research_agent.documents.readers import limits
from research_agent.documents.readers.grids import table_lines
from research_agent.i18n import tr

_MAX_CELL_CHARS = 400
_MAX_HEADED_CELL_CHARS = 3000
_MAX_COLSPAN = 1000
# A copy of a merged cell counts as one more cell for each stretch of this many characters.
_CHARS_A_CELL = 20
_ROLES = {"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr", "cell": "td", "gridcell": "td"}
_ROLES |= {"columnheader": "th", "rowheader": "th"}


def name_table_roles(root: Any) -> None:
    """Give a table that is built from other elements the tags of one."""
    for element in root.xpath("//div[@role] | //span[@role]"):
        element.tag = _ROLES.get(element.get("role"), element.tag)


def is_data_table(table: Any) -> bool:
    """Old pages are laid out with tables, whose cells are columns of paragraphs rather than values."""
    rows = [_cells(row) for row in _rows(table)]
    if table.get("role") in ("presentation", "none") or all(len(row) < 2 for row in rows):
        return False
    is_headed = any(cell.tag == "th" for row in rows for cell in row)
    if not is_headed and (len(rows) < 2 or next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None):
        return False
    longest = _MAX_HEADED_CELL_CHARS if is_headed else _MAX_CELL_CHARS
    holders = (cell for row in rows for cell in row if next(cell.iter("p", "br", "div", "li"), None) is not None)
    return all(len(" ".join(cell.text_content().split())) <= longest for cell in holders)


def written_table(table: Any, text_of: Callable[[Any], str], max_cells: int) -> tuple[list[str], int]:
    """The table's lines, and how many cells it came to."""
    rows = _rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    starts: set[int] = set()
    count = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in _cells(row):
            while left in grid[top]:
                left += 1
            text = text_of(cell)
            across = min(whole_number(cell.get("colspan"), 1) or 1, _MAX_COLSPAN)
            down = whole_number(cell.get("rowspan"), 1) or len(rows)
            covered = [n for n in range(top, min(top + down, len(rows))) if rows[n].getparent() is row.getparent()]
            count += (across * len(covered) - 1) * (1 + len(text) // _CHARS_A_CELL)
            _check(count, max_cells)
            for n in covered:
                grid[n].update(dict.fromkeys(range(left, left + across), text))
            starts.add(left)
            left += across
    count += len(starts) * len(rows)
    _check(count, max_cells)
    columns = sorted(starts)
    caption = " ".join(map(text_of, table.iterchildren("caption")))
    cells = ([row.get(n, "") for n in columns] for row in grid)
    return table_lines(cells, header_rows=_count_header_rows(rows), caption=caption), count


def whole_number(attribute: str | None, default: int) -> int:
    digits = (attribute or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else default


def _check(count: int, max_cells: int) -> None:
    if count > max_cells:
        raise limits.too_many(limits.MAX_CELLS, tr("cells"))


def _rows(table: Any) -> list[Any]:
    rows = table.xpath("tr | *[not(self::table or self::tr)]/tr | *[not(self::table or self::tr)]/div/tr")
    return sorted(rows, key=lambda row: row.getparent().tag == "tfoot")


def _cells(row: Any) -> list[Any]:
    return list(row.iterchildren("td", "th"))


def _count_header_rows(rows: list[Any]) -> int | None:
    count, has_names = 0, False
    for row in rows:
        cells = _cells(row)
        named = [cell.tag == "th" for cell in cells if cell.tag == "th" or cell.text_content().strip()]
        if not (all(named) or row.getparent().tag == "thead") or (has_names and len(cells) == 1):
            # A name beside each value, and none above it.
            is_keyed = not has_names and any(named) and (len(cells) == 2 or sum(named) * 2 == len(cells))
            return count if has_names else 0 if is_keyed else None
        count, has_names = count + 1, has_names or len(named) > 1
    return None
