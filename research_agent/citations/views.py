"""What a model is shown of the pages for a claim: little at first, and more if that was not enough."""

import functools
import itertools
from collections.abc import Collection, Iterable, Sequence

from research_agent.citations.alignment import likely_units
from research_agent.citations.claims import Cited
from research_agent.citations.page import Page, Unit
from research_agent.citations.terms import Term, terms_of
from research_agent.text.plain import language_of, shorten

View = frozenset[Unit]

# Pages up to this size are shown whole from the start. A draft's batches are small, and each pays for them again.
_WHOLE, _WHOLE_IN_A_DRAFT = 5000, 2500
# How many of the best sentences the first look and the second are built around.
_NARROW, _WIDE = 8, 60
_FROM_OTHER_PAGES = 3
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


def views(cited: Cited, pages: Sequence[Page], others: Sequence[Page], room: int) -> list[View]:
    """The looks to take in turn, each within `room`. `others` are pages that it does not cite, but may rest on."""
    terms = terms_of(cited.text if pages else f"{cited.text} {cited.before}")
    language, main = language_of(cited.text), pages or others
    is_foreign = any(page.language != language for page in main)
    strays = _best(terms, others, _FROM_OTHER_PAGES if pages else 2 * _FROM_OTHER_PAGES)
    # Most sentences that cite nothing are reasoning, so at first they get the few strays alone.
    whole = _whole(pages, room if is_foreign else min(room, _WHOLE_IN_A_DRAFT if others else _WHOLE))
    opening = [unit for page in pages for unit in (page.title, *page.units[:_OPENING])]
    looks = [_within([*(whole or [*_around(_best(terms, pages, _NARROW), pages), *opening]), *strays], room)]
    if wide := _whole([*pages, *others], room) or (not whole and _whole(main, room)):
        looks.append(frozenset(wide))
    elif is_foreign and not whole:
        looks += _parts(tuple(main), room)
    elif not whole:
        looks.append(_within([*opening, *_around(_best(terms, main, _WIDE), main)], room))
    return [looks[0], *(look for look in looks[1:] if not look <= looks[0])]


def excerpt(page: Page, shown: Collection[Unit]) -> str:
    """The page's title and date, then its `shown` sentences. No line of it can pass for a line of the prompt."""
    lines, last = [inert(shorten(page.title.text, _UNIT_CHARS))], None
    lines[0] += f" (published {page.published})" if page.published else ""
    for unit in sorted((unit for unit in shown if unit.url == page.url and unit.index >= 0), key=lambda u: u.index):
        text = inert(shorten(unit.text, _UNIT_CHARS))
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


def _best(terms: list[Term], pages: Sequence[Page], count: int) -> list[Unit]:
    """Each page's best sentence, the best for each word that those lack, and then the next best."""
    ranked = [likely_units(terms, page, count) for page in pages]
    by_score = [unit for _, unit in sorted(itertools.chain(*ranked), key=lambda found: -found[0])]
    if count < _NARROW:
        return by_score[:count]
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
