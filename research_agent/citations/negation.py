"""A claim must affirm what its passage affirms, and deny what it denies."""

from research_agent.citations.alignment import Alignment
from research_agent.citations.conflicts import Conflict
from research_agent.citations.lexicon import lexicon
from research_agent.citations.matching import SAME, opposed
from research_agent.citations.slots import fit, own_fit
from research_agent.citations.terms import Term

# How far, in terms, a "not" or a word such as "refuse" reaches.
_REACH = 4
_OBLIQUE = frozenset("をのにでとや")
# How well a contrary word must fit the claimed word's place.
_OPPOSITE_RATIO, _OPPOSITE_MARGIN = 1.3, 0.2


def negation_conflict(alignment: Alignment) -> Conflict | None:
    for term in alignment.terms:
        if conflict := _reversed(alignment, term) or _opposite(alignment, term) or _added(alignment, term):
            return conflict
    return None


def _reversed(alignment: Alignment, term: Term) -> Conflict | None:
    """The same word, negated on one side only."""
    links = [link for link in alignment.links[term] if link.strength >= SAME and link.unit in alignment.units]
    if all(link.term.negated == term.negated for link in links):
        return None
    # Some countries allow it and some do not: the passage, chosen by its words, may have missed the denial.
    links += [
        link
        for unit in alignment.candidates
        for link in alignment.links_in[unit][term]
        if link.strength == 1 and link.term.negated and term.negated
    ]
    link = max(
        links,
        key=lambda link: (
            link.strength
            * (0.1 + fit(alignment, term, link.unit, link.term))
            * (1.3 if link.term.negated == term.negated else 1)
        ),
    )
    if link.term.negated == term.negated:
        return None
    if term.negated:
        excused = any(
            _denies(other) and not _mirrored(alignment, other) for other in _around(link.unit.terms, link.term)
        )
    else:
        excused = any(_denies(other) and not _echoed(alignment, other) for other in _around(alignment.terms, term))
        mentioned = not term.predicate and term.role in _OBLIQUE  # 自然発生をめぐる論争 asserts no 発生
        excused = excused or mentioned or fit(alignment, term, link.unit, link.term) < 0.08
    return None if excused else Conflict("negation", term.text)


def _opposite(alignment: Alignment, term: Term) -> Conflict | None:
    """ "Rose" for "fell"."""
    for unit in alignment.units:
        for source in unit.terms:
            # A word that the claim has elsewhere was not replaced, unless the two have changed places.
            replaced = opposed(term, source) and (alignment.same(term) or not alignment.claimed(source))
            if replaced and source.negated == term.negated:
                limit = _OPPOSITE_RATIO * own_fit(alignment, term) + _OPPOSITE_MARGIN
                if fit(alignment, term, unit, source) > limit:
                    return Conflict("opposite", term.text, source.text)
    return None


def _added(alignment: Alignment, term: Term) -> Conflict | None:
    """A denial in words of the claim's own, of a passage that denies nothing."""
    if not term.key.isascii() and term.clause != alignment.terms[-1].clause:
        return None  # Japanese makes its point last; earlier denials are mostly turns of phrase
    refusing = term.key in lexicon().denying and term.key in lexicon().sides and term is alignment.terms[-1]
    if not (term.negated or refusing) or any(
        link.strength >= SAME or _denies(link.term) for link in alignment.links[term]
    ):
        return None
    for unit in alignment.units:
        for source in unit.terms:
            if opposed(term, source) or (
                _denies(source) and not _mirrored(alignment, source) and term.negated != (term.key in lexicon().denying)
            ):
                return None
    return Conflict("negation", term.text)


def _denies(term: Term) -> bool:
    return term.negated or term.key in lexicon().denying


def _mirrored(alignment: Alignment, source: Term) -> bool:
    return any(term.negated == source.negated for term in alignment.claimed(source))


def _echoed(alignment: Alignment, term: Term) -> bool:
    return any(link.term.negated == term.negated for link in alignment.same(term))


def _around(terms: list[Term], term: Term) -> list[Term]:
    return [other for other in terms if other is not term and abs(other.place - term.place) <= _REACH]
