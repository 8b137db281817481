"""Give each sentence of a report its verdict."""

import functools
import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from research_agent.citations.alignment import promise
from research_agent.citations.assess import Finding, Statement, assess, copied
from research_agent.citations.claims import Cited
from research_agent.citations.conflicts import Conflict
from research_agent.citations.judge import Doubt, Judge, settle
from research_agent.citations.page import Page, Unit
from research_agent.types import Claim, Document

JUDGE_CHARS = 6000
# A sentence that its own sources do not support is tried against this many of the others.
_RECITE_PAGES, _RECITE_PROMISE = 2, 0.4
# A sentence's own choice of source is no evidence for another source, so more of it must be found there.
_RECITE_COVERAGE = 0.65
_MAX_JOINT_PAGES = 8
# A quote opens with a sentence long enough to search the page for; shorter ones and headings follow it.
_FRAGMENT_CHARS = 12


def check_claims(
    claims: Sequence[Cited],
    documents: Mapping[str, Document],
    *,
    judge: Judge | None = None,
    judge_chars: int = JUDGE_CHARS,
    recite: bool = False,
) -> list[Claim]:
    """One claim for each of `claims`, in order.

    With `recite`, a sentence may be supported by a document that it does not cite. `judge(instructions, material)`
    is called at most once, with at most `judge_chars` characters in all; its errors pass through.
    """
    page_of: Callable[[str], Page] = functools.cache(lambda url: Page(url, documents[url]))
    results: list[Claim] = []
    doubts: dict[int, Doubt] = {}
    for cited in claims:
        statement = Statement(cited.text, cited.heading)
        pages = [page_of(url) for url in dict.fromkeys(cited.urls) if url in documents]
        finding = _best(statement, pages) if pages else None
        if recite and (not finding or finding.conflict):
            finding = _elsewhere(statement, [page_of(url) for url in documents if url not in cited.urls]) or finding
        if finding and finding.conflict and finding.leads:
            doubts[len(results)] = Doubt(statement, pages, finding.leads)
        results.append(_claim(cited, statement, finding, pages))
    if judge and doubts:
        for index, units in settle(doubts, judge, judge_chars).items():
            results[index] = _supported(claims[index].text, units)
    return [
        replace(claim, urls=tuple(dict.fromkeys([claim.url, *cited.urls])))
        if claim.url in cited.urls and claim.url
        else claim
        for cited, claim in zip(claims, results, strict=True)
    ]


def _best(statement: Statement, pages: list[Page]) -> Finding:
    for page in pages:
        if finding := copied(statement, page):
            return finding
    findings = [assess(statement, [page]) for page in pages]
    if len(pages) > 1 and all(finding.conflict or finding.coverage < 0.8 for finding in findings):
        ranked = sorted(zip(findings, pages, strict=True), key=lambda pair: -pair[0].coverage)
        findings.append(assess(statement, [page for _, page in ranked[:_MAX_JOINT_PAGES]]))
    return max(findings, key=lambda finding: (not finding.conflict, finding.coverage))


def _elsewhere(statement: Statement, pages: list[Page]) -> Finding | None:
    for page in pages:
        if finding := copied(statement, page):
            return finding
    promises = {page: promise(statement.terms, page) for page in pages}
    for page in heapq.nlargest(_RECITE_PAGES, pages, key=promises.__getitem__):
        if promises[page] < _RECITE_PROMISE:
            break
        finding = assess(statement, [page])
        if not finding.conflict and finding.coverage >= _RECITE_COVERAGE:
            return finding
    return None


def _claim(cited: Cited, statement: Statement, finding: Finding | None, pages: list[Page]) -> Claim:
    language = statement.language
    if finding and not finding.conflict:
        return _supported(cited.text, finding.units)
    if finding and finding.conflict:
        said_otherwise = finding.conflict.source or finding.conflict.kind == "negation"
        if not cited.borrowed or (said_otherwise and finding.coverage >= 0.5):
            url = finding.units[0].url if finding.units else pages[0].url
            return Claim(cited.text, "unsupported", url, reason=finding.conflict.reason(language))
    elif cited.dangling:
        marks = "".join(f"[{n}]" for n in cited.dangling)
        return Claim(cited.text, "unsupported", reason=Conflict("dangling", marks).reason(language))
    elif cited.urls:
        return Claim(cited.text, "unreadable", cited.urls[0], reason=Conflict("unreadable").reason(language))
    return Claim(cited.text, "uncited", reason=Conflict("uncited").reason(language))


def _supported(text: str, units: list[Unit]) -> Claim:
    url = units[0].url
    in_order = sorted(units, key=lambda unit: (unit.url != url, unit.url, len(unit.text) < _FRAGMENT_CHARS, unit.index))
    return Claim(text, "supported", url, " … ".join(unit.text for unit in in_order))
