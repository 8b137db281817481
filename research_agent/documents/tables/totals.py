"""The rows of a table that sum up others, which SQL would count twice."""

import math
import re
from itertools import islice

from research_agent.documents.readers.lines import Row
from research_agent.text.cells import amount_of

_MAX_ADDED_ROWS = 5000  # a longer table is an export, and takes too long to add up
_TOTAL = re.compile(
    r"(?:.{0,12}(?:[合総小]\s?計|\s計)|計|総\s?数|平\s?均|全\s?国(?:計|平均)?|(?i:(?:grand |sub-?)?totals?))"
    r"(?: ?[(（].{1,12}[)）])?"
)
# 東北計 and "East Total", but also 時計 and "Total Gym".
_PERHAPS = re.compile(r"(?:計|総数)[)）】]?(?: ?[(（]|$)|(?i:\b(?:sub)?totals?\b)")
_MAX_LABEL_CHARS = 30


def find_totals(rows: list[Row]) -> tuple[dict[int, str], list[str]]:
    """The label of each row of totals by its index, and the labels of rows that may be such but are not shown to be."""
    totals: dict[int, str] = {}
    doubted: dict[int, str] = {}
    for n, row in enumerate(rows):
        cells = row.cells
        if label := next(filter(_TOTAL.fullmatch, islice(filter(None, cells), 2)), ""):
            totals[n] = label
        elif "計" in row.line or "総数" in row.line or "total" in row.line.lower():
            labels = [cell for cell in cells if len(cell) <= _MAX_LABEL_CHARS and _PERHAPS.search(cell)]
            doubted |= {n: labels[0]} if labels else {}
    if len(totals) == len(rows):
        return {}, []
    if len(rows) <= _MAX_ADDED_ROWS:
        marks = [-1, *sorted(totals | doubted), len(rows)]
        sizes = {
            n: max(_summed(rows[n], rows[before + 1 : n]), _summed(rows[n], rows[n + 1 : after]))
            for before, n, after in zip(marks, marks[1:], marks[2:], strict=False)
            if n in doubted
        }
        # One row can add up by chance, so most of them must.
        if sum(size > 1 for size in sizes.values()) >= max(2, len(sizes) / 2):
            totals |= {n: doubted.pop(n) for n, size in sizes.items() if size}
    return dict(sorted(totals.items())), list(doubted.values())


def _summed(row: Row, group: list[Row]) -> int:
    """The size of `group` if `row` has its sums, and otherwise 0. Half the figures will do, as rates do not add up."""
    columns = zip(*(map(amount_of, each.cells) for each in (row, *group)), strict=True)
    fits = [
        math.isclose(total.value, sum(part.value for part in parts if part), rel_tol=0.001)
        for total, *parts in columns
        if total and total.value
    ]
    return len(group) if any(fits) and 2 * sum(fits) >= len(fits) else 0
