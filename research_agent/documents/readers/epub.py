"""E-books: their chapters are web pages."""

import posixpath
import re
from urllib.parse import unquote

from research_agent.documents.readers import limits
from research_agent.documents.readers.blocks import html_lines
from research_agent.documents.readers.ooxml import Package, attribute
from research_agent.documents.readers.stated import iso_date
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import decode
from research_agent.types import Document

CONTAINER = "META-INF/container.xml"
# An HTML parser would take <title/> or <script/> to run to the end of the chapter.
_EMPTY_ELEMENT = re.compile(r"<(title|script|style|a|span|div|sup|del|s)\b([^<>]*)/>")


def read_epub(package: Package, url: str) -> Document:
    index = attribute(package.part(CONTAINER).find(".//{*}rootfile"), "full-path")
    book = package.part(index)
    files = {item.get("id"): unquote(item.get("href", "")) for item in book.iterfind("{*}manifest/{*}item")}
    locked = {
        unquote(each.get("URI", "")) for each in package.part("META-INF/encryption.xml").iter("{*}CipherReference")
    }
    lines: list[str] = []
    for entry in book.iterfind("{*}spine/{*}itemref"):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(index), files.get(entry.get("idref"), "")))
        if name in locked:
            raise ToolError(tr("The book is copy-protected."))
        lines += html_lines(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", decode(package.read(name), "; charset=utf-8")))
        limits.check_count(len(lines), limits.MAX_LINES, tr("lines"))
    published = iso_date(book.findtext("{*}metadata/{*}date") or "")
    return Document(url, book.findtext("{*}metadata/{*}title") or "", "\n".join(lines), published=published)
