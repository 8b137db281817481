"""Every number and date of a claim must be the one that its passage gives."""

from research_agent.citations.alignment import Alignment, Link
from research_agent.citations.conflicts import Conflict
from research_agent.citations.numbers import comparable
from research_agent.citations.slots import Rival, best_rival, displaced, stray, swapped
from research_agent.citations.terms import Term

# How much better another figure of the passage must fit before the claimed one is called wrong.
_RATIO, _MARGIN = 1.2, 0.12


def figure_conflict(alignment: Alignment) -> Conflict | None:
    conflicts = (_conflict(alignment, term) for term in alignment.terms)
    return next(filter(None, conflicts), None) or _of_something_else(alignment)


def _leaning(alignment: Alignment, own: list[Link], rival: Rival) -> int:
    """In 「大人1,200円、子ども600円」 figures have labels: 1 if the claim uses its own, -1 if the rival's."""
    sources = [link.term for link in own if link.unit is rival.unit and link.term.clause != rival.term.clause]
    if len(sources) != 1 or not rival.term.figure or rival.term.figure.kind in ("year", "month"):
        return 0
    ours, theirs = (
        [
            term
            for term in rival.unit.terms
            if term.clause == figure.clause
            and 0 < figure.place - term.place < 3
            and (not term.figure or term.figure.kind == "year")
        ]
        for figure in (sources[0], rival.term)
    )
    shared = {term.key for term in ours} & {term.key for term in theirs}
    used = [[bool(alignment.claimed(term)) for term in label if term.key not in shared] for label in (ours, theirs)]
    if not all(used):
        return 0
    return 1 if all(used[0]) and not all(used[1]) else -1 if all(used[1]) and not used[0][-1] else 0


def _of_something_else(alignment: Alignment) -> Conflict | None:
    """The source's sentence with only the thing measured changed: onions to potatoes."""
    terms = alignment.terms
    quantities = [
        term
        for term in terms
        if term.figure and term.figure.kind not in ("year", "month") and not term.figure.incidental
    ]
    changed = [term for term in terms if alignment.strength(term) < 0.4 and alignment.weights[term] > 0.6]
    if not quantities or len(changed) != 1 or changed[0].predicate or changed[0] in (terms[0], terms[-1]):
        return None
    at, unit = terms.index(changed[0]), alignment.units[0]
    for before, source, after in zip(unit.terms, unit.terms[1:], unit.terms[2:], strict=False):
        framed = terms[at - 1] in alignment.claimed(before) and terms[at + 1] in alignment.claimed(after)
        if framed and source.role == changed[0].role != "" and not source.predicate and not alignment.claimed(source):
            return Conflict("number", changed[0].text, source.text)
    return None


def _conflict(alignment: Alignment, term: Term) -> Conflict | None:
    if not term.figure:
        return None
    own = alignment.same(term)
    rival = best_rival(alignment, term, _alike)
    if term.figure.incidental and (own or not (rival and rival.fit > 0.4 and term.figure.units)):
        return None
    if not own:
        return Conflict("number", term.text, rival.term.text if rival and rival.fit > 0.2 else "")
    if other := swapped(alignment, term, _alike) or displaced(alignment, term, _alike):
        return Conflict("number", term.text, other.text)
    leaning = _leaning(alignment, own, rival) if rival else 0
    if rival and leaning <= 0 and (leaning < 0 or rival.fit > _RATIO * rival.own_fit + _MARGIN):
        return Conflict("number", term.text, rival.term.text)
    if not any(link.unit in alignment.context for link in own) and stray(alignment, term):
        return Conflict("number", term.text)
    return None


def _alike(term: Term, source: Term) -> bool:
    if not term.figure or not source.figure:
        return False
    return comparable(term.figure, source.figure) and (term.figure.kind != "count" or term.text[-1] == source.text[-1])
