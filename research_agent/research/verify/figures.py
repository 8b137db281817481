"""Every number and date of a claim must be the one that its passage gives."""

from collections.abc import Iterable

from research_agent.research.verify.alignment import Alignment, near
from research_agent.research.verify.conflicts import Conflict
from research_agent.research.verify.numbers import agree, comparable
from research_agent.research.verify.page import Unit
from research_agent.research.verify.slots import best_rival, fit, own_fit, swapped
from research_agent.research.verify.terms import Term


def figure_conflict(alignment: Alignment) -> Conflict | None:
    for term in alignment.terms:
        if not term.figure:
            continue
        own = alignment.same(term)
        rival = best_rival(alignment, term, _alike)
        if not own:
            if term.figure.incidental and not (rival and rival.fit > 0.6 and term.figure.units):
                continue
            return Conflict("number", term.text, rival.term.text if rival and rival.fit > 0.2 else "", definite=True)
        if term.figure.incidental:
            continue
        if other := swapped(alignment, term, _alike):
            return Conflict("number", term.text, other.text, definite=True)
        if any(link.unit in alignment.context for link in own) and not (rival and term.figure.kind == "year"):
            continue
        in_main = any(link.unit is alignment.units[0] for link in own)
        if rival and rival.fit > (1.25 * rival.own_fit + 0.15 if in_main else rival.own_fit + 0.05):
            return Conflict("number", term.text, rival.term.text, definite=not in_main or rival.fit > 2 * rival.own_fit)
        beside_main = any(near(link.unit, alignment.units[0]) for link in own)
        if not in_main and own_fit(alignment, term) < (
            0.05 if beside_main and term.figure.kind not in ("year", "month") else 0 if beside_main else 0.15
        ):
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
    return bool(term.figure and source.figure and comparable(term.figure, source.figure))
