"""Making services' result rows into plain hits."""

import html
import re
from collections.abc import Iterable
from typing import Any

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import printable, shorten
from research_agent.text.urls import MAX_URL_CHARS, canonical_url, quotable_url
from research_agent.types import Hit

MAX_HITS = 10
MAX_QUERY_CHARS = 400
MAX_TITLE_CHARS = 300
MAX_SNIPPET_CHARS = 500

# Only what services highlight with, since "vector<int>" in a snippet is text.
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|mark|sub|sup|font|small)(?:\s[^<>]*)?>", re.IGNORECASE)
_BREAK = re.compile(r"</?(?:br|p|div|li)\s?/?>", re.IGNORECASE)
_WEB_URL = re.compile(r"https?://[^\s/?#]\S*", re.IGNORECASE)
# A sentence that checks out against a machine-written encyclopedia has only been checked against another model.
_MACHINE_WRITTEN = re.compile(r"https?://(?:[\w-]+\.)*grokipedia\.com\.?(?:[:/?#]|$)", re.IGNORECASE)


def checked_query(query: str) -> str:
    """`query` on one line, or a ToolError that tells the model what to change."""
    query = " ".join(printable(query).split())
    if not query:
        raise ToolError(tr("The query is empty. Search with a few keywords."))
    if len(query) > MAX_QUERY_CHARS:
        raise ToolError(
            tr("The query is longer than {limit} characters. Search with a few keywords.", limit=MAX_QUERY_CHARS)
        )
    return query


def plain(value: Any, limit: int) -> str:
    """One line of text without markup; "" for anything that is not a string."""
    if not isinstance(value, str):
        return ""
    text = html.unescape(_TAG.sub("", _BREAK.sub(" ", value[: limit * 10])))
    return shorten(" ".join(printable(text).split()), limit)


def dig(value: Any, *keys: str) -> Any:
    """`value[key][key]…`, or None where the reply has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def hits_of(rows: Any, *, url: str, snippet: str) -> list[Hit]:
    """The rows whose page can be cited. `url` and `snippet` are the service's names for those fields."""
    hits = []
    for row in rows if isinstance(rows, list) else ():
        address = dig(row, url)
        address = printable(address).strip().replace(" ", "%20") if isinstance(address, str) else ""
        if len(address) <= MAX_URL_CHARS and _WEB_URL.fullmatch(address) and not _MACHINE_WRITTEN.match(address):
            title = plain(row.get("title"), MAX_TITLE_CHARS) or address
            hits.append(Hit(title, quotable_url(address), plain(row.get(snippet), MAX_SNIPPET_CHARS)))
    return distinct(hits)


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """The first hit for each page."""
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(canonical_url(hit.url), hit)
    return list(first.values())
