"""Word files, read from their XML: the libraries drop text boxes, numbering or the word under a ruby reading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from research_agent.documents.readers import limits
from research_agent.documents.readers.drawings import graphic_lines
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, fraction, heading_line, one_line
from research_agent.documents.readers.ooxml import Package, attribute, children, formula_text, is_on, whole_number
from research_agent.documents.readers.symbols import as_drawn, shifted
from research_agent.documents.readers.word_styles import Numbering, Properties, Styles
from research_agent.documents.readers.xml_tree import tag
from research_agent.i18n import tr
from research_agent.types import Document

_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked removals, ruby readings, and settings.
_NOT_TEXT = ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr")
_MAX_COLUMNS = 64
_RAISED_HALF_POINTS = 4
_PAGE = "\ue000"  # stands for a page number, which only the layout knows
_ONLY_PAGE = re.compile(rf"(?:\W|{_PAGE}|page|of|p|ページ|頁)*", re.IGNORECASE)


@dataclass
class _Paragraph:
    """Its text as (vertical alignment, text), and the lines of the boxes and charts that are anchored in it."""

    properties: Properties
    pieces: list[tuple[str, str]] = field(default_factory=list)
    anchored: list[str] = field(default_factory=list)

    def text(self) -> str:
        text = ""
        for alignment, pieces in groupby(self.pieces, key=lambda piece: piece[0]):
            piece = "".join(each for _, each in pieces)
            text += shifted(piece, alignment, text)
        return text


@dataclass
class _Field:
    code: str = ""
    shows_result: bool = False


def read_word(package: Package, url: str) -> Document:
    root = package.part(package.main)
    reader = _Reader(package, root)
    body = reader.read(package.main, root)
    lines = [*reader.margins(root, "header"), *body, *reader.footnotes(), *reader.margins(root, "footer")]
    notes = [tr("Files that are embedded in it were not read.")] if reader.has_embedded_files else []
    return Document(url, "", "\n".join(lines), notes=tuple(notes))


class _Reader:
    def __init__(self, package: Package, root: Any) -> None:
        self.has_embedded_files = False
        self._package, self._part = package, package.main
        self._styles = Styles(package.related_part(package.main, "styles"))
        self._numbering = Numbering(package.related_part(package.main, "numbering"), self._styles)
        self._fields: list[_Field] = []
        self._footnotes: dict[tuple[str, str], int] = {}
        self._table_size = 0
        self._is_white = root.find("{*}background") is None and root.find(".//{*}anchor") is None

    def read(self, part: str, root: Any) -> list[str]:
        self._part, self._fields = part, []
        return list(self._blocks(root))

    def margins(self, root: Any, kind: str) -> list[str]:
        """What the page headers or footers say, once, and without page numbers."""
        parts = [self._package.target(self._package.main, each) for each in root.iter(f"{{*}}{kind}Reference")]
        texts = [tuple(self.read(part, self._package.part(part))) for part in dict.fromkeys(parts)]
        lines = [line for text in dict.fromkeys(texts) for line in text]
        kept = (line.replace(_PAGE, "") for line in lines if not (_PAGE in line and _ONLY_PAGE.fullmatch(line)))
        return list(map(one_line, kept))

    def footnotes(self) -> Iterator[str]:
        """Those that the text refers to, each after its mark."""
        for kind in ("footnote", "endnote"):
            part = next(iter(self._package.related(self._package.main, f"{kind}s")), f"word/{kind}s.xml")
            for note in self._package.part(part):
                if number := self._footnotes.get((kind, attribute(note, "id"))):
                    lines = self.read(part, note)
                    yield from (f"^{number} {line}" if n == 0 else line for n, line in enumerate(lines))

    def _blocks(self, parent: Any) -> Iterator[str]:
        for child in parent:
            name = tag(child)
            if name == "p":
                text, level, anchored = self._paragraph(child)
                if level and text.strip():
                    yield heading_line(one_line(text), level)
                else:
                    yield from map(body_line, filter(None, map(one_line, text.split("\n"))))
                yield from anchored
            elif name == "tbl":
                yield from self._table(child)
            elif name == "altChunk":
                self.has_embedded_files = True
            elif not _is_left_out(child):
                yield from self._blocks(child)

    def _paragraph(self, element: Any) -> tuple[str, int, list[str]]:
        paragraph = _Paragraph(self._styles.of_paragraph(element))
        self._inline(element, paragraph, {})
        text = paragraph.text()
        mark = paragraph.properties.get("rPr", ())
        # A paragraph that is removed or hidden whole takes no number; one that is struck out or empty does.
        if text.strip() or not any(tag(each) in ("del", "moveFrom", "vanish") for each in mark):
            label = self._numbering.label(paragraph.properties)
            text = f"{label} {text}" if label and text.strip() else text
        return text, self._styles.heading_level(paragraph.properties), paragraph.anchored

    def _inline(self, parent: Any, paragraph: _Paragraph, style: Properties) -> None:
        for child in parent:
            name = tag(child)
            if _is_left_out(child):
                continue
            if name == "r":
                self._inline(child, paragraph, self._styles.of_run(child, paragraph.properties))
            elif name == "instrText" and self._fields:
                self._fields[-1].code += child.text or ""
            elif name == "fldChar":
                if (value := self._field_mark(child)) and not self._is_unseen(child, style, paragraph):
                    paragraph.pieces.append(("", value))
            elif self._is_unseen(child, style, paragraph):
                continue
            elif name in ("drawing", "pict", "object"):
                self.has_embedded_files |= name == "object"
                for box in children(child, "txbxContent"):
                    paragraph.anchored += self._blocks(box)
                paragraph.anchored += graphic_lines(self._package, self._part, child)
            elif (text := self._leaf_text(child, style, paragraph)) is None:
                self._inline(child, paragraph, style)
            elif text and all(each.shows_result for each in self._fields[-2:]):
                paragraph.pieces.append(("mark" if name.endswith("Reference") else _alignment(style), text))

    def _leaf_text(self, element: Any, style: Properties, paragraph: _Paragraph) -> str | None:
        """None for an element that only wraps others."""
        name = tag(element)
        if name == "t":
            fonts = style.get("rFonts")
            return as_drawn(element.text or "", attribute(fonts, "ascii") or attribute(fonts, "hAnsi"))
        if name == "sym":
            code = attribute(element, "char")
            return as_drawn(chr(int(code, 16)), attribute(element, "font")) if len(code) in (2, 4) else ""
        if name == "oMath":
            return formula_text(element, paragraph.pieces[-1][1] if paragraph.pieces else "")
        if name in ("footnoteReference", "endnoteReference"):
            key = (name.removesuffix("Reference"), attribute(element, "id"))
            return f"^{self._footnotes.setdefault(key, len(self._footnotes) + 1)}"
        if name == "fldSimple":
            return self._field_text(attribute(element, "instr")) or None
        return _MARKS.get(name)

    def _field_mark(self, mark: Any) -> str:
        """Follow a field from its start through its code to its result, and return what Word works out itself."""
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            return _form_value(mark)
        if not self._fields:
            return ""
        current = self._fields.pop() if kind == "end" else self._fields[-1]
        text, current.code = self._field_text(current.code), ""
        current.shows_result = not text
        return text

    def _field_text(self, code: str) -> str:
        code = code.strip()[:500]
        if re.match(r"(?i)(?:PAGE|NUMPAGES|SECTIONPAGES)\b", code) and re.search("header|footer", self._part):
            return _PAGE
        if symbol := re.match(r'(?i)SYMBOL +([0-9]{2,3}) .*\\f +"([^"]+)"', code):
            return as_drawn(chr(int(symbol[1])), symbol[2])
        if code[:3].upper() != "EQ ":
            return ""
        if parts := re.search(r"(?i)\\f ?\(([^(),]*),([^(),]*)\)", code):
            return " " + fraction(parts[1], parts[2])
        # Ruby and circled characters: the last argument is the text itself.
        overlaid = re.search(r"(?i)\\o.*,([^(),]*)\)$", code)
        return overlaid[1] if overlaid else ""

    def _is_unseen(self, element: Any, style: Properties, paragraph: _Paragraph) -> bool:
        if any(is_on(style.get(name)) for name in ("strike", "dstrike", "vanish")):
            return True
        if not self._is_white or attribute(style.get("color")).upper() != "FFFFFF":
            return False
        is_shaded = "shd" in style or "highlight" in style or "shd" in paragraph.properties
        return not is_shaded and next(element.iterancestors("{*}tc", "{*}txbxContent"), None) is None

    def _table(self, table: Any) -> Iterator[str]:
        rows = [row for row in children(table, "tr") if row.find("{*}trPr/{*}del") is None]
        cells = [list(children(row, "tc")) for row in rows]
        if len(rows) < 2 or all(len(row) < 2 for row in cells):  # a frame, or boxes side by side
            texts = [list(self._blocks(cell)) for row in cells for cell in row]
            if len(rows) == 1 and all(len(text) < 2 for text in texts):
                yield from map(body_line, filter(None, [" | ".join(text[0] for text in texts if text)]))
            else:
                yield from (line for text in texts for line in text)
            return
        grid: list[list[str]] = []
        inner: list[str] = []
        for row, its_cells in zip(rows, cells, strict=True):
            values = [""] * min(whole_number(attribute(row.find("{*}trPr/{*}gridBefore"))), _MAX_COLUMNS)
            for cell in its_cells[:_MAX_COLUMNS]:
                text = self._cell_text(cell, inner)
                if _is_merged(cell, "vMerge") and grid and len(values) < len(grid[-1]):
                    text = grid[-1][len(values)]
                elif _is_merged(cell, "hMerge") and values:
                    text = values[-1]
                values += [text] * min(whole_number(attribute(cell.find("{*}tcPr/{*}gridSpan"))) or 1, _MAX_COLUMNS)
            grid.append(values)
            self._table_size += sum(map(len, values)) + len(values)
            limits.check_characters(self._table_size)
        limits.check_cells(len(grid) * max(map(len, grid)))
        repeated = next((n for n, row in enumerate(rows) if not is_on(row.find("{*}trPr/{*}tblHeader"))), 0)
        yield from table_lines(grid, header_rows=repeated or None)
        yield from inner

    def _cell_text(self, cell: Any, inner: list[str]) -> str:
        """Tables and boxes inside the cell are added to `inner`, to follow the table."""
        texts = []
        for child in cell:
            if tag(child) == "tbl":
                inner += self._table(child)
            elif not _is_left_out(child):
                for element in [child] if tag(child) == "p" else children(child, "p"):
                    text, _, anchored = self._paragraph(element)
                    texts.append(text.replace("\n", " "))
                    inner += anchored
        pictures = (picture.get("descr", "") for picture in cell.iter("{*}docPr"))
        return one_line(" ".join(texts)) or one_line(" ".join(pictures))


def _is_left_out(element: Any) -> bool:
    name = tag(element)
    return name in _NOT_TEXT or (name == "sdt" and is_on(element.find("{*}sdtPr/{*}showingPlcHdr")))


def _is_merged(cell: Any, direction: str) -> bool:
    merge = cell.find("{*}tcPr/{*}" + direction)
    return merge is not None and attribute(merge) != "restart"


def _alignment(style: Properties) -> str:
    if whole_number(attribute(style.get("position"))) >= _RAISED_HALF_POINTS:
        return "superscript"
    return attribute(style.get("vertAlign"))


def _form_value(mark: Any) -> str:
    if (box := mark.find("{*}ffData/{*}checkBox")) is not None:
        checked = box.find("{*}checked")
        return "☑" if is_on(box.find("{*}default") if checked is None else checked) else "☐"
    choices = [attribute(entry) for entry in mark.iterfind("{*}ffData/{*}ddList/{*}listEntry")]
    chosen = whole_number(attribute(mark.find("{*}ffData/{*}ddList/{*}result")))
    return choices[chosen] if 0 <= chosen < len(choices) else ""
