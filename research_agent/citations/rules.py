"""A claim's verdict by its words alone: where there is no model, or the model's word does not count."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import replace

from research_agent.citations.alignment import links_to, promise
from research_agent.citations.assess import Finding, Statement, assess
from research_agent.citations.claims import Cited
from research_agent.citations.conflicts import Conflict
from research_agent.citations.page import Page
from research_agent.citations.terms import terms_of
from research_agent.text.plain import language_of

# A sentence that its own sources do not support is tried against this many of the others.
_RECITE_PAGES, _RECITE_PROMISE = 2, 0.4
# A sentence's own choice of source is no evidence for another source, so more of it must be found there.
_RECITE_COVERAGE = 0.65
_MAX_JOINT_PAGES = 8
_COLUMN_UNIT = re.compile(r"(.*?) ?[(（]([^()（）]{1,12})[)）]")


def match_words(cited: Cited, pages: Sequence[Page], others: Sequence[Page]) -> Finding | None:
    """What the cited `pages` say of it, or else one of the `others` that supports it."""
    finding = None
    for text in _readings(cited):
        statement = Statement(text, cited.heading)
        finding = _best(statement, pages) if pages else None
        if not finding or finding.conflict:
            finding = _elsewhere(statement, others) or finding
        if finding and not (finding.conflict and finding.conflict.kind == "loose"):
            break
    return _with_value(finding, cited.cell[2]) if finding and cited.cell else finding


def _with_value(finding: Finding, value: str) -> Finding:
    """A cell's headings are most of its words and prove nothing, so half of its own must be found too."""
    units = [part for unit in finding.units for part in (unit, *unit.context)]
    terms = terms_of(value)
    missing = [term.text for term in terms if not any(links_to(term, unit) for unit in units)]
    if finding.conflict or len(missing) <= len(terms) / 2:
        return finding
    return replace(finding, conflict=Conflict("name", missing[0]))


def _readings(cited: Cited) -> list[str]:
    """A cell as a sentence. Its column's name is the writer's own word, which the page need not use."""
    if not cited.cell:
        return [cited.text]
    row, column, value = cited.cell
    if (named := _COLUMN_UNIT.fullmatch(column)) and value[-1:].isdigit() and not re.search(r"\d", named[2]):
        column, value = named[1], value + named[2]
    form = "{}の{}は{}" if language_of(cited.text) == "ja" else "{} {} is {}"
    columns = [column.lower()] if re.search(r"\d", column) else [column.lower(), ""]
    return [form.format(row, name, value) for name in columns]


def _best(statement: Statement, pages: Sequence[Page]) -> Finding:
    findings = [assess(statement, [page]) for page in pages]
    if len(pages) > 1 and all(finding.conflict or finding.coverage < 0.9 for finding in findings):
        ranked = sorted(zip(findings, pages, strict=True), key=lambda pair: -pair[0].coverage)
        findings.append(assess(statement, [page for _, page in ranked[:_MAX_JOINT_PAGES]]))
    return max(findings, key=lambda finding: (not finding.conflict, finding.coverage))


def _elsewhere(statement: Statement, pages: Sequence[Page]) -> Finding | None:
    promises = {page: promise(statement.terms, page) for page in pages}
    for page in heapq.nlargest(_RECITE_PAGES, pages, key=promises.__getitem__):
        if promises[page] < _RECITE_PROMISE:
            break
        finding = assess(statement, [page])
        if not finding.conflict and finding.coverage >= _RECITE_COVERAGE:
            return finding
    return None
