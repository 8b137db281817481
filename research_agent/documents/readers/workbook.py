"""The sheets of a workbook as they are seen, whichever format held them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from research_agent.documents.readers import limits
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, one_line, place_line
from research_agent.i18n import tr
from research_agent.text.plain import shorten
from research_agent.types import Document

_MAX_NAMED_CHARS = 100
_MAX_MERGED_COLUMNS = 256  # a title may be merged across the whole sheet


@dataclass
class Tally:
    """How much of a workbook has been read."""

    cells: int = 0
    characters: int = 0

    def add(self, cells: int, characters: int) -> None:
        self.cells += cells
        self.characters += characters
        limits.check_cells(self.cells)
        limits.check_characters(self.characters)


@dataclass
class Sheet:
    name: str
    tally: Tally
    is_hidden: bool = False
    rows: dict[int, list[str]] = field(default_factory=dict)  # those with values, by number
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: list[str] = field(default_factory=list)
    boxes: list[str] = field(default_factory=list)

    def add(self, number: int, row: list[str], is_hidden: bool) -> None:
        if not any(row):
            return
        self.rows[number] = row
        if is_hidden:
            self.hidden_rows.add(number)
        self.tally.add(len(row), sum(map(len, row)))
        if len(self.rows) > limits.MAX_SHEET_ROWS:
            raise limits.too_many(limits.MAX_SHEET_ROWS, tr("rows"))

    def merge(self, rows: range, columns: range) -> None:
        """Give a merged cell's text to every cell that it covers."""
        left, width = columns.start, min(len(columns), _MAX_MERGED_COLUMNS)
        if text := "".join(self.rows.get(rows.start, [])[left : left + 1]):
            area = len(rows) * width
            self.tally.add(area + len(rows) * left // 10, area * len(text))
            for row in filter(None, map(self.rows.get, rows)):
                row += [""] * (left + width - len(row))
                row[left : left + width] = [text] * width


def workbook_document(url: str, sheets: Iterable[Sheet]) -> Document:
    lines: list[str] = []
    notes: list[str] = []
    hidden = []
    for sheet in sheets:
        sheet.name = one_line(sheet.name)
        if sheet.is_hidden:
            hidden.append(sheet.name)
            continue
        used = {n for row in sheet.rows.values() for n, cell in enumerate(row) if cell}
        limits.check_cells(len(sheet.rows) * len(used))
        sheet.hidden_columns &= used
        notes += _notes(sheet)
        if found := [*table_lines(_visible_rows(sheet)), *map(body_line, sheet.boxes)]:
            lines += [place_line("sheet", sheet.name), *found]
    if hidden:
        notes.append(tr("Hidden sheets were not read: {names}.", names=shorten(", ".join(hidden), _MAX_NAMED_CHARS)))
    return Document(url, "", "\n".join(lines), notes=tuple(notes))


def _visible_rows(sheet: Sheet) -> Iterator[list[str]]:
    """Takes the rows out of `sheet` as it goes, so that they are not in memory twice."""
    last = 0
    for number in sorted(sheet.rows):
        row = sheet.rows.pop(number)
        if number > last + 1:
            yield []
        last = number
        if number not in sheet.hidden_rows:
            yield [cell for n, cell in enumerate(row) if n not in sheet.hidden_columns] if sheet.hidden_columns else row


def _notes(sheet: Sheet) -> Iterator[str]:
    name = sheet.name
    if sheet.hidden_rows:
        yield tr(
            "Sheet {name}: hidden or filtered rows were not read ({count}).", name=name, count=len(sheet.hidden_rows)
        )
    if sheet.hidden_columns:
        yield tr("Sheet {name}: hidden columns were not read ({count}).", name=name, count=len(sheet.hidden_columns))
    if sheet.uncalculated:
        yield tr(
            "Sheet {name}: formulas that were never calculated are blank ({cells}). Open the file and save it again.",
            name=name,
            cells=shorten(", ".join(sheet.uncalculated), _MAX_NAMED_CHARS),
        )
