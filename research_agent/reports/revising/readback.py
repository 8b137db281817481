"""A saved report as Markdown again, as it stands after whatever the user did to it."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

import msgspec

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.reports.render.parts import is_web_address, legible
from research_agent.reports.render.text import as_markdown, escaped
from research_agent.reports.report import Report
from research_agent.text.plain import decode, printable

_MAX_UNPACKED_BYTES = 100 * 2**20
_OURS_IN_BRACKETS = re.compile(r"\\\[(\d{1,3}|[^\W\d][\w ]{1,20})\\\]")
_HTML_BLOCKS = ("h1", "h2", "h3", "h4", "h5", "h6", "p", "li", "div", "blockquote", "pre", "footer", "tr", "br")
_NOT_TEXT_IN_HTML = "//nav | //figure[svg] | //*[@popover] | //script | //style | //a[@class='back'] | //comment()"
_NOT_TEXT_IN_WORD = (
    "//a:graphicData[not(c:chart)] | //w:pict | //w:object | //w:commentReference | //w:footnoteReference"
    " | //w:endnoteReference"
)


class ReadBack(NamedTuple):
    """`has_more` says that the file holds what Markdown cannot: pictures, comments or footnotes."""

    markdown: str
    has_more: bool = False


def read_back(content: bytes, extension: str) -> ReadBack:
    """Raises ToolError for a damaged file."""
    match extension:
        case ".docx":
            return _from_word(content)
        case ".html":
            return _from_html(decode(content))
        case ".json":
            try:
                return ReadBack(as_markdown(msgspec.json.decode(decode(content), type=Report)))
            except msgspec.DecodeError as error:
                raise ToolError(tr("It is not a report in JSON: {reason}", reason=error)) from error
        case _:
            return ReadBack(printable(decode(content)).lstrip("\ufeff"))


def _inline(text: str) -> str:
    return _OURS_IN_BRACKETS.sub(r"[\1]", escaped(text))


def _with_address(words: str, address: str) -> str:
    return f" ({address})" if is_web_address(address) and words not in (address, legible(address)) else ""


def _table(rows: list[list[str]]) -> str:
    columns = max(map(len, rows), default=0)
    lines = [[*map(_inline, row), *[""] * (columns - len(row))] for row in rows]
    lines.insert(1, ["---"] * columns)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if columns else ""


def _from_html(text: str) -> ReadBack:
    import lxml.html

    page = lxml.html.document_fromstring(f"<body>{text}".encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for node in page.xpath(f"{_NOT_TEXT_IN_HTML} | //title"):
        if node.getparent() is not None:
            node.drop_tree()
    for link in page.iter("a"):
        link.tail = _with_address(link.text_content(), link.get("href", "")) + (link.tail or "")
    blocks: list[str] = []
    prefix, pieces = "", list[str]()

    def start(new_prefix: str) -> None:
        nonlocal prefix
        if line := _inline("".join(pieces)):
            blocks.append(prefix + line)
        prefix = new_prefix
        pieces.clear()

    def walk(node: Any) -> None:
        if node.tag == "table":
            start("")
            blocks.append(_table([[cell.text_content() for cell in row.xpath("th|td")] for row in node.iter("tr")]))
            return
        if node.tag in _HTML_BLOCKS:
            item = "1. " if node.getparent().tag == "ol" else "- "
            start(item if node.tag == "li" else f"{'#' * int(node.tag[1])} " if node.tag[0] == "h" else "")
        pieces.append(node.text or "")
        for child in node:
            walk(child)
            pieces.append(child.tail or "")
        if node.tag in _HTML_BLOCKS:
            start("")

    walk(page)  # lxml limits the depth of a page
    start("")
    return ReadBack("\n\n".join(blocks), bool(page.xpath("//img | //svg | //video | //iframe")))


def _from_word(content: bytes) -> ReadBack:
    import docx
    from lxml.etree import XMLSyntaxError

    try:
        if sum(part.file_size for part in zipfile.ZipFile(BytesIO(content)).infolist()) > _MAX_UNPACKED_BYTES:
            raise ToolError(tr("It unpacks to more than {size} MB.", size=_MAX_UNPACKED_BYTES // 2**20))
        document = docx.Document(BytesIO(content))
    except (zipfile.BadZipFile, KeyError, ValueError, XMLSyntaxError) as error:
        raise ToolError(tr("It is damaged, or is not a Word document.")) from error
    return ReadBack("\n\n".join(_word_blocks(document)), bool(document.element.xpath(_NOT_TEXT_IN_WORD)))


def _word_blocks(document: Any) -> Iterator[str]:
    """Tracked changes count as accepted."""
    from docx.oxml.ns import qn

    styles = {style.style_id: (style.name or "").lower() for style in document.styles}

    def text_of(container: Any) -> str:
        pieces = []
        for node in container.xpath(".//w:p | .//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"):
            pieces.append(node.text if node.tag == qn("w:r") else " ")
            link = node.getparent()
            if link.tag == qn("w:hyperlink") and node is link[-1] and link.rId in document.part.rels:
                pieces.append(_with_address(link.text, document.part.rels[link.rId].target_ref))
        return "".join(pieces)

    for block in document.element.body.xpath("(.//w:p | .//w:tbl)[not(ancestor::w:tbl or ancestor::w:p)]"):
        if block.tag == qn("w:tbl"):
            yield _table([[text_of(cell) for cell in row.tc_lst] for row in block.tr_lst])
            continue
        style = styles.get(block.style, "")
        if style.startswith(("toc ", "contents ")) or not (text := _inline(text_of(block))):
            continue
        if heading := re.fullmatch(r"title|heading ([1-5])", style):
            yield f"{'#' * (1 + int(heading[1] or 0))} {text}"
        elif style.startswith("list number"):
            yield f"1. {text}"
        else:
            yield f"- {text}" if style.startswith("list bullet") or block.xpath("w:pPr/w:numPr") else text
