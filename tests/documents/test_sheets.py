import contextlib
import datetime as dt
import re
import struct

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from zips import rewritten, saved

from research_agent.documents.readers import limits
from research_agent.documents.readers.cell_formats import formatted, shown_number
from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.readers.xls import read_xls
from research_agent.documents.search.passages import split_passages
from research_agent.errors import ToolError

SHEET = "xl/worksheets/sheet1.xml"


def book(*rows):
    workbook = openpyxl.Workbook()
    workbook.active.title = "水揚げ"
    for row in rows:
        workbook.active.append(row)
    return workbook


def read(workbook):
    return extract(workbook if isinstance(workbook, bytes) else saved(workbook), "a.xlsx")


def rows(document):
    return [line.labelled for line in read_lines(document.text) if isinstance(line, Row)]


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("0.125", "0.0%", "12.5%"),
        ("-4200", '#,##0;"▲"#,##0', "▲4,200"),
        ("2345678", '#,##0,"千円"', "2,346千円"),
        ("-4200", "#,##0;[Red]#,##0", "-4,200"),
        ("42", "00000", "00042"),
        ("4901234567894", "General", "4901234567894"),
        ("0.30000000000000004", "", "0.3"),
        ("12", 'General"個"', "12個"),
        ("12", '0"days"', "12days"),
        ("7", ";;;", ""),
        ("45331", '[$-411]ggge"年"m"月"d"日"', "2024-02-09"),
        ("45331", "m/d(aaa)", "2024-02-09"),
        ("45331", 'yyyy"年"m"月"', "2024-02"),
        ("45331.75", "yyyy/m/d h:mm", "2024-02-09 18:00"),
        ("0.75", "h:mm AM/PM", "18:00"),
        ("1.5", "[h]:mm", "36:00"),
        ("1e12", "yyyy/m/d", "1000000000000"),
    ],
)
def test_numbers_are_as_shown_and_dates_are_iso(stored, code, shown):
    assert shown_number(stored, code) == shown


def test_dates_of_the_1904_system():
    assert shown_number("43869", "yyyy/m/d", True) == "2024-02-09"


@pytest.mark.parametrize("built_in", [14, 27, 31, 57, 58])
def test_a_japanese_built_in_date_format(built_in):
    workbook = book(["港", "解禁"], ["網走", 45331])
    workbook.active["B2"].number_format = "mm-dd-yy"
    data = rewritten(saved(workbook), "xl/styles.xml", lambda xml: xml.replace('Id="14"', f'Id="{built_in}"'))
    assert rows(read(data)) == ["港: 網走 | 解禁: 2024-02-09"]


def test_a_sheet_as_people_lay_it_out_reads_as_a_clean_one():
    day = dt.date(2024, 2, 9)
    clean = book(["港", "量 鮭", "量 鱈", "日"], ["網走", 31, 8, day], ["網走", None, 5, day])
    laid_out = book(["水揚げの一覧"], [], [None, "港", "量", None, "日"], [None, None, "鮭", "鱈"])
    for row in [None, "網走", 31, 8, day], [None, None, None, 5, day], [], ["※速報値"]:
        laid_out.active.append(row)
    for cells in "A1:E1", "B3:B4", "C3:D3", "E3:E4", "B5:B6":
        laid_out.active.merge_cells(cells)
    assert rows(read(clean))[1] == "港: 網走 | 量 鱈: 5 | 日: 2024-02-09"
    assert rows(read(laid_out)) == rows(read(clean))


def test_what_is_hidden_is_left_out_and_named():
    workbook = book(["港", "原価", "量"], ["網走", 1, 31], ["根室", 2, 58])
    workbook.active.row_dimensions[3].hidden = True
    workbook.active.column_dimensions["B"].hidden = True
    workbook.create_sheet("控え").append(["古い値", 9])
    workbook["控え"].sheet_state = "hidden"
    document = read(workbook)
    assert rows(document) == ["港: 網走 | 量: 31"]
    assert [word in note for word, note in zip(["rows", "columns", "控え"], document.notes, strict=True)] == [True] * 3


def test_struck_and_raised_text_in_cells():
    power = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "5"))
    workbook = book(["港", "量"], ["網走", 31], ["根室", CellRichText(TextBlock(InlineFont(strike=True), "5"), "8")])
    workbook.active.append(["稚内", power])
    workbook.active.append(["紋別", 4])
    workbook.active["B2"].font = Font(strike=True)
    assert rows(read(workbook))[:3] == ["港: 網走", "港: 根室 | 量: 8", "港: 稚内 | 量: 10^5"]


@pytest.mark.parametrize(
    ("value", "row", "notes"), [("", "港: 網走", 1), ("0", "港: 網走", 1), ("6", "港: 網走 | 量: 6", 0)]
)
def test_a_formula_gives_its_stored_result_or_a_note(value, row, notes):
    data = saved(book(["港", "量"], ["網走", "=2*3"], ["根室", 4]))
    document = read(rewritten(data, SHEET, lambda xml: re.sub("</f><v ?/>|</f><v></v>", f"</f><v>{value}</v>", xml)))
    assert rows(document)[0] == row
    assert sum("B2" in note for note in document.notes) == notes


def test_a_passage_names_its_sheet():
    assert split_passages(read(book(["港", "量"], ["網走", 31])))[0].place == "sheet 水揚げ"


def test_an_xls_worksheet():
    def record(kind, content):
        return struct.pack("<HH", kind, len(content)) + content

    def label(row, column, text):
        return record(0x204, struct.pack("<4H", row, column, 0, len(text)) + text.encode())

    # The oldest form, which needs no container: a font, two formats, their styles, and the cells.
    data = record(0x409, struct.pack("<3H", 0, 0x10, 0)) + record(0x231, struct.pack("<3H", 200, 0, 0) + b"\x01A")
    for code in b"General", b'ggge"."m"."d':
        data += record(0x41E, struct.pack("<HB", 0, len(code)) + code)
    for number in 0, 1:
        data += record(0x443, struct.pack("<BBHBBHI", 0, number, 0xFFF5, 0, 0xFC, 0, 0))
    data += label(0, 0, "port") + label(0, 1, "opens") + label(1, 0, "Nemuro")
    data += record(0x203, struct.pack("<3Hd", 1, 1, 1, 45331)) + record(0x0A, b"")
    assert rows(read_xls(data, "a.xls")) == ["port: Nemuro | opens: 2024-02-09"]


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ("MAX_SHEET_ROWS", "rows"),
        ("MAX_OFFICE_CELLS", "cells"),
        ("MAX_CHARACTERS", "characters"),
        ("MAX_UNPACKED_BYTES", "unpacked"),
    ],
)
def test_past_a_limit_a_workbook_is_refused(monkeypatch, limit, reason):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(ToolError, match=reason):
        read(book(*[["網走", n] for n in range(11)]))


def test_a_row_that_unpacks_without_end_is_refused():
    data = rewritten(saved(book(["a"])), SHEET, lambda xml: xml.replace("</row>", " " * 6_000_000 + "</row>"))
    with pytest.raises(ToolError, match="5 MB"):
        read(data)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.floats(), st.text('0#,.%?/Eeymdhs[]";@_*\\$-g ', max_size=10))
def test_any_format_gives_text(number, code):
    assert isinstance(shown_number(repr(number), code), str)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(1, 10**9), st.sampled_from(["0", "#,##0", "#,##0.00_ ", "0.0%", "#,##0;[Red]-#,##0"]))
def test_the_quick_way_for_plain_formats_agrees_with_xlfmt(thousandths, code):
    assert shown_number(repr(thousandths / 1000), code) == formatted(thousandths / 1000, code)


SMALL = saved(book(["港", "量"], ["網走", 31]))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 700), st.integers(0, 6), st.text('<>/"=AZ09-stv ', max_size=5))
def test_a_damaged_sheet_gives_text_or_a_reason(start, length, text):
    with contextlib.suppress(ToolError):
        assert read(rewritten(SMALL, SHEET, lambda xml: xml[:start] + text + xml[start + length :])).text


def test_a_tick_in_a_symbol_font_is_a_tick():
    workbook = book(["港", "検査"], ["網走", "ü"], ["根室", "û"])
    workbook.active["B2"].font = workbook.active["B3"].font = Font(name="Wingdings")
    assert rows(read(workbook)) == ["港: 網走 | 検査: ✓", "港: 根室 | 検査: ✗"]
