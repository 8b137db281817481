"""Changing the food inventory and its shopping list, safely from several threads and processes."""

import getpass
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.amounts import Amount, Quantity, amount_of, exact, with_unit
from research_agent.pantry.dates import parse_date
from research_agent.pantry.items import LABELS, Change, ChangeSet, Item, ListEntry, Origin, tidied
from research_agent.pantry.ledger import IN_FORCE, OF_RUN, Transition
from research_agent.pantry.matching import same_name
from research_agent.pantry.merging import merged
from research_agent.pantry.naming import SeveralItemsError, UnknownItemError, are_one_food
from research_agent.pantry.packs import counts_with, in_unit_of, taking
from research_agent.pantry.shelves import Shelves
from research_agent.text.plain import printable, shorten, squash

_HERE = Origin()


@dataclass
class _Draft:
    """The change set of the open transaction. It gets its number with its first change."""

    origin: Origin
    number: int | None = None
    changes: list[Change] = field(default_factory=list)


class Pantry(Shelves):
    """A `name` is an id, or words that name items by whole fields. Each call that changes is one change set."""

    def __init__(self, home: Path, now: Callable[[], datetime] | None = None) -> None:
        super().__init__(home, now)
        self._changing = threading.RLock()
        self._draft: _Draft | None = None

    def introduce(self, who: str, name: str) -> None:
        """Have the history show `name` for the id `who`."""
        self._database.query("REPLACE INTO people VALUES (?, ?)", who, printable(name))

    def together(self, origin: Origin, work: Callable[[], object]) -> list[Change]:
        """Make all the changes that `work` calls for as one change set, or none of them."""
        with self._changing:
            if draft := self._draft:
                earlier = len(draft.changes)
                work()
                return draft.changes[earlier:]
            with self._database.transaction():
                if done := self._ledger.change_sets("operation = ?", origin.operation):
                    return list(done[0].changes)
                self._draft = draft = _Draft(replace(origin, who=origin.who or _login_name()))
                try:
                    work()
                finally:
                    self._draft = None
                return draft.changes

    def use(self, name: str, amount: Amount | None, unit: str = "", origin: Origin = _HERE) -> list[Change]:
        """Take `amount`, or all that there is, from whatever is in stock by now."""
        if amount is not None and not amount_of(amount):
            raise ToolError(tr("The count must be more than 0."))
        quantity = None if amount is None else with_unit(Quantity(amount), unit)
        return self._change("use", origin, lambda: taking(self._required(name), quantity))

    def add(
        self,
        product: str,
        amount: Amount,
        *,
        unit: str = "",
        minimum: Quantity | None = None,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
        id: str | None = None,
        origin: Origin = _HERE,
    ) -> Change:
        """Add an item, or add to the one with the same product, maker, place and date, if the units add up."""
        day = parse_date(expires_on or "", self.today())
        new = tidied(Item(id or "", category, manufacturer, product, location, day, amount, unit))
        return self._change("add", origin, lambda: self._adding(new, minimum))[0]

    def buy(self, product: str, amount: Amount, origin: Origin = _HERE, **details: Any) -> list[Change]:
        """Add food where its other packs are, if they are in one place, and take it off the shopping list."""

        def work() -> None:
            packs = self.packs_of(product)
            name = packs[0].product if packs and are_one_food(packs) else product
            places = {pack.location for pack in packs if pack.amount} or {pack.location for pack in packs}
            location = details.pop("location", "") or (places.pop() if len(places) == 1 else "")
            self.add(name, amount, location=location, **details)
            self._change("add", origin, lambda: [(entry, None) for entry in self._listed(product)])

        return self.together(origin, work)

    def edit(
        self,
        name: str,
        origin: Origin = _HERE,
        *,
        amount: Quantity | None = None,
        minimum: Quantity | None = None,
        unit: str | None = None,
        **texts: str,
    ) -> list[Change]:
        """Correct one item's fields; `texts` are the others, by name. A minimum goes to all packs of its food."""

        def plan() -> list[Transition]:
            named = self._required(name)
            items = [item for item in named if item.amount] or named
            is_for_the_food = amount is None and unit is None and not texts and are_one_food(items)
            if len(items) > 1 and not is_for_the_food:
                raise SeveralItemsError(items)
            old = items[0]
            new_unit = with_unit(Quantity(0), unit).unit if unit is not None else old.unit or (amount and amount.unit)
            new = old.in_unit(new_unit or "")
            if amount is not None:
                new = replace(new, amount=amount_of(in_unit_of(new, amount)))
            day = parse_date(texts.get("expires_on", old.expires_on or ""), self.today())
            fields: dict[str, Any] = texts | {"expires_on": day}
            new = tidied(replace(new, **fields))
            return self._with_minimum(old, new, minimum)

        return self._change("set", origin, plan)

    def set_amount(
        self,
        id: str,
        new_amount: Amount,
        *,
        expected: Amount,
        origin: Origin = _HERE,
    ) -> Change:
        """Set the amount, provided that it still is the `expected` one that the caller saw."""

        def plan() -> list[Transition]:
            item = self.get(id)
            if item is None:
                raise ToolError(f"No item has the id {shorten(id, 40)!r}. Look the item up, and use its exact id.")
            if item.amount != expected:
                raise ToolError(
                    f"The amount of {item.label()} has changed from {expected} to {item.amount}. "
                    "Nothing was updated; look it up again."
                )
            return [(item, replace(item, amount=amount_of(new_amount)))]

        return self._change("set", origin, plan)[0]

    def remove(self, name: str, origin: Origin = _HERE) -> list[Change]:
        def plan() -> list[Transition]:
            if len(items := self._required(name)) > 1:
                raise SeveralItemsError(items)
            return [(items[0], None)]

        return self._change("remove", origin, plan)

    def merge(self, items: Sequence[Item], fields: Collection[str] = LABELS, *, dry_run: bool = False) -> list[Change]:
        """Make the pantry agree with a file's `items`; other items stay."""
        items = list(map(tidied, items))
        if dry_run:
            return [Change.between(*transition) for transition in merged(self._ledger, items, fields)]
        return self._change("import", _HERE, lambda: merged(self._ledger, items, fields))

    def put_on_list(self, product: str, origin: Origin = _HERE) -> list[Change]:
        """Nothing changes if it is there already, in any spelling."""
        entry = ListEntry.of(tidied(ListEntry.of(product)).product)
        return self._change("shopping", origin, lambda: [] if self._listed(entry.product) else [(None, entry)])

    def take_off_list(self, product: str, origin: Origin = _HERE) -> list[Change]:
        def plan() -> list[Transition]:
            if entries := self._listed(product):
                return [(entries[0], None)]
            raise UnknownItemError(product, [entry.product for entry in self._ledger.entries()])

        return self._change("shopping", origin, plan)

    def undo(self) -> list[Change]:
        """Take back the last change set that is still in force, whoever made it."""
        return self._revert(_HERE, lambda _: self._ledger.change_sets(IN_FORCE, limit=1))

    def undo_own(self, origin: Origin) -> list[Change]:
        """Take back what this person last did: a change set, or all those of an earlier run."""

        def choose(who: str) -> list[ChangeSet]:
            last = self._ledger.change_sets(f"who = ? AND {IN_FORCE}", who, limit=1)
            if last and last[0].run_id not in (None, origin.run_id):
                return self._ledger.change_sets(f"run_id = ? AND {IN_FORCE}", last[0].run_id)
            return last

        return self._revert(origin, choose)

    def undo_run(self, run_id: str) -> list[Change]:
        """Take back all of a run's changes, or none."""
        return self._revert(_HERE, lambda _: self._ledger.change_sets(OF_RUN, run_id))

    def _required(self, name: str) -> list[Item]:
        if items := self.named(name):
            return items
        raise self.unknown(name)

    def _listed(self, product: str) -> list[ListEntry]:
        entries = [entry for entry in self._ledger.entries() if same_name(product, entry.product)]
        return [entry for entry in entries if squash(entry.product) == squash(product)] or entries

    def _adding(self, new: Item, minimum: Quantity | None) -> list[Transition]:
        packs = self.packs_of(new.product)
        if new.id:
            old = self._ledger.get(new.id)
            if old and not _agrees(new, old):
                raise ToolError(
                    tr("The id {id!r} belongs to {item}. Give another id, or none.", id=new.id, item=old.label())
                )
        else:
            twins = sorted(self._ledger.items("identity = ?", new.identity()), key=lambda twin: twin.unit != new.unit)
            old = next((twin for twin in twins if not new.unit or counts_with(twin, new)), None)
        if old:
            amount = amount_of(exact(old.amount) + in_unit_of(old, new.quantity))
            item = replace(old, amount=amount, category=old.category or new.category)
        else:
            units = {pack.unit for pack in packs}
            item = replace(new, unit=new.unit or (units.pop() if len(units) == 1 else ""))
            # A new pack carries the food's minimum on, so that removing the old one does not lose it.
            minimums = (pack.minimum * (counts_with(item, pack) or 0) for pack in packs if pack.minimum)
            item = replace(item, minimum=amount_of(max(minimums, default=0)) or None)
            item = item if item.id else self._ledger.with_fresh_id(item)
        return self._with_minimum(old, item, minimum and minimum._replace(unit=minimum.unit or new.unit))

    def _with_minimum(self, old: Item | None, item: Item, minimum: Quantity | None) -> list[Transition]:
        """The change from `old` to `item`, and those that give all of the food's packs a new `minimum`."""
        if minimum is None:
            return [(old, item)]
        item = replace(item, minimum=amount_of(in_unit_of(item, minimum)) or None)
        others = [pack for pack in self.packs_of(item.product) if pack.id != item.id]
        minimums = (amount_of((item.minimum or 0) * (counts_with(pack, item) or 0)) or None for pack in others)
        pairs = zip(others, minimums, strict=True)
        return [(old, item), *((pack, replace(pack, minimum=least)) for pack, least in pairs if pack.minimum != least)]

    def _change(self, action: str, origin: Origin, plan: Callable[[], Sequence[Transition]]) -> list[Change]:
        def work() -> None:
            if transitions := plan():
                draft, number = self._numbered(action)
                draft.changes += self._ledger.apply(number, transitions)

        return self.together(origin, work)

    def _revert(self, origin: Origin, choose: Callable[[str], list[ChangeSet]]) -> list[Change]:
        def work() -> None:
            if change_sets := choose(origin.who or _login_name()):
                draft, number = self._numbered("undo")
                draft.changes += self._ledger.revert(number, change_sets)

        return self.together(origin, work)

    def _numbered(self, action: str) -> tuple[_Draft, int]:
        draft = self._draft
        assert draft
        if draft.number is None:
            draft.number = self._ledger.begin(action, draft.origin, self._now().isoformat(timespec="seconds"))
        return draft, draft.number


def _agrees(given: Item, stored: Item) -> bool:
    """Whether every detail that was given is the stored item's."""
    details = zip(given.identity().split("\n"), stored.identity().split("\n"), strict=True)
    return all(ours in ("", theirs) for ours, theirs in details)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
