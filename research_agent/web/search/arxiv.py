"""Papers on arXiv."""

import re
from xml.etree import ElementTree

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.network import user_agent
from research_agent.settings import Settings
from research_agent.text.plain import printable
from research_agent.text.terms import terms
from research_agent.types import Document, Hit
from research_agent.web.fetch import Fetcher
from research_agent.web.pacing import HostLimit
from research_agent.web.search.hits import MAX_HITS, checked_query

# arXiv's terms: one connection, and three seconds between calls.
SECONDS_BETWEEN_CALLS = 3.0
MAX_WAIT_SECONDS = 60.0
TRIES = 3
_ATOM = {"": "http://www.w3.org/2005/Atom"}
_IDENTIFIER = re.compile(
    r"(?:arxiv:\s*|(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_FIELD = re.compile(r"\b(?:ti|au|abs|co|jr|cat|rn|all):\S")


class Arxiv:
    """Thread-safe. One for the whole process, so that the rate rule holds."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._url, self._fetcher = f"{settings.arxiv_url}/api/query", fetcher
        self._headers = {"User-Agent": user_agent(settings.contact)}
        self._turns = HostLimit(at_once=1, interval=SECONDS_BETWEEN_CALLS)

    def search(self, query: str) -> list[Hit]:
        """Papers with their abstracts as snippets. `query` is keywords, an id, or arXiv's own syntax (au:Hinton)."""
        query = checked_query(query)
        if identifier := _IDENTIFIER.fullmatch(query):
            entries = self._entries(id_list=identifier[1])
        elif _FIELD.search(query):
            entries = self._entries(search_query=query)
        else:
            words = [f"all:{word}" for word in re.findall(r'"[^"]+"|\w+(?:[-.]\w+)*', query) if terms(word)]
            if not words:
                raise ToolError(tr("The query has no keywords. Search with a few English ones."))
            entries = self._entries(search_query=" AND ".join(words))
            if not entries and len(words) > 2:
                entries = self._entries(search_query=" OR ".join(words))
        return [Hit(_field(entry, "title"), _page(entry), _field(entry, "summary")) for entry in entries]

    def paper(self, identifier: str) -> Document:
        """The title, authors, date and abstract of a paper, by its id or URL. `links` holds its PDF."""
        match = _IDENTIFIER.fullmatch(identifier.strip(" \n\"'<>"))
        if not match:
            raise ToolError(
                tr("{text!r} is not an arXiv id such as 1706.03762. Search for the paper first.", text=identifier[:80])
            )
        for entry in self._entries(id_list=match[1]):
            title, url = _field(entry, "title"), _page(entry)
            pdf = url.replace("/abs/", "/pdf/")
            authors = ", ".join(_field(author, "name") for author in entry.iterfind("author", _ATOM))
            published = _field(entry, "published")[:10]
            facts = [f"Authors: {authors}", f"Published: {published}", f"PDF: {pdf}"]
            text = "\n".join([f"# {title}", *facts, _field(entry, "summary")])
            return Document(url, title, text, (pdf,), published or None)
        raise ToolError(tr("arXiv has no paper {identifier}.", identifier=match[1]))

    def _entries(self, **params: object) -> list[ElementTree.Element]:
        params |= {"start": 0, "max_results": MAX_HITS}
        for _ in range(TRIES):
            with self._turns.turn("arXiv", MAX_WAIT_SECONDS):
                fetched = self._fetcher.get_service(self._url, params=params, headers=self._headers)
            pause = fetched.retry_after(0)
            if (fetched.status < 500 and fetched.status != 429) or pause > MAX_WAIT_SECONDS / TRIES:
                break
            self._turns.hold_back("arXiv", pause)
        if fetched.status not in (200, 400):
            raise ToolError(tr("arXiv answered HTTP {status}.", status=fetched.status))
        try:
            feed = ElementTree.fromstring(fetched.body)
        except (ElementTree.ParseError, ValueError, LookupError):
            feed = None
        if feed is None or not feed.tag.endswith("}feed"):
            raise ToolError(tr("arXiv's reply (HTTP {status}) is not a list of papers.", status=fetched.status))
        entries = feed.findall("entry", _ATOM)
        errors = [_field(entry, "summary") for entry in entries if "/api/errors" in _field(entry, "id")]
        if errors or fetched.status == 400:
            raise ToolError(tr("arXiv refused the query: {reason}.", reason=" ".join(errors)[:200] or "HTTP 400"))
        return [entry for entry in entries if "/abs/" in _field(entry, "id") and _field(entry, "title")]


def _field(element: ElementTree.Element, name: str) -> str:
    return " ".join(printable(element.findtext(name, "", _ATOM)).split())


def _page(entry: ElementTree.Element) -> str:
    return f"https://arxiv.org/abs/{_field(entry, 'id').partition('/abs/')[2]}"
