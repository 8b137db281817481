"""From a question to a cited report: plan, gather, select, write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from research_agent.errors import BudgetError
from research_agent.reports import compose
from research_agent.reports.gather import Findings, Gatherer
from research_agent.reports.plan import MAX_QUERY_CHARS, follow_up_queries, new_queries, plan_queries
from research_agent.reports.report import Report
from research_agent.reports.request import ReportRequest
from research_agent.reports.select import main_content, select_passages
from research_agent.reports.steps import ReportSteps
from research_agent.reports.topic import Topic, topic_of
from research_agent.text.plain import language_of, printable
from research_agent.threads import background
from research_agent.types import Depth, Language, Passage, Skipped

# For the plan, the writer and the judge together; in a deep report, for each section.
PROMPT_CHARS = 8500
MAX_NAMED_PAGES = 30
_PAGES_PER_QUERY = 3
_FOLLOW_UPS = 3


@dataclass(frozen=True)
class _Effort:
    queries: int
    first_pages: int
    more_pages: int
    rounds: int
    excerpts: int


_EFFORT: dict[Depth, _Effort] = {
    "quick": _Effort(queries=0, first_pages=8, more_pages=4, rounds=0, excerpts=10),
    "standard": _Effort(queries=3, first_pages=8, more_pages=4, rounds=0, excerpts=20),
    "deep": _Effort(queries=4, first_pages=10, more_pages=8, rounds=2, excerpts=40),
}
_MOST_GIVEN_QUERIES = 5


def write_report(request: ReportRequest, steps: ReportSteps) -> Report:
    language = request.language or (language_of(request.task) if request.task else None)
    return research(
        request.question, steps, depth=request.depth, queries=request.queries, urls=request.urls, language=language
    )


def research(
    question: str,
    steps: ReportSteps,
    *,
    depth: Depth = "standard",
    queries: Sequence[str] | None = None,
    urls: Sequence[str] = (),
    language: Language | None = None,
) -> Report:
    """A report on `question`. With `queries` no plan is asked for; with `urls` only those pages are read."""
    question = printable(question).strip()
    topic, effort = topic_of(question), _EFFORT[depth]
    gatherer = Gatherer(topic, steps)
    findings = gatherer.findings
    planned, spent = new_queries(queries or (), [question])[:_MOST_GIVEN_QUERIES], 0
    try:
        if urls:
            _read_named(urls, gatherer, steps)
        elif question:
            spent = _first_round(topic, planned, gatherer, steps, effort, plan=queries is None)
            _further_rounds(topic, planned, gatherer, steps, effort)
    except BudgetError as error:
        findings.cut_short = str(error)
        gatherer.collect()

    passages = _select(topic, planned, findings, steps) if topic.keywords else []
    if urls or not topic.keywords:
        topic = topic if passages else replace(topic, pointed=False)
        passages = list(dict.fromkeys([*passages, *main_content(findings.passages)]))
    sample = question or " ".join(passage.text for passage in passages[:5]) or "調査"
    job = compose.Job(
        topic=topic,
        language=language or language_of(sample),
        passages=passages,
        findings=findings,
        sections=planned if depth == "deep" and not urls else [],
        prompt_chars=PROMPT_CHARS - (0 if depth == "deep" else spent + 1),
        judged=depth != "quick",
        excerpts=effort.excerpts,
    )
    return replace(compose.compose(job, steps), question=question)


def _read_named(urls: Sequence[str], gatherer: Gatherer, steps: ReportSteps) -> None:
    steps.note(f"Reading {min(len(urls), MAX_NAMED_PAGES)} page(s)")
    gatherer.read(urls[:MAX_NAMED_PAGES], MAX_NAMED_PAGES)
    gatherer.collect(patient=True)
    reason = f"A report reads at most {MAX_NAMED_PAGES} named pages."
    gatherer.findings.skipped += [Skipped(url, reason) for url in urls[MAX_NAMED_PAGES:]]


def _first_round(
    topic: Topic, planned: list[str], gatherer: Gatherer, steps: ReportSteps, effort: _Effort, *, plan: bool
) -> int:
    """Search and read while the model plans. Adds its queries to `planned`; returns the prompt characters spent."""
    planning = None
    if plan and effort.queries and steps.has_model and (topic.keywords or steps.has_web):
        planning = background(plan_queries, topic.question, steps, effort.queries, as_headings=effort.rounds > 0)
    if steps.has_documents:
        gatherer.findings.skipped += steps.unreadable_documents()
        widened = [" ".join([*(name.word for name in topic.names), topic.related])] if topic.related else []
        gatherer.look_up([topic.question, *widened, *planned] if topic.keywords else [""])
    if steps.has_web:
        pages_each = [effort.first_pages, *[_PAGES_PER_QUERY] * len(planned)]
        first = topic.question[: 2 * MAX_QUERY_CHARS]
        gatherer.search([first, *planned], pages_each, effort.first_pages + effort.more_pages)
    spent = 0
    if planning:
        queries, spent = planning.result()
        planned += queries
        _pursue(queries, gatherer, steps, effort)
    gatherer.collect()
    return spent


def _further_rounds(topic: Topic, planned: list[str], gatherer: Gatherer, steps: ReportSteps, effort: _Effort) -> None:
    """Go after what is still unanswered, until nothing is or nothing new turns up."""
    findings = gatherer.findings
    for number in range(1, effort.rounds + 1):
        if findings.cut_short:
            return
        found, asked = _select(topic, planned, findings, steps), [topic.question, *planned]
        if steps.has_model:
            queries = follow_up_queries(f"follow-up-{number}", topic.question, asked, found, steps, _FOLLOW_UPS)
        else:
            queries = new_queries(_unanswered(topic, found), asked)[:_FOLLOW_UPS]
        known = len(findings.passages)
        planned += queries
        _pursue(queries, gatherer, steps, effort)
        gatherer.collect()
        if len(findings.passages) == known:
            return


def _unanswered(topic: Topic, found: Sequence[Passage]) -> list[str]:
    """Without a model: the subject with each of the question's words, or their kin, that nothing found has."""
    subject = " ".join(keyword.word for keyword in topic.names or topic.keywords[:1])
    text = "\n".join(passage.text for passage in found)
    words = [word for keyword in topic.aspects for word in (keyword.word, *keyword.related)]
    return [f"{subject} {word}" for word in words if word not in text and word != subject]


def _pursue(queries: Sequence[str], gatherer: Gatherer, steps: ReportSteps, effort: _Effort) -> None:
    if steps.has_documents:
        gatherer.look_up(queries)
    if steps.has_web:
        gatherer.search(queries, [_PAGES_PER_QUERY] * len(queries), effort.more_pages)


def _select(topic: Topic, planned: Sequence[str], findings: Findings, steps: ReportSteps) -> list[Passage]:
    return select_passages(
        topic, findings.passages, queries=planned, found_by_search=findings.pages, for_model=steps.has_model
    )
