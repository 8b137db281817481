"""The search for a model's evidence: the question, the plan, and whatever the model asks for after reading."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import filterfalse

from research_agent.errors import BudgetError
from research_agent.i18n import tr
from research_agent.reports import instructions
from research_agent.reports.gather import Findings, Gatherer
from research_agent.reports.leads import leads
from research_agent.reports.plan import Plan, make_plan, new_queries
from research_agent.reports.querying import TableQueries, is_sql
from research_agent.reports.request import ReportRequest
from research_agent.reports.select import best_passages, close_matches, in_turns
from research_agent.reports.steps import ReportSteps
from research_agent.text.plain import language_of
from research_agent.threads import background
from research_agent.types import Language, Passage, SearchScope

# Characters of sources in one prompt, however many pages were read.
QUICK_CHARS = 7400
POINTED_CHARS = 11_000
BROAD_CHARS = 20_500
_FIRST_PAGES = 8
_PAGES_PER_QUERY = 4
_PAGES_PER_FOLLOW_UP = 16
_MOST_PAGES_TO_FILL = 16
# The model asked for these knowing what was missing.
_FOLLOW_UP_WEIGHT = 1.5
_LEAD_WEIGHT = 0.5
_SHARE_FOR_TABLES = 7


class Inquiry:
    """`request` gains the length and scope that the planner reads in its words. A spent budget raises nothing here."""

    def __init__(self, request: ReportRequest, steps: ReportSteps) -> None:
        self.request, self.steps = request, steps
        self.asked: list[str] = []
        self._gatherer = Gatherer(steps, request.scope)
        self._tables = TableQueries(steps)
        self._weights: dict[str, float] = {}
        self._useless: set[Passage] = set()
        self._kept: list[Passage] = []
        self._pointed = False

    @property
    def findings(self) -> Findings:
        return self._gatherer.findings

    @property
    def language(self) -> Language:
        """The flag's, or else the one that the user wrote in. A bare address leaves it to the page."""
        request = self.request
        sample = " ".join(passage.text for passage in self.findings.passages[:5]) or "調査"
        return request.language or language_of(request.task or request.question or sample)

    @property
    def evidence_chars(self) -> int:
        if self.request.depth == "quick":
            return QUICK_CHARS
        is_short = self._pointed or (self.request.length or BROAD_CHARS) <= 600
        return POINTED_CHARS if is_short else BROAD_CHARS

    def begin(self) -> None:
        try:
            if self.request.urls:
                self._weights = dict.fromkeys([self.request.question, *(self.request.queries or ())], 1.0)
                self._gatherer.read_named(self.request.urls)
            else:
                self._search_and_plan()
        except BudgetError as error:
            self._stop(error)
        if self.steps.has_documents:
            self.findings.skipped[:0] = self.steps.unreadable_documents()

    def follow_up(self, asked: Sequence[str]) -> bool:
        """Make the searches and run the SQL that the model asked for; False if they brought nothing new."""
        known = len(self.findings.passages)
        statements = self._tables.untried(asked)
        queries = [] if self.request.urls else new_queries(filterfalse(is_sql, asked), self.asked)
        pages = 0 if self._pointed else _PAGES_PER_FOLLOW_UP // (len(queries) or 1)
        try:
            for sql in statements:
                self._tables.run(sql, self.findings)
            self._pursue(queries, _FOLLOW_UP_WEIGHT, max(pages, _PAGES_PER_QUERY))
            self._gatherer.collect()
        except BudgetError as error:
            self._stop(error)
        return bool(statements) or len(self.findings.passages) > known

    def gather_for_sections(self, queries: Sequence[str]) -> None:
        """Search for these without letting them count in the ranking for the whole question."""
        try:
            self._gatherer.pursue({} if self.request.urls else dict.fromkeys(queries, _PAGES_PER_QUERY))
            self._gatherer.collect()
        except BudgetError as error:
            self._stop(error)

    def sift(self, shown: Sequence[Passage], useless: Collection[str]) -> None:
        """The model has read `shown`, and has no use for the sources `useless`. Their room goes to others."""
        self._useless.update(passage for passage in shown if passage.url in useless)
        self._kept = [passage for passage in shown if passage.url not in useless] if useless else []

    def best(self) -> list[Passage]:
        """What the model chose to keep takes turns with the rest, or new hits would push it out."""
        ranked = best_passages(self.findings, self._weights)
        return in_turns([[passage for passage in ranked if passage not in self._useless], self._kept]) or ranked

    def offer(self, best: Sequence[Passage]) -> str:
        """What tells the model that it may ask for more before it writes from `best`."""
        chars = min(self.evidence_chars, self.steps.prompt_chars) // _SHARE_FOR_TABLES
        offers = [self._tables.offer(self.request.question, best, self.findings, chars)]
        if not self.request.urls and self.request.depth != "quick":
            offers.append(instructions.MAY_SEARCH.format(asked="; ".join(query[:80] for query in self.asked)))
            offers.append(instructions.KEEP_PRIVATE if self.steps.has_documents and self.steps.has_web else "")
        return "\n".join(filter(None, offers))

    def close(self) -> None:
        self._tables.close()

    def _search_and_plan(self) -> None:
        """The question is searched and read while the model plans."""
        request, gatherer = self.request, self._gatherer
        plans = request.queries is None and request.depth != "quick"
        planning = background(make_plan, "plan", request.question, self.steps) if plans else None
        self._pursue([request.question], 1, _FIRST_PAGES, new_queries(request.queries or (), [request.question]))
        if planning:
            self._adopt(planning.result())
        gatherer.collect()
        if plans and not self.findings.passages and not self.findings.cut_short:
            self.follow_up(make_plan("plan-again", request.question, self.steps, self.asked).queries)
        if self.steps.has_documents and request.depth != "quick":
            found = leads(request.question, self.best())
            gatherer.look_up(found)
            self._weights |= dict.fromkeys(found, _LEAD_WEIGHT)
        gatherer.look_up([""])  # for a request that names no topic, and for a small folder that fits whole
        self._fill()

    def _adopt(self, plan: Plan) -> None:
        """Flags outrank what the model reads in the request."""
        given, stated = self.request.scope, plan.scope
        excluded = tuple(dict.fromkeys([*given.excluded_sites, *stated.excluded_sites]))
        scope = SearchScope(given.sites or stated.sites, excluded, given.since or stated.since)
        self.request = replace(self.request, length=self.request.length or plan.length, scope=scope)
        self._pointed = plan.pointed
        queries = new_queries(plan.queries, self.asked)
        if scope == given:
            self._pursue(queries, 1, _PAGES_PER_QUERY)
        else:
            limits = [*scope.sites, *(f"-{site}" for site in excluded), f"{scope.since}…" if scope.since else ""]
            self.steps.note(tr("Keeping to the sources that were asked for: {limits}", limits=" ".join(limits).strip()))
            self._gatherer.narrow(scope)
            self.asked = []
            self._pursue([self.request.question], 1, _FIRST_PAGES, queries)

    def _pursue(self, queries: Sequence[str], weight: float, pages_each: int, lesser: Sequence[str] = ()) -> None:
        self.asked += [*queries, *lesser]
        self._weights |= dict.fromkeys([*queries, *lesser], weight)
        self._gatherer.pursue(dict.fromkeys(queries, pages_each) | dict.fromkeys(lesser, _PAGES_PER_QUERY))

    def _fill(self) -> None:
        """Where the pages had little on a broad question, read further hits."""
        pages = len(self.findings.pages)
        if pages and self.evidence_chars == BROAD_CHARS:
            useful = sum(len(passage.text) for passage in close_matches(self.findings.passages, self.asked)) or 1
            if useful < BROAD_CHARS // 2:
                self._gatherer.read_more(min((BROAD_CHARS - useful) * pages // useful, _MOST_PAGES_TO_FILL))

    def _stop(self, error: BudgetError) -> None:
        self.findings.cut_short = str(error)
        self._gatherer.collect()
