"""Which stored item each row of an imported file stands for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from research_agent.pantry.items import Item
from research_agent.pantry.ledger import Ledger, Transition
from research_agent.pantry.matching import same_name
from research_agent.text.plain import squash

# Such as 7, 007 or A-7, which every list may have.
_SERIAL = re.compile(r"\D{0,8}\d{1,5}")


def merged(ledger: Ledger, items: Sequence[Item], fields: Collection[str]) -> list[Transition]:
    """A row stands for the stored item with its id or, lacking one, with its identity.

    A stored value is emptied only if its field is among `fields`.
    """
    items = _without_foreign_numbers(ledger, items)
    taken, identities = {item.id for item in items}, {item.identity() for item in items}
    transitions: list[Transition] = []
    for item in items:
        old = ledger.get(item.id) if item.id else _twin(ledger, item, taken)
        # A place that only a heading or a sheet's name gives was not read by version 1, whose items have none.
        if (
            not (old or item.id or "location" in fields)
            and (bare := replace(item, location="")).identity() not in identities
        ):
            old = _twin(ledger, bare, taken)
        if old:
            given = {name: value for name, value in vars(item).items() if name != "id" and (value or name in fields)}
            new = replace(old.in_unit(given.get("unit", old.unit)), **given)
        else:
            new = item if item.id else ledger.with_fresh_id(item, taken)
        taken.add(new.id)
        if new != old:
            transitions.append((old, new))
    return transitions


def _twin(ledger: Ledger, item: Item, taken: Collection[str]) -> Item | None:
    twins = sorted(ledger.items("identity = ?", item.identity()), key=lambda twin: twin.unit != item.unit)
    return next((twin for twin in twins if twin.id not in taken), None)


def _without_foreign_numbers(ledger: Ledger, items: Sequence[Item]) -> Sequence[Item]:
    """Serial numbers are ids only while they mean what they meant: not in another list, nor after renumbering."""
    known = [(item, old) for item in items if _SERIAL.fullmatch(item.id) and (old := ledger.get(item.id))]
    agreeing = {item.id for item, old in known if _agrees(item, old)}
    strangers = [item for item, _ in known if item.id not in agreeing]
    renumbered = any(ledger.items("identity = ? AND id != ?", item.identity(), item.id) for item in strangers)
    if not strangers or (len(strangers) < len(agreeing) and not renumbered):
        return items
    return [replace(item, id="") if _SERIAL.fullmatch(item.id) and item.id not in agreeing else item for item in items]


def _agrees(item: Item, old: Item) -> bool:
    places = {squash(item.location), squash(old.location)} - {""}
    is_same_food = item.product == old.product or same_name(item.product, old.product)
    return is_same_food and not (item.id.isdecimal() and len(places) > 1)
