"""Which figures of a table are worth a bar chart. Only cells that passed their check are ever drawn."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from research_agent.reports.render.parts import Shown
from research_agent.text.cells import Amount, amount_of

COLOURS = ("2F6DB5", "E08A2E", "4E9F6E", "8E6BB8")
_BARS = range(3, 25)
_MOST_UNEQUAL_SERIES = 20
# These count or name things, and measure nothing.
_ORDINAL_UNIT = re.compile(r"(?:位|月|時|号|番|世紀|年代|年度|st|nd|rd|th)")
_YEAR = re.compile(r"(?:約|[Aa]bout )?(?:\d{3,4}年.*|(?:1\d|20)\d\d)")
_UNIT_IN_NAME = re.compile(r"\(([^()]+)\)$")


class Series(NamedTuple):
    """`texts` are the cells as written, which label the bars."""

    name: str
    unit: str
    values: list[float]
    texts: list[str]


class Chart(NamedTuple):
    labels: list[str]
    series: list[Series]

    @property
    def title(self) -> str:
        return " / ".join(each.name for each in self.series)


def figure_of(text: str) -> Amount | None:
    """The quantity that `text` is; None for a year, a rank or anything that is no amount."""
    amount = amount_of(text)
    if not amount or _YEAR.fullmatch(unicodedata.normalize("NFKC", text).strip()):
        return None
    return None if _ORDINAL_UNIT.fullmatch(amount.unit) else amount


def chart_of(grid: Sequence[Sequence[Shown]]) -> Chart | None:
    """The things compared may be the rows or the columns."""
    return _chart_of_columns(grid) or _chart_of_columns(list(zip(*grid, strict=True)))


def _chart_of_columns(grid: Sequence[Sequence[Shown]]) -> Chart | None:
    if len(grid) - 1 not in _BARS:
        return None
    columns = list(zip(*grid, strict=True))
    # A table may begin with a rank, which names nothing.
    names = next((column for column in columns[:2] if not _is_rank(column)), None)
    series = [found for column in columns[1:] if column is not names and (found := _series(column))]
    if not names or not series or any(cell.mark for cell in names):
        return None
    labels, series = [cell.text for cell in names[1:]], [each for each in series if _share_an_axis(series[0], each)]
    if len(labels) > _BARS.start and all(math.isclose(each.values[-1], sum(each.values[:-1])) for each in series):
        # A total would dwarf its parts.
        labels, series = labels[:-1], [each._replace(values=each.values[:-1], texts=each.texts[:-1]) for each in series]
    return Chart(labels, series[: len(COLOURS)])


def _is_rank(column: Sequence[Shown]) -> bool:
    return all(re.fullmatch(rf"第?{n}(?:位|\.)?", cell.text) for n, cell in enumerate(column[1:], 1))


def _series(column: Sequence[Shown]) -> Series | None:
    name, cells = column[0].text, column[1:]
    checked = (cell for cell in cells if cell.sentence and cell.sentence.claim.verdict == "supported")
    figures = [figure for cell in checked if (figure := figure_of(cell.text))]
    if len(figures) < len(cells) or len({each.unit for each in figures}) > 1 or len(set(figures)) == 1:
        return None
    if _is_rank(column):
        return None
    named = _UNIT_IN_NAME.search(unicodedata.normalize("NFKC", name))
    unit = figures[0].unit or (named[1] if named else "")
    return Series(name, unit, [each.value for each in figures], [cell.text for cell in cells])


def _share_an_axis(first: Series, other: Series) -> bool:
    low, high = sorted(max(map(abs, each.values)) for each in (first, other))
    return other is first or (bool(first.unit) and other.unit == first.unit and high <= _MOST_UNEQUAL_SERIES * low)
