"""Every name in a claim must be the one that its passage gives."""

from research_agent.research.verify.alignment import Alignment
from research_agent.research.verify.conflicts import Conflict
from research_agent.research.verify.matching import is_name
from research_agent.research.verify.slots import best_rival, swapped
from research_agent.research.verify.terms import Term

# A name in this many sentences is what the page is about, and a passage need not repeat it.
_TOPIC_SENTENCES = 4


def name_conflict(alignment: Alignment) -> Conflict | None:
    for term in alignment.terms:
        if term.name and (conflict := _conflict(alignment, term)):
            return conflict
    return None


def _conflict(alignment: Alignment, term: Term) -> Conflict | None:
    own = alignment.same(term)
    rival = best_rival(alignment, term, _alike)
    instead = rival.term.text if rival and rival.fit > 0.2 else ""
    if not is_name(term):
        wrong = rival and not own and rival.fit > (0.45 if is_name(rival.term) else 1.0)
        return Conflict("name", term.text, instead) if wrong else None
    in_title = any(link.unit in alignment.context for link in own)
    if not own and not alignment.spread[term]:
        return Conflict("name", term.text, instead, definite=bool(instead))
    if other := swapped(alignment, term, _alike):
        return Conflict("name", term.text, other.text)
    if in_title or (not own and alignment.spread[term] >= _TOPIC_SENTENCES):
        wrong = rival and rival.term.name == term.name and rival.fit > 2 * rival.own_fit + (0.9 if in_title else 0.4)
    elif not own:
        return Conflict("name", term.text, instead, definite=bool(instead))
    elif any(link.unit is alignment.units[0] for link in own):
        wrong = rival and rival.fit > 1.5 * rival.own_fit + 0.25
    else:
        wrong = rival and rival.fit > 1.2 * rival.own_fit + 0.15
    return Conflict("name", term.text, instead) if wrong else None


def _alike(term: Term, source: Term) -> bool:
    if {term.name, source.name} == {"人名", "地名"}:
        return False
    return is_name(source) or (source.name == "?" and term.name in ("?", "一般"))
