"""Finding what a judge quotes on the pages."""

import re
from collections.abc import Sequence

from research_agent.citations.alignment import links_to
from research_agent.citations.page import Page, Unit
from research_agent.citations.rulings import Ruling
from research_agent.citations.terms import Term
from research_agent.text.plain import squash

_MIN_QUOTE_CHARS = 6
# Shorter parts are on any page, so they do not add up to a quote.
_MIN_PART_CHARS = 3
_QUOTE_BREAK = re.compile(r"…|\.\.\.|\n")


def quoted_units(ruling: Ruling, terms: Sequence[Term], pages: Sequence[Page]) -> list[Unit]:
    """The sentences that the judge quotes for a claim of these `terms`; none if any part is not on a page."""

    def fit(units: list[Unit]) -> tuple[bool, int]:
        return units[0] in ruling.shown, sum(any(links_to(term, unit) for unit in units) for term in terms)

    def place(part: str) -> list[Unit]:
        """A few words may stand in many sentences; the one meant was shown, and has most of the claim."""
        places = next((found for page in pages if (found := page.places_of(part))), None)
        return max(places, key=fit) if places else []

    dates = {squash(form.format(page.published)) for page in pages for form in ("{}", "published {}")}
    parts = [
        part.strip(" >")
        for quote in ruling.quotes
        for part in ([quote] if place(quote) else _QUOTE_BREAK.split(quote))
        if any(map(str.isalnum, part))
    ]
    places = {part: found for part in parts if (found := place(part)) or squash(part).strip("()") not in dates}
    units = list(dict.fromkeys(unit for found in places.values() for unit in found))
    enough = min(_MIN_QUOTE_CHARS, sum(len(squash(unit.text)) - 1 for unit in units))
    sizes = [len(squash(part)) for part in places]
    is_enough = sum(sizes) >= enough and max(sizes, default=0) >= min(_MIN_PART_CHARS, enough)
    return units if is_enough and all(places.values()) else []
