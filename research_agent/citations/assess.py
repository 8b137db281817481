"""What code alone can say about a sentence and the pages that it cites."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from research_agent.citations.alignment import Alignment, align, likely_units, links_to
from research_agent.citations.conflicts import Conflict
from research_agent.citations.figures import figure_conflict, missing_figure
from research_agent.citations.matching import SAME
from research_agent.citations.names import name_conflict
from research_agent.citations.negation import negation_conflict
from research_agent.citations.page import Page, Unit
from research_agent.citations.tables import is_row, labelled
from research_agent.citations.terms import MAX_SENTENCE_CHARS, Term, terms_of
from research_agent.text.plain import language_of, squash
from research_agent.types import Language

# The share of a claim's weight that its passage must account for, and below which it is not worth a model's look.
_ENOUGH = {"ja": 0.5, "en": 0.48}
_HOPELESS = 0.2
# The weight of the longest stretch of a claim that may be without any counterpart: more is an added statement.
_MAX_GAP = 3.3
_SHOWN_SENTENCES = 12
_LABEL = re.compile(r"(.{1,80}?)(?:: |：| — )(.+)")


class Statement:
    """A sentence to check. It is analysed only if no page holds it verbatim."""

    def __init__(self, text: str, heading: str = "") -> None:
        self.text = text
        self._heading = heading
        self.language: Language = language_of(text[:MAX_SENTENCE_CHARS])

    @functools.cached_property
    def terms(self) -> list[Term]:
        return terms_of(labelled(self.text, self._heading, dates_only=True) if is_row(self._heading) else self.text)

    @functools.cached_property
    def heading(self) -> list[Term]:
        return terms_of(self._heading)


@dataclass(frozen=True)
class Finding:
    """Supported by `units` unless there is a `conflict`. `leads` is what a model should see if code is in doubt."""

    units: list[Unit]
    conflict: Conflict | None = None
    coverage: float = 1
    leads: Sequence[Unit] = ()


def copied(statement: Statement, page: Page) -> Finding | None:
    """The fast path: a sentence of the page, perhaps after a label that is a heading above it."""
    if units := page.verbatim(statement.text):
        return Finding(units)
    if (labelled := _LABEL.match(statement.text)) and (units := page.verbatim(labelled[2])):
        above = [*units[0].context, *page.units[max(0, units[0].index - 8) : units[0].index + 1]]
        related = [unit for unit in above if unit in units[0].context or unit.paragraph == units[0].paragraph]
        if any(squash(labelled[1]) in squash(unit.text) for unit in related):
            return Finding(units)
    return None


def assess(statement: Statement, pages: Sequence[Page]) -> Finding:
    if not statement.terms or len(statement.text) > MAX_SENTENCE_CHARS:
        return Finding([], Conflict("absent"), 0)
    opener = statement.terms[0]
    if opener.text.isascii() and opener.text.istitle() and any(page.capitalises(opener.text) for page in pages):
        opener.name = "latin"
    alignment = align(statement.terms, pages, statement.heading)
    units, coverage = alignment.units, alignment.coverage
    if not units:
        return Finding([], Conflict("absent"), 0)
    if language_of(" ".join(unit.text[:300] for unit in units)) != statement.language and coverage < 0.9:
        foreign = [page for page in pages if page.language != statement.language]
        if foreign:
            return _across_languages(statement, foreign)
    if coverage < _HOPELESS:
        return Finding(units, Conflict("absent"), coverage)
    conflicts = [
        figure_conflict(alignment),
        name_conflict(alignment),
        negation_conflict(alignment),
        _loose(alignment, statement.language),
    ]
    conflict = max(filter(None, conflicts), key=lambda conflict: conflict.definite, default=None)
    if conflict:
        settled = conflict.definite or (conflict.kind != "loose" and coverage < 2 * _HOPELESS)
        leads = [] if settled else list(dict.fromkeys([*units, *alignment.candidates]))[:_SHOWN_SENTENCES]
        return Finding(units, conflict, coverage, leads)
    # A heading is part of the proof when a figure comes from it.
    dating = [unit for unit in alignment.context if unit.index >= 0 and _only_source_of_figure(alignment, unit)]
    return Finding([*units, *dating], None, coverage)


def _only_source_of_figure(alignment: Alignment, unit: Unit) -> bool:
    return any({link.unit for link in alignment.same(term)} == {unit} for term in alignment.terms if term.figure)


def _loose(alignment: Alignment, language: Language) -> Conflict | None:
    gap = longest = 0.0
    for term in alignment.terms:
        strength = alignment.strength(term)
        gap = (
            0 if strength >= SAME and alignment.weights[term] > 0.5 else gap + alignment.weights[term] * (1 - strength)
        )
        longest = max(longest, gap)
    if alignment.coverage >= _ENOUGH[language] and longest <= _MAX_GAP:
        return None
    unmatched = [
        term.text for term in alignment.terms if not alignment.strength(term) and alignment.weights[term] > 0.5
    ]
    return (
        Conflict("loose", ("、" if language == "ja" else ", ").join(unmatched[:5])) if unmatched else Conflict("absent")
    )


def _across_languages(statement: Statement, pages: Sequence[Page]) -> Finding:
    """Only figures and Latin names carry over. They pick what a model is shown; without any, it sees the opening."""
    anchors = [term for term in statement.terms if term.figure or (term.name and term.key.isascii())]
    likely = [unit for page in pages for _, unit in likely_units(anchors, page, _SHOWN_SENTENCES)]
    numeric = [unit for page in pages for unit in page.numeric] if any(term.figure for term in anchors) else []
    pool = list(dict.fromkeys([*likely, *numeric]))
    scores = {unit: sum(bool(links_to(term, unit)) for term in anchors) for unit in pool}
    leads = sorted(filter(scores.__getitem__, pool), key=lambda unit: -scores[unit])[: _SHOWN_SENTENCES // 2]
    opening = [unit for page in pages for unit in page.units[: 5 * _SHOWN_SENTENCES]]
    if missing := missing_figure(statement.terms, [*pool, *(page.title for page in pages), *opening]):
        return Finding(leads[:1], Conflict("number", missing.text, definite=True), 0)
    by_url = {page.url: page for page in pages}
    around = [unit for lead in leads for unit in by_url[lead.url].units[max(0, lead.index - 1) : lead.index + 2]]
    return Finding(leads[:1], Conflict("language"), _HOPELESS, list(dict.fromkeys([*leads, *around, *opening])))
