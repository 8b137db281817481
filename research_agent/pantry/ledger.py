"""The pantry's tables. Every write goes through `Ledger.apply`, so the history is complete."""

import json
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.pantry.items import LABELS, Change, ChangeSet, Item, ListEntry, Origin
from research_agent.pantry.matching import KEYS_VERSION, keys_of
from research_agent.storage import Database

MIGRATIONS = [
    [
        """CREATE TABLE items (
            id TEXT PRIMARY KEY, category TEXT NOT NULL, manufacturer TEXT NOT NULL, product TEXT NOT NULL,
            location TEXT NOT NULL, expires_on TEXT, amount INTEGER NOT NULL CHECK (amount >= 0),
            identity TEXT NOT NULL, keys_version INTEGER NOT NULL,
            literal TEXT NOT NULL, spellings TEXT NOT NULL, readings TEXT NOT NULL, short_words TEXT NOT NULL)""",
        "CREATE INDEX items_by_identity ON items (identity)",
        "CREATE INDEX items_by_keys_version ON items (keys_version)",
        """CREATE TABLE steps (
            number INTEGER PRIMARY KEY, at TEXT NOT NULL, action TEXT NOT NULL, run_id TEXT,
            operation TEXT UNIQUE, undone INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX steps_by_run ON steps (run_id)",
        "CREATE TABLE changes (step INTEGER NOT NULL REFERENCES steps, item_id TEXT NOT NULL, old TEXT, new TEXT)",
        "CREATE INDEX changes_by_step ON changes (step)",
        "CREATE INDEX changes_by_item ON changes (item_id, step)",
    ],
    [
        # SQLite keeps 0.5 as it is in an INTEGER column, so `amount` needs no change to hold fractions.
        "ALTER TABLE items ADD COLUMN unit TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE items ADD COLUMN minimum INTEGER",
        "ALTER TABLE steps ADD COLUMN who TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE steps ADD COLUMN undone_by INTEGER REFERENCES steps",
        "CREATE INDEX steps_by_undoing ON steps (undone_by)",
        "CREATE TABLE shopping (id TEXT PRIMARY KEY, product TEXT NOT NULL)",
        "CREATE TABLE people (who TEXT PRIMARY KEY, name TEXT NOT NULL)",
    ],
]

IN_FORCE = "NOT undone AND action != 'undo'"
# A run's own undoing counts among its changes, unless all that it took back was that run's.
OF_RUN = """run_id = ? AND NOT undone AND (action != 'undo' OR EXISTS (
    SELECT 1 FROM steps taken WHERE taken.undone_by = steps.number AND taken.run_id IS NOT steps.run_id))"""

_COLUMNS = ", ".join(LABELS)
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"

# An item before and after; None where it does not exist.
Transition = tuple[Item | None, Item | None]


class Ledger:
    """Whoever writes holds the database's transaction."""

    def __init__(self, database: Database) -> None:
        self._query = database.query

    def items(self, condition: str, *parameters: object) -> list[Item]:
        rows = self._query(f"SELECT {_COLUMNS} FROM items WHERE {condition} ORDER BY rowid", *parameters)
        return [Item(*row) for row in rows]

    def get(self, id: str) -> Item | None:
        return next(iter(self.items("id = ?", id)), None)

    def entries(self) -> list[ListEntry]:
        return [ListEntry.of(row[0]) for row in self._query("SELECT product FROM shopping ORDER BY rowid")]

    def with_fresh_id(self, item: Item, taken: Collection[str] = ()) -> Item:
        """An id such as k7m2: never a word, a number or a date, to a search or to a spreadsheet.

        It comes from the item, so the same file gives the same ids anywhere.
        """
        id, checksum = "", 0
        while len(id) < 4 or id in taken or self.get(id):
            checksum = zlib.crc32(item.identity().encode(), checksum)
            id += _ID_LETTERS[checksum // 8 % len(_ID_LETTERS)] + str(2 + checksum % 8)
        return replace(item, id=id)

    def change_sets(self, condition: str, *parameters: object, limit: int = -1) -> list[ChangeSet]:
        """Newest first."""
        rows = self._query(
            f"""SELECT number, at, action, run_id, undone, coalesce(name, who) FROM steps LEFT JOIN people USING (who)
                WHERE {condition} ORDER BY number DESC LIMIT ?""",
            *parameters,
            limit,
        )
        return [
            ChangeSet(number, at, action, run_id, bool(undone), by, self._changes(number, action))
            for number, at, action, run_id, undone, by in rows
        ]

    def begin(self, action: str, origin: Origin, at: str) -> int:
        """The number of a new change set."""
        rows = self._query(
            "INSERT INTO steps (at, action, run_id, operation, who) VALUES (?, ?, ?, ?, ?) RETURNING number",
            *(at, action, origin.run_id, origin.operation, origin.who),
        )
        return int(rows[0][0])

    def apply(self, number: int, transitions: Sequence[Transition]) -> list[Change]:
        changes = [Change.between(old, new) for old, new in transitions]
        for (old, new), change in zip(transitions, changes, strict=True):
            item = change.item
            self._query("INSERT INTO changes VALUES (?, ?, ?, ?)", number, item.id, _dump(old), _dump(new))
            if change.removed:
                self._query(f"DELETE FROM {'shopping' if change.is_shopping else 'items'} WHERE id = ?", item.id)
            elif change.is_shopping:
                self._query("INSERT INTO shopping VALUES (?, ?)", item.id, item.product)
            elif old and not change.edits:
                self._query("UPDATE items SET amount = ? WHERE id = ?", item.amount, item.id)
            else:
                self.put(item)
        return changes

    def revert(self, number: int, change_sets: Sequence[ChangeSet]) -> list[Change]:
        """Take back `change_sets`, given newest first, unless what they touched has been changed since."""
        changes = []
        for change_set in change_sets:
            back = [(new, old) for old, new in reversed(self._transitions(change_set.number))]
            self._refuse_if_changed(change_set.number, back)
            self.apply(number, back)
            changes += [Change.between(old, new, by_undo=True) for old, new in back]
            self._query("UPDATE steps SET undone = 0, undone_by = NULL WHERE undone_by = ?", change_set.number)
            self._query("UPDATE steps SET undone = 1, undone_by = ? WHERE number = ?", number, change_set.number)
        return changes

    def put(self, item: Item) -> None:
        """Write an item with fresh keys, keeping its place in the list."""
        values = (item.id, *vars(item).values(), item.identity(), KEYS_VERSION, *keys_of(item))
        self._query(
            f"""REPLACE INTO items
                (rowid, {_COLUMNS}, identity, keys_version, literal, spellings, readings, short_words)
                VALUES ((SELECT rowid FROM items WHERE id = ?){", ?" * (len(values) - 1)})""",
            *values,
        )

    def _refuse_if_changed(self, number: int, back: Sequence[Transition]) -> None:
        later = self._query(
            f"SELECT item_id FROM changes JOIN steps ON step = number WHERE step > ? AND {IN_FORCE}", number
        )
        touched, entries = {row[0] for row in later}, {entry.id: entry for entry in self.entries()}
        changed, seen = [], set()
        for expected, restored in back:
            item = expected or restored
            assert item
            current = entries.get(item.id) if isinstance(item, ListEntry) else self.get(item.id)
            if item.id not in seen and (item.id in touched or current != expected):
                changed.append(item.product)
            seen.add(item.id)
        if changed:
            raise ChangedSinceError(changed)

    def _changes(self, number: int, action: str) -> tuple[Change, ...]:
        return tuple(Change.between(*pair, by_undo=action == "undo") for pair in self._transitions(number))

    def _transitions(self, number: int) -> list[Transition]:
        rows = self._query("SELECT old, new FROM changes WHERE step = ? ORDER BY rowid", number)
        return [(_load(old), _load(new)) for old, new in rows]


class ChangedSinceError(UserError):
    def __init__(self, products: Sequence[str]) -> None:
        self.products = ", ".join(list(dict.fromkeys(products))[:10])
        super().__init__(
            tr("Changed since then, so nothing was undone: {products}.", products=self.products),
            next_step=tr("See `research-agent pantry history`, and take back the later changes with `pantry undo`."),
        )


def _dump(item: Item | None) -> str | None:
    fields = {"shopping": item.product} if isinstance(item, ListEntry) else item and vars(item)
    return json.dumps(fields, ensure_ascii=False) if fields else None


def _load(stored: str | None) -> Item | None:
    if not stored:
        return None
    fields = json.loads(stored)
    return ListEntry.of(fields["shopping"]) if "shopping" in fields else Item(**fields)
