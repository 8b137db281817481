"""Excel files, streamed from their XML: openpyxl gives merges and hidden rows only with the whole sheet in memory."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.cell_formats import BUILT_IN, formatted, shown_number
from research_agent.documents.readers.drawings import shape_lines
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, one_line, place_line, subscript, superscript
from research_agent.documents.readers.ooxml import Package, attribute, is_on, is_true, tag, whole_number
from research_agent.documents.readers.symbols import as_drawn
from research_agent.i18n import tr
from research_agent.text.plain import shorten
from research_agent.types import Document

_CHUNK_BYTES = 1 << 16
_MAX_COLUMNS = 16_384
_MAX_NAMED_CHARS = 100
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]{1,3})([0-9]{1,7}):([A-Z]{1,3})([0-9]{1,7})")


class _Style(NamedTuple):
    code: str = ""
    is_struck: bool = False


@dataclass
class _Sheet:
    """`rows` holds those with values, by number."""

    rows: dict[int, list[str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: list[str] = field(default_factory=list)


def read_sheets(package: Package, url: str) -> Document:
    root = package.part(package.main)
    book = _Book(package, root)
    lines: list[str] = []
    notes: list[str] = []
    hidden = []
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        name, part = one_line(entry.get("name", "")), package.target(package.main, entry)
        if entry.get("state", "visible") != "visible":
            hidden.append(name)
            continue
        sheet = book.sheet(part)
        notes += _notes(name, sheet)
        found = table_lines(_visible_rows(sheet))
        for drawing in package.related(part, "drawing"):
            found += map(body_line, shape_lines(package.part(drawing)))
        lines += [place_line("sheet", name), *found] if found else []
    if hidden:
        notes.append(tr("Hidden sheets were not read: {names}.", names=shorten(", ".join(hidden), _MAX_NAMED_CHARS)))
    return Document(url, "", "\n".join(lines), notes=tuple(notes))


class _Book:
    def __init__(self, package: Package, root: Any) -> None:
        self._package = package
        self._from_1904 = is_true(attribute(root.find("{*}workbookPr"), "date1904"))
        # Programs that cannot calculate store 0 for each formula, and ask Excel to work it out on opening.
        self._awaits_calculation = is_true(attribute(root.find("{*}calcPr"), "fullCalcOnLoad"))
        self._styles = _styles(package.related_part(package.main, "styles"))
        self._cells = self._characters = 0
        self._strings: list[str] = []
        for part in package.related(package.main, "sharedStrings")[:1]:
            for item in self._stream(part, "si"):
                self._strings.append(_rich_text(item))
                self._characters += len(self._strings[-1])
                limits.check_cells(len(self._strings))
                limits.check_characters(self._characters)
        self._characters = 0

    def sheet(self, part: str) -> _Sheet:
        sheet = _Sheet()
        number, rows = 0, tr("rows")
        for element in self._stream(part, "row", "col", "mergeCell"):
            name = tag(element)
            if name == "row":
                number = whole_number(element.get("r"), number + 1)
                if is_true(element.get("hidden")) or element.get("ht") == "0":
                    sheet.hidden_rows.add(number)
                if row := self._row(element, sheet):
                    sheet.rows[number] = row
                    self._count(len(row), sum(map(len, row)))
                limits.check_count(len(sheet.rows) + len(sheet.hidden_rows), limits.MAX_SHEET_ROWS, rows)
            elif name == "mergeCell":
                self._fill(sheet, element.get("ref", ""), number)
            elif is_true(element.get("hidden")) or element.get("width") == "0":
                first, last = (min(whole_number(element.get(end)), _MAX_COLUMNS) for end in ("min", "max"))
                sheet.hidden_columns.update(range(max(first - 1, 0), last))
                self._count(max(last - first, 0) // 100, 0)
        used = {n for row in sheet.rows.values() for n, cell in enumerate(row) if cell}
        limits.check_cells(len(sheet.rows) * len(used))
        sheet.hidden_columns &= used
        sheet.hidden_rows &= sheet.rows.keys()
        return sheet

    def _row(self, element: Any, sheet: _Sheet) -> list[str]:
        row: list[str] = []
        column = -1
        for cell in element:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            if not len(cell):
                continue
            text = self._cell_text(cell)
            if text is None:
                if len(sheet.uncalculated) < _MAX_NAMED_CHARS:
                    sheet.uncalculated.append(place or "?")
            elif text:
                row += [""] * (column + 1 - len(row))
                row[column] = text
        return row

    def _cell_text(self, cell: Any) -> str | None:
        """None for a formula whose result is not in the file."""
        kind, style = cell.get("t", "n"), self._styles.get(cell.get("s", "0"), _Style())
        stored, is_formula = None, False
        for child in cell:
            if child.tag.endswith("}v"):
                stored = child.text or ""
            elif child.tag.endswith("}is"):
                stored = _rich_text(child)
            elif child.tag.endswith("}f"):
                is_formula = True
        if is_formula and ((not stored and kind != "str") or (stored == "0" and self._awaits_calculation)):
            return None
        if not stored or style.is_struck:
            return ""
        if kind == "n":
            return shown_number(stored, style.code, self._from_1904)
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind == "d":
            return str(stored.replace("T00:00:00", "").replace("T", " ").rstrip("Z"))
        text = self._strings[int(stored)] if kind == "s" else stored
        return formatted(text, style.code) if style.code == ";;;" or '@"' in style.code else text

    def _fill(self, sheet: _Sheet, cells: str, last_row: int) -> None:
        """Give a merged cell's text to every cell that it covers."""
        if not (corners := _RANGE.fullmatch(cells)):
            return
        left, top, right, bottom = _column(corners[1]), int(corners[2]), _column(corners[3]), int(corners[4])
        if right < left or not (text := "".join(sheet.rows.get(top, [])[left : left + 1])):
            return
        right = min(right, left + 255)  # a title merged across the whole sheet
        covered = range(top, max(min(bottom, last_row), top) + 1)
        area = len(covered) * (right + 1 - left)
        self._count(area + len(covered) * left // 10, area * len(text))
        for number in covered:
            if (row := sheet.rows.get(number)) is not None:
                row += [""] * (right + 1 - len(row))
                row[left : right + 1] = [text] * (right + 1 - left)

    def _count(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        limits.check_cells(self._cells)
        limits.check_characters(self._characters)

    def _stream(self, part: str, *names: str) -> Iterator[Any]:
        """The elements of these names, each dropped once it has been handled."""
        parser = etree.XMLPullParser(
            tag=["{*}" + name for name in names], resolve_entities=False, remove_comments=True, remove_pis=True
        )
        pending = 0
        with self._package.open(part) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                parser.feed(chunk)
                pending += len(chunk)
                limits.check_unpacked(pending, limits.MAX_ROW_BYTES)
                for _, element in parser.read_events():
                    etree.strip_elements(element, etree.Entity)
                    yield element
                    pending = 0
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        parser.close()


def _styles(root: Any) -> dict[str, _Style]:
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {whole_number(each.get("numFmtId")): each.get("formatCode", "") for each in own}
    struck = {n for n, font in enumerate(root.iterfind("{*}fonts/{*}font")) if is_on(font.find("{*}strike"))}
    return {
        str(n): _Style(codes.get(whole_number(each.get("numFmtId")), ""), whole_number(each.get("fontId")) in struck)
        for n, each in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }


def _rich_text(item: Any) -> str:
    """Without the phonetic reading that Japanese Excel keeps beside what was typed."""
    text = ""
    for child in item:
        if child.tag.endswith("}t"):
            text += child.text or ""
        elif child.tag.endswith("}r") and not is_on(child.find("{*}rPr/{*}strike")):
            piece = as_drawn(child.findtext("{*}t") or "", attribute(child.find("{*}rPr/{*}rFont")))
            shift = {"superscript": superscript, "subscript": subscript}.get(
                attribute(child.find("{*}rPr/{*}vertAlign"))
            )
            text += shift(piece, text) if shift else piece
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


@functools.lru_cache(maxsize=_MAX_COLUMNS)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters, 0) - 1


def _visible_rows(sheet: _Sheet) -> Iterator[list[str]]:
    """Takes the rows out of `sheet` as it goes, so that they are not in memory twice."""
    last = 0
    for number in sorted(sheet.rows):
        row = sheet.rows.pop(number)
        if number > last + 1:
            yield []
        last = number
        if number not in sheet.hidden_rows:
            yield [cell for n, cell in enumerate(row) if n not in sheet.hidden_columns] if sheet.hidden_columns else row


def _notes(name: str, sheet: _Sheet) -> Iterator[str]:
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
