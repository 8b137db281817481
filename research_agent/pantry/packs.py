"""The arithmetic of one food's packs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.amounts import Quantity, amount_of, converted, exact, is_container
from research_agent.pantry.items import Item
from research_agent.pantry.ledger import Transition
from research_agent.pantry.naming import SeveralItemsError, are_one_food, soonest_first
from research_agent.text.plain import squash


class ShortageError(ToolError):
    def __init__(self, item: Item, left: Quantity) -> None:
        self.item, self.left = item, left
        super().__init__(tr("{item} has only {left} left. Nothing was changed.", item=item.label(), left=left))


class OtherUnitError(ToolError):
    def __init__(self, item: Item, given: Quantity) -> None:
        self.item = item
        super().__init__(
            tr(
                "{item} stands at {stock}, and {given} cannot be counted in that. Nothing was changed.",
                item=item.label(),
                stock=item.quantity,
                given=given,
            )
        )


@dataclass(frozen=True)
class Need:
    """A line of the shopping list. `left` and `minimum` are set for a food that is below its minimum."""

    product: str
    left: Quantity | None = None
    minimum: Quantity | None = None


def in_unit_of(item: Item, quantity: Quantity) -> Fraction:
    amount = converted(quantity, item.unit)
    if amount is None:
        raise OtherUnitError(item, quantity)
    return amount


def taking(named: Sequence[Item], quantity: Quantity | None) -> list[Transition]:
    """Take `quantity`, or everything, from packs of one food in one place, the soonest date first."""
    packs = soonest_first([item for item in named if item.amount])
    if not packs:
        raise ShortageError(named[0], named[0].quantity)
    if quantity:
        in_unit_of(next((pack for pack in packs if converted(quantity, pack.unit) is not None), packs[0]), quantity)
        packs = [pack for pack in packs if converted(quantity, pack.unit) is not None]
    places = {squash(pack.location) for pack in packs} - {""}
    unit_is_open = quantity and not quantity.unit and not all(counts_with(packs[0], pack) == 1 for pack in packs)
    if len(places) > 1 or unit_is_open or not are_one_food(packs):
        raise SeveralItemsError([item for item in named if item in packs])
    if quantity is None:
        return [(pack, replace(pack, amount=0)) for pack in packs]
    transitions: list[Transition] = []
    share = Fraction(1)  # of `quantity`, still to be taken
    for pack in packs:
        whole = in_unit_of(pack, quantity)
        taken = min(exact(pack.amount), share * whole)
        transitions.append((pack, replace(pack, amount=amount_of(exact(pack.amount) - taken))))
        share -= taken / whole
        if not share:
            return transitions
    raise ShortageError(packs[0], total(packs, packs[0]))


def counts_with(pack: Item, other: Item) -> Fraction | None:
    """How many of `pack`'s unit one of `other`'s is, if the two can be added up."""
    if is_container(pack.unit) != is_container(other.unit) or converted(pack.quantity, other.unit) is None:
        return None
    return converted(Quantity(1, other.unit), pack.unit)


def total(packs: Sequence[Item], like: Item) -> Quantity:
    """The sum of the packs that can be counted in the unit of `like`."""
    amount = sum((exact(pack.amount) * (counts_with(like, pack) or 0) for pack in packs), Fraction())
    return Quantity(int(amount) if amount.denominator == 1 else float(amount), like.unit)


def need_of(item: Item, packs: Sequence[Item]) -> Need | None:
    """A pack in a unit that cannot be compared may well be enough, so it keeps the food off the list."""
    left = total(packs, item)
    if left.amount >= (item.minimum or 0) or any(pack.amount and not counts_with(item, pack) for pack in packs):
        return None
    return Need(item.product, left, Quantity(item.minimum or 0, item.unit))
