"""An HTML report as Markdown."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree, html

from research_agent.citations.formats.escaping import escaped, link, raised, table
from research_agent.citations.sources import destination
from research_agent.documents.readers.limits import MAX_HTML_TAGS, check_cells, check_markup
from research_agent.documents.readers.lines import one_line
from research_agent.text.plain import decode

_NOT_BODY = (
    "//template|//svg|//aside|//figcaption|//button|//header/time"
    "|//*[@hidden or @role='note' or @role='tooltip' or @role='doc-backlink']"
    "|//*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_NOT_TEXT = "//head|//script|//style|//nav|//figure[svg]|//*[@popover]|//a[@class='back']|//rt|//rp|//del"
_RAISED = re.compile(r"vertical-align: ?super")
_BLOCK = re.compile(
    "h[1-6r]|p|div|[ou]l|li|d[ldt]|table|pre|blockquote|section|article|main|header|footer|figure|details|summary|body|form|center"
)
_MAX_SPAN = 50


def webpage_markdown(data: bytes, *, body_only: bool = True) -> str:
    """With `body_only`, without what claims nothing: asides, captions, notices and hidden text."""
    check_markup(data, MAX_HTML_TAGS)
    try:
        root = html.document_fromstring(decode(data, "text/html").encode(), html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:
        return ""
    # A citation that leads to an item of a list stands for that item's link, wherever the list is.
    notes = {f"#{item.get('id')}": item.xpath(".//a[starts-with(@href, 'http')]/@href") for item in root.iter("li")}
    for anchor in root.iter("a"):
        target = anchor.get("href", "")
        anchor.set("href", destination(notes[target][0] if body_only and notes.get(target) else target))
    _mark_raised(root)
    for element in root.xpath(f"{_NOT_TEXT}|{_NOT_BODY}" if body_only else _NOT_TEXT):
        if element.getparent() is not None:
            element.drop_tree()
    return "\n\n".join(filter(None, _blocks(root)))


def _mark_raised(root: Any) -> None:
    """Word processors raise text by its style, not with <sup>."""
    rules = (rule.rpartition("{") for sheet in root.xpath("//style/text()") for rule in sheet.split("}"))
    classes = {selector.strip().rpartition(".")[2] for selector, _, style in rules if _RAISED.search(style)}
    for span in root.iter("span"):
        if _RAISED.search(span.get("style", "")) or not classes.isdisjoint(span.get("class", "").split()):
            span.tag = "sup"


def _blocks(element: Any, n: int = 0) -> Iterator[str]:
    """`n` counts the items of its list that stand before it."""
    if element.tag == "table" and not element.xpath(".//table|.//h1|.//h2"):
        yield table(_rows(element))
    elif element.tag == "pre":
        yield f"````\n{element.text_content().strip()}\n````"
    else:
        mark, text = _mark(element, n), escaped(element.text or "")
        items = itertools.count()
        for child in element:
            if _BLOCK.fullmatch(str(child.tag)) or child.tag in ("tbody", "tr", "td", "br"):
                for block in filter(None, [one_line(text), *_blocks(child, next(items) if child.tag == "li" else 0)]):
                    yield mark + block
                    mark = ""
                text = ""
            else:
                text += _inline(child, text)
            text += escaped(child.tail or "")
        yield one_line(text) and mark + one_line(text)


def _mark(element: Any, n: int) -> str:
    if element.tag == "li":
        parent = element.getparent()
        start = parent.get("start", "1")
        n += int(start) if start.isdecimal() and len(start) < 5 else 1
        return f"{n}. " if parent.tag == "ol" and not element.text_content().lstrip().startswith("[") else "- "
    return "#" * int(element.tag[1]) + " " if re.fullmatch("h[1-6]", element.tag) else ""


def _rows(element: Any) -> list[list[str]]:
    """A merged cell's text stands in its first place, and the others are blank."""
    rows: list[list[str]] = []
    covered: set[tuple[int, int]] = set()
    for r, row in enumerate(element.iter("tr")):
        cells: list[str] = []
        for cell in row.xpath("th|td"):
            while (r, len(cells)) in covered:
                cells.append("")
            down, across = (
                min(int(n), _MAX_SPAN) if (n := cell.get(name, "")[:3]).isdecimal() else 1
                for name in ("rowspan", "colspan")
            )
            covered.update((r + y, len(cells) + x) for y in range(down) for x in range(across))
            check_cells(len(covered))
            cells.append(one_line(_inline(cell, "")))
        rows.append(cells)
    return rows


def _inline(element: Any, before: str) -> str:
    if not isinstance(element.tag, str):
        return ""
    text = escaped(element.text or "")
    for child in element:
        text += _inline(child, text) + escaped(child.tail or "")
    if element.tag == "a" and text.strip() and element.get("href", "")[:1] not in ("", "#"):
        return link(one_line(text), element.get("href"))
    if element.tag == "br" or _BLOCK.fullmatch(element.tag):
        return f"{text} "
    return raised(text, before) if element.tag == "sup" else text
