"""An Excel workbook: a sheet for each table, then the statements with their quotes, then the sources."""

import re
from collections.abc import Sequence
from io import BytesIO

from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.data_source import AxDataSource, NumData, NumVal, StrData, StrRef, StrVal
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.drawing.text import Font as Typeface
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from research_agent.reports.render import grids, parts
from research_agent.reports.render.chart import COLOURS, Chart, chart_of
from research_agent.reports.report import Report
from research_agent.text.report_words import WORDING

CHART_WIDTH_CM = 16
_LABEL_ROOM = 1.2
_WIDEST_COLUMN = 60
_NOT_IN_A_SHEET_NAME = re.compile(r"[\\/*?:\[\]'：／＊？［］￥]")
_LONGEST_SHEET_NAME = 31
_RULE = Border(bottom=Side("thin", color="D8DEE4"))


def as_xlsx(report: Report) -> bytes:
    words, references = WORDING[report.language], parts.references(report)
    labels = {each.n: f"[{each.n}]" for each in references}
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = parts.title_of(report), "research-agent"
    notices = [parts.one_line(notice) for notice in report.notices]
    for n, (heading, table) in enumerate(grids.tables_of(report), 1):
        name = _NOT_IN_A_SHEET_NAME.sub("", f"{words.table.format(n=n)} {heading}")[:_LONGEST_SHEET_NAME].strip()
        sheet = _sheet(book, name, grids.table_rows(table, words, labels), words.mark)
        _add_notes(sheet, notices)
        if chart := chart_of(parts.grid(table, words)):
            add_chart(sheet, chart, top=sheet.max_row + 2)
    notices += [] if book.worksheets else [words.no_table]
    rows = grids.statement_rows(report, labels)
    _add_notes(_sheet(book, rows[0][1], rows, words.mark), [*notices, parts.tally(report)])
    rows = [[f"[{n}]", title, url, details[2:-1]] for n, title, url, details in references]
    sheet = _sheet(book, words.sources, [words.source_columns.split("|"), *rows], words.mark)
    for row, reference in enumerate(references, 2):
        if parts.is_web_address(reference.url):
            cell = sheet.cell(row, 3)
            cell.hyperlink, cell.font = reference.url, Font(color="0B5CAD", underline="single")
    _add_notes(sheet, [line for heading, lines in parts.skipped_lists(report).items() for line in (heading, *lines)])
    return saved(book)


def saved(book: Workbook) -> bytes:
    data = BytesIO()
    book.save(data)
    return data.getvalue()


def chart_height_cm(chart: Chart) -> int:
    return round(2.5 + len(chart.labels) * (0.3 + 0.5 * len(chart.series)))


def add_chart(sheet: Worksheet, chart: Chart, top: int) -> None:
    """A native chart at row `top`, over the figures that it draws, which are numbers where the table's are text."""
    last = top + len(chart.labels)
    for row, label in enumerate(chart.labels, top + 1):
        _put_text(sheet, row, 1, label)
    drawn = BarChart(barDir="bar", gapWidth=50, varyColors=False)
    labels = StrRef(str(Reference(sheet, 1, top + 1, 1, last)), strCache=_cached(chart.labels))
    for column, each in enumerate(chart.series, 2):
        _put_text(sheet, top, column, each.name)
        for row, value in enumerate(each.values, top + 1):
            sheet.cell(row, column, value)
        drawn.add_data(Reference(sheet, column, top + 1, column, last))
        series = drawn.series[-1]
        # Word and file previews draw from the copies that the chart holds.
        series.cat, series.tx = AxDataSource(strRef=labels), SeriesLabel(v=each.name)
        points = [NumVal(n, v=str(value)) for n, value in enumerate(each.values)]
        series.val.numRef.numCache = NumData(ptCount=len(points), pt=points)
        series.graphicalProperties, series.invertIfNegative = GraphicalProperties(solidFill=COLOURS[column - 2]), False
        shown = {f"show{part}": False for part in ("LegendKey", "CatName", "SerName", "Percent", "BubbleSize")}
        series.dLbls = DataLabelList(showVal=True, txPr=_lettering(900), **shown)
        for row in range(top + 1, last + 1):
            sheet.cell(row, column).number_format = series.val.numRef.numCache.formatCode = _number_format(each.values)
    unit = chart.series[0].unit
    title = chart.title if unit in chart.title else f"{chart.title} ({unit})"
    drawn.title, drawn.roundedCorners = Title(Text(rich=_lettering(1100, title)), overlay=False), False
    drawn.x_axis.txPr = _lettering(900)
    drawn.x_axis.delete, drawn.x_axis.scaling.orientation, drawn.x_axis.tickLblPos = False, "maxMin", "low"
    drawn.y_axis.delete, drawn.y_axis.majorGridlines = True, None
    # Left alone, Excel starts close figures far from zero, and the bars mislead.
    values = [0.0, *(value for each in chart.series for value in each.values)]
    drawn.y_axis.scaling.min, drawn.y_axis.scaling.max = _LABEL_ROOM * min(values), _LABEL_ROOM * max(values)
    if len(chart.series) == 1:
        drawn.legend = None
    drawn.width, drawn.height = CHART_WIDTH_CM, chart_height_cm(chart)
    sheet.add_chart(drawn, f"A{last + 2}")


def _lettering(size: int, text: str = "") -> RichText:
    look = CharacterProperties(sz=size, b=bool(text), latin=Typeface("Calibri"), ea=Typeface("Yu Gothic"))
    line = Paragraph(ParagraphProperties(defRPr=look))
    line.r = [RegularTextRun(look, text)] if text else []
    return RichText(p=[line])


def _number_format(values: Sequence[float]) -> str:
    decimals = max(len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in values)
    return f"#,##0.{'0' * decimals}".rstrip(".")


def _cached(texts: Sequence[str]) -> StrData:
    return StrData(len(texts), [StrVal(n, text) for n, text in enumerate(texts)])


def _put_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    cell = sheet.cell(row, column, text or None)
    if text:
        cell.data_type = "s"  # openpyxl takes a leading "=" for a formula
    cell.number_format = "@" if text.startswith(("=", "+", "-", "@")) else "General"


def _sheet(book: Workbook, name: str, rows: Sequence[Sequence[str]], mark: str) -> Worksheet:
    sheet: Worksheet = book.create_sheet(name)
    for row, texts in enumerate(rows, 1):
        for column, text in enumerate(texts, 1):
            _put_text(sheet, row, column, text)
            cell = sheet.cell(row, column)
            cell.alignment, cell.border = Alignment(wrap_text=True, vertical="top"), _RULE
            if row == 1:
                cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E8EEF5")
            elif text.startswith(mark):
                cell.fill = PatternFill("solid", fgColor="FFF3C4")
    for column, texts in enumerate(zip(*rows, strict=True), 1):
        width = min(max(map(parts.width_of, texts)) + 3, _WIDEST_COLUMN)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "A2"
    sheet.sheet_properties.pageSetUpPr, sheet.page_setup.fitToHeight = PageSetupProperties(fitToPage=True), 0
    return sheet


def _add_notes(sheet: Worksheet, notes: Sequence[str]) -> None:
    for row, note in enumerate(notes, sheet.max_row + 2):
        _put_text(sheet, row, 1, note)
