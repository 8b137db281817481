"""Which items a person's words name. Searching takes part of a name; changing never does."""

from collections.abc import Sequence
from itertools import combinations

from research_agent.errors import AmbiguousError, ToolError
from research_agent.i18n import tr
from research_agent.pantry.dates import date_fragment
from research_agent.pantry.items import Item
from research_agent.pantry.matching import same_name
from research_agent.text.plain import shorten, squash

SHOWN_CHOICES = 10


class UnknownItemError(ToolError):
    """`offers` are the names that may have been meant."""

    def __init__(self, name: str, offers: Sequence[str]) -> None:
        self.name, self.offers = shorten(name, 60), list(dict.fromkeys(offers))[:SHOWN_CHOICES]
        problem = tr("No item is named {name!r}, so nothing was changed.", name=self.name)
        offer = tr("Did you mean: {names}?", names=", ".join(self.offers)) if offers else ""
        super().__init__(f"{problem} {offer}".strip())


class SeveralItemsError(AmbiguousError):
    def __init__(self, items: Sequence[Item]) -> None:
        self.items = list(items)
        lines = [
            f"{n}. {item.label()} {item.quantity} {item.expires_on or ''}".strip()
            for n, item in enumerate(items[:SHOWN_CHOICES], 1)
        ]
        problem = tr("{count:,} items match, so nothing was changed.", count=len(items))
        hint = tr("Add a word, such as the place, or give the id.")
        super().__init__("\n".join([problem, *lines, *["…"] * (len(items) > len(lines)), hint]))


def named_among(matches: Sequence[Item], words: Sequence[str], *, all_whole: bool = False) -> list[Item]:
    """Those of the search's `matches` that `words` name by a whole field.

    An id wins over a product, and that over a category; further words may then be parts, unless `all_whole`.
    """
    forms = [*words, " ".join(words)]
    wholly = [item for item in matches if _are_fields(words, item)]
    matches = wholly if all_whole else matches
    named = (
        [item for item in matches if item.id in forms]
        or [item for item in matches if squash(item.id) in map(squash, forms)]
        or [item for item in matches if same_name(forms[-1], item.product)]
        or [item for item in matches if any(same_name(run, item.product) for run in _runs(words))]
        or [item for item in matches if any(same_name(word, item.category) for word in words)]
        or wholly
    )
    # 棚 is not 戸棚, where both are places.
    ids = {item.id for item in wholly}
    return [item for item in named if item.id in ids] or named


def are_one_food(items: Sequence[Item]) -> bool:
    return all(same_name(*pair) for pair in combinations({item.product: None for item in items}, 2))


def soonest_first(items: Sequence[Item]) -> list[Item]:
    return sorted(items, key=lambda item: item.expires_on or "9")


def _runs(words: Sequence[str]) -> list[str]:
    """A product's name may be several of the words: canned tuna."""
    return [" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)]


def _are_fields(words: Sequence[str], item: Item) -> bool:
    in_product = {word for run in _runs(words) if same_name(run, item.product) for word in run.split()}
    return all(word in in_product or _is_a_field(word, item) for word in words)


def _is_a_field(word: str, item: Item) -> bool:
    fragment = date_fragment(word)
    if fragment and fragment in (item.expires_on or ""):
        return True
    return any(
        same_name(word, name) for name in (item.product, item.location, item.category, item.manufacturer, item.id)
    )
