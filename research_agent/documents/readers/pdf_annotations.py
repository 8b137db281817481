"""What lies on top of a PDF page: the values of a form, strike-outs and links. Readers' comments are not text."""

from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import PSLiteral, literal_name
from pdfminer.utils import Matrix, apply_matrix_rect, decode_text

from research_agent.documents.readers.lines import FIRST_LINK_END, LINK_START, MAX_MARKED_LINKS
from research_agent.documents.readers.pdf_lines import Box, Glyph
from research_agent.text.urls import is_web_address

_HIDDEN = 2 | 32
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_MAX_FIELD_DEPTH = 20
_MAX_FIELDS = 2000


def pdf_text(value: Any) -> str:
    value = resolve1(value)
    if isinstance(value, PDFStream):
        value = value.get_data()
    if isinstance(value, PSLiteral):
        return str(literal_name(value))
    if not isinstance(value, bytes):
        return ""
    return value[3:].decode(errors="replace") if value.startswith(b"\xef\xbb\xbf") else decode_text(value)


class Annotations:
    def __init__(self, page: Any, matrix: Matrix) -> None:
        entries = map(dict_value, list_value(page.annots)[:_MAX_FIELDS])
        self._entries = [entry for entry in entries if not (resolve1(entry.get("F")) or 0) & _HIDDEN]
        self._matrix = matrix

    def links(self) -> list[str]:
        return [pdf_text(dict_value(entry.get("A")).get("URI")) for entry in self._of_kind("Link")]

    def with_links_marked(self, glyphs: list[Glyph], numbers: dict[str, int]) -> list[Glyph]:
        """`glyphs` with the words of each web link between marks. New addresses are added to `numbers`."""
        glyphs = list(glyphs)
        free = {n: glyph.centre for n, glyph in enumerate(glyphs) if glyph.text.strip()}
        for entry, url in zip(self._of_kind("Link"), self.links(), strict=True):
            corners = list(map(resolve1, list_value(entry.get("Rect"))))
            # A damaged link costs only itself, not its page.
            if not is_web_address(url) or [isinstance(each, int | float) for each in corners] != [True] * 4:
                continue
            box = self._box(corners)
            inside = [n for n, centre in free.items() if box.holds(*centre)]
            if inside and numbers.setdefault(url, len(numbers)) < MAX_MARKED_LINKS:
                first, last = inside[0], inside[-1]
                glyphs[first] = glyphs[first]._replace(text=LINK_START + glyphs[first].text)
                glyphs[last] = glyphs[last]._replace(text=glyphs[last].text + chr(FIRST_LINK_END + numbers[url]))
                for n in inside:
                    del free[n]
        return glyphs

    def applied(self, glyphs: list[Glyph], page: Box) -> list[Glyph]:
        """`glyphs` without those that are struck out, and with each value after the label on its left."""
        for entry in self._of_kind("StrikeOut"):
            points = list(map(resolve1, list_value(entry.get("QuadPoints"))))
            quads = [points[n : n + 8] for n in range(0, len(points) - 7, 8)] or [list(list_value(entry.get("Rect")))]
            boxes = [self._box(quad) for quad in quads]
            glyphs = [g._replace(text="\u200b") if any(box.holds(*g.centre) for box in boxes) else g for g in glyphs]
        typed = [entry for entry in self._of_kind("FreeText") if "typewriter" in pdf_text(entry.get("IT")).lower()]
        values = [(entry, pdf_text(entry.get("Contents"))) for entry in typed]
        values += [(entry, _value(entry)) for entry in self._of_kind("Widget")]
        added = []
        for entry, value in values:
            box = self._box(list_value(entry.get("Rect")))
            if (text := " ".join(value.split())) and box.within(page).area:
                added.append(_beside_its_label(text, box, glyphs))
        return sorted(glyphs + added, key=lambda glyph: glyph.order) if added else glyphs

    def _of_kind(self, kind: str) -> Iterator[dict[Any, Any]]:
        return (entry for entry in self._entries if pdf_text(entry.get("Subtype")) == kind)

    def _box(self, points: Sequence[Any]) -> Box:
        numbers = list(map(resolve1, points)) or [0, 0]
        xs, ys = numbers[::2], numbers[1::2]
        return Box(*apply_matrix_rect(self._matrix, (min(xs), min(ys), max(xs), max(ys))))


def _beside_its_label(text: str, box: Box, glyphs: list[Glyph]) -> Glyph:
    level = [glyph for glyph in glyphs if box.bottom <= glyph.centre[1] <= box.top and glyph.text.strip()]
    label = min(level, key=lambda glyph: (glyph.left > box.left, abs(glyph.left - box.left)), default=None)
    left, right = box.left + 0.1 * min(box.right - box.left, 20), box.right - 0.1 * min(box.right - box.left, 20)
    if label is None:
        return Glyph(f" {text} ", left, box.top - min(box.top - box.bottom, 10), right, box.top, len(glyphs))
    order = label.order + (0.25 if label.left <= box.left else -0.25) + box.left / 1e6
    return Glyph(f" {text} ", left, label.bottom, right, label.top, order)


def _value(widget: dict[Any, Any]) -> str:
    field: dict[Any, Any] = {}
    level = widget
    for _ in range(_MAX_FIELD_DEPTH):
        field, level = level | field, dict_value(level.get("Parent"))
    kind, flags, value = pdf_text(field.get("FT")), resolve1(field.get("Ff")) or 0, resolve1(field.get("V"))
    if kind == "Btn" and not flags & _PUSH_BUTTON:
        return "☐" if pdf_text(widget.get("AS", value)) in ("", "Off") else "☑"
    if kind == "Ch":
        pairs = (pair for pair in map(list_value, list_value(field.get("Opt"))) if len(pair) == 2)
        shown = {pdf_text(code): pdf_text(label) for code, label in pairs}
        return ", ".join(shown.get(code, code) for code in map(pdf_text, list_value(value) or [value]))
    return pdf_text(value) if kind == "Tx" and not flags & _PASSWORD else ""
