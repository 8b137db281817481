"""What code alone can say about a sentence and the pages that it cites."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from research_agent.citations.alignment import Alignment, align, likely_units
from research_agent.citations.conflicts import Conflict
from research_agent.citations.figures import figure_conflict
from research_agent.citations.matching import SAME
from research_agent.citations.names import name_conflict
from research_agent.citations.negation import negation_conflict
from research_agent.citations.page import Page, Unit
from research_agent.citations.terms import MAX_SENTENCE_CHARS, Term, terms_of
from research_agent.text.plain import language_of, squash
from research_agent.types import Language

# The share of a claim's weight that its passage must account for, and below which nothing is said to match.
_ENOUGH = {"ja": 0.5, "en": 0.45}
_HOPELESS = 0.2
# The weight of the longest stretch of a claim that may be without any counterpart: more is an added statement.
_MAX_GAP = 3.3
_LABEL = re.compile(r"(.{1,80}?)(?:: |：| — )(.+)")


class Statement:
    """A sentence to check. It is analysed only if no page holds it verbatim."""

    def __init__(self, text: str, heading: str = "") -> None:
        self.text = text
        self._heading = heading

    @functools.cached_property
    def language(self) -> Language:
        return language_of(self.text[:MAX_SENTENCE_CHARS])

    @functools.cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.text)

    @functools.cached_property
    def heading(self) -> list[Term]:
        return terms_of(self._heading)


@dataclass(frozen=True)
class Finding:
    """Supported by `units` unless there is a `conflict`."""

    units: list[Unit]
    conflict: Conflict | None = None
    coverage: float = 1


def copied(sentence: str, page: Page) -> list[Unit]:
    """The sentences of the page that `sentence` copies, perhaps after a label that is a heading above them."""
    if units := page.verbatim(sentence):
        return units
    if (labelled := _LABEL.match(sentence)) and (units := page.verbatim(labelled[2])):
        above = [*units[0].context, *page.units[max(0, units[0].index - 8) : units[0].index + 1]]
        related = [unit for unit in above if unit in units[0].context or unit.paragraph == units[0].paragraph]
        if any(squash(labelled[1]) in squash(unit.text) for unit in related):
            return units
    return []


def assess(statement: Statement, pages: Sequence[Page]) -> Finding:
    if not statement.terms or len(statement.text) > MAX_SENTENCE_CHARS:
        return Finding([], Conflict("absent"), 0)
    if len(pages) == 1 and (unit := _restated(statement.terms, pages[0])):
        return Finding([unit])
    opener = statement.terms[0]
    if opener.text.isascii() and opener.text.istitle() and any(page.capitalises(opener.text) for page in pages):
        opener.name = "latin"
    alignment = align(statement.terms, pages, statement.heading)
    units, coverage = alignment.units, alignment.coverage
    passage_language = language_of(" ".join(unit.text[:300] for unit in units)) if units else pages[0].language
    if coverage < 0.9 and statement.language not in (passage_language, *(page.language for page in pages)):
        return Finding([], Conflict("language"), 0)
    if coverage < _HOPELESS or not units:
        return Finding(units, Conflict("absent"), coverage)
    if conflict := (
        figure_conflict(alignment)
        or name_conflict(alignment)
        or negation_conflict(alignment)
        or _loose(alignment, statement.language)
    ):
        return Finding(units, conflict, coverage)
    # A heading is part of the proof when a figure comes from it.
    dating = [unit for unit in alignment.context if unit.index >= 0 and _only_source_of_figure(alignment, unit)]
    return Finding([*units, *dating], None, coverage)


def _restated(terms: list[Term], page: Page) -> Unit | None:
    """The quick way: a sentence with the very same terms in the same order, as when only its grammar was changed."""

    def outline(terms: list[Term]) -> list[object]:
        return [(t.figure and (t.text, t.figure.hedge), t.key, t.negated, t.role) for t in terms]

    return next((unit for _, unit in likely_units(terms, page, 1) if outline(unit.terms) == outline(terms)), None)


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
