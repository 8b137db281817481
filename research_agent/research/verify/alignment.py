"""Find the few sentences of the cited pages that a claim rests on."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from research_agent.research.verify.lexicon import lexicon
from research_agent.research.verify.matching import SAME, features, is_name, similarity
from research_agent.research.verify.page import Page, Unit
from research_agent.research.verify.terms import Term

_CANDIDATES = 8
_RARE = 2
_STARTS = 3
_MAX_SENTENCES = 4
# A word of the title, or one that the claim has already used, shows little.
_REPEATED = 0.5
# What one more sentence must add, in word weights: scattered words can be made to say anything.
_COST_NEAR, _COST_FAR = 0.2, 0.8


class Link(NamedTuple):
    """A term of a source sentence that a term of the claim corresponds to."""

    unit: Unit
    term: Term
    strength: float


@dataclass
class Alignment:
    """`units` is the passage, best sentence first, and `context` the title and headings above it.

    `coverage` is the share of the claim's weight that they account for. `candidates` is all that was considered.
    """

    terms: list[Term]
    weights: dict[Term, float]
    spread: dict[Term, int]
    units: list[Unit]
    context: list[Unit]
    candidates: list[Unit]
    links: dict[Term, list[Link]]
    coverage: float
    links_in: dict[Unit, dict[Term, list[Link]]]

    def strength(self, term: Term) -> float:
        return max((link.strength for link in self.links[term]), default=0)

    def same(self, term: Term) -> list[Link]:
        return [link for link in self.links[term] if link.strength >= SAME]

    def found_in(self, unit: Unit) -> set[Term]:
        """The terms of the claim that a candidate holds."""
        return {term for term in self.terms if any(link.strength >= 0.7 for link in self.links_in[unit][term])}

    def claimed(self, source: Term) -> list[Term]:
        """The terms of the claim that `source` stands for."""
        return [term for term in self.terms if similarity(term, source) >= SAME]


def links_to(term: Term, unit: Unit, wanted: set[str] | None = None) -> list[Link]:
    sources = dict.fromkeys(
        source for feature in sorted(wanted or features(term)) for source in unit.by_feature.get(feature, ())
    )
    return [Link(unit, source, strength) for source in sources if (strength := similarity(term, source))]


def likely_units(terms: list[Term], page: Page, count: int) -> list[tuple[float, Unit]]:
    """The best sentences by plain string search, which needs no analysis of the page."""
    scores: Counter[int] = Counter()
    for term in terms:
        hits = _hits(term, page)
        scores.update(dict.fromkeys(hits, round(100 * _weight(term, len(hits)))))
    best = heapq.nlargest(count, scores, key=lambda index: (scores[index], -index))
    return [(scores[index] / 100, page.units[index]) for index in best]


def align(terms: list[Term], pages: Sequence[Page], heading: list[Term]) -> Alignment:
    """`heading` is what the claim stands under; it only decides between passages that fit equally well."""
    spread = {term: sum(len(_hits(term, page)) for page in pages) for term in terms}
    weights = {term: _weight(term, spread[term]) for term in terms}
    titled = {term.key for page in pages for term in page.title.terms}
    for n, term in enumerate(terms):
        if term.key in titled or any(term.key == earlier.key for earlier in terms[:n]):
            weights[term] *= _REPEATED
    candidates = list(dict.fromkeys(unit for page in pages for unit in _candidates(terms, page)))
    wanted = {term: features(term) for term in [*terms, *heading]}
    analysed = dict.fromkeys(part for unit in candidates for part in (unit, *unit.context))
    links = {unit: {term: links_to(term, unit, wanted[term]) for term in wanted} for unit in analysed}
    best = {
        unit: {term: max((link.strength for link in links[unit][term]), default=0) for term in wanted}
        for unit in analysed
    }
    fits = {
        unit: [weights[term] * max(best[part][term] for part in (unit, *unit.context)) for term in terms]
        for unit in candidates
    }
    leaning = {
        unit: 0.05 * sum(best[part][term] for part in (unit, *unit.context) for term in heading)
        + 0.02 * sum(best[unit][term] for term in terms)
        - len(unit.text) / 20_000
        for unit in candidates
    }
    starts = heapq.nlargest(_STARTS, candidates, key=lambda unit: sum(fits[unit]) + leaning[unit])
    passages = [_grow(start, fits) for start in starts] or [(0.0, [])]
    score, units = max(
        passages, key=lambda found: found[0] + sum(leaning[unit] + 0.05 * sum(fits[unit]) for unit in found[1][:1])
    )
    context = [unit for unit in dict.fromkeys(part for unit in units for part in unit.context) if unit not in units]
    found = {term: [link for unit in [*units, *context] for link in links[unit][term]] for term in terms}
    return Alignment(
        terms, weights, spread, units, context, candidates, found, score / (sum(weights.values()) or 1), links
    )


def near(one: Unit, other: Unit) -> bool:
    apart = abs(one.index - other.index)
    return one.url == other.url and apart <= (6 if one.paragraph == other.paragraph else 1)


def _candidates(terms: list[Term], page: Page) -> list[Unit]:
    found = [unit for _, unit in likely_units(terms, page, _CANDIDATES)] or page.units[:2]
    # A long claim's second half may rest on a sentence that its first half crowds out.
    rest = [term for term in terms if found and found[0].index not in _hits(term, page)]
    found += [unit for _, unit in likely_units(rest, page, 2)]
    for term in terms:
        if (term.figure or is_name(term)) and len(hits := _hits(term, page)) <= _RARE:
            found += [page.units[index] for index in hits]
    around = [page.units[max(0, unit.index - 2) : unit.index + 3] for unit in found[:2]]
    return [*found, *(unit for units in around for unit in units)]


def _grow(start: Unit, fits: dict[Unit, list[float]]) -> tuple[float, list[Unit]]:
    units, covered, spent = [start], fits[start], 0.0
    while len(units) < _MAX_SENTENCES:
        costs = {unit: _COST_NEAR if any(near(unit, taken) for taken in units) else _COST_FAR for unit in fits}
        gains = {unit: sum(map(max, covered, fits[unit])) - sum(covered) - costs[unit] for unit in fits}
        unit = max(gains, key=lambda unit: gains[unit] + 0.001 * sum(fits[unit]))
        if gains[unit] < 0.25:
            break
        units.append(unit)
        covered, spent = list(map(max, covered, fits[unit])), spent + costs[unit]
    return sum(covered) - spent * 0.75, units


def _hits(term: Term, page: Page) -> list[int]:
    if term.figure:
        probes = [
            re.sub(r"[^\d,.万億].*|[,.]$", "", term.text.lstrip("$€£¥")) or term.text.lower(),
            f"{term.figure.value:.0f}",
        ]
    elif term.key.isascii():
        probes = [term.text.lower() if term.name else " " + term.key.rstrip("eiy")[:6].ljust(3, term.key[-1])]
        probes.append(term.text.lower())
    else:
        probes = [re.sub("(?<=[^ぁ-ん])[ぁ-ん]+$", "", word) for word in (term.text, term.key)]
    return next(filter(None, map(page.holding, probes)), [])


def _weight(term: Term, spread: int) -> float:
    """Rare, specific words weigh most."""
    if term.figure:
        base = 0.3 if term.figure.incidental else 1.2
    elif is_name(term):
        base = 1.1
    elif term.key in lexicon().light:
        base = 0.3
    elif len(term.text) == 1 and not term.predicate:
        base = 0.5
    else:
        base = 0.7 if term.predicate else 1
    return base / (1 + 0.3 * math.log(max(spread, 1)))
