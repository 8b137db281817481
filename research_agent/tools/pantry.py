"""The `pantry` bundle. Code holds an update to an item that this conversation fetched, as it was then."""

import re

from research_agent.errors import ToolError
from research_agent.tools.base import Effect, Observation, Tool, tool
from research_agent.tools.kit import Kit

MAX_ITEMS = 40


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ)
    def fetch_items(query: list[str]) -> Observation:
        """Find food in the user's pantry (在庫) by name. An empty list gives all."""
        pantry = kit.clients.pantry()
        found = pantry.find(query)
        if not found:
            near = pantry.near(query)
            hint = f" Near names: {', '.join(near)}." if near else ""
            return Observation(f"Nothing in the pantry matches.{hint}", private=bool(near))
        items = found[: min(MAX_ITEMS, kit.observation_chars() // 80)]
        used = _count_in(kit.task.text)
        lines = [
            f"{n}. id={item.id} {item.product} ({item.category} {item.manufacturer}) "
            f"location={item.location} expires={item.expires_on or '-'} amount={item.amount}"
            + (f" (after using {used}: {item.amount - used})" if 0 < used <= item.amount else "")
            for n, item in enumerate(items, 1)
        ]
        if len(found) > len(items):
            lines.append(f"… and {len(found) - len(items)} more. Add a word to narrow it down.")
        if len(items) > 1:
            lines.append("Before changing one: unless the user has said which, ask them with this numbered list.")
        return Observation("\n".join(lines), private=True, stock={item.id: item.amount for item in items})

    @tool(Effect.WRITE)
    def mark_as_used(id: str, new_amount: int) -> Observation:
        """Set how many of a pantry item are left. Call fetch_items first."""
        if id not in kit.memory.stock:
            raise ToolError(f"Nothing changed: {id!r} is not an id that was fetched. Call fetch_items first.")
        with kit.run.changing() as operation:
            change = kit.clients.pantry().set_amount(
                id, new_amount, expected=kit.memory.stock[id], operation=operation, run_id=kit.run.id
            )
        return Observation(f"Updated. {change.describe()}", private=True, stock={id: change.item.amount})

    @tool(Effect.WRITE)
    def add_item(
        product: str,
        amount: int,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
    ) -> Observation:
        """Put newly bought food into the pantry."""
        details = {"category": category, "manufacturer": manufacturer, "location": location}
        with kit.run.changing() as operation:
            change = kit.clients.pantry().add(
                product, amount, **details, expires_on=expires_on, operation=operation, run_id=kit.run.id
            )
        return Observation(f"Added. {change.describe()}", private=True, stock={change.item.id: change.item.amount})

    return [fetch_items, mark_as_used, add_item]


def _count_in(task: str) -> int:
    """The task's only number, else 0. Small models get even 12 - 5 wrong, so the subtraction is done for them."""
    numbers = re.findall(r"(?<![\d./-])\d{1,6}(?![\d./番月日年-])", task)
    adds = re.search(r"増|追加|買|にして|\b(?:add|bought|set)\b", task, re.IGNORECASE)
    return int(numbers[0]) if len(numbers) == 1 and not adds else 0
