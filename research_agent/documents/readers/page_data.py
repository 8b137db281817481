"""What a page says in its metadata and embedded JSON: its date, and an article that only scripts would show."""

import contextlib
import html
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from research_agent.documents.readers.dates import MAX_DATE_LINE_CHARS, iso_date

_MAX_JSON_CHARS = 5_000_000
_MIN_BODY_CHARS = 40
_ASSIGNMENT = re.compile(r"__[A-Z_]+__\s*=\s*(?=\{)")
_BODY_KEY = re.compile(r"(?:article|post|entry|main)?_?(?:body|contents?|text|html|rendered)_?(?:html|text)?", re.I)
_PUBLISHED_NAMES = re.compile(
    r"(?:og:|article[:.])?(?:published_time|pub(?:lish(?:ed)?|lication)?[-_]?date)|date_?published|date"
    r"|dc(?:terms)?\.(?:date(?:\.issued|\.created)?|issued|created)|citation_(?:publication_)?date|parsely-pub-date"
)
_MODIFIED_NAMES = re.compile(r"(?:og:|article:)?(?:modified|updated)_time|datemodified|dcterms\.modified")
_PUBLISHED_LABEL = re.compile(r"(?:公開|掲載|投稿|配信|発表)日時?|(?i:published|posted)(?: on)?")
_MODIFIED_LABEL = re.compile(r"(?:最終)?更新日時?|最終更新|(?i:(?:last )?(?:updated|modified))(?: on)?")


def embedded_json(root: Any) -> tuple[list[Any], list[Any]]:
    """The page's JSON-LD, and the scripts that may hold a framework's state, which are parsed only when needed."""
    described: list[Any] = []
    states = []
    for script in root.iter("script"):
        text, kind = script.text or "", script.get("type", "")
        if "ld+json" in kind:
            described += _parsed([text])
        elif "json" in kind:
            states.append(text)
        elif assigned := _ASSIGNMENT.search(text, 0, 200):
            states.append(text[assigned.end() :])
    return described, states


def held_article(described: list[Any], states: list[str]) -> str:
    """As HTML, the longest text that the data calls a body, or else its questions and answers."""
    records = list(_records([*described, *_parsed(states)]))
    bodies = [
        (text, record)
        for record in records
        for key, value in record.items()
        if _BODY_KEY.fullmatch(key) and len(text := _body(value)) >= _MIN_BODY_CHARS
    ]
    questions = "".join(
        f"<h2>{html.escape(str(record.get('name', '')))}</h2>{_body(record['acceptedAnswer'])}"
        for record in records
        if "acceptedAnswer" in record
    )
    body, record = max(bodies, key=lambda pair: len(pair[0]), default=("", {}))
    if len(questions) >= len(body):
        return questions
    title = record.get("headline") or record.get("title")
    return f"<h1>{html.escape(title)}</h1>{body}" if isinstance(title, str) else body


def declared_dates(root: Any, described: list[Any]) -> tuple[str | None, str | None]:
    """When the page says that it was published, and when changed."""
    named = [
        ((meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower(), meta.get("content", ""))
        for meta in root.iter("meta")
    ]
    # Only what describes the page itself: deeper records are of teasers and comments.
    tops = [top for value in described for top in (value if isinstance(value, list) else [value])]
    tops += [
        each for top in tops if isinstance(top, dict) and isinstance(top.get("@graph"), list) for each in top["@graph"]
    ]
    stated = [(key.lower(), str(value)) for top in tops if isinstance(top, dict) for key, value in top.items()]
    pairs = [*(pair for pair in named if pair[0] != "date"), *stated, *named]
    published, modified = (
        _first_date(value for name, value in pairs if names.fullmatch(name))
        for names in (_PUBLISHED_NAMES, _MODIFIED_NAMES)
    )
    is_wiki = any(name == "generator" and "wiki" in value.lower() for name, value in named)
    return modified if is_wiki else published, modified  # a wiki's text is as old as its last edit


def shown_dates(root: Any, lines: list[str]) -> tuple[str | None, str | None]:
    """The same from the page's text: a date that is marked up or labelled as such, if there is only one."""
    marked = root.xpath(
        "//*[@itemprop='datePublished']/@datetime | //*[@itemprop='datePublished']/@content"
        " | //time[@pubdate or contains(@class, 'publish') or contains(@class, 'entry-date')]/@datetime"
    ) or root.xpath("(//article)[1]//header//time/@datetime")
    short = [unicodedata.normalize("NFKC", line) for line in lines if len(line) <= MAX_DATE_LINE_CHARS]
    published, modified = (
        _only_date(line[found.end() :].lstrip(":】]) ") for line in short for found in label.finditer(line))
        for label in (_PUBLISHED_LABEL, _MODIFIED_LABEL)
    )
    return _only_date(marked) or published, modified


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(iso_date, texts)), None)


def _only_date(texts: Iterable[str]) -> str | None:
    dates = set(filter(None, map(iso_date, texts)))
    return dates.pop() if len(dates) == 1 else None


def _parsed(texts: list[str]) -> Iterator[Any]:
    for text in texts:
        with contextlib.suppress(ValueError, RecursionError):
            yield json.JSONDecoder(strict=False).raw_decode(text[:_MAX_JSON_CHARS].strip())[0]


def _records(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in `value`, in order, apart from readers' comments."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            yield value
            pending += reversed([item for key, item in value.items() if not re.search("comment|review", key, re.I)])
        elif isinstance(value, list):
            pending += reversed(value)


def _body(value: Any) -> str:
    """A body as HTML. It may be HTML, plain text, or a list of paragraphs that are strings or records."""
    if isinstance(value, str):
        is_html = re.search(r"</(?:p|div|li|h\d|td)>|<br", value)
        return value if is_html else "".join(f"<p>{html.escape(line)}</p>" for line in value.split("\n") if line)
    parts = value if isinstance(value, list) else [value]
    texts = (part.get("text") or part.get("html") if isinstance(part, dict) else part for part in parts)
    return "".join(_body(text) for text in texts if isinstance(text, str))
