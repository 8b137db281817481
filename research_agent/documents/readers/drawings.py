"""Text in shapes, charts and SmartArt, which are written alike in Word, Excel and PowerPoint files."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from research_agent.documents.readers import limits
from research_agent.documents.readers.cell_formats import shown_number
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, one_line
from research_agent.documents.readers.numerals import numeral
from research_agent.documents.readers.ooxml import Package, attribute, formula_text, is_true, whole_number
from research_agent.documents.readers.symbols import as_drawn, shifted
from research_agent.documents.readers.xml_tree import tag

_NUMBER_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1Jpn": "japaneseCounting",
}
_MAX_CATEGORY_LEVELS = 4
_NUMBER_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def shape_lines(shape: Any) -> list[str]:
    """The paragraphs under `shape`, not yet made safe by `body_line`."""
    lines: list[str] = []
    counts: Counter[int] = Counter()
    for paragraph in shape.iter("{*}p"):
        if not (text := _paragraph_text(paragraph)).strip():
            continue
        depth = whole_number(attribute(paragraph.find("{*}pPr"), "lvl"))
        numbered = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = Counter({n: count for n, count in counts.items() if n < depth + (numbered is not None)})
        if numbered is not None:
            kind = numbered.get("type", "")
            style = next((style for start, style in _NUMBER_STYLES.items() if kind.startswith(start)), "decimal")
            pattern = next((pattern for end, pattern in _NUMBER_PATTERNS.items() if kind.endswith(end)), "{}")
            text = f"{pattern.format(numeral(whole_number(numbered.get('startAt'), 1) + counts[depth], style))} {text}"
            counts[depth] += 1
        lines += filter(None, map(one_line, text.split("\n")))
    return lines


def graphic_lines(package: Package, part: str, graphic: Any) -> Iterator[str]:
    """The tables, charts and SmartArt under an element of `part`."""
    for element in graphic.iter("{*}tbl", "{*}chart", "{*}relIds"):
        if tag(element) == "chart":
            yield from _chart_lines(package.part(package.target(part, element)))
        elif tag(element) == "relIds":
            yield from map(body_line, shape_lines(package.part(package.target(part, element, "dm"))))
        elif "drawingml" in element.tag:
            yield from _table_lines(element)


def _paragraph_text(paragraph: Any) -> str:
    parts = [""]
    for child in paragraph:
        style = child.find("{*}rPr")
        if tag(child) == "br":
            parts.append("\n")
        elif tag(child) not in ("r", "fld"):
            parts += [formula_text(formula, parts[-1]) for formula in child.iter("{*}oMath")]
        elif attribute(style, "strike") in ("", "noStrike") and child.get("type") != "slidenum":
            text = child.findtext("{*}t") or ""
            font = child.find("{*}rPr/{*}sym" if "\uf000" <= text[:1] <= "\uf0ff" else "{*}rPr/{*}latin")
            text = as_drawn(text, attribute(font, "typeface"))
            shift = whole_number(attribute(style, "baseline").rstrip("%"))
            parts.append(shifted(text, "superscript" if shift > 0 else "subscript" if shift else "", parts[-1]))
    return "".join(parts)


def _table_lines(table: Any) -> list[str]:
    grid: list[list[str]] = []
    size = 0
    for row in table.iterfind("{*}tr"):
        cells: list[str] = []
        for n, cell in enumerate(row.iterfind("{*}tc")):
            if is_true(cell.get("hMerge")) and cells:
                cells.append(cells[-1])
            elif is_true(cell.get("vMerge")) and grid and n < len(grid[-1]):
                cells.append(grid[-1][n])
            else:
                cells.append(" ".join(shape_lines(cell)))
        grid.append(cells)
        size += sum(map(len, cells))
        limits.check_characters(size)
    limits.check_cells(len(grid) * max(map(len, grid), default=0))
    return table_lines(grid)


def _chart_lines(chart: Any) -> list[str]:
    """The figures that a chart was drawn from, with a column for each series."""
    title = " ".join(line for each in chart.iter("{*}title") for line in shape_lines(each))
    columns: list[tuple[str, dict[tuple[int, str], str]]] = []
    for series in chart.iter("{*}ser"):
        labels = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        name = series.findtext("{*}tx//{*}v") or ""
        columns.append((name, {(n, labels.get(n, "")): value for n, value in values.items()}))
    keys = sorted({key for _, values in columns for key in values})
    limits.check_cells(len(keys) * len(columns))
    if not keys:
        return [body_line(title)] if title else []
    header = ["", *(name for name, _ in columns)]
    rows = [[key[1], *(values.get(key, "") for _, values in columns)] for key in keys]
    return table_lines([header, *rows], header_rows=1, caption=title)


def _points(series: Any, name: str) -> dict[int, str]:
    code = series.findtext(f"{{*}}{name}//{{*}}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{name}//{{*}}pt"):
        value = point.findtext("{*}v") or ""
        points.setdefault(whole_number(point.get("idx")), shown_number(value, code) if code else value)
    # An outer category, such as the year of four quarters, is stored only at its first point.
    for level in series.findall(f"{{*}}{name}//{{*}}lvl")[1:_MAX_CATEGORY_LEVELS]:
        starts = {whole_number(point.get("idx")): point.findtext("{*}v") or "" for point in level}
        outer = ""
        for n in sorted(points):
            outer = starts.get(n, outer)
            points[n] = f"{outer} {points[n]}"
    return points
