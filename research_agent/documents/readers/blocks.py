"""An HTML tree as paragraphs, headings and tables."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urljoin

import lxml.html
from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.html_tables import is_data_table, name_table_roles, whole_number, written_table
from research_agent.documents.readers.lines import body_line, heading_line, one_line, subscript, superscript
from research_agent.documents.readers.numerals import numeral
from research_agent.documents.readers.symbols import shifted
from research_agent.documents.readers.visible import keep_visible
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import printable

_MAX_LINKS = 2000
_PROSE_CHARS = 25
_MAX_HEADING_CHARS = 190
_SENTENCE_END = re.compile(r"[。．！？]|[^\W\dA-Z][)\"”’]?[.!?](?:[\s\"”’]|$)|[\d%)\"”]\.$")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_BLOCK_TAGS = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hr legend li main nav noscript ol p pre section summary table tbody td tfoot th thead
    tr ul"""
_BLOCKS = frozenset([*_BLOCK_TAGS.split(), *_HEADINGS])


class HtmlBlock(NamedTuple):
    """A paragraph, a heading, or a whole table with its lines. `linked` is the share of its text inside links."""

    element: Any
    text: str
    linked: float
    table: tuple[str, ...] = ()

    @property
    def level(self) -> int:
        return _HEADINGS.get(self.element.tag, 0) if len(self.text) < _MAX_HEADING_CHARS else 0

    @property
    def is_prose(self) -> bool:
        most_linked = 0.9 if self.element.tag == "p" else 0.7
        return len(self.text) >= _PROSE_CHARS and self.linked < most_linked and bool(_SENTENCE_END.search(self.text))

    @property
    def lines(self) -> tuple[str, ...]:
        return self.table or (heading_line(self.text, self.level) if self.level else body_line(self.text),)


def html_lines(html: str) -> list[str]:
    """All the visible text of HTML that has no navigation around it, such as a mail or a chapter."""
    return [line for block in visible_blocks(parse_html(html)) for line in block.lines]


def visible_blocks(root: Any) -> list[HtmlBlock]:
    """The blocks of a freshly parsed tree, from which what no reader sees is removed."""
    keep_visible(root)
    name_table_roles(root)
    # A heading that is missed leaves its text under the one before.
    for heading in root.xpath("//div[@role='heading'] | //p[@role='heading']"):
        heading.tag = f"h{min(whole_number(heading.get('aria-level'), 2) or 2, 6)}"
    for heading in root.xpath("(//h2 | //h3 | //h4 | //h5 | //h6)[not(normalize-space() or .//a[@href])]"):
        heading.text = " ".join(heading.xpath(".//img/@alt"))
    return blocks_of(root)


def parse_html(text: str) -> Any:
    # Browsers show what follows a stray closing tag; libxml2 may not.
    for closing in ("</body>", "</html>", "</BODY>", "</HTML>"):
        text = text.replace(closing, "")
    data = printable(text).encode()
    limits.check_markup(data, limits.MAX_HTML_TAGS)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_pis=True, huge_tree=True)
    root = etree.fromstring(data, parser) if data.strip() else None
    if any("depth" in error.message for error in parser.error_log):
        raise ToolError(tr("Its HTML is nested too deeply: the limit is 2,048 levels."))
    return lxml.html.Element("html") if root is None else root


def web_links(references: Iterable[str], base: str) -> tuple[str, ...]:
    """The distinct absolute http(s) addresses among `references`."""
    links: dict[str, None] = {}
    for reference in references:
        with contextlib.suppress(ValueError):
            link = urldefrag(urljoin(base, reference.strip())).url
            if link.startswith(("http://", "https://")):
                links[link] = None
        if len(links) == _MAX_LINKS:
            break
    return tuple(links)


def blocks_of(root: Any, *, in_cell: bool = False) -> list[HtmlBlock]:
    writer = _Writer(root, in_cell)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            writer.leave(element)
        elif not writer.enter(element):
            walk.skip_subtree()
    writer.end_line()
    return writer.blocks


def weigh(blocks: list[HtmlBlock], *, linked: bool = False) -> Counter[Any]:
    """How many characters of `blocks`, or of their links, each element holds."""
    weights: Counter[Any] = Counter()
    for block in blocks:
        weights[block.element] += round(len(block.text) * (block.linked if linked else 1))
    if blocks:
        for element in reversed(list(blocks[0].element.getroottree().iter())):
            if element in weights and (parent := element.getparent()) is not None:
                weights[parent] += weights[element]
    return weights


class _Writer:
    def __init__(self, root: Any, in_cell: bool) -> None:
        self.blocks: list[HtmlBlock] = []
        self._root, self._in_cell = root, in_cell
        self._open = [root]
        self._pieces: list[str] = []
        self._number = ""  # of the list item that has just begun
        self._counts: dict[Any, int] = {}
        self._cells_left = limits.MAX_CELLS
        self._linked_chars = 0
        self._links = 0
        self._preformatted = 0

    def enter(self, element: Any) -> bool:
        """Returns whether the element's children are still to be written."""
        tag = element.tag
        if tag in _BLOCKS:
            self.end_line()
            self._open.append(element)
        self._links += tag == "a" and "href" in element.attrib
        self._preformatted += tag == "pre"
        if tag == "table" and not self._in_cell and is_data_table(element):
            self._write_table(element)
            return False
        if tag in ("sup", "sub") or (tag == "a" and self._is_note_mark(element)):
            self._write_shifted(element)
            return False
        if tag == "br" and self._open[-1].tag in _HEADINGS:
            self._pieces.append(" ")
        elif tag == "br":
            self.end_line()
        elif tag == "li":
            self._count(element)
        elif tag == "input" and element.get("type") == "checkbox":
            self._write("☑ " if "checked" in element.attrib else "☐ ")
        self._write(element.text)
        return True

    def leave(self, element: Any) -> None:
        tag = element.tag
        if tag in _BLOCKS:
            self.end_line()
            self._open.pop()
        if tag == "li":
            self._number = ""
        self._links -= tag == "a" and "href" in element.attrib
        self._preformatted -= tag == "pre"
        if element is not self._root and element.tail:
            self._write(shifted(element.tail, "", self._pieces[-1] if self._pieces else ""))

    def end_line(self) -> None:
        if not self._pieces:
            return
        whole = "".join(self._pieces)
        linked = self._linked_chars and self._linked_chars / len("".join(whole.split()) or " ")
        for text in map(one_line, whole.split("\n") if self._preformatted else [whole]):
            if text and (self._in_cell or text not in "☑☐"):  # a box with no label works a menu
                self.blocks.append(HtmlBlock(self._open[-1], self._number + text, linked))
                self._number = ""
        self._pieces, self._linked_chars = [], 0

    def _write(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            if self._links:
                self._linked_chars += len("".join(text.split()))

    def _is_note_mark(self, link: Any) -> bool:
        return bool("#" in link.get("href", "") and (link.text or "").isdigit() and self._before()[-1:].isdigit())

    def _write_shifted(self, element: Any) -> None:
        text, before = "".join(element.itertext()), self._before()
        if (element.tail or "") in ("/", "⁄"):  # the top of a fraction
            self._write(f" {text}" if before[-1:].isdigit() else text)
        elif element.tag == "sub":
            self._write(subscript(text, before))
        elif "reference" not in element.get("class", ""):
            self._write(superscript(text, before))

    def _before(self) -> str:
        return "".join(self._pieces[-2:])[-3:]

    def _count(self, item: Any) -> None:
        parent = item.getparent()
        if parent is None or parent.tag != "ol" or "none" in parent.get("style", ""):
            return
        step = -1 if "reversed" in parent.attrib else 1
        if parent not in self._counts:
            self._counts[parent] = whole_number(parent.get("start"), len(parent) if step < 0 else 1) - step
        self._counts[parent] = whole_number(item.get("value"), self._counts[parent] + step)
        self._number = numeral(self._counts[parent], _LIST_STYLES.get(parent.get("type"), "decimal")) + ". "

    def _write_table(self, table: Any) -> None:
        lines, cells = written_table(table, _cell_text, self._cells_left)
        self._cells_left -= cells
        text = one_line(" ".join(table.itertext()))
        linked = sum(len(one_line(link.text_content())) for link in table.iter("a")) / (len(text) or 1)
        if lines:
            self.blocks.append(HtmlBlock(table, text or lines[-1], min(linked, 1), tuple(lines)))


def _cell_text(cell: Any) -> str:
    """A cell that holds only pictures has their descriptions as its value."""
    if not len(cell):
        return one_line(cell.text or "")
    text = " ".join(block.text for block in blocks_of(cell, in_cell=True))
    return text or " ".join(dict.fromkeys(cell.xpath(".//img/@alt | .//@aria-label") or cell.xpath(".//@title")))
