"""The `pantry` bundle. Code holds an update to an item that this conversation fetched, as it was then."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import StockObservation
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.tools.base import Effect, tool

if TYPE_CHECKING:
    from research_agent.pantry.store import Pantry

MAX_ITEMS = 40


@dataclass
class PantryTools:
    """`room` gives the characters that one result may have."""

    pantry: Callable[[], "Pantry"]
    run: Run
    seen: Seen
    room: Callable[[], int]

    @tool(Effect.READ)
    def fetch_items(self, query: list[str]) -> StockObservation:
        """Find food in the user's pantry (在庫) by name. An empty list gives all."""
        found = self.pantry().find(query)
        if not found:
            near = self.pantry().near(query)
            hint = f" Near names: {', '.join(near)}." if near else ""
            return StockObservation(f"Nothing in the pantry matches.{hint}", private=bool(near))
        items = found[: min(MAX_ITEMS, self.room() // 80)]
        lines = [
            f"{n}. id={item.id} {item.product} ({item.category} {item.manufacturer}) "
            f"location={item.location} expires={item.expires_on or '-'} amount={item.amount}"
            for n, item in enumerate(items, 1)
        ]
        if len(found) > len(items):
            lines.append(f"… and {len(found) - len(items)} more. Add a word to narrow it down.")
        if len(items) > 1:
            lines.append("Before changing one: unless the user has said which, ask them with this numbered list.")
        return StockObservation("\n".join(lines), private=True, stock={item.id: item.amount for item in items})

    def _fetched_ids(self) -> dict[str, list[str]]:
        return {"id": list(self.seen.stock)}

    @tool(Effect.WRITE, choices=_fetched_ids)
    def mark_as_used(self, id: str, new_amount: int) -> StockObservation:
        """Set how many of a pantry item are left. Call fetch_items first."""
        if id not in self.seen.stock:
            raise ToolError(f"Nothing changed: {id!r} is not an id that was fetched. Call fetch_items first.")
        with self.run.changing() as operation:
            change = self.pantry().set_amount(
                id, new_amount, expected=int(self.seen.stock[id]), operation=operation, run_id=self.run.id
            )
        return StockObservation(f"Updated. {change.describe()}", private=True, stock={id: change.item.amount})

    @tool(Effect.WRITE)
    def add_item(
        self,
        product: str,
        amount: int,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
    ) -> StockObservation:
        """Put newly bought food into the pantry."""
        details = {"category": category, "manufacturer": manufacturer, "location": location}
        with self.run.changing() as operation:
            change = self.pantry().add(
                product, amount, **details, expires_on=expires_on, operation=operation, run_id=self.run.id
            )
        return StockObservation(f"Added. {change.describe()}", private=True, stock={change.item.id: change.item.amount})
