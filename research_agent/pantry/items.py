"""What the pantry holds, and what happens to it."""

import dataclasses
import unicodedata
from dataclasses import dataclass

from research_agent.errors import ToolError
from research_agent.text.plain import printable, shorten, squash

MAX_AMOUNT = 1_000_000_000
MAX_FIELD_CHARS = 1000

LABELS = {
    "id": "ID",
    "category": "分類",
    "manufacturer": "メーカー",
    "product": "品名",
    "location": "場所",
    "expires_on": "賞味期限",
    "amount": "数量",
}


@dataclass(frozen=True)
class Item:
    id: str
    category: str
    manufacturer: str
    product: str
    location: str
    expires_on: str | None
    amount: int

    def label(self) -> str:
        return " ".join(f"{self.product} ({', '.join(filter(None, (self.id, self.location)))})".split())

    def identity(self) -> str:
        """Equal for two packs that belong in one count: the same product, maker, place and date."""
        return "\n".join(map(squash, (self.product, self.manufacturer, self.location, self.expires_on or "")))


@dataclass(frozen=True)
class Change:
    """`item` is the state afterwards, and `before` the amount until then (None for a new item).

    `edits` holds (field, old, new) for the other fields. Undoing an addition leaves the item `removed`.
    """

    item: Item
    before: int | None
    edits: tuple[tuple[str, str | None, str | None], ...] = ()
    removed: bool = False

    @classmethod
    def between(cls, old: Item | None, new: Item | None) -> "Change":
        if old and new:
            pairs = ((name, getattr(old, name), getattr(new, name)) for name in LABELS if name != "amount")
            return cls(new, old.amount, tuple(edit for edit in pairs if edit[1] != edit[2]))
        if new:
            return cls(new, None)
        assert old
        return cls(dataclasses.replace(old, amount=0), old.amount, removed=True)

    def describe(self) -> str:
        before = "新規" if self.before is None else self.before
        edits = "".join(f", {LABELS[name]} {old or '-'} → {new or '-'}" for name, old, new in self.edits)
        return " ".join(
            f"{self.item.label()}: {before} → {'削除' if self.removed else self.item.amount}{edits}".split()
        )


@dataclass(frozen=True)
class Step:
    """Changes that were made together, and are undone together."""

    number: int
    at: str
    action: str
    run_id: str | None
    undone: bool
    changes: tuple[Change, ...]


def check_amount(amount: int) -> None:
    if amount < 0:
        raise ToolError(f"An amount cannot be negative ({amount}).")
    if amount > MAX_AMOUNT:
        raise ToolError(f"An amount can be at most {MAX_AMOUNT:,}.")


def tidied(item: Item) -> Item:
    """`item` as it is stored, or a ToolError saying why it cannot be."""
    check_amount(item.amount)
    texts = (unicodedata.normalize("NFKC", item.id), item.category, item.manufacturer, item.product, item.location)
    for text in texts:
        if len(text) > MAX_FIELD_CHARS:
            raise ToolError(f"{shorten(text, 20)!r} is longer than {MAX_FIELD_CHARS:,} characters.")
    id, category, manufacturer, product, location = (printable(text).strip() for text in texts)
    if not product:
        raise ToolError("The product name (品名) is empty.")
    return Item(id, category, manufacturer, product, location, item.expires_on, item.amount)
