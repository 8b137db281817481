"""An HTML tree as the lines of text that a reader would see."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urljoin

import lxml.html
from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import body_line, heading_line, one_line
from research_agent.errors import ToolError
from research_agent.text.plain import printable

_MAX_LINKS = 2000
_PROSE_CHARS = 25
_SENTENCE_END = re.compile(r"[。．！？]|[a-z)\"”][.!?](?:[\s\"”]|$)")
_MAX_CELL_CHARS = 400
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hr legend li main nav noscript ol p pre section summary table tbody td tfoot th thead
    tr ul"""
_BLOCKS = frozenset([*_BLOCK_TAGS.split(), *_HEADINGS])
_UNSEEN_TAGS = "script style template svg canvas iframe select textarea video audio rt rp rtc title annotation"
_UNSEEN = frozenset(_UNSEEN_TAGS.split())


class Block(NamedTuple):
    """A paragraph, heading or table row. `linked` is the share of its text that is inside links."""

    element: Any
    text: str
    linked: float

    @property
    def level(self) -> int:
        return _HEADINGS.get(self.element.tag, 0) if len(self.text) < 190 else 0

    @property
    def is_prose(self) -> bool:
        most_linked = 0.9 if self.element.tag == "p" else 0.7
        return len(self.text) >= _PROSE_CHARS and self.linked < most_linked and bool(_SENTENCE_END.search(self.text))

    @property
    def line(self) -> str:
        return heading_line(self.text, self.level) if self.level else body_line(self.text)


def parse_html(text: str) -> Any:
    # Browsers show what follows a stray closing tag; libxml2 may not.
    for closing in ("</body>", "</html>", "</BODY>", "</HTML>"):
        text = text.replace(closing, "")
    data = printable(text).encode()
    limits.check_markup(data, limits.MAX_HTML_TAGS)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(data, parser) if data.strip() else None
    if any("depth" in error.message for error in parser.error_log):
        raise ToolError("Its HTML is nested too deeply: the limit is 2,048 levels.")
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


def blocks_of(root: Any) -> list[Block]:
    writer = _Writer(root)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            writer.leave(element)
        elif element.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            writer.enter(element)
    writer.end_line()
    return writer.blocks


def weigh(blocks: list[Block], *, linked: bool = False) -> Counter[Any]:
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
    def __init__(self, root: Any) -> None:
        self.blocks: list[Block] = []
        self._open = [root]
        self._pieces: list[str] = []
        self._linked_chars = 0
        self._links = 0
        self._preformatted = 0
        self._row: Any = None

    def enter(self, element: Any) -> None:
        tag = element.tag
        if self._row is not None:
            self._pieces.append(" | " if tag in ("td", "th") else " " if tag in _BLOCKS or tag == "br" else "")
        elif tag in _BLOCKS:
            self.end_line()
            self._open.append(element)
            self._row = element if tag == "tr" and _is_data_row(element) else None
        elif tag == "br":
            if self._open[-1].tag in _HEADINGS:
                self._pieces.append(" ")
            else:
                self.end_line()
        if tag == "sup" and (element.text or "").lstrip("-−").isdigit() and self._ends_in_digit():
            self._pieces.append("^")  # 10<sup>3</sup> is not 103
        self._links += tag == "a" and "href" in element.attrib
        self._preformatted += tag == "pre"
        self._write(element.text)

    def leave(self, element: Any) -> None:
        tag = element.tag
        if element is self._row:
            self._pieces = ["".join(self._pieces).strip("| \n\t")]
            self._row = None
        if tag in _BLOCKS and self._row is None:
            self.end_line()
            self._open.pop()
        self._links -= tag == "a" and "href" in element.attrib
        self._preformatted -= tag == "pre"
        self._write(element.tail)

    def end_line(self) -> None:
        if not self._pieces:
            return
        whole = "".join(self._pieces)
        linked = self._linked_chars and self._linked_chars / len("".join(whole.split()) or " ")
        for text in map(one_line, whole.split("\n") if self._preformatted else [whole]):
            if text:
                self.blocks.append(Block(self._open[-1], text, linked))
        self._pieces, self._linked_chars = [], 0

    def _write(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            if self._links:
                self._linked_chars += len("".join(text.split()))

    def _ends_in_digit(self) -> bool:
        return bool(self._pieces) and self._pieces[-1][-1:].isdigit()


def _is_data_row(row: Any) -> bool:
    """Old pages are laid out with tables, whose cells are columns of paragraphs rather than values."""
    if len(row) < 2 or next(row.iter("table", *_HEADINGS), None) is not None:
        return False
    return all(
        len(cell.text_content().strip()) <= _MAX_CELL_CHARS or next(cell.iter("p", "br", "div", "li"), None) is None
        for cell in row
    )
