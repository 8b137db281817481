"""A Word report as Markdown."""

import io
import itertools
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lxml import etree

from research_agent.citations.formats.escaping import escaped, link, raised, table
from research_agent.documents.readers.limits import MAX_TEXT_BYTES, MAX_XML_TAGS, check_markup
from research_agent.documents.readers.lines import one_line
from research_agent.errors import ToolError
from research_agent.i18n import tr

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_NOT_BODY = ("subtitle", "notice", "caption")
_FIELD_LINK = re.compile(r'HYPERLINK\s+"(http[^"]+)"')
_CHARACTERS = {"tab": " ", "br": " ", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")


def word_markdown(data: bytes, *, body_only: bool = True) -> str:
    """Tracked changes count as accepted. With `body_only`, the subtitle, notices and captions are left out."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.getinfo("word/document.xml")
            body = _Part(archive, "document")
            blocks = list(body.blocks(body.root, _NOT_BODY if body_only else ()))
            for kind in _NOTES:
                notes = _Part(archive, f"{kind}s")
                texts = {note.get(f"{_W}id"): notes.text(note) for note in notes.root}
                blocks += [f"[^{kind}{n}]: {text}" for n, text in texts.items() if text]  # separators have none
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, etree.XMLSyntaxError) as error:
        raise ToolError(tr("It is not a Word document that can be opened.")) from error
    return "\n\n".join(filter(None, blocks))


class _Part:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.root = _xml(archive, f"word/{name}.xml")
        self._targets = {each.get("Id"): each.get("Target") for each in _xml(archive, f"word/_rels/{name}.xml.rels")}
        styles = _xml(archive, "word/styles.xml")
        self._styles = {style.get(f"{_W}styleId"): _value(style, "name").lower() for style in styles}
        self._raised_styles = {style.get(f"{_W}styleId") for style in styles if _is_raised(style)}
        self._numbered = _numbered_lists(_xml(archive, "word/numbering.xml"))
        self._counts: Counter[str] = Counter()

    def blocks(self, parent: Any, left_out: tuple[str, ...]) -> Iterator[str]:
        for element in parent:
            if element.tag == f"{_W}p":
                yield self._paragraph(element, left_out)
            elif element.tag == f"{_W}tbl":
                yield table([self._cells(row) for row in element.iterfind(f"{_W}tr")])
            elif element.find(f"{_W}sdtPr/{_W}docPartObj") is None:  # a table of contents
                yield from self.blocks(element, left_out)

    def text(self, element: Any) -> str:
        return one_line(" ".join(map(self._runs, element.iter(f"{_W}p"))))

    def _cells(self, row: Any) -> list[str]:
        spans = [(cell, _value(cell, "tcPr", "gridSpan")[:2]) for cell in row.iterfind(f"{_W}tc")]
        return [text for cell, n in spans for text in [self.text(cell), *[""] * (int(n) - 1 if n.isdecimal() else 0)]]

    def _paragraph(self, paragraph: Any, left_out: tuple[str, ...]) -> str:
        style, text = self._styles.get(_value(paragraph, "pPr", "pStyle"), ""), one_line(self._runs(paragraph))
        if not text or style in left_out or style.startswith(("toc", "contents ")):
            return ""
        if heading := re.fullmatch(r"title|heading ([1-5])", style):
            return f"{'#' * (1 + int(heading[1] or 0))} {text}"
        # Word's own numbers are not in the text.
        listed = _value(paragraph, "pPr", "numPr", "numId")
        is_nested = _value(paragraph, "pPr", "numPr", "ilvl").strip("0")
        if listed in self._numbered and not is_nested and not text.startswith(("\\[", "[\\[")):
            self._counts[listed] += 1
            return f"{self._counts[listed]}. {text}"
        return f"- {text}" if style.startswith("list") or listed.strip("0") else text

    def _runs(self, parent: Any) -> str:
        text, field = "", ""
        for is_raised, group in itertools.groupby(
            parent, lambda run: _is_raised(run) or _value(run, "rPr", "rStyle") in self._raised_styles
        ):
            words, start = "", 0
            for element in group:
                if element.tag == f"{_W}r":
                    words += "".join(map(_piece, element))
                    field += element.findtext(f"{_W}instrText") or ""
                    start = len(words) if element.find(f"{_W}instrText") is not None else start
                    if element.find(f"{_W}fldChar[@{_W}fldCharType='end']") is not None:
                        if found := _FIELD_LINK.search(field):
                            words = words[:start] + link(words[start:] or "link", found[1])
                        field = ""
                elif element.tag not in (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr"):
                    inner, target = self._runs(element), self._targets.get(element.get(_RELATION))
                    words += link(inner, target) if target and inner else inner
            text += raised(words, text) if is_raised else words
        return text


def _is_raised(element: Any) -> bool:
    position = _value(element, "rPr", "position")
    return _value(element, "rPr", "vertAlign") == "superscript" or (position.isdecimal() and position != "0")


def _numbered_lists(numbering: Any) -> set[str]:
    decimal = {
        each.get(f"{_W}abstractNumId") for each in numbering if _value(each, "lvl", "numFmt").startswith("decimal")
    }
    return {each.get(f"{_W}numId") for each in numbering if _value(each, "abstractNumId") in decimal}


def _piece(element: Any) -> str:
    name = str(element.tag).removeprefix(_W)
    if name.removesuffix("Reference") in _NOTES:
        return f"[^{name.removesuffix('Reference')}{element.get(f'{_W}id')}]"
    if name == "ruby":
        return escaped("".join(part.text or "" for part in element.iterfind(f"{_W}rubyBase//{_W}t")))
    return escaped(element.text or "") if name == "t" else _CHARACTERS.get(name, "")


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(_W + name for name in path))
    return "" if found is None else str(found.get(f"{_W}val", ""))


def _xml(archive: zipfile.ZipFile, name: str) -> Any:
    if name not in archive.namelist():
        return etree.Element("missing")
    with archive.open(name) as part:
        data = part.read(MAX_TEXT_BYTES + 1)
    check_markup(data, MAX_XML_TAGS)
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
