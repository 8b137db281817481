"""Does a number or name stand in the same place in the source as in the claim?

A term's place is the words around it. If another number or name of the source has more of the claim's words
around it than the claimed one has, the claim has put the wrong one there.
"""

import functools
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from research_agent.citations.alignment import Alignment, near
from research_agent.citations.page import Unit
from research_agent.citations.terms import Term

# A neighbour counts less with each term between, and less if it has changed sides; the same particle counts more.
_DECAY, _OTHER_SIDE, _SAME_ROLE = 0.8, 0.8, 1.3
# In word weights: how much better another sentence must match, and how much shows that a sentence is really used.
_LEAD, _OWN_SUPPORT = 0.4, 0.4
# How well a rival in a better sentence must fit, relative to the claimed term.
_DISPLACED = 0.6
_STRAY_FIT = 0.6
_LABEL_CHARS = 40
# A quantity belongs to its own clause; a date or a name may govern the whole sentence.
_OTHER_CLAUSE = 0.5
_SWAP_RATIO, _SWAP_MARGIN = 1.4, 0.25

Alike = Callable[[Term, Term], bool]


class Rival(NamedTuple):
    """What the source has in a term's place, how well it fits there, and how well the claimed term does."""

    unit: Unit
    term: Term
    fit: float
    own_fit: float


def fit(alignment: Alignment, term: Term, unit: Unit, source: Term, ignore: Collection[Term] = ()) -> float:
    """How much of what surrounds `term` in the claim also surrounds `source` in `unit`."""
    total = 0.0
    across = _OTHER_CLAUSE if term.figure and term.figure.kind not in ("year", "month") else 1
    links = alignment.links_in[unit]
    for other in filter(links.__getitem__, alignment.terms):
        if other in ignore or _one_name(other, term) or (term.figure and other.figure and other.group == term.group):
            continue
        offset = other.place - term.place
        nearness = [
            link.strength
            * _nearness(apart)
            * (1 if apart * offset > 0 else _OTHER_SIDE)
            * (1 if link.term.clause == source.clause else across)
            for link in links[other]
            if (apart := link.term.place - source.place)
        ]
        bond = 1 if other.clause == term.clause else across
        total += alignment.weights[other] * _nearness(offset) * bond * max(nearness, default=0)
    return total * (_SAME_ROLE if term.role and term.role == source.role else 1)


def own_fit(alignment: Alignment, term: Term, ignore: Collection[Term] = ()) -> float:
    links = [link for link in alignment.links[term] if link.strength >= 0.7]
    return max((fit(alignment, term, link.unit, link.term, ignore) for link in links), default=0)


def best_rival(alignment: Alignment, term: Term, alike: Alike) -> Rival | None:
    """The best fit among the terms of the passage that the claim does not mention at all."""
    rivals = [
        (fit(alignment, term, unit, source), unit, source)
        for unit, source in _others(alignment, term, alike, alignment.units)
        if _unclaimed(alignment, term, unit, source)
    ]
    if not rivals:
        return None
    best, unit, source = max(rivals, key=lambda rival: rival[0])
    return Rival(unit, source, best, own_fit(alignment, term))


def displaced(alignment: Alignment, term: Term, alike: Alike) -> Term | None:
    """The rival in a sentence that matches the rest of the claim clearly better than any that holds `term`."""
    holders = {link.unit for link in alignment.same(term)}
    rest = set(alignment.terms) - {term}
    held = set().union(*map(alignment.found_in, holders)) & rest

    main = alignment.found_in(alignment.units[0]) & rest

    def weight(terms: set[Term]) -> float:
        return sum(alignment.weights[other] for other in terms)

    better = [
        unit
        for unit in alignment.candidates
        if unit not in holders
        and weight(held - alignment.found_in(unit)) < _OWN_SUPPORT
        and weight(alignment.found_in(unit) & rest) > max(weight(held) + _LEAD, weight(main) - 0.01)
    ]
    rivals = [
        (fit(alignment, term, unit, source), source)
        for unit, source in _others(alignment, term, alike, better)
        if _unclaimed(alignment, term, unit, source)
    ]
    best, source = max(rivals, key=lambda rival: rival[0], default=(0, None))
    return source if best > _DISPLACED * own_fit(alignment, term) else None


def stray(alignment: Alignment, term: Term) -> bool:
    """Is `term` only in sentences that are away from the rest of the passage and have little else of the claim?"""
    holders = {link.unit for link in alignment.same(term)}
    others = [unit for unit in alignment.units if unit not in holders]
    if not others or any(_leads_on(one, other) for one in holders for other in others):
        return False
    elsewhere = set().union(*map(alignment.found_in, [*others, *alignment.context]))
    added = set().union(*map(alignment.found_in, holders)) - elsewhere
    return (
        sum(alignment.weights[other] for other in added if other.group != term.group) < _OWN_SUPPORT
        and own_fit(alignment, term, _whole(alignment, term)) < _STRAY_FIT
    )


def _leads_on(holder: Unit, other: Unit) -> bool:
    """Could a reader carry a name or date over from one sentence to the other? A short line may be a label."""
    if not near(holder, other):
        return False
    return holder.paragraph == other.paragraph or (holder.index < other.index and len(holder.text) < _LABEL_CHARS)


def swapped(alignment: Alignment, term: Term, alike: Alike) -> Term | None:
    """Another term of the claim, if each of the two fits the other's place in the source better than its own."""
    if not (own := alignment.same(term)):
        return None
    peers = {other for other in alignment.terms if alike(term, other)}
    straight = functools.cache(lambda each: own_fit(alignment, each, peers))
    for unit, source in _others(alignment, term, alike, alignment.units):
        others = [other for other in alignment.claimed(source) if other.group != term.group and other.key != term.key]
        if not others or (there := fit(alignment, term, unit, source, peers)) <= straight(term):
            continue
        for other in others:
            back = max(fit(alignment, other, link.unit, link.term, peers) for link in own)
            if (
                back > straight(other)
                and there + back > _SWAP_RATIO * (straight(term) + straight(other)) + _SWAP_MARGIN
            ):
                return source
    return None


def _others(alignment: Alignment, term: Term, alike: Alike, units: list[Unit]) -> Iterator[tuple[Unit, Term]]:
    own = alignment.same(term)
    for unit in units:
        for source in unit.terms:
            beside = any(link.unit is unit and _one_thing(link.term, source) for link in own)
            if alike(term, source) and not beside:
                yield unit, source


def _unclaimed(alignment: Alignment, term: Term, unit: Unit, source: Term) -> bool:
    """Neither `source` nor the rest of the name that it is part of stands for something else in the claim."""
    parts = [part for part in unit.terms if _one_name(part, source)]
    elsewhere = any(other.group != term.group for part in parts for other in alignment.claimed(part))
    return not elsewhere and not alignment.claimed(source)


def _whole(alignment: Alignment, term: Term) -> set[Term]:
    """`term` with the words that form one compound with it, in the claim and in the source alike: 竹中, 工務, 店."""
    places = {(link.unit, link.term.group) for link in alignment.same(term)}
    return {term} | {
        other
        for other in alignment.terms
        if term.name
        and other.group == term.group
        and any((link.unit, link.term.group) in places for link in alignment.same(other))
    }


def _one_name(one: Term, other: Term) -> bool:
    return one is other or bool(one.name and other.name and one.group == other.group)


def _one_thing(one: Term, other: Term) -> bool:
    """The same term, parts of one name, or next to each other in a list of names."""
    if one.figure or other.figure:
        return one is other
    return abs(one.group - other.group) <= 1 and abs(one.place - other.place) < 4


def _nearness(offset: float) -> float:
    return float(_DECAY ** max(abs(offset) - 1, 0))
