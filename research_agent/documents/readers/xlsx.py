"""Excel files, streamed from their XML: openpyxl gives merges and hidden rows only with the whole sheet in memory."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.cell_formats import BUILT_IN, formatted, shown_number
from research_agent.documents.readers.drawings import shape_lines
from research_agent.documents.readers.ooxml import Package, attribute, is_on, is_true, whole_number
from research_agent.documents.readers.symbols import as_drawn, shifted
from research_agent.documents.readers.workbook import Sheet, Tally, workbook_document
from research_agent.documents.readers.xml_tree import tag
from research_agent.types import Document

_CHUNK_BYTES = 1 << 16
_MAX_COLUMNS = 16_384
_MAX_NAMED_CELLS = 30
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]{1,3})([0-9]{1,7}):([A-Z]{1,3})([0-9]{1,7})")


class _Style(NamedTuple):
    code: str = ""
    is_struck: bool = False
    font: str = ""


def read_xlsx(package: Package, url: str) -> Document:
    root = package.part(package.main)
    book = _Book(package, root)
    return workbook_document(url, map(book.sheet, root.iterfind("{*}sheets/{*}sheet")))


class _Book:
    def __init__(self, package: Package, root: Any) -> None:
        self._package = package
        self._from_1904 = is_true(attribute(root.find("{*}workbookPr"), "date1904"))
        # Programs that cannot calculate store 0 for each formula, and ask Excel to work it out on opening.
        self._awaits_calculation = is_true(attribute(root.find("{*}calcPr"), "fullCalcOnLoad"))
        self._styles = _styles(package.related_part(package.main, "styles"))
        self._tally, stored = Tally(), Tally()
        self._strings: list[str] = []
        for part in package.related(package.main, "sharedStrings")[:1]:
            for item in self._stream(part, "si"):
                self._strings.append(_rich_text(item))
                stored.add(1, len(self._strings[-1]))

    def sheet(self, entry: Any) -> Sheet:
        sheet = Sheet(entry.get("name", ""), self._tally, is_hidden=entry.get("state", "visible") != "visible")
        if sheet.is_hidden:
            return sheet
        part = self._package.target(self._package.main, entry)
        number = 0
        for element in self._stream(part, "row", "col", "mergeCell"):
            name = tag(element)
            if name == "row":
                number = whole_number(element.get("r"), number + 1)
                sheet.add(number, self._row(element, sheet), is_true(element.get("hidden")) or element.get("ht") == "0")
            elif name == "mergeCell":
                if corners := _RANGE.fullmatch(element.get("ref", "")):
                    rows = range(int(corners[2]), min(int(corners[4]), number) + 1)
                    sheet.merge(rows, range(_column(corners[1]), _column(corners[3]) + 1))
            elif is_true(element.get("hidden")) or element.get("width") == "0":
                first, last = (min(whole_number(element.get(end)), _MAX_COLUMNS) for end in ("min", "max"))
                sheet.hidden_columns.update(range(max(first - 1, 0), last))
                self._tally.add(max(last - first, 0) // 100, 0)
        for drawing in self._package.related(part, "drawing"):
            sheet.boxes += shape_lines(self._package.part(drawing))
        return sheet

    def _row(self, element: Any, sheet: Sheet) -> list[str]:
        row: list[str] = []
        column = -1
        for cell in element:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            if not len(cell):
                continue
            text = self._cell_text(cell)
            if text is None:
                if len(sheet.uncalculated) < _MAX_NAMED_CELLS:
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
        text = as_drawn(text, style.font) if len(text) == 1 else text  # a longer one may have fonts of its own
        return formatted(text, style.code) if style.code == ";;;" or '@"' in style.code else text

    def _stream(self, part: str, *names: str) -> Iterator[Any]:
        """The elements of these names, each dropped once it has been handled."""
        parser = etree.XMLPullParser(
            tag=["{*}" + name for name in names], resolve_entities=False, remove_comments=True, remove_pis=True
        )
        pending = 0
        with self._package.open(part) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                if b"<!ENTITY" in chunk:  # Excel declares none
                    raise ValueError(part)
                parser.feed(chunk)
                pending += len(chunk)
                limits.check_unpacked(pending, limits.MAX_ROW_BYTES)
                for _, element in parser.read_events():
                    yield element
                    pending = 0
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        parser.close()


def _styles(root: Any) -> dict[str, _Style]:
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {whole_number(each.get("numFmtId")): each.get("formatCode", "") for each in own}
    fonts = {
        n: (is_on(font.find("{*}strike")), attribute(font.find("{*}name")))
        for n, font in enumerate(root.iterfind("{*}fonts/{*}font"))
    }
    return {
        str(n): _Style(
            codes.get(whole_number(each.get("numFmtId")), ""), *fonts.get(whole_number(each.get("fontId")), (False, ""))
        )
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
            text += shifted(piece, attribute(child.find("{*}rPr/{*}vertAlign")), text)
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


@functools.lru_cache(maxsize=_MAX_COLUMNS)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters, 0) - 1
