"""Searching and reading side by side."""

import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import prepare_passages, score_passages
from research_agent.errors import BudgetError, ToolError
from research_agent.reports.steps import ReportSteps
from research_agent.reports.topic import Topic
from research_agent.text.urls import canonical_url
from research_agent.threads import background
from research_agent.types import Document, Hit, Passage, Skipped

# Once the rest is enough, a page gets this long after the last arrival, or as long as the others took if that is more.
GRACE_SECONDS = 2.5
LOCAL_PASSAGES = 60
_LATE = "Too slow; the other pages were enough."


@dataclass
class Findings:
    """All that was read. `cut_short` is the message of the limit that ended the work, if one did."""

    pages: dict[str, Document] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    cut_short: str = ""


@dataclass(frozen=True)
class _Page:
    document: Document
    passages: list[Passage]


class Gatherer:
    """Starts reads as soon as hits are known. What is read depends on the order of the queries, never on timing."""

    def __init__(self, topic: Topic, steps: ReportSteps) -> None:
        self.findings = Findings()
        self._topic, self._steps = topic, steps
        self._seen: set[str] = set()
        self._reading: dict[str, Future[_Page]] = {}
        self._spare: list[str] = []
        self._failed_searches: list[ToolError] = []
        self._searches = self._rounds = 0

    def look_up(self, queries: Sequence[str]) -> None:
        """Take the best passages of the user's documents."""
        known = set(self.findings.passages)
        for query in queries:
            fresh = [passage for passage in self._steps.local_passages(query, LOCAL_PASSAGES) if passage not in known]
            known.update(fresh)
            self.findings.passages += fresh

    def search(self, queries: Sequence[str], pages_each: Sequence[int], pages: int) -> None:
        """Search side by side, and start on the best hits of each query: at most `pages` new ones in all."""
        searches = [background(self._steps.search, query) for query in queries]
        for query, search, wanted in zip(queries, searches, pages_each, strict=True):
            self._searches += 1
            try:
                urls = [hit.url for hit in _best_first(query, search.result())]
            except ToolError as error:
                self._failed_searches.append(error)
                self.findings.skipped.append(Skipped(f"search: {query}", str(error)))
                continue
            pages -= self.read(urls[:wanted], pages)
            self._spare += urls[wanted:]

    def read(self, urls: Sequence[str], limit: int) -> int:
        """Start on those of `urls` that are new, and say how many they were."""
        started = 0
        for url in urls:
            if started < limit and (canonical := canonical_url(url)) not in self._seen:
                self._seen.add(canonical)
                self._reading[url] = background(self._read_page, url)
                started += 1
        return started

    def collect(self, *, patient: bool = False) -> None:
        """Wait for the pages, and add them to `findings`. If most failed, further hits take their place."""
        if self._failed_searches and len(self._failed_searches) == self._searches:
            raise self._failed_searches[0]
        started, before = len(self._reading), len(self.findings.pages)
        self._take(patient)
        arrived = len(self.findings.pages) - before
        if arrived < started / 2 and not self.findings.cut_short and self.read(self._spare, started - arrived):
            self._take(patient)

    def _take(self, patient: bool) -> None:
        if not self._reading:
            return
        self._rounds += 1
        try:
            late = self._steps.remember(f"late-pages-{self._rounds}", list[str], lambda: self._wait(patient))
        except BudgetError as error:
            self.findings.cut_short = str(error)
            late = [url for url, reading in self._reading.items() if not reading.done()]
        for url, reading in self._reading.items():
            try:
                if url in late:
                    raise ToolError(self.findings.cut_short or _LATE)
                self._keep(reading.result())
            except (ToolError, BudgetError) as error:
                self.findings.skipped.append(Skipped(url, str(error)))
                if isinstance(error, BudgetError):
                    self.findings.cut_short = str(error)
        self._reading = {}

    def _keep(self, page: _Page) -> None:
        # Two addresses may redirect to one page.
        if all(canonical_url(page.document.url) != canonical_url(url) for url in self.findings.pages):
            self.findings.pages[page.document.url] = page.document
            self.findings.passages += page.passages

    def _wait(self, patient: bool) -> list[str]:
        """The pages that were given up."""
        began, pending = time.monotonic(), set(self._reading.values())
        while pending:
            may_leave = not patient and len(pending) <= len(self._reading) / 2 and self._is_enough()
            grace = max(GRACE_SECONDS, time.monotonic() - began) if may_leave else None
            arrived, pending = wait(pending, grace, FIRST_COMPLETED)
            if not arrived:
                break
        return [url for url, reading in self._reading.items() if reading in pending]

    def _is_enough(self) -> bool:
        pages = [each.result() for each in self._reading.values() if each.done() and not each.exception()]
        passages = [passage for page in pages for passage in page.passages]
        scores = score_passages(self._topic.question, passages)
        best = sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])[:3]
        return any(self._topic.coverage(f"{passage.title}\n{passage.text}") >= 0.75 for _, passage in best)

    def _read_page(self, url: str) -> _Page:
        document = self._steps.read(url)
        passages = split_passages(document)
        if not passages:
            raise ToolError("The page has no text.")
        prepare_passages(passages)
        return _Page(document, passages)


def _best_first(query: str, hits: list[Hit]) -> list[Hit]:
    """The engine's order, corrected by how well title and snippet fit."""
    scores = score_passages(query, [Passage(hit.url, "", f"{hit.title}\n{hit.snippet}") for hit in hits])
    best = max(scores, default=0) or 1
    return [hits[n] for n in sorted(range(len(hits)), key=lambda n: -(scores[n] / best + 2 / (n + 4)))]
