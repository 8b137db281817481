"""What a page says in its metadata and embedded JSON: its date, and an article that only scripts would show."""

import contextlib
import datetime
import html
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from email.utils import parsedate_to_datetime
from typing import Any

_MAX_JSON_CHARS = 5_000_000
_MIN_BODY_CHARS = 40
_ASSIGNMENT = re.compile(r"__[A-Z_]+__\s*=\s*(?=\{)")
_BODY_KEY = re.compile(r"(?:article|post|entry|main)?_?(?:body|contents?|text|html|rendered)_?(?:html|text)?", re.I)
_PUBLISHED_NAMES = re.compile(
    r"(?:og:|article[:.])?(?:published_time|pub(?:lish(?:ed)?|lication)?[-_]?date)|date_?published|date"
    r"|dc(?:terms)?\.(?:date(?:\.issued|\.created)?|issued|created)|citation_(?:publication_)?date|parsely-pub-date"
)
_MODIFIED_NAMES = re.compile(r"(?:og:|article:)?(?:modified|updated)_time|datemodified|dcterms\.modified")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}
_DATE = re.compile(
    r"(?:(令和|平成|昭和) ?(\d\d?|元)|(\d{4}))(?:年? ?\([^()]{2,8}\))? ?[-/.年]? ?(\d\d?) ?[-/.月] ?(\d\d?)"
    r"|(\d{4})(\d\d)(\d\d)(?:T|$)"
)
_PUBLISHED_LABEL = re.compile(r"(?:公開|掲載|投稿|配信|発表)日時?|(?i:published|posted)(?: on)?")
_MODIFIED_LABEL = re.compile(r"(?:最終)?更新日時?|最終更新|(?i:(?:last )?(?:updated|modified))(?: on)?")
_MAX_DATE_LINE_CHARS = 60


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
    short = [unicodedata.normalize("NFKC", line) for line in lines if len(line) <= _MAX_DATE_LINE_CHARS]
    published, modified = (
        _only_date(line[found.end() :].lstrip(":】]) ") for line in short for found in label.finditer(line))
        for label in (_PUBLISHED_LABEL, _MODIFIED_LABEL)
    )
    return _only_date(marked) or published, modified


def iso_date(text: str) -> str | None:
    """The date of a page. Year 1 and 1970 stand for "not set"."""
    day = calendar_day(text)
    return day.isoformat() if day and day.year > 1970 else None


def calendar_day(text: str) -> datetime.date | None:
    """The day that `text` starts with, in ISO, Japanese, mail or English spelling."""
    text = text.strip()[:_MAX_DATE_LINE_CHARS]
    with contextlib.suppress(ValueError, OverflowError):
        if found := _DATE.match(text):
            era, era_year, *rest = found.groups()
            numbers = [_ERAS[era] + int(era_year.replace("元", "1"))] if era else []
            return datetime.date(*numbers, *(int(number) for number in rest if number))
        if found := re.match(r"(?:\w+, )?(?:[A-Za-z]{3,9}\.? \d\d?|\d\d? [A-Za-z]{3,9}),? \d{4}", text):
            words = re.sub(r"([A-Za-z]{3})[a-z]*\.?", r"\1", found[0])
            return parsedate_to_datetime(f"{words} 00:00").date()
    return None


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
