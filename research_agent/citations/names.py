"""Every name in a claim must be the one that its passage gives."""

from research_agent.citations.alignment import Alignment
from research_agent.citations.conflicts import Conflict
from research_agent.citations.matching import is_name
from research_agent.citations.slots import Rival, best_rival, stray, swapped
from research_agent.citations.terms import Term

# A name in this many sentences is what the page is about, and a passage need not repeat it.
_TOPIC_SENTENCES = 4
# A rival must fit this many times better, plus a margin that grows with the claimed name's right to be there.
_RATIO = 1.5
_MARGIN, _MARGIN_MAIN, _TOPIC_MARGIN = 0.3, 0.7, 0.8
# A katakana or capitalised word that may be no name is wrong only if a name fits its place this well.
_MAYBE_NAME = 0.5


def name_conflict(alignment: Alignment) -> Conflict | None:
    return next(filter(None, (_conflict(alignment, term) for term in alignment.terms if term.name)), None)


def _conflict(alignment: Alignment, term: Term) -> Conflict | None:
    own = alignment.same(term)
    rival = best_rival(alignment, term, _alike)
    instead = rival.term.text if rival and rival.fit > 0.2 else ""
    if not is_name(term):
        wrong = rival and not own and is_name(rival.term) and rival.fit > _MAYBE_NAME
        return Conflict("name", term.text, instead) if wrong else None
    in_title = any(link.unit in alignment.context for link in own)
    if not own and alignment.spread[term] < _TOPIC_SENTENCES:
        return Conflict("name", term.text, instead)
    if other := swapped(alignment, term, _alike):
        return Conflict("name", term.text, other.text)
    if in_title or not own:
        same_part = rival and rival.term.name == term.name and rival.term.role == term.role != ""
        wrong = rival and same_part and rival.fit > 2 * rival.own_fit + _TOPIC_MARGIN
        wrong = wrong or (rival and not own and rival.fit > _MARGIN_MAIN)
        return Conflict("name", term.text, instead) if wrong else None
    if sum(other.key == term.key for other in alignment.terms) > 1:
        return None
    in_main = any(link.unit in (alignment.units[0], rival and rival.unit) for link in own)
    if (
        rival
        and rival.fit > _RATIO * rival.own_fit + (_MARGIN_MAIN if in_main else _MARGIN)
        and _credible(alignment, term, rival)
    ):
        return Conflict("name", term.text, instead)
    return (
        Conflict("name", term.text)
        if (alignment.spread[term] < _TOPIC_SENTENCES or instead) and stray(alignment, term)
        else None
    )


def _credible(alignment: Alignment, term: Term, rival: Rival) -> bool:
    """The passage does have the claimed name, so a rival must play its part and, in one sentence, be of its kind."""
    if _in_title(alignment, rival.term):
        return False
    # Another particle or preposition marks another part; in English, so does having none.
    if rival.term.role != term.role and (term.name == "latin" or (term.role and rival.term.role)):
        return False
    return rival.term.name == term.name or all(link.unit is not rival.unit for link in alignment.same(term))


def _in_title(alignment: Alignment, source: Term) -> bool:
    return any(source.key in unit.by_feature for unit in alignment.context)


def _alike(term: Term, source: Term) -> bool:
    if {term.name, source.name} == {"人名", "地名"}:
        return False
    return is_name(source) or (source.name == "?" and term.name in ("?", "一般"))
