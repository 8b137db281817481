"""OpenDocument files, rewritten as they appear before anydoc reads them and loses what is raised or hidden."""

import io
import zipfile
from dataclasses import replace
from typing import Any

from lxml import etree

from research_agent.documents.readers.legacy import read_legacy
from research_agent.documents.readers.lines import subscript, superscript
from research_agent.documents.readers.ooxml import Package, attribute
from research_agent.documents.readers.symbols import as_drawn
from research_agent.documents.readers.xml_tree import tag
from research_agent.i18n import tr
from research_agent.types import Document

_MAX_STYLE_DEPTH = 20


def read_opendocument(package: Package, url: str) -> Document:
    data, had_hidden = _as_it_appears(package)
    notes = (tr("Hidden rows, sheets or slides were not read."),) if had_hidden else ()
    return replace(read_legacy(data, url), notes=notes)


def _as_it_appears(package: Package) -> tuple[bytes, bool]:
    """The file, and whether hidden rows, sheets or slides were taken out of it."""
    content, shared = package.part("content.xml"), package.part("styles.xml")
    styles = {attribute(style, "name"): style for root in (shared, content) for style in root.iter("{*}style")}
    looks = {name: _look(name, styles) for name in styles}
    had_hidden = False
    etree.strip_elements(content, "{*}annotation", "{*}tracked-changes", "{*}ruby-text", with_tail=False)
    for element in list(
        content.iter("{*}span", "{*}p", "{*}h", "{*}table", "{*}table-row", "{*}table-cell", "{*}page")
    ):
        look = looks.get(attribute(element, "style-name"), {})
        is_hidden = look.get("display") in ("none", "false") or look.get("visibility") == "hidden"
        if is_hidden or attribute(element, "visibility") in ("collapse", "filter"):
            had_hidden |= tag(element) not in ("span", "p", "h") and any(map(str.strip, element.itertext()))
            element.clear(keep_tail=True)
            element.tag = "hidden"
        elif (day := attribute(element, "date-value")) and len(element):
            element[0].clear()
            element[0].text = day.replace("T00:00:00", "").replace("T", " ")
        elif element.text:
            element.text = _as_shown(element, look)
    etree.strip_elements(content, "hidden", with_tail=False)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("mimetype", "META-INF/manifest.xml", "styles.xml"):
            if name in package:
                archive.writestr(name, package.read(name))
        archive.writestr("content.xml", etree.tostring(content))
    return packed.getvalue(), had_hidden


def _look(name: str, styles: dict[str, Any]) -> dict[str, str]:
    look: dict[str, str] = {}
    for _ in range(_MAX_STYLE_DEPTH):
        if name in styles:
            look = {key.rpartition("}")[2]: value for part in styles[name] for key, value in part.items()} | look
            name = attribute(styles[name], "parent-style-name")
    return look


def _as_shown(element: Any, look: dict[str, str]) -> str:
    text = as_drawn(element.text, look.get("font-name", "").rstrip("0123456789"))
    position = look.get("text-position", "0").partition(" ")[0]
    if position in ("0", "0%"):
        return text
    earlier = element.getprevious()
    before = (element.getparent().text if earlier is None else earlier.tail or earlier.text) or ""
    return (subscript if position.startswith(("sub", "-")) else superscript)(text, before)
