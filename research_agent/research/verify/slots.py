"""Does a number or name stand in the same place in the source as in the claim?

A term's place is the words around it. If another number or name of the source has more of the claim's words
around it than the claimed one has, the claim has put the wrong one there.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from research_agent.research.verify.alignment import Alignment
from research_agent.research.verify.page import Unit
from research_agent.research.verify.terms import Term

_DECAY = 0.75
_OTHER_SIDE = 0.6

Alike = Callable[[Term, Term], bool]


class Rival(NamedTuple):
    """What the source has in a term's place, how well it fits there, and how well the claimed term does."""

    term: Term
    fit: float
    own_fit: float


def fit(alignment: Alignment, term: Term, unit: Unit, source: Term) -> float:
    """How much of what surrounds `term` in the claim also surrounds `source` in `unit`."""
    total = 0.0
    for other in alignment.terms:
        if other is term or (term.name and other.name and other.group == term.group):
            continue
        offset = other.place - term.place
        nearness = [
            link.strength * _nearness(apart) * (1 if apart * offset > 0 else _OTHER_SIDE)
            for link in alignment.links[other]
            if link.unit is unit and (apart := link.term.place - source.place)
        ]
        total += alignment.weights[other] * _nearness(offset) * max(nearness, default=0)
    return total


def own_fit(alignment: Alignment, term: Term) -> float:
    return max((fit(alignment, term, link.unit, link.term) for link in alignment.same(term)), default=0)


def best_rival(alignment: Alignment, term: Term, alike: Alike) -> Rival | None:
    """The best fit among the terms of the passage that the claim does not mention at all."""
    own = own_fit(alignment, term)
    rivals = [
        Rival(source, fit(alignment, term, unit, source), own)
        for unit, source in _others(alignment, term, alike)
        if not alignment.claimed(source)
    ]
    return max(rivals, key=lambda rival: rival.fit, default=None)


def swapped(alignment: Alignment, term: Term, alike: Alike) -> Term | None:
    """Another term of the claim, if each of the two fits the other's place in the source better than its own."""
    for unit, source in _others(alignment, term, alike):
        for other in alignment.claimed(source):
            if other.group == term.group or other.key == term.key or not alignment.same(term):
                continue
            straight = own_fit(alignment, term), own_fit(alignment, other)
            crossed = (
                fit(alignment, term, unit, source),
                max(fit(alignment, other, link.unit, link.term) for link in alignment.same(term)),
            )
            if crossed[0] > straight[0] and crossed[1] > straight[1] and sum(crossed) > 1.2 * sum(straight) + 0.2:
                return source
    return None


def _others(alignment: Alignment, term: Term, alike: Alike) -> Iterator[tuple[Unit, Term]]:
    own = alignment.same(term)
    for unit in alignment.units:
        for source in unit.terms:
            beside = any(link.unit is unit and _one_thing(link.term, source) for link in own)
            if alike(term, source) and not beside:
                yield unit, source


def _one_thing(one: Term, other: Term) -> bool:
    """The same term, parts of one name, or next to each other in a list of names."""
    if one.figure or other.figure:
        return one is other
    return one.group == other.group or (abs(one.group - other.group) == 1 and abs(one.place - other.place) < 3)


def _nearness(offset: float) -> float:
    return float(_DECAY ** max(abs(offset) - 1, 0))
