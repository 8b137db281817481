"""RSS and Atom feeds, and any other XML."""

from collections.abc import Iterator
from typing import Any

from research_agent.documents.readers.blocks import html_lines, web_links
from research_agent.documents.readers.dates import iso_date
from research_agent.documents.readers.lines import body_line, heading_line, one_line
from research_agent.documents.readers.xml_tree import parse_xml, tag
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Document

_LABELLED_CHARS = 80


def read_xml(text: str, url: str) -> Document:
    root = parse_xml(text.lstrip().encode(errors="replace"), "utf-8")
    if tag(root) == "svg":
        raise ToolError(tr("It is an image, not text."))
    title = _text(next(root.iter("{*}title", "{*}Title"), None))
    entries = list(root.iter("{*}item", "{*}entry")) if tag(root) in ("rss", "feed", "RDF") else []
    if not entries:
        return Document(url, title, "\n".join(map(body_line, _element_lines(root))))
    lines = [line for entry in entries for line in _entry_lines(entry)]
    links = [link.get("href") or link.text or "" for entry in entries for link in entry.iterchildren("{*}link")]
    return Document(url, title, "\n".join(lines), web_links(links, url))


def _entry_lines(entry: Any) -> Iterator[str]:
    fields = {tag(child): child for child in reversed(entry) if len(child) or (child.text or "").strip()}
    if title := _text(fields.get("title")):
        yield heading_line(title)
    dates = [_text(fields[name]) for name in ("pubDate", "published", "date", "updated") if name in fields]
    yield from (iso_date(date) or body_line(date) for date in dates[:1])
    for name in [name for name in ("encoded", "content", "description", "summary") if name in fields][:1]:
        body = "".join(fields[name].itertext())
        is_html = "<" in body or "&" in body
        if is_html and fields[name].get("type", "html" if tag(entry) == "item" else "text") == "html":
            yield from html_lines(body)
        else:
            yield body_line(one_line(body))


def _element_lines(element: Any) -> Iterator[str]:
    """Prose as it is, and short values after their element's name and attributes."""
    is_prose = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    text = _text(element) if is_prose else ""
    details = ", ".join(f"{key}={one_line(value)}" for key, value in element.items() if "{" not in key)
    label = f"{tag(element)} ({details})" if details else tag(element)
    if text:
        yield text if len(text) > _LABELLED_CHARS else f"{label}: {text}"
        return
    if details:
        yield label
    for child in element:
        yield from _element_lines(child)


def _text(element: Any) -> str:
    return "" if element is None else one_line("".join(element.itertext()))
