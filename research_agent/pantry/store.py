"""The food inventory, shared safely by threads and processes."""

import contextlib
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from research_agent.errors import ToolError, UserError
from research_agent.pantry.items import LABELS, Change, Item, Step, check_amount, tidied
from research_agent.pantry.ledger import COLUMNS, IN_FORCE, MIGRATIONS, Ledger, Transition
from research_agent.pantry.matching import KEYS_VERSION, nearest, needles
from research_agent.pantry.values import parse_date
from research_agent.storage import Database
from research_agent.text.plain import printable, shorten, squash

__all__ = ["Change", "Item", "Pantry", "Step", "exists"]

MAX_WORDS = 30
MAX_WORD_CHARS = 1000

_FILE_NAME = "pantry.sqlite3"
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"


def exists(home: Path) -> bool:
    return (home / _FILE_NAME).exists()


class Pantry:
    """A change that is given an `operation` key happens once: a repeat returns the first result."""

    def __init__(self, home: Path) -> None:
        self._database = Database(home / _FILE_NAME, MIGRATIONS)
        stale = f"keys_version < {KEYS_VERSION}"
        if self._database.query(f"SELECT 1 FROM items WHERE {stale} LIMIT 1"):
            with self._ledger() as ledger:
                for item in ledger.items(stale):
                    ledger.put(item)

    def close(self) -> None:
        self._database.close()

    def get(self, id: str) -> Item | None:
        return next(iter(self._items("id = ?", printable(id))), None)

    def find(self, words: Sequence[str]) -> list[Item]:
        """The items in which every word matches some field, however it is spelt, in the order they were added."""
        conditions, parameters = ["1"], []
        for word in _split(words):
            sought = needles(word)
            tests = [*(f"instr({column}, ?)" for column, _ in sought), "CAST(amount AS TEXT) = ?"]
            conditions.append(f"({' OR '.join(tests)})")
            parameters += [*(text for _, text in sought), squash(word)]
        return self._items(" AND ".join(conditions), *parameters)

    def candidates(self, words: Sequence[str]) -> list[Item]:
        """The matches of `words`, narrowed to the one whose exact id is among them."""
        items = self.find(words)
        for form in (str, squash):
            given = set(map(form, [*words, *_split(words)]))
            if named := [item for item in items if form(item.id) in given]:
                return named
        return items

    def is_empty(self) -> bool:
        return not self._database.query("SELECT 1 FROM items LIMIT 1")

    def near(self, words: Sequence[str]) -> list[str]:
        """Names to offer when `find` has nothing, the likeliest first."""
        names = {
            (name, readings.partition(" ")[0])
            for row in self._database.query("SELECT product, category, manufacturer, location, readings FROM items")
            for name, readings in zip(row[:4], row[4].split("\n"), strict=True)
            if name
        }
        return nearest(_split(words), names)

    def expiring(self, until: str) -> list[Item]:
        """What is in stock and dated `until` (an ISO date) or earlier, soonest first."""
        return sorted(self._items("amount > 0 AND expires_on <= ?", until), key=lambda item: item.expires_on or "")

    def set_amount(
        self, id: str, new_amount: int, *, expected: int, operation: str | None = None, run_id: str | None = None
    ) -> Change:
        """Set the amount, provided that it still is the `expected` one that the caller saw."""
        with self._ledger() as ledger:
            if done := ledger.steps("operation = ?", operation):
                return done[0].changes[0]
            item = _existing(ledger, id)
            check_amount(new_amount)
            if item.amount != expected:
                raise ToolError(
                    f"The amount of {item.label()} has changed from {expected} to {item.amount}. "
                    "Nothing was updated; look it up again."
                )
            return ledger.record("set", [(item, replace(item, amount=new_amount))], operation, run_id)[0]

    def use(self, id: str, count: int) -> Change:
        """Take `count` from whatever the amount is by now."""
        if count < 1:
            raise ToolError("The count must be 1 or more.")
        with self._ledger() as ledger:
            item = _existing(ledger, id)
            if count > item.amount:
                raise ToolError(f"Cannot use {count} of {item.label()}: only {item.amount} left. Nothing was changed.")
            return ledger.record("use", [(item, replace(item, amount=item.amount - count))])[0]

    def add(
        self,
        product: str,
        amount: int,
        *,
        category: str = "",
        manufacturer: str = "",
        location: str = "",
        expires_on: str | None = None,
        id: str | None = None,
        operation: str | None = None,
        run_id: str | None = None,
    ) -> Change:
        """Add an item, or add to the one with the same product, maker, place and date."""
        new = tidied(Item(id or "", category, manufacturer, product, location, parse_date(expires_on or ""), amount))
        with self._ledger() as ledger:
            if done := ledger.steps("operation = ?", operation):
                return done[0].changes[0]
            old = ledger.get(new.id) if new.id else next(iter(ledger.items("identity = ?", new.identity())), None)
            if old is None:
                new = replace(new, id=new.id or _fresh_id(ledger, new, ()))
            elif new.id and not _agrees(new, old):
                raise ToolError(f"The id {new.id!r} belongs to {old.label()}. Give another id, or none.")
            else:
                new = tidied(replace(old, amount=old.amount + amount, category=old.category or new.category))
            return ledger.record("add", [(old, new)], operation, run_id)[0]

    def merge(self, items: Sequence[Item], fields: Collection[str] = LABELS) -> list[Change]:
        """Make the pantry agree with `items` in one step; other items stay.

        An item stands for the stored one with its id or, lacking an id, with its identity. Only `fields` of a
        stored item are replaced.
        """
        items = list(map(tidied, items))
        taken = {item.id for item in items}
        transitions: list[Transition] = []
        with self._ledger() as ledger:
            for item in items:
                if item.id:
                    old = ledger.get(item.id)
                else:
                    twins = ledger.items("identity = ?", item.identity())
                    old = next((twin for twin in twins if twin.id not in taken), None)
                if old:
                    new = replace(old, **{name: getattr(item, name) for name in fields if name != "id"})
                else:
                    new = item if item.id else replace(item, id=_fresh_id(ledger, item, taken))
                taken.add(new.id)
                if new != old:
                    transitions.append((old, new))
            return ledger.record("import", transitions) if transitions else []

    def history(self, limit: int) -> list[Step]:
        """The last `limit` steps, newest first."""
        with self._ledger() as ledger:
            return ledger.steps("1", limit=limit)

    def undo(self) -> list[Change]:
        """Take back the last step that is still in force."""
        with self._ledger() as ledger:
            return ledger.revert(ledger.steps(IN_FORCE, limit=1))

    def changes_of(self, run_id: str) -> list[Change]:
        """The run's changes that are still in force, oldest first."""
        with self._ledger() as ledger:
            return [change for step in reversed(_steps_of(ledger, run_id)) for change in step.changes]

    def undo_run(self, run_id: str) -> list[Change]:
        """Take back all of a run's changes, or none."""
        with self._ledger() as ledger:
            _refuse_if_changed(ledger, run_id)
            return ledger.revert(_steps_of(ledger, run_id))

    def _items(self, condition: str, *parameters: object) -> list[Item]:
        rows = self._database.query(f"SELECT {COLUMNS} FROM items WHERE {condition} ORDER BY rowid", *parameters)
        return [Item(*row) for row in rows]

    @contextlib.contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        with self._database.transaction() as connection:
            yield Ledger(connection)


def _split(words: Sequence[str]) -> list[str]:
    split = list(dict.fromkeys(part for word in words for part in printable(word).split()))
    if len(split) > MAX_WORDS or any(len(word) > MAX_WORD_CHARS for word in split):
        raise ToolError(f"Search with at most {MAX_WORDS} words of up to {MAX_WORD_CHARS:,} characters.")
    return split


def _existing(ledger: Ledger, id: str) -> Item:
    item = ledger.get(printable(id))
    if item is None:
        raise ToolError(f"No item has the id {shorten(id, 40)!r}. Look the item up, and use its exact id.")
    return item


def _agrees(given: Item, stored: Item) -> bool:
    """Whether every detail that was given is the stored item's."""
    details = zip(given.identity().split("\n"), stored.identity().split("\n"), strict=True)
    return all(ours in ("", theirs) for ours, theirs in details)


def _fresh_id(ledger: Ledger, item: Item, taken: Collection[str]) -> str:
    """Such as k7m2: never a word, a number or a date, to a search or to a spreadsheet.

    It comes from the item, so the same file gives the same ids anywhere.
    """
    id, checksum = "", 0
    while len(id) < 4 or id in taken or ledger.get(id):
        checksum = zlib.crc32(item.identity().encode(), checksum)
        id += _ID_LETTERS[checksum // 8 % len(_ID_LETTERS)] + str(2 + checksum % 8)
    return id


def _steps_of(ledger: Ledger, run_id: str) -> list[Step]:
    return ledger.steps(f"run_id = ? AND {IN_FORCE}", run_id)


def _refuse_if_changed(ledger: Ledger, run_id: str) -> None:
    if changed := ledger.changed_since(run_id):
        raise UserError(
            f"Changed since that run, so nothing was undone: {', '.join(item.label() for item in changed)}.",
            next_step="See `research-agent pantry history`, and take back the later changes with `pantry undo`.",
        )
