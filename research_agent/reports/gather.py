"""Searching and reading side by side."""

import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest

from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import prepare_passages, rank_passages, score_passages, shortlist
from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.i18n import tr
from research_agent.reports.scope import allows_date, allows_site, require_site
from research_agent.reports.steps import ReportSteps
from research_agent.text.terms import terms
from research_agent.text.urls import canonical_url
from research_agent.threads import background
from research_agent.types import Document, Hit, Passage, SearchScope, Skipped

# Once the rest is enough, a page gets this long after the last arrival, or as long as the others took if that is more.
GRACE_SECONDS = 2.5
# A search's best hit is the likeliest to hold the answer, and gets this many times as long.
_GRACE_FOR_THE_BEST = 2
# Once a search beside it has hits, one gets this long in all.
SEARCH_SECONDS = 12.0
LOCAL_PASSAGES = 60
MAX_NAMED_PAGES = 30
MAX_QUERY_CHARS = 400


@dataclass
class Findings:
    """All that was read. `cut_short` is the message of the limit that ended the work, if one did.

    `hits` holds the addresses that each query found on the web, and `matches` what it found in the user's documents;
    both are best first. `results` are tables that SQL gave.
    """

    pages: dict[str, Document] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    cut_short: str = ""
    hits: dict[str, list[str]] = field(default_factory=dict)
    matches: dict[str, list[Passage]] = field(default_factory=dict)
    results: list[Passage] = field(default_factory=list)

    def documents(self) -> dict[str, Document]:
        """Whole pages; of a local file, the passages that were looked up."""
        documents = dict(self.pages)
        local = sorted((p for p in self.passages if p.url not in documents), key=lambda p: (p.url, p.position))
        for url, group in groupby(local, key=lambda passage: passage.url):
            own = list(group)
            text = "\n".join(f"## {p.heading}\n{p.text}" if p.heading else p.text for p in own)
            documents[url] = Document(url, own[0].title, text, published=own[0].published)
        for result in self.results:
            documents[result.url] = replace(documents[result.url], text=f"{documents[result.url].text}\n{result.text}")
        return documents


@dataclass(frozen=True)
class _Page:
    document: Document
    passages: list[Passage]


class Gatherer:
    """Starts reads as soon as hits are known. What is read depends on the order of the queries, never on timing."""

    def __init__(self, steps: ReportSteps, scope: SearchScope) -> None:
        self.findings, self.scope = Findings(), scope
        self._steps = steps
        self._seen: set[str] = set()
        self._reading: dict[str, Future[_Page]] = {}
        self._late: dict[str, Future[_Page]] = {}
        self._spare: list[list[str]] = []
        self._failed_searches: list[ToolError | UserError] = []
        self._rounds = 0

    def pursue(self, queries: Mapping[str, int]) -> None:
        """Look in the user's documents, search side by side, and start on so many of each query's best new hits."""
        searches = {
            query: background(self._steps.search, query[:MAX_QUERY_CHARS], self.scope)
            for query in queries
            if self._steps.has_web
        }
        deadline = time.monotonic() + SEARCH_SECONDS
        self.look_up(queries)
        for query, search in searches.items():
            try:
                if self._is_late(query, search, list(searches.values()), deadline):
                    raise ToolError(tr("Too slow; the other searches had answered."))
                hits = [hit for hit in search.result() if allows_site(self.scope, hit.url)]
            except (ToolError, UserError) as error:
                self._failed_searches.append(error)
                self.findings.skipped.append(Skipped(tr("search: {query}", query=query), str(error).splitlines()[0]))
                continue
            urls = self.findings.hits[query] = [hit.url for hit in _best_first(query, hits)]
            self._read(urls, queries[query])
            self._spare.append(urls)

    def look_up(self, queries: Iterable[str]) -> None:
        """Take the best passages of the user's documents; for an empty query, how they begin."""
        known = set(self.findings.passages)
        for query in queries if self._steps.has_documents else ():
            found = [
                p for p in self._steps.local_passages(query, LOCAL_PASSAGES) if allows_date(self.scope, p.published)
            ]
            self.findings.matches[query] = found
            self.findings.passages += [passage for passage in found if passage not in known]
            known.update(found)

    def read_named(self, urls: Sequence[str]) -> None:
        """Read these pages, however long they take."""
        self._steps.note(tr("Reading {count} page(s)", count=min(len(urls), MAX_NAMED_PAGES)))
        self._read(urls, MAX_NAMED_PAGES)
        self._take(patient=True)
        reason = tr("A report reads at most {count} named pages.", count=MAX_NAMED_PAGES)
        self.findings.skipped += [Skipped(url, reason) for url in urls if canonical_url(url) not in self._seen]

    def collect(self) -> None:
        """Wait for the pages, and add them to `findings`. If most failed, further hits take their place."""
        if self._failed_searches and not any(self.findings.hits.values()) and not self.findings.passages:
            raise self._failed_searches[0]
        started, before = len(self._reading), len(self.findings.pages)
        self._take()
        arrived = len(self.findings.pages) - before
        if arrived < started / 2:
            self.read_more(started - arrived)

    def read_more(self, pages: int) -> None:
        """Read the next best hits, taking the queries in turns."""
        if not self.findings.cut_short:
            self._read([url for rank in zip_longest(*self._spare) for url in rank if url], pages)
            self._take()

    def narrow(self, scope: SearchScope) -> None:
        """Keep to `scope` from now on, and forget all that was found before it was known."""
        self.findings, self.scope = Findings(), scope
        self._seen, self._reading, self._late, self._spare = set(), {}, {}, []

    def _is_late(self, query: str, search: Future[list[Hit]], batch: list[Future[list[Hit]]], deadline: float) -> bool:
        def is_late() -> bool:
            if wait([search], max(deadline - time.monotonic(), 0)).done:
                return False
            return any(other.done() and not other.exception() and other.result() for other in batch)

        return self._steps.remember(f"late-search:{query}", bool, is_late)

    def _read(self, urls: Sequence[str], limit: int) -> None:
        """Start on the first `limit` of `urls` that are new."""
        for url in urls:
            if limit > 0 and (canonical := canonical_url(url)) not in self._seen:
                self._seen.add(canonical)
                self._reading[url] = background(self._read_page, url, self.scope, " ".join(self.findings.hits))
                limit -= 1

    def _take(self, *, patient: bool = False) -> None:
        """A page that was too slow for an earlier round is not waited for again, but taken if it has come."""
        readings = self._late | self._reading
        if not readings:
            return
        self._rounds += 1

        def unfinished() -> list[str]:
            self._wait(patient)
            return [url for url, reading in readings.items() if not reading.done()]

        try:
            late = self._steps.remember(f"late-pages-{self._rounds}", list[str], unfinished)
        except BudgetError as error:
            self.findings.cut_short = str(error)
            late = [url for url, reading in readings.items() if not reading.done()]
        self.findings.skipped[:] = [each for each in self.findings.skipped if each.url not in self._late]
        for url, reading in readings.items():
            try:
                if url in late:
                    raise ToolError(self.findings.cut_short or tr("Too slow; the other pages were enough."))
                self._keep(reading.result())
            except (ToolError, BudgetError) as error:
                self.findings.skipped.append(Skipped(url, str(error)))
                if isinstance(error, BudgetError):
                    self.findings.cut_short = str(error)
        self._reading, self._late = {}, {url: readings[url] for url in late if url in readings}

    def _keep(self, page: _Page) -> None:
        document = page.document
        # Two addresses may redirect to one page.
        if all(canonical_url(document.url) != canonical_url(url) for url in self.findings.pages):
            self.findings.pages[document.url] = document
            self.findings.passages += page.passages
            self.findings.skipped += [Skipped(document.url, note, was_read=True) for note in document.notes]

    def _wait(self, patient: bool) -> None:
        began, pending = time.monotonic(), set(self._reading.values())
        best = {self._reading.get(urls[0]) for urls in self.findings.hits.values() if urls}
        while pending:
            may_leave = not patient and len(pending) <= len(self._reading) / 2
            grace = GRACE_SECONDS * (_GRACE_FOR_THE_BEST if pending & best else 1)
            arrived, pending = wait(pending, max(grace, time.monotonic() - began), FIRST_COMPLETED)
            if not arrived and may_leave and self._is_enough():
                break

    def _is_enough(self) -> bool:
        """Whether a passage that is here has most of the words of a query."""
        pages = [each.result() for each in self._reading.values() if each.done() and not each.exception()]
        passages = [*self.findings.passages, *(passage for page in pages for passage in page.passages)]
        for query in self.findings.hits:
            wanted = set(terms(query))
            for passage in rank_passages(query, passages)[:3]:
                if len(wanted.intersection(terms(f"{passage.title}\n{passage.text}"))) >= 0.7 * len(wanted):
                    return True
        return False

    def _read_page(self, url: str, scope: SearchScope, queries: str) -> _Page:
        """A huge page is narrowed to what may fit `queries`. One that the user named has none, and stays whole."""
        require_site(scope, url)
        document = self._steps.read(url, scope)
        if not allows_date(scope, document.published):
            raise ToolError(tr("It is dated {date}, before {since}.", date=document.published, since=scope.since))
        passages = shortlist(queries, split_passages(document)) if queries else split_passages(document)
        if not passages:
            raise ToolError(tr("The page has no text."))
        prepare_passages(passages)
        return _Page(document, passages)


def _best_first(query: str, hits: list[Hit]) -> list[Hit]:
    """The engine's order, corrected by how well title and snippet fit."""
    scores = score_passages(query, [Passage(hit.url, "", f"{hit.title}\n{hit.snippet}") for hit in hits])
    best = max(scores, default=0) or 1
    return [hits[n] for n in sorted(range(len(hits)), key=lambda n: -(scores[n] / best + 2 / (n + 4)))]
