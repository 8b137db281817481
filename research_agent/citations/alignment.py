"""Find the few sentences of the cited pages that a claim rests on."""

import functools
import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from research_agent.citations.lexicon import lexicon
from research_agent.citations.matching import SAME, features, is_name, similarity
from research_agent.citations.page import Page, Unit
from research_agent.citations.terms import Term

_CANDIDATES = 5
_CONTENDER = 0.6
_RARE = 2
_STARTS = 3
_MAX_SENTENCES = 4
# A word of the title, or one that the claim has already used, shows little.
_REPEATED = 0.5
# What one more sentence must add, in word weights: scattered words can be made to say anything.
_COST_NEAR, _COST_FAR = 0.2, 0.8
_SCALES = (("兆", 1e12), ("億", 1e8), ("万", 1e4), (" billion", 1e9), (" million", 1e6))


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
    _claimed: dict[Term, list[Term]] = field(default_factory=dict)

    def strength(self, term: Term) -> float:
        return max((link.strength for link in self.links[term]), default=0)

    def same(self, term: Term) -> list[Link]:
        return [link for link in self.links[term] if link.strength >= SAME]

    def found_in(self, unit: Unit) -> set[Term]:
        """The terms of the claim that a candidate holds."""
        return {term for term in self.terms if any(link.strength >= 0.7 for link in self.links_in[unit][term])}

    def claimed(self, source: Term) -> list[Term]:
        """The terms of the claim that `source` stands for."""
        if source not in self._claimed:
            related = (term for term in self.terms if not features(term).isdisjoint(features(source)))
            self._claimed[source] = [term for term in related if similarity(term, source) >= SAME]
        return self._claimed[source]


def links_to(term: Term, unit: Unit) -> list[Link]:
    if not (shared := unit.by_feature.keys() & features(term)):
        return []
    sources = sorted(
        {source for feature in shared for source in unit.by_feature[feature]}, key=lambda source: source.start
    )
    return [Link(unit, source, strength) for source in sources if (strength := similarity(term, source))]


def likely_units(terms: list[Term], page: Page, count: int) -> list[tuple[float, Unit]]:
    """The best sentences by plain string search, which needs no analysis of the page."""
    scores: defaultdict[int, int] = defaultdict(int)
    for term in terms:
        hits = _hits(term, page)
        weight = round(100 * _weight(term, len(hits)))
        for index in hits:
            scores[index] += weight
    best = heapq.nlargest(count, scores, key=lambda index: (scores[index], -index))
    return [(scores[index] / 100, page.units[index]) for index in best]


def promise(terms: list[Term], page: Page) -> float:
    """Roughly what share of a claim the page's best sentence holds, by string search alone."""
    total = sum(_weight(term, len(_hits(term, page))) for term in terms)
    return sum(score for score, _ in likely_units(terms, page, 1)) / (total or 1)


def align(terms: list[Term], pages: Sequence[Page], heading: list[Term]) -> Alignment:
    """`heading` is what the claim stands under; it only decides between passages that fit equally well."""
    spread = {term: sum(len(_hits(term, page)) for page in pages) for term in terms}
    weights = {term: _weight(term, spread[term]) for term in terms}
    titled = {term.key for page in pages for term in page.title.terms}
    for n, term in enumerate(terms):
        if term.key in titled or any(term.key == earlier.key for earlier in terms[:n]):
            weights[term] *= _REPEATED
        if is_name(term):  # a name of three words is not three facts
            weights[term] /= math.sqrt(sum(is_name(other) and other.group == term.group for other in terms))
    candidates = list(dict.fromkeys(unit for page in pages for unit in _candidates(terms, page)))
    wanted = [*terms, *heading]
    analysed = dict.fromkeys(part for unit in candidates for part in (unit, *unit.context))
    links = {unit: {term: links_to(term, unit) for term in wanted} for unit in analysed}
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
    return one.context == other.context and apart <= (6 if one.paragraph == other.paragraph else 1)


def _candidates(terms: list[Term], page: Page) -> list[Unit]:
    """Analysing a sentence is what costs time, so only those that string search shows to be of use are taken."""
    likely = likely_units(terms, page, _CANDIDATES)
    if not likely:
        return page.units[:2]
    top, best = likely[0]
    found = [unit for score, unit in likely if score >= _CONTENDER * top]
    # A long claim's second half may rest on a sentence that its first half crowds out.
    rest = [term for term in terms if best.index not in _hits(term, page)]
    found += [unit for score, unit in likely_units(rest, page, 2) if score > _COST_FAR]
    helpful = {index for term in rest for index in _hits(term, page)}
    for term in rest:
        if (term.figure or is_name(term)) and len(hits := _hits(term, page)) <= _RARE:
            found += [page.units[index] for index in hits]
    for unit in found[:2]:
        around = page.units[max(0, unit.index - 3) : unit.index + 4]
        found += [other for other in around if other.index in helpful and near(unit, other)]
    # Other notations and synonyms escape string search.
    return found + page.units[max(0, best.index - 1) : best.index + 2] if rest else found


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
    """The sentences that hold the first of the term's spellings that the page has at all."""
    value = term.figure.value if term.figure else None
    for probe in _probes(term.text, term.key, bool(term.name), value):
        if hits := page.holding(probe):
            return hits
    return []


@functools.lru_cache(maxsize=10_000)
def _probes(text: str, key: str, name: bool, value: float | None) -> tuple[str, ...]:
    text = text.lower()
    if value is not None:
        digits = re.sub(r"[^\d,.万億].*|[,.]$", "", text.lstrip("$€£¥")) or text
        scaled = [f"{value / size:{comma}g}{word}" for word, size in _SCALES if value >= size for comma in ("", ",")]
        return text, digits, f"{value:.0f}", f"{value:,.0f}", *scaled
    if key.isascii():
        return text if name else " " + (key.rstrip("eiy")[:6] if len(key) > 3 else key), text
    return tuple(re.sub("(?<=[^ぁ-ん])[ぁ-ん]+$", "", word) for word in (text, key))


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
