"""From a written body to a report: its sources numbered without gaps, its status, and what the reader must know."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from research_agent.reports.gather import Findings
from research_agent.reports.report import Block, Report, Sentence, sentences_of
from research_agent.text.report_words import WORDING
from research_agent.types import Document, Evidence, Language, Passage, SearchScope, Source


@dataclass
class Manuscript:
    """A body that cites by `numbers`. `evidence` is best first, and one that is not `whole` makes a partial report."""

    language: Language
    numbers: Mapping[str, int] = field(default_factory=dict)
    title: str = ""
    body: list[Block] = field(default_factory=list)
    evidence: list[Passage] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    whole: bool = True


def numbered(passages: Iterable[Passage]) -> dict[str, int]:
    """A number for each source, in the order of its first passage."""
    return {url: n for n, url in enumerate(dict.fromkeys(passage.url for passage in passages), 1)}


def assemble(question: str, manuscript: Manuscript, findings: Findings, scope: SearchScope, today: str) -> Report:
    words, sentences = WORDING[manuscript.language], sentences_of(manuscript.body)
    urls = {n: url for url, n in manuscript.numbers.items()}
    cited = list(dict.fromkeys(urls[n] for sentence in sentences for n in sentence.sources))
    read: dict[str, Source] = {}
    known: list[Document | Passage] = [*findings.pages.values(), *manuscript.evidence, *findings.passages]
    for each in known:
        read.setdefault(each.url, Source(0, each.url, each.title or each.url, each.published))
    listed = dict.fromkeys([*cited, *(passage.url for passage in manuscript.evidence), *findings.pages])
    final = {url: n for n, url in enumerate(listed, 1)}

    answered = any(sentence.claim.verdict == "supported" for sentence in sentences)
    notices = list(manuscript.notices)
    if findings.cut_short:
        notices.insert(0, words.cut_short.format(reason=findings.cut_short.rstrip(".")))
    elif not sentences:
        notices.insert(0, words.no_evidence)
    evidence = {(p.url, p.position): Evidence(final[p.url], p.text) for p in manuscript.evidence if answered}
    return Report(
        question=question,
        status="done" if answered and manuscript.whole and not findings.cut_short else "partial",
        language=manuscript.language,
        date=today,
        body=_renumbered(manuscript.body, {n: final[url] for n, url in urls.items() if url in final}),
        sources=[replace(read[url], n=n) for url, n in final.items()],
        evidence=list(evidence.values()),
        claims=[sentence.claim for sentence in sentences],
        skipped=findings.skipped,
        notices=notices,
        title=manuscript.title,
        scope=scope,
    )


def _renumbered(body: Sequence[Block], new: Mapping[int, int]) -> list[Block]:
    def moved(sentence: Sentence) -> Sentence:
        return replace(sentence, sources=tuple(new[n] for n in sentence.sources))

    return [
        replace(
            block,
            sentences=tuple(map(moved, block.sentences)),
            rows=tuple(
                tuple(replace(cell, sentence=cell.sentence and moved(cell.sentence)) for cell in row)
                for row in block.rows
            ),
        )
        for block in body
    ]
