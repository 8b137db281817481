"""Word files, read from their XML: python-docx passes over text boxes, content controls and tracked insertions."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.blocks import web_links
from research_agent.documents.readers.feeds import parse_xml
from research_agent.documents.readers.lines import body_line, heading_line, one_line
from research_agent.errors import ToolError
from research_agent.types import Document

_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "p": "\n"}


def read_word(data: bytes, url: str) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
            if main is None:
                raise ToolError("It is a zip archive, spreadsheet or slide deck; save it as PDF, docx or CSV.")
            levels = _heading_levels(_part(archive, "word/styles.xml"))
            names = (main, "word/footnotes.xml", "word/endnotes.xml")
            lines = [line for name in names for line in _lines(_part(archive, name), levels)]
            title = _part(archive, "docProps/core.xml").findtext("{*}title") or ""
            links = web_links([link.get("Target", "") for link in _part(archive, "word/_rels/document.xml.rels")], "")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise ToolError("The Word file is damaged or encrypted.") from error
    return Document(url, "" if title == "Word Document" else title, "\n".join(lines), links)


def _part(archive: zipfile.ZipFile, name: str) -> Any:
    if name not in archive.NameToInfo:
        return etree.Element("missing")
    # Only deflate can be unpacked a bounded piece at a time, and Word writes nothing else.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)
    with archive.open(name) as stream:
        root = parse_xml(stream.read(limits.MAX_TEXT_BYTES + 1))
    # Ruby readings, second copies of drawings, text that was moved away, and tab stop positions.
    etree.strip_elements(root, "{*}rt", "{*}Fallback", "{*}moveFrom", "{*}tabs")
    return root


def _heading_levels(styles: Any) -> dict[str, int]:
    """By style id, which differs with Word's language while the style's name does not."""
    levels = {}
    for style in styles.iter("{*}style"):
        if named := re.fullmatch(r"title|heading (\d)", _attribute(style.find("{*}name"), "val").lower()):
            levels[_attribute(style, "styleId")] = int(named[1] or 1)
    return levels


def _lines(parent: Any, levels: dict[str, int]) -> Iterator[str]:
    for child in parent:
        if child.tag.endswith("}p"):
            text = _text(child)
            level = levels.get(_attribute(child.find("{*}pPr/{*}pStyle"), "val"))
            if level and text.strip():
                yield heading_line(one_line(text), level)
            else:
                yield from map(body_line, filter(None, map(one_line, text.split("\n"))))
        elif child.tag.endswith("}tr") and len(cells := child.findall("{*}tc")) > 1:
            if row := " | ".join(one_line(_text(cell).replace("\n", " ")) for cell in cells).strip("| "):
                yield body_line(row)
        else:
            yield from _lines(child, levels)


def _text(element: Any) -> str:
    nodes = element.iter("{*}t", *(f"{{*}}{mark}" for mark in _MARKS))
    return "".join(_MARKS.get(node.tag.rpartition("}")[2], node.text or "") for node in nodes)


def _attribute(element: Any, name: str) -> str:
    return "" if element is None else next((value for key, value in element.items() if key.endswith("}" + name)), "")
