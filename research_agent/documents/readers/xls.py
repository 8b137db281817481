"""Excel 97-2003 files, with xlrd: anydoc gives their Japanese dates as day counts."""

import io
from typing import Any

import xlrd  # type: ignore[import-untyped, unused-ignore]
from xlrd.formatting import std_format_strings  # type: ignore[import-untyped, unused-ignore]

from research_agent.documents.readers.cell_formats import BUILT_IN, shown_number
from research_agent.documents.readers.lines import superscript
from research_agent.documents.readers.workbook import Sheet, Tally, workbook_document
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Document

_RAISED = 1


def read_xls(data: bytes, url: str) -> Document:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        tally = Tally()
        return workbook_document(url, (_sheet(book, n, tally) for n in range(book.nsheets)))
    except ToolError:
        raise
    except Exception as error:  # xlrd raises errors of every kind on damaged files
        raise ToolError(tr("The file is damaged or encrypted.")) from error


def _sheet(book: Any, index: int, tally: Tally) -> Sheet:
    stored = book.sheet_by_index(index)
    sheet = Sheet(stored.name, tally, is_hidden=bool(stored.visibility))
    for r in range(0 if sheet.is_hidden else stored.nrows):
        row = [_text(book, cell, stored.rich_text_runlist_map.get((r, c), [])) for c, cell in enumerate(stored.row(r))]
        while row and not row[-1]:
            row.pop()
        sheet.add(r, row, r in stored.rowinfo_map and stored.rowinfo_map[r].hidden)
    sheet.hidden_columns = {c for c, column in stored.colinfo_map.items() if column.hidden}
    for top, bottom, left, right in stored.merged_cells:
        sheet.merge(range(top, bottom), range(left, right))
    book.unload_sheet(index)
    return sheet


def _text(book: Any, cell: Any, runs: list[tuple[int, int]]) -> str:
    if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return ""
    style = book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_TEXT:
        text, starts = "", [(0, style.font_index), *runs]
        for (start, font), (end, _) in zip(starts, [*runs, (None, 0)], strict=True):
            piece = "" if book.font_list[font].struck_out else cell.value[start:end]
            text += superscript(piece, text) if book.font_list[font].escapement == _RAISED else piece
        return text
    if book.font_list[style.font_index].struck_out:
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    code = book.format_map[style.format_key].format_str or ""
    if code in ("", "General", std_format_strings.get(style.format_key)):  # xlrd's built-in formats are American
        code = BUILT_IN.get(style.format_key, code)
    return shown_number(repr(cell.value), code, bool(book.datemode))
