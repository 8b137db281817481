"""From chosen passages to a report, by the model where there is one and from excerpts otherwise."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from research_agent.errors import BudgetError
from research_agent.reports import briefing, excerpts
from research_agent.reports.figures import figures_differ
from research_agent.reports.gather import Findings
from research_agent.reports.report import Block, Report, sentences_of, without_empty_sections
from research_agent.reports.select import labelled, select_passages
from research_agent.reports.steps import ReportSteps
from research_agent.reports.topic import Topic, topic_of
from research_agent.reports.write import Writer
from research_agent.text.plain import language_of
from research_agent.text.report_words import WORDING
from research_agent.threads import background
from research_agent.types import Evidence, Language, Passage, Source

MAX_SECTIONS = 6
_SECTION_PASSAGES = 10
_PLENTY = 6


@dataclass(frozen=True)
class Job:
    """`passages` are best first. `sections` are sub-questions that are each written on their own."""

    topic: Topic
    language: Language
    passages: list[Passage]
    findings: Findings
    sections: Sequence[str]
    prompt_chars: int
    judged: bool
    excerpts: int


@dataclass
class _Text:
    body: list[Block] = field(default_factory=list)
    evidence: list[Passage] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __iadd__(self, more: "_Text") -> "_Text":
        self.body += more.body
        self.evidence += more.evidence
        self.notices += more.notices
        return self


def compose(job: Job, steps: ReportSteps) -> Report:
    words, findings = WORDING[job.language], job.findings
    sections = _sections(job) if steps.has_model and job.passages else {}
    # Numbered by their best passage, so that the cited ones come first.
    chosen = [*job.passages, *(passage for own in sections.values() for passage in own)]
    titles = {p.url: p.title for p in chosen} | {url: page.title for url, page in findings.pages.items()}
    numbers = {url: n for n, url in enumerate(titles, 1)}

    text = _Text()
    if job.passages and steps.has_model and not findings.cut_short:
        text = _by_model(job, sections, Writer(steps, findings, numbers, job.language, job.judged))
    if job.passages and not any(each.claim.verdict == "supported" for each in sentences_of(text.body)):
        if steps.has_model and not findings.cut_short:
            text.notices.append(words.draft_unusable)
        text += _from_excerpts(job, numbers)
    elif job.passages:
        text += _other_figures(job, text.body, numbers)

    claims = [sentence.claim for sentence in sentences_of(text.body)]
    if not claims:
        text = _Text(notices=[] if findings.cut_short else [words.no_evidence])
        if text.notices and not steps.has_model and _are_foreign(job, steps):
            text.notices.append(words.untranslated)
    if findings.cut_short:
        text.notices.insert(0, words.cut_short.format(reason=findings.cut_short.rstrip(".")))
    evidence = {(p.url, p.position): Evidence(numbers[p.url], p.text) for p in text.evidence}
    return Report(
        question=job.topic.question,
        status="done" if claims and not findings.cut_short else "partial",
        language=job.language,
        date=steps.today(),
        body=text.body,
        sources=[Source(numbers[url], url, title or url) for url, title in titles.items()],
        evidence=list(evidence.values()),
        claims=claims,
        skipped=findings.skipped,
        notices=text.notices,
    )


def _are_foreign(job: Job, steps: ReportSteps) -> bool:
    sample = job.findings.passages
    if not sample and steps.has_documents:
        with contextlib.suppress(BudgetError):
            sample = steps.local_passages("", _PLENTY)
    return bool(sample) and language_of(" ".join(passage.text for passage in sample[:_PLENTY])) != job.language


def _sections(job: Job) -> dict[str, list[Passage]]:
    """Each sub-question with passages of its own; one that has none gets no section."""
    sections: dict[str, list[Passage]] = {}
    unused = list(job.findings.passages)
    for question in job.sections:
        topic = topic_of(question)
        passages = select_passages(topic, unused, found_by_search=job.findings.pages)
        if passages and len(sections) < MAX_SECTIONS:
            sections[question] = passages[:_SECTION_PASSAGES]
            taken = [passage for passage in passages[:3] if topic.coverage(labelled(passage)) == 1]
            unused = [passage for passage in unused if passage not in taken]
    return sections


def _by_model(job: Job, sections: Mapping[str, list[Passage]], writer: Writer) -> _Text:
    """The answer to the question itself, then each section; all are written side by side."""
    topic = job.topic if job.topic.question else replace(job.topic, question=WORDING[job.language].summarise)
    writer.steps.note(f"Writing from {len({passage.url for passage in job.passages})} source(s)")
    drafts = {"": background(writer.write, "write", topic, job.passages, job.prompt_chars, live=not sections)}
    for n, (question, passages) in enumerate(sections.items(), 1):
        drafts[question] = background(
            writer.write, f"section-{n}", topic_of(question), passages, job.prompt_chars, live=False
        )
    text, said = _Text(), set[str]()
    for heading, draft in drafts.items():
        try:
            body, shown = draft.result()
        except BudgetError as error:
            job.findings.cut_short = str(error)
            continue
        body = _unsaid(body, said)
        if heading:
            body = [Block("heading", heading), *(replace(block, level=3) for block in body)]
        text += _Text(without_empty_sections(body), shown)
    return text


def _unsaid(body: Sequence[Block], said: set[str]) -> list[Block]:
    """Without sentences that came before: sections overlap, and small models loop."""
    kept = []
    for block in body:
        fresh = {each.claim.text: each for each in block.sentences if each.claim.text not in said}
        said.update(fresh)
        if fresh or block.kind == "heading":
            kept.append(replace(block, sentences=tuple(fresh.values())))
    return kept


def _from_excerpts(job: Job, numbers: Mapping[str, int]) -> _Text:
    words, topic = WORDING[job.language], job.topic
    answers, others = excerpts.answering_excerpts(topic, job.passages) if topic.pointed else ([], [])
    if answers:
        body = briefing.answer_blocks(topic, answers, numbers, words.answer)
        body += briefing.answer_blocks(topic, others, numbers, words.related)
    else:
        others = excerpts.survey_excerpts(topic, job.passages, job.excerpts)
        body = briefing.survey_blocks(others, numbers, words.excerpts)
        if len(numbers) == 1 and body and topic.question in ("", body[0].text):  # it is the report's title already
            body = [replace(block, level=2) for block in body[1:]]
    used = [excerpt.passage for excerpt in [*answers, *others]]
    notices = [words.figures_differ] if len(answers) > 1 else []
    if missing := _unmentioned(topic, job.passages, plenty=len(used) >= _PLENTY):
        notices.append(words.not_mentioned.format(words=", ".join(missing)))
    return _Text(body, used, notices)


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


def _other_figures(job: Job, body: Sequence[Block], numbers: Mapping[str, int]) -> _Text:
    """The figures that a model left out where its sources disagree."""
    answers, _ = excerpts.answering_excerpts(job.topic, job.passages) if job.topic.wants_figure else ([], [])
    quotes = [each.claim.quote or "" for each in sentences_of(body) if each.claim.verdict == "supported"]
    left_out = [
        answer
        for answer in answers
        if not any(answer.key in quote for quote in quotes) and any(figures_differ(answer.key, q) for q in quotes)
    ]
    if len(answers) < 2 or not left_out:
        return _Text()
    words = WORDING[job.language]
    blocks = briefing.answer_blocks(job.topic, left_out, numbers, words.other_figures)
    return _Text(blocks, [answer.passage for answer in left_out], [words.figures_differ])
