"""Wikipedia through the MediaWiki API."""

import itertools
import re
import time
from typing import Any
from urllib.parse import quote, unquote

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.network import user_agent
from research_agent.settings import Settings
from research_agent.text.plain import printable
from research_agent.text.urls import quotable_url
from research_agent.types import Document, Hit, Language
from research_agent.web.fetch import RETRY_SECONDS, Fetcher
from research_agent.web.pacing import HostLimit
from research_agent.web.search.hits import MAX_HITS, checked_query, dig, hits_of, plain
from research_agent.web.search.service import MAX_QUEUE_SECONDS, json_object

MAX_QUERY_CHARS = 300
# A client that gives no contact is told to wait for up to 39 s after ten calls.
MAX_RETRY_AFTER_SECONDS = 45.0
# Wikimedia asks for one call at a time, from the whole process.
_TURNS = HostLimit(at_once=1)
_ARTICLE_URL = re.compile(r"https?://(ja|en)(?:\.m)?\.wikipedia\.org/wiki/([^?#]+)(?:#.*)?", re.IGNORECASE)
_HEADING = re.compile(r"^(={2,6}) (.+) \1$")
_QUESTION = re.compile(
    r"(?:[はか何][?？]|とは|ですか|ますか)$|について|教えて|調べて|ください"
    r"|^(?:what|wh[oy]|when|where|which|how) .*\?$",
    re.I,
)
_ASKING = frozenset({"教え", "調べ", "まとめ", "何", "なに"})


class Wikipedia:
    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher = settings, fetcher

    def search(self, query: str, language: Language) -> list[Hit]:
        """Articles, best first. MediaWiki wants every word to match, so a question is cut down to its keywords."""
        query = checked_query(query)
        words = _keywords(query)
        exact = (" ".join(words), query) if _QUESTION.search(query) else (query, " ".join(words))
        for attempt in dict.fromkeys((*exact, " OR ".join(words))):
            if attempt and (hits := self._search(attempt, language)):
                return hits
        return []

    def article(self, title: str, language: Language) -> Document:
        """The article with this title, or the one that it redirects to."""
        title, language = article_of(title.strip()) or (title, language)
        title = checked_query(title.partition("#")[0].replace("_", " "))
        missing = ToolError(
            tr(
                "Wikipedia ({language}) has no article {title!r}. Search for its exact title.",
                language=language,
                title=title,
            )
        )
        if "|" in title:  # it would ask for several
            raise missing
        pages = dig(self._call(language, prop="extracts", explaintext=1, redirects=1, titles=title), "pages")
        for page in pages.values() if isinstance(pages, dict) else ():
            name, extract = dig(page, "title"), dig(page, "extract")
            if isinstance(name, str) and isinstance(extract, str) and extract.strip():
                url = _article_url(name, language)
                return Document(url, printable(name), _text(extract, url))
        raise missing

    def _search(self, query: str, language: Language) -> list[Hit]:
        found = self._call(language, list="search", srsearch=query[:MAX_QUERY_CHARS], srlimit=MAX_HITS)
        results = dig(found, "search")
        rows = [
            {**row, "url": _article_url(row["title"], language)}
            for row in (results if isinstance(results, list) else ())
            if isinstance(dig(row, "title"), str)
        ]
        return hits_of(rows, url="url", snippet="snippet")

    def _call(self, language: Language, **params: object) -> Any:
        url = f"{self._settings.wikipedia_url or f'https://{language}.wikipedia.org'}/w/api.php"
        params |= {"action": "query", "format": "json"}
        headers = {"User-Agent": user_agent(self._settings.contact)}
        with _TURNS.turn("Wikipedia", MAX_QUEUE_SECONDS):
            fetched = self._fetcher.get_service(url, params=params, headers=headers)
            pause = fetched.retry_after(RETRY_SECONDS)
            if (fetched.status == 429 or fetched.status >= 500) and pause <= MAX_RETRY_AFTER_SECONDS:
                time.sleep(pause)
                fetched = self._fetcher.get_service(url, params=params, headers=headers)
        if fetched.status == 429 and not self._settings.contact:
            raise ToolError(
                tr("Wikipedia answered HTTP 429. It allows more calls with an address in RESEARCH_AGENT_CONTACT.")
            )
        if fetched.status != 200:
            raise ToolError(tr("Wikipedia answered HTTP {status}.", status=fetched.status))
        if (reply := json_object(fetched)) is None:
            raise ToolError(tr("Wikipedia's reply is not JSON."))
        if "error" in reply:
            reason = plain(dig(reply, "error", "info"), 200)
            raise ToolError(tr("Wikipedia refused the request: {reason}", reason=reason))
        return reply.get("query")


def article_of(url: str) -> tuple[str, Language] | None:
    """The title and language, if `url` is a Japanese or English article."""
    match = _ARTICLE_URL.fullmatch(url)
    return (unquote(match[2]), "ja" if match[1].lower() == "ja" else "en") if match else None


def _article_url(title: str, language: Language) -> str:
    path = re.sub("[%?#]", lambda match: quote(match[0]), printable(title).replace(" ", "_"))
    return quotable_url(f"https://{language}.wikipedia.org/wiki/{path}")


def _text(extract: str, url: str) -> str:
    if re.match(r"\s*<(?:p|div|link|meta|h[1-6])\b", extract):  # a mirror that ignores `explaintext`
        from research_agent.documents.readers.extract import extract as extract_page

        page = f'<html><head><meta charset="utf-8"></head><body><article>{extract}</article></body></html>'
        return extract_page(page.encode(errors="replace"), url, "text/html; charset=utf-8").text
    lines = filter(None, map(str.strip, printable(extract).split("\n")))
    return "\n".join(_HEADING.sub(lambda heading: f"{'#' * len(heading[1])} {heading[2]}", line) for line in lines)


def _keywords(query: str) -> list[str]:
    """The nouns of a Japanese question, compounds whole, or the content words of an English one."""
    from research_agent.text.terms import terms
    from research_agent.text.words import morphemes

    if query.isascii():
        return [word for word in re.findall(r"\w+(?:[-'.]\w+)*", query) if terms(word)]
    runs = itertools.groupby(
        morphemes(query), lambda part: part.tags[0] in ("名詞", "接頭辞", "接尾辞") and part.surface not in _ASKING
    )
    nouns = ("".join(part.surface for part in run) for is_noun, run in runs if is_noun)
    return [noun for noun in dict.fromkeys(nouns) if terms(noun)]
