"""CSV, TSV and xlsx files as rows of text, in both directions."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from research_agent.errors import SetupError, ToolError, UserError, reason_of
from research_agent.i18n import tr
from research_agent.pantry.amounts import known_unit
from research_agent.pantry.dates import EXCEL_DAYS
from research_agent.pantry.items import LABELS, Item
from research_agent.storage import replace_file
from research_agent.text.cells import escape_formula, unescape_formula
from research_agent.text.plain import decode

MAX_FILE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 200

_SEPARATORS = ",\t;|"
_SAMPLE_CHARS = 20_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# The date formats that Japanese Excel gives only by number, and openpyxl takes for plain numbers.
_JAPANESE_FORMATS = {
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58), "y/m/d"),
    **dict.fromkeys((34, 52, 55), "y/m"),
    **dict.fromkeys((35, 53, 56), "m/d"),
}

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything, each with the number that a spreadsheet shows. Only xlsx sheets have a name.

    `struck` has the row number and column index of each cell that is struck through, and `merged` those of each
    that only continues the one above it.
    """

    name: str
    rows: list[Row]
    hidden: bool = False
    struck: set[tuple[int, int]] = field(default_factory=set)
    merged: set[tuple[int, int]] = field(default_factory=set)


def read_sheets(path: Path, is_header: Callable[[list[str]], bool]) -> list[Sheet]:
    """The content decides the format, since an extension is often wrong. Raises ToolError."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ToolError(tr("{reason}.", reason=reason_of(error))) from error
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(tr("It is larger than {size} MB.", size=MAX_FILE_BYTES // 10**6))
    if data.startswith(_OLD_EXCEL):
        raise ToolError(tr("It is an .xls or password-protected workbook; save it as plain .xlsx or CSV."))
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data)
    text = decode(data)
    return [Sheet("", _filled(_csv_rows(text, _separator(text[:_SAMPLE_CHARS], is_header))))]


def export_items(items: Sequence[Item], path: Path) -> None:
    """Write `items` in the format that the extension names."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".xlsx"):
        raise SetupError(
            tr("Cannot tell the format of {path}.", path=path), next_step=tr("End the name in .csv, .tsv or .xlsx.")
        )
    try:
        replace_file(path, _workbook(items) if suffix == ".xlsx" else _csv(items, "," if suffix == ".csv" else "\t"))
    except OSError as error:
        raise UserError(
            tr("Cannot write {path}: {reason}.", path=path, reason=reason_of(error)),
            next_step=tr("Close it if it is open, or choose another place."),
        ) from error


def _separator(sample: str, is_header: Callable[[list[str]], bool]) -> str:
    def fit(separator: str) -> tuple[int, int]:
        rows = list(csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True))
        return max((len(row) for row in rows if is_header(row)), default=0), sum(map(len, rows))

    return max(_SEPARATORS, key=fit)


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield list(map(unescape_formula, row))
    except csv.Error as error:
        raise ToolError(
            tr('Row {row} has a stray quotation mark (") or an overlong cell: {error}.', row=done + 1, error=error)
        ) from error


def _filled(rows: Iterable[list[str]]) -> list[Row]:
    filled: list[Row] = []
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            filled.append((number, cells))
        if len(cells) > MAX_COLUMNS or len(filled) > MAX_ROWS or number > 10 * MAX_ROWS:
            raise ToolError(
                tr("It has more than {rows:,} rows or {columns} columns.", rows=MAX_ROWS, columns=MAX_COLUMNS)
            )
    return filled


def _read_workbook(data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ToolError(tr("It unpacks to more than {size} MB.", size=MAX_UNPACKED_BYTES // 10**6))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            sheets = []
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                struck: set[tuple[int, int]] = set()
                rows = _filled([_as_shown(cell, struck) for cell in row] for row in sheet.iter_rows())
                sheets.append(Sheet(sheet.title, rows, sheet.sheet_state != "visible", struck))
                # The streaming reader knows nothing of merged cells, so they are looked up in the sheet's XML.
                _fill_merged(sheets[-1], archive.read(sheet._worksheet_path))  # type: ignore[attr-defined]
                if sum(len(sheet.rows) for sheet in sheets) > MAX_ROWS:
                    raise ToolError(tr("It has more than {rows:,} rows.", rows=MAX_ROWS))
            return sheets
    except ToolError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl, each in its own way
        raise ToolError(tr("It is not a readable .xlsx workbook; save it again as .xlsx or CSV.")) from error


def _as_shown(cell: Any, struck: set[tuple[int, int]]) -> str:
    """What the user sees, where that says more than the value: the number 2027.1 as 2027.10, a date as its month."""
    value = cell.value
    if value is None:
        return ""
    if cell.font and cell.font.strike:
        struck.add((cell.row, cell.column - 1))
    japanese = _JAPANESE_FORMATS.get(cell.style_array.numFmtId)
    if japanese and isinstance(value, int | float) and value in EXCEL_DAYS:
        value = cell.parent.parent.epoch + timedelta(value)
    if isinstance(value, date):
        letters = set(re.sub(r'"[^"]*"|\[[^]]*]', "", japanese or cell.number_format).lower())
        if not letters & {"y", "e"}:
            return f"{value:%Y-%m-%d} ({value.month}/{value.day})"
        return f"{value:%Y-%m}" if "d" not in letters and "m" in letters else str(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value:.0%}"
        if re.match(r"[#0]+\.00(?!0)", cell.number_format) and round(value, 2) == value != int(value):
            return f"{value:.2f}"
        if (suffix := re.fullmatch(r'(?:General|[#0,.]+) ?"([^"]+)"', cell.number_format)) and known_unit(suffix[1]):
            return f"{value}{suffix[1]}"
    return str(value)


def _fill_merged(sheet: Sheet, xml: bytes) -> None:
    """A cell merged downwards, such as one 分類 beside three products, holds for each of its rows."""
    from openpyxl.utils import column_index_from_string

    ends: dict[int, dict[int, int]] = {}
    for letters, first, last in _MERGED.findall(xml):
        ends.setdefault(int(first), {})[column_index_from_string(letters.decode()) - 1] = int(last)
    running: dict[int, tuple[int, str]] = {}
    for number, cells in sheet.rows:
        running = {column: merge for column, merge in running.items() if number <= merge[0]}
        for column, (_, value) in running.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = cells[column] or value
            sheet.merged.add((number, column))
        for column, last in ends.get(number, {}).items():
            if column < len(cells) and cells[column]:
                running[column] = last, cells[column]


def _csv(items: Sequence[Item], separator: str) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(LABELS.values())
    for item in items:
        cells = ("" if value is None else str(value) for value in vars(item).values())
        writer.writerow(map(escape_formula, cells))
    return stream.getvalue().encode("utf-8-sig")


def _workbook(items: Sequence[Item]) -> bytes:
    import openpyxl
    from openpyxl.cell import Cell, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("在庫")
    sheet.freeze_panes = "A2"
    for column, width in zip("ABCDEFGHI", (10, 14, 20, 36, 14, 13, 8, 8, 8), strict=True):
        sheet.column_dimensions[column].width = width

    def as_text(value: str) -> Cell:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"
        return cell

    sheet.append(list(LABELS.values()))
    for item in items:
        texts = map(as_text, (item.id, item.category, item.manufacturer, item.product, item.location))
        day = date.fromisoformat(item.expires_on) if item.expires_on else None
        sheet.append([*texts, day, item.amount, as_text(item.unit), item.minimum])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
