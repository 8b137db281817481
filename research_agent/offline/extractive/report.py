"""From a request to a report made of the sources' own sentences."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from research_agent.errors import BudgetError
from research_agent.offline.extractive import briefing, excerpts
from research_agent.offline.extractive.relevance import labelled, main_content, select_passages
from research_agent.offline.extractive.subject import with_subject
from research_agent.offline.extractive.topic import Topic, topic_of
from research_agent.reports.assemble import Manuscript, assemble, numbered
from research_agent.reports.gather import Findings, Gatherer
from research_agent.reports.outline import Outline, Section, read_outline
from research_agent.reports.plan import new_queries
from research_agent.reports.report import Block, Report
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import ReportSteps
from research_agent.text.plain import language_of, printable
from research_agent.text.report_words import WORDING
from research_agent.types import Passage

_EXCERPTS = {"quick": 10, "standard": 20, "deep": 40}
_FIRST_PAGES = 10
_PAGES_PER_QUERY = 3
_PLENTY = 6


def write_report(request: ReportRequest, steps: ReportSteps) -> Report:
    question = printable(request.question).strip()
    topic, outline = topic_of(question), read_outline(request.outline)
    gatherer = Gatherer(steps, request.scope)
    findings = gatherer.findings
    queries = new_queries(
        [*(request.queries or ()), *(f"{question} {s.heading}" for s in outline.sections)], [question]
    )
    try:
        if request.urls:
            gatherer.read_named(request.urls)
        elif question:
            _search(topic, queries, gatherer, further=request.depth == "deep")
    except BudgetError as error:
        findings.cut_short = str(error)
        gatherer.collect()
    findings.skipped[:0] = steps.unreadable_documents()

    passages = _select(with_subject(topic, findings.passages), queries, findings)
    if request.urls or not topic.keywords:
        topic = topic if passages else replace(topic, pointed=False)
        passages = list(dict.fromkeys([*passages, *main_content(findings.passages)]))
    sample = request.task or question or " ".join(passage.text for passage in passages[:5])
    manuscript = Manuscript(
        request.language or language_of(sample or "調査"), numbered([*passages, *findings.passages])
    )
    if outline.sections:
        _fill_outline(manuscript, outline, topic, findings, request)
    elif passages:
        _fill(manuscript, topic, passages, request)
    if not manuscript.body and not findings.cut_short and _are_foreign(findings, steps, sample):
        manuscript.notices.append(WORDING[manuscript.language].untranslated)
    if request.plan_only and manuscript.body:
        headings = (block.text for block in manuscript.body if block.kind == "heading" and block.level == 2)
        return Outline("", tuple(map(Section, headings))).as_report(question, manuscript.language, steps.today())
    return assemble(question, manuscript, findings, request.scope, steps.today())


def _search(topic: Topic, queries: list[str], gatherer: Gatherer, *, further: bool) -> None:
    """The question, and then its subject with those of its words, or their kin, that nothing found has."""
    gatherer.pursue({topic.question: _FIRST_PAGES} | dict.fromkeys(queries, _PAGES_PER_QUERY))
    if topic.related:
        gatherer.look_up([" ".join([*(name.word for name in topic.names), topic.related])])
    if not topic.keywords:
        gatherer.look_up([""])
    gatherer.collect()
    if further and not topic.pointed and not gatherer.findings.cut_short:
        subject = " ".join(keyword.word for keyword in topic.names or topic.keywords[:1])
        text = "\n".join(passage.text for passage in _select(topic, queries, gatherer.findings))
        words = [word for keyword in topic.aspects for word in (keyword.word, *keyword.related)]
        unanswered = (f"{subject} {word}" for word in words if word not in text and word != subject)
        more = new_queries(unanswered, [topic.question, *queries])
        gatherer.pursue(dict.fromkeys(more, _PAGES_PER_QUERY))
        gatherer.collect()


def _select(topic: Topic, queries: Sequence[str], findings: Findings) -> list[Passage]:
    return select_passages(topic, findings.passages, queries, findings.pages) if topic.keywords else []


def _fill(manuscript: Manuscript, topic: Topic, passages: Sequence[Passage], request: ReportRequest) -> None:
    words, numbers = WORDING[manuscript.language], manuscript.numbers
    answers, others = excerpts.answering_excerpts(topic, passages) if topic.pointed else ([], [])
    if answers:
        others = _within(request.length, [*answers, *others])[len(answers) :]
        manuscript.body = briefing.answer_blocks(topic, answers, numbers, words.answer)
        manuscript.body += briefing.answer_blocks(topic, others, numbers, words.related)
    else:
        others = _within(request.length, excerpts.survey_excerpts(topic, passages, _EXCERPTS[request.depth]))
        manuscript.body = briefing.survey_blocks(topic, others, numbers, words.related)
    manuscript.evidence = [excerpt.passage for excerpt in [*answers, *others]]
    manuscript.notices = [words.figures_differ] if len(answers) > 1 else []
    if manuscript.body and (missing := _unmentioned(topic, passages, plenty=len(manuscript.evidence) >= _PLENTY)):
        manuscript.notices.append(words.not_mentioned.format(words=", ".join(missing)))


def _fill_outline(
    manuscript: Manuscript, outline: Outline, topic: Topic, findings: Findings, request: ReportRequest
) -> None:
    """Each heading is a question of its own, about the names in the report's."""
    count, empty = len(outline.sections), []
    said: set[str] = set()
    for section in outline.sections:
        own = replace(topic_of(" ".join([*(name.word for name in topic.names), section.heading])), pointed=False)
        found = excerpts.survey_excerpts(own, _select(own, (), findings), max(_EXCERPTS[request.depth] // count, 3))
        found = [
            e
            for e in found
            if e.key not in said and any(k.is_touched_in(e.in_context) for k in own.aspects or own.keywords)
        ]
        found = _within(request.length and request.length // count, found)
        said.update(excerpt.key for excerpt in found)
        manuscript.body += (
            [Block("heading", section.heading), *briefing.items(found, manuscript.numbers)] if found else []
        )
        manuscript.evidence += [excerpt.passage for excerpt in found]
        empty += [] if found else [section.heading]
    manuscript.title = outline.title
    if manuscript.body and empty:
        manuscript.notices.append(WORDING[manuscript.language].empty_sections.format(headings=" / ".join(empty)))


def _within(length: int | None, ranked: Sequence[excerpts.Excerpt]) -> list[excerpts.Excerpt]:
    """The best, and as many more as `length` allows."""
    sizes = accumulate(len(excerpt.text) for excerpt in ranked)
    return [
        excerpt
        for n, (excerpt, size) in enumerate(zip(ranked, sizes, strict=True))
        if not n or size <= (length or size)
    ]


def _are_foreign(findings: Findings, steps: ReportSteps, question: str) -> bool:
    sample = findings.passages
    if not sample and steps.has_documents:
        with contextlib.suppress(BudgetError):
            sample = steps.local_passages("", _PLENTY)
    return bool(sample) and language_of(" ".join(p.text for p in sample[:_PLENTY])) != language_of(question)


def _unmentioned(topic: Topic, passages: Sequence[Passage], *, plenty: bool) -> list[str]:
    """What was asked about and is nowhere. A pointed question is often answered in other words, but not other names."""
    texts = [labelled(passage) for passage in passages]
    if language_of("".join(texts[:5])) != language_of(topic.question):
        return []
    return [
        topic.phrase(keyword)
        for keyword in (topic.names if topic.pointed or len(topic.keywords) > 4 else topic.keywords)
        if not any(map(keyword.is_touched_in if plenty else keyword.is_in, texts))
    ]
