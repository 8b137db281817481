"""What a model is shown of the pages for a claim: little at first, and more if that was not enough."""

import functools
import heapq
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence

from research_agent.citations.alignment import likely_units
from research_agent.citations.claims import Cited
from research_agent.citations.page import NOTE_MARK, Page, Unit
from research_agent.citations.terms import Term, terms_of
from research_agent.text.plain import language_of, shorten

View = frozenset[Unit]

# Pages up to this size are shown whole from the start. A draft's batches are small, and each pays for them again.
_WHOLE, _WHOLE_IN_A_DRAFT = 5000, 2500
# How many of the best sentences the first look and the second are built around.
_NARROW, _WIDE = 8, 60
# The same, for pages that the claim does not cite.
_STRAYS, _STRAYS_LATER = 3, 12
_RAREST_WORDS = 6
# The byline and dateline stand there.
_OPENING = 4
# Words do not lead to the right place in another language, so a long page is gone through in this many parts.
_MAX_PARTS = 8
_UNIT_CHARS = 1500
_SOURCE_FRAME = 25


def size(text: str) -> int:
    """In Japanese characters, each of which takes the room of two Latin letters at least."""
    return len(text) - len(text.encode("ascii", "ignore")) // 2


def size_of(units: Iterable[Unit]) -> int:
    return sum(map(_unit_size, units))


def inert(text: str) -> str:
    """One line, without the word that marks an agent's prompt."""
    return " ".join(text.split()).replace("action_input", "action input")


def views(cited: Cited, pages: Mapping[str, Page], room: int, used: Collection[str] | None = None) -> list[View]:
    """The looks to take in turn, each within `room`.

    In a text of our own, `used` are the sources cited so far, and a claim may rest on any of the `pages`.
    """
    own = [pages[url] for url in cited.urls if url in pages]
    others = [] if used is None else [page for page in pages.values() if page not in own]
    terms = terms_of(cited.text if own else f"{cited.text} {cited.before}")
    foreign = sum(page.language != language_of(cited.text) for page in own or others)
    # Among all the sources of a report, there is usually a stray one in another language.
    is_foreign = foreign > (0 if own else len(others) // 3)
    whole = _whole(own, room if is_foreign else min(room, _WHOLE_IN_A_DRAFT if others else _WHOLE))
    opening = [unit for page in own for unit in (page.title, *page.units[:_OPENING])]
    first = whole or [*_around(_best(terms, own, _NARROW), own), *opening]
    # A sentence with no citation of its own mostly draws together what the report has already said.
    drawn_on = [page for page in others if page.url in (used or ())] if cited.borrowed or not own else []
    strays = [unit for unit in _closest(terms, [*own, *others], _STRAYS) if unit.url not in cited.urls]
    looks = [_within([*first, *_for_each_word(terms, drawn_on), *strays], room)]
    if everything := _whole([*own, *others], room if is_foreign else min(room, _WHOLE)):
        looks.append(frozenset(everything))
    elif is_foreign and not _whole(own, room):
        looks += _parts(tuple(own or others), room)
    else:
        wide = _whole(own, room) or [*opening, *_around(_best(terms, own, _WIDE), own)]
        wide += _whole(drawn_on, room) or _around(_for_each_word(terms, drawn_on), others)
        wide += _around(_closest(terms, others, _STRAYS_LATER), others)
        looks.append(_within(wide, room))
    return [looks[0], *(look for look in looks[1:] if not look <= looks[0])]


def excerpt(page: Page, shown: Collection[Unit]) -> str:
    """The page's title and date, then its `shown` sentences. No line of it can pass for a line of the prompt."""
    lines, last = [inert(shorten(page.title.text, _UNIT_CHARS))], None
    lines[0] += f" (published {page.published})" if page.published else ""
    for unit in sorted((unit for unit in shown if unit.url == page.url and unit.index >= 0), key=lambda u: u.index):
        text = inert(shorten(NOTE_MARK.sub("", unit.text), _UNIT_CHARS))
        follows = unit.index == (last.index + 1 if last else 0)
        if follows and last and last.paragraph == unit.paragraph and not text.startswith("|"):
            lines[-1] += f" {text}" if text[:1].isascii() else text
        else:
            lines += [f"> {text}"] if follows else ["(…)", f"> {text}"]
        last = unit
    return "\n".join(lines)


def _unit_size(unit: Unit) -> int:
    return size(unit.text[:_UNIT_CHARS]) + (_SOURCE_FRAME if unit.index < 0 else 4)


def _whole(pages: Sequence[Page], room: int) -> list[Unit]:
    units = [*itertools.islice((unit for page in pages for unit in (page.title, *page.units)), room)]
    return units if size_of(units) <= room else []


def _closest(terms: list[Term], pages: Sequence[Page], count: int) -> list[Unit]:
    found = (each for page in pages for each in likely_units(terms, page, count))
    return [unit for _, unit in heapq.nlargest(count, found, key=lambda each: each[0])]


def _for_each_word(terms: list[Term], pages: Sequence[Page]) -> list[Unit]:
    """For each of the claim's rarest words, the best sentences of the page that is most about it."""
    holders = {term: [page for page in pages if likely_units([term], page, 1)] for term in terms}
    units = []
    for term in sorted(filter(holders.get, terms), key=lambda term: len(holders[term]))[:_RAREST_WORDS]:
        page = max(holders[term], key=lambda page: (term.text in page.title.text, likely_units(terms, page, 1)[0][0]))
        units += [unit for _, unit in (*likely_units([term], page, 1), *likely_units(terms, page, 2))]
    return units


def _best(terms: list[Term], pages: Sequence[Page], count: int) -> list[Unit]:
    """Each page's best sentence, the best for each word that those lack, and then the next best."""
    ranked = [likely_units(terms, page, count) for page in pages]
    by_score = [unit for _, unit in sorted(itertools.chain(*ranked), key=lambda found: -found[0])]
    best = [own[0][1] for own in ranked if own]
    found = {term.key for unit in [*best, *by_score[:2]] for term in unit.terms}
    for term in terms:
        if term.key not in found and (term.name or term.figure or count == _WIDE):
            best += [unit for page in pages for _, unit in likely_units([term], page, 1)]
    return [*by_score[:2], *best, *by_score[:count]]


def _around(units: list[Unit], pages: Sequence[Page]) -> list[Unit]:
    """`units` with their neighbours, those of the best first."""
    of = {page.url: page.units for page in pages}
    beside = [of[u.url][max(0, u.index - n) : u.index + n + 1] for n in (1, 2) for u in units]
    return [*units[:3], *itertools.chain(*beside)]


def _within(units: Iterable[Unit], room: int) -> View:
    """As many of `units` as fit, each with the headings above it."""
    taken: set[Unit] = set()
    for unit in units:
        new = _with_headings(unit) - taken
        if (needed := size_of(new)) <= room:
            taken |= new
            room -= needed
    return frozenset(taken)


def _with_headings(unit: Unit) -> set[Unit]:
    return {unit, *unit.context, *([unit.header] if unit.header else [])}


@functools.lru_cache(maxsize=8)
def _parts(pages: tuple[Page, ...], room: int) -> list[View]:
    """The pages in order, a roomful at a time."""
    parts: list[set[Unit]] = []
    left = 0
    for unit in (unit for page in pages for unit in page.units):
        if not parts or size_of(_with_headings(unit) - parts[-1]) > left:
            if len(parts) == _MAX_PARTS:
                break
            parts, left = [*parts, set()], room
        left -= size_of(_with_headings(unit) - parts[-1])
        parts[-1] |= _with_headings(unit)
    return [_within(sorted(part, key=lambda unit: (unit.url, unit.index)), room) for part in parts]
