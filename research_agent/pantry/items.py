"""What the pantry holds, and what happens to it."""

import dataclasses
import unicodedata
from dataclasses import dataclass

from research_agent.choices import Language
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.amounts import Amount, Quantity, amount_of, converted, known_unit
from research_agent.text.plain import printable, shorten, squash

MAX_FIELD_CHARS = 1000

# An item's fields, with the headings that an export gives them.
LABELS = {
    "id": "ID",
    "category": "分類",
    "manufacturer": "メーカー",
    "product": "品名",
    "location": "場所",
    "expires_on": "賞味期限",
    "amount": "数量",
    "unit": "単位",
    "minimum": "最低数",
}
_WORDS = {
    "ja": LABELS
    | {"new": "新規", "restored": "復元", "removed": "削除"}
    | {"listed": "買い物リストに追加", "unlisted": "買い物リストから削除"},
    "en": {"listed": "on the shopping list", "unlisted": "off the shopping list"},
}


@dataclass(frozen=True)
class Item:
    """One pack of a food. `minimum`, in the pack's unit, is for all of that food's packs together."""

    id: str
    category: str
    manufacturer: str
    product: str
    location: str
    expires_on: str | None
    amount: Amount
    unit: str = ""
    minimum: Amount | None = None

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.amount, self.unit)

    def label(self) -> str:
        return " ".join(f"{self.product} ({', '.join(filter(None, (self.id, self.location)))})".split())

    def identity(self) -> str:
        """Equal for two packs that belong in one count: the same product, maker, place and date."""
        return "\n".join(map(squash, (self.product, self.manufacturer, self.location, self.expires_on or "")))

    def in_unit(self, unit: str) -> "Item":
        """The numbers are converted where they can be (kg to g), and otherwise only get the new name."""
        rate = converted(Quantity(1, self.unit), unit) or 1
        minimum = self.minimum and amount_of(self.minimum * rate)
        return dataclasses.replace(self, amount=amount_of(self.amount * rate), unit=unit, minimum=minimum)


class ListEntry(Item):
    """A line of the shopping list. It has an item's shape, so that one history holds and undoes both."""

    @classmethod
    def of(cls, product: str) -> "ListEntry":
        return cls(f"shopping:{squash(product)}", "", "", product, "", None, 1)


@dataclass(frozen=True)
class Change:
    """`item` is the state afterwards, and `before` the amount until then (None for a new item).

    `edits` holds (field, old, new) for the other fields.
    """

    item: Item
    before: Amount | None
    edits: tuple[tuple[str, object, object], ...] = ()
    removed: bool = False
    by_undo: bool = False

    @classmethod
    def between(cls, old: Item | None, new: Item | None, *, by_undo: bool = False) -> "Change":
        if old and new:
            pairs = ((name, getattr(old, name), getattr(new, name)) for name in LABELS if name != "amount")
            return cls(new, old.amount, tuple(edit for edit in pairs if edit[1] != edit[2]))
        if new:
            return cls(new, None, by_undo=by_undo)
        assert old
        return cls(dataclasses.replace(old, amount=0), old.amount, removed=True)

    @property
    def is_shopping(self) -> bool:
        return isinstance(self.item, ListEntry)

    def describe(self, label: str = "", language: Language = "ja") -> str:
        """One line. Runs' JSON holds it, so it does not follow the language of the program's messages."""
        words = _WORDS[language]
        if self.is_shopping:
            return " ".join(f"{self.item.product}: {words['unlisted' if self.removed else 'listed']}".split())
        old_unit = next((str(old) for name, old, _ in self.edits if name == "unit"), self.item.unit)
        origin = "restored" if self.by_undo else "new"
        before = words.get(origin, origin) if self.before is None else Quantity(self.before, old_unit)
        after = words.get("removed", "removed") if self.removed else self.item.quantity
        amounts = after if self.edits and before == after else f"{before} → {after}"
        edits = "".join(
            f", {words.get(name, name)} {old or '-'} → {new or '-'}" for name, old, new in self.edits if name != "unit"
        )
        return " ".join(f"{label or self.item.label()}: {amounts}{edits}".split())


@dataclass(frozen=True)
class Origin:
    """Where a change comes from. An empty `who` is the person logged in.

    A change with an `operation` key happens once: a repeat returns the first result.
    """

    who: str = ""
    run_id: str | None = None
    operation: str | None = None


@dataclass(frozen=True)
class ChangeSet:
    """Changes that were made together, and are undone together. `by` is empty where nobody was recorded."""

    number: int
    at: str
    action: str
    run_id: str | None
    undone: bool
    by: str
    changes: tuple[Change, ...]


def tidied(item: Item) -> Item:
    """`item` as it is stored, or a ToolError saying why it cannot be."""
    id = unicodedata.normalize("NFKC", item.id)
    texts = (id, item.category, item.manufacturer, item.product, item.location, item.unit)
    for text in texts:
        if len(text) > MAX_FIELD_CHARS:
            raise ToolError(
                tr("{text!r} is longer than {most:,} characters.", text=shorten(text, 20), most=MAX_FIELD_CHARS)
            )
    id, category, manufacturer, product, location, unit = (printable(text).strip() for text in texts)
    if not product:
        raise ToolError(tr("The product name (品名) is empty."))
    amount, minimum = amount_of(item.amount), amount_of(item.minimum or 0) or None
    return Item(
        id, category, manufacturer, product, location, item.expires_on, amount, known_unit(unit) or unit, minimum
    )
