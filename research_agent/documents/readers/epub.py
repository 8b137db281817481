"""E-books: their chapters are web pages."""

import posixpath
import re
from urllib.parse import unquote

from research_agent.documents.readers import limits
from research_agent.documents.readers.blocks import html_lines
from research_agent.documents.readers.dates import iso_date
from research_agent.documents.readers.ooxml import Package, attribute
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import decode
from research_agent.types import Document

CONTAINER = "META-INF/container.xml"
# An HTML parser would take <title/> or <script/> to run to the end of the chapter.
_EMPTY_ELEMENT = re.compile(r"<(title|script|style|a|span|div|sup|del|s)\b([^<>]*)/>")

_RULE = re.compile(r"(?:^|\})\s{0,20}(?:span|p|div)?\.([\w-]{1,50})\s{0,20}\{([^{}]{0,1000})", re.MULTILINE)
_LOOK = re.compile(r"(?:display|text-decoration|vertical-align): {0,9}(?:none|line-through|super|sub)\b;?")
_CLASS = re.compile(r'(?<=\s)class="([\w-]+)"(?=>)')


def read_epub(package: Package, url: str) -> Document:
    index = attribute(package.part(CONTAINER).find(".//{*}rootfile"), "full-path")
    book = package.part(index)
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(item.get("href", ""))))
        for item in book.iterfind("{*}manifest/{*}item")
    }
    # Converters give each look a class, so what is struck, raised or hidden shows only in the style sheets.
    rules = (_text(package, name) for name in files.values() if name.endswith(".css") and name in package)
    looks = {
        name: f' style="{" ".join(_LOOK.findall(rule))}"'
        for text in rules
        for name, rule in _RULE.findall(text)
        if _LOOK.search(rule)
    }
    locked = {
        unquote(each.get("URI", "")) for each in package.part("META-INF/encryption.xml").iter("{*}CipherReference")
    }
    lines: list[str] = []
    for entry in book.iterfind("{*}spine/{*}itemref"):
        name = files.get(entry.get("idref"), "")
        if name in locked:
            raise ToolError(tr("The book is copy-protected."))
        chapter = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", _text(package, name))
        lines += html_lines(_CLASS.sub(lambda found: found[0] + looks.get(found[1], ""), chapter))
        limits.check_count(len(lines), limits.MAX_LINES, tr("lines"))
    published = iso_date(book.findtext("{*}metadata/{*}date") or "")
    return Document(url, book.findtext("{*}metadata/{*}title") or "", "\n".join(lines), published=published)


def _text(package: Package, name: str) -> str:
    return decode(package.read(name), "; charset=utf-8")
