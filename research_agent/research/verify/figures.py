"""Every number and date of a claim must be the one that its passage gives."""

from collections.abc import Iterable

from research_agent.research.verify.alignment import Alignment
from research_agent.research.verify.conflicts import Conflict
from research_agent.research.verify.numbers import agree, comparable
from research_agent.research.verify.page import Unit
from research_agent.research.verify.slots import best_rival, displaced, stray, swapped
from research_agent.research.verify.terms import Term


# How much better another figure of the passage must fit before the claimed one is called wrong.
_RATIO, _MARGIN = 1.2, 0.12


def figure_conflict(alignment: Alignment) -> Conflict | None:
    conflicts = [conflict for term in alignment.terms if (conflict := _conflict(alignment, term))]
    return max(conflicts, key=lambda conflict: conflict.definite, default=None)


def _conflict(alignment: Alignment, term: Term) -> Conflict | None:
    if not term.figure:
        return None
    own = alignment.same(term)
    rival = best_rival(alignment, term, _alike)
    if term.figure.incidental and (own or not (rival and rival.fit > 0.4 and term.figure.units)):
        return None
    if not own:
        return Conflict("number", term.text, rival.term.text if rival and rival.fit > 0.2 else "", definite=True)
    if other := swapped(alignment, term, _alike) or displaced(alignment, term, _alike):
        return Conflict("number", term.text, other.text, definite=True)
    if rival and rival.fit > _RATIO * rival.own_fit + _MARGIN:
        return Conflict("number", term.text, rival.term.text, definite=rival.fit > 2 * rival.own_fit)
    if not any(link.unit in alignment.context for link in own) and stray(alignment, term):
        return Conflict("number", term.text)
    return None


def missing_figure(terms: list[Term], units: Iterable[Unit]) -> Term | None:
    """A figure of the claim that none of `units` gives; all that can be checked across languages."""
    given = [term.figure for unit in units for term in unit.terms if term.figure]
    for term in terms:
        if term.figure and not term.figure.incidental and not any(agree(term.figure, figure) for figure in given):
            return term
    return None


def _alike(term: Term, source: Term) -> bool:
    if not term.figure or not source.figure:
        return False
    return comparable(term.figure, source.figure) and (term.figure.kind != "count" or term.text[-1] == source.text[-1])
