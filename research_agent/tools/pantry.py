"""The `pantry` bundle. The model names food and counts; code finds the packs and does the arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from research_agent.errors import ToolError
from research_agent.runs.observations import StockObservation
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.text.plain import shorten, squash
from research_agent.tools.base import Effect, tool

if TYPE_CHECKING:
    from research_agent.pantry.items import Change, Item, Origin
    from research_agent.pantry.store import Pantry

MAX_ITEMS = 40
_LINE_CHARS = 100


@dataclass
class PantryTools:
    """`room` gives the characters that one result may have."""

    pantry: Callable[[], "Pantry"]
    run: Run
    seen: Seen
    room: Callable[[], int]
    _just_changed: set[str] = field(default_factory=set)

    @tool(Effect.READ)
    def fetch_items(self, query: list[str]) -> StockObservation:
        """See what food the user has (在庫), and how many, by name or place. An empty list gives all, soonest to expire
        first."""
        from research_agent.pantry.naming import soonest_first

        pantry = self.pantry()
        found, missing = pantry.find_each(query)
        near = pantry.near(missing) if missing else []
        absent = f"Nothing in the pantry matches {', '.join(missing)}." if missing else ""
        absent += f" Near names: {', '.join(near)}." if near else ""
        if not found:
            return StockObservation(absent or "The pantry is empty.", private=bool(near))
        found = sorted(soonest_first(found), key=lambda item: not item.amount)
        count = min(MAX_ITEMS, max(self.room() // _LINE_CHARS, 1))
        items, rest = found[:count], found[count:]
        lines = [f"{n}. {_line(item, pantry.days_left(item))}" for n, item in enumerate(items, 1)]
        if rest:
            names = ", ".join(dict.fromkeys(item.product for item in rest if item.amount))
            left = max(self.room() - sum(map(len, lines)) - 300, 60)
            lines.append(f"… and {len(rest)} more, which expire later or are used up: {shorten(names, left)}")
        if len({item.location for item in items}) > 1 or len({item.product for item in items}) > 1:
            lines.append("Before changing one: unless the user has said which, ask them with this numbered list.")
        text = "\n".join([*lines, absent]).strip()
        self._just_changed.clear()
        return StockObservation(text, private=True, stock={item.id: item.amount for item in items})

    @tool(Effect.WRITE, quotes=("item",))
    def use_item(self, item: str, count: int | float, unit: str = "") -> StockObservation:
        """Subtract what was used or thrown away (食べた, 減らす). item: a fetched id, or the food's exact name (oldest
        pack first)."""
        from research_agent.pantry.naming import UnknownItemError

        if self.pantry().get(item):
            self._require_fetched(item)
        try:
            return self._change(lambda origin: self.pantry().use(item, count, unit, origin))
        except UnknownItemError as error:
            raise ToolError(f"{error} Call fetch_items for the names.") from error

    def _fetched_ids(self) -> dict[str, list[str]]:
        """A small model goes on to meddle with what it has just changed, so that has to be fetched anew."""
        return {"id": [id for id in self.seen.stock if id not in self._just_changed]}

    @tool(Effect.WRITE, choices=_fetched_ids)
    def mark_as_used(self, id: str, new_amount: int | float) -> StockObservation:
        """Set how many of a fetched item are left, when the user says what is left (残り)."""
        self._require_fetched(id)
        expected = self.seen.stock[id]
        return self._change(lambda origin: [self.pantry().set_amount(id, new_amount, expected=expected, origin=origin)])

    @tool(Effect.WRITE, quotes=("product",))
    def add_item(
        self,
        product: str,
        amount: int | float,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
        unit: str = "",
    ) -> StockObservation:
        """Put food that was bought or received into the pantry (増やす). amount: how many came, not the total."""
        details = {"category": category, "manufacturer": manufacturer, "location": location, "unit": unit}
        return self._change(lambda origin: self.pantry().buy(product, amount, origin, expires_on=expires_on, **details))

    def _editable(self) -> dict[str, list[str]]:
        return self._fetched_ids() if self.seen.stock else {}

    @tool(Effect.WRITE, choices=_editable, quotes=("id",))
    def edit_item(
        self, id: str, location: str = "", expires_on: str = "", minimum: float | None = None, remove: bool = False
    ) -> StockObservation:
        """Move food to another location (場所), change its date or the minimum to keep in stock, or remove it. id: a
        fetched id, or the food's exact name."""
        from research_agent.pantry.amounts import Quantity

        packs = [] if remove or id in self.seen.stock else self.pantry().packs_of(id)
        if len(packs) == 1 and squash(packs[0].product) == squash(id):
            id = packs[0].id
        else:
            self._require_fetched(id)
        if remove:
            return self._change(lambda origin: self.pantry().remove(id, origin))
        fields: dict[str, Any] = {"location": location, "expires_on": expires_on}
        fields["minimum"] = minimum is not None and Quantity(minimum)
        if not (given := {name: value for name, value in fields.items() if value}):
            raise ToolError("Nothing changed: give location, expires_on, minimum or remove.")
        return self._change(lambda origin: self.pantry().edit(id, origin, **given))

    @tool(Effect.WRITE)
    def shopping_list(self, add: list[str] | None = None, done: list[str] | None = None) -> StockObservation:
        """Show or change the shopping list (買い物リスト). add: names to put on it. done: names to take off (消す)."""
        from research_agent.pantry.wording import need_line

        pantry = self.pantry()

        def work() -> None:
            for name in add or []:
                pantry.put_on_list(name)
            for name in done or []:
                pantry.take_off_list(name)

        changed = self._change(lambda origin: pantry.together(origin, work)).text if add or done else ""
        needs = ", ".join(need_line(need, "en") for need in pantry.shopping()) or "empty"
        return StockObservation(shorten(f"{changed}\nThe list: {needs}".strip(), self.room()), private=True)

    @tool(Effect.WRITE)
    def undo_pantry(self) -> StockObservation:
        """Take back this user's last change to the pantry or shopping list."""
        from research_agent.pantry.ledger import ChangedSinceError

        try:
            return self._change(self.pantry().undo_own)
        except ChangedSinceError as error:
            raise ToolError(f"Nothing was undone: someone has changed {error.products} since.") from None

    def _require_fetched(self, id: str) -> None:
        if id not in self.seen.stock:
            raise ToolError(f"Nothing changed: {id!r} is not an id that was fetched. Call fetch_items first.")

    def _change(self, make: Callable[["Origin"], Sequence["Change"]]) -> StockObservation:
        from research_agent.pantry.items import Origin

        with self.run.changing() as operation:
            changes = make(Origin(self.run.who, self.run.id, operation))
        lines = "\n".join(change.describe() for change in changes[:MAX_ITEMS])
        stock = {change.item.id: change.item.amount for change in changes[:MAX_ITEMS] if not change.is_shopping}
        self._just_changed.update(stock)
        return StockObservation(f"Updated. {lines}" if changes else "Nothing changed.", private=True, stock=stock)


def _line(item: "Item", days_left: int | None) -> str:
    kind = " ".join(filter(None, (item.category, item.manufacturer)))
    parts = [
        f"id={item.id} {item.product}",
        kind and f"({kind})",
        item.location and f"location={item.location}",
        item.expires_on and f"expires={item.expires_on} ({days_left:+} days)",
        f"amount={item.quantity}",
        item.minimum and f"minimum={item.minimum}",
    ]
    return " ".join(part for part in parts if part)
