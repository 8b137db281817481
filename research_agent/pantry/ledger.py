"""The pantry's tables. Every write to an item goes through `Ledger.record`, so the history is complete."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import datetime

from research_agent.pantry.items import LABELS, Change, Item, Step
from research_agent.pantry.matching import KEYS_VERSION, keys_of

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
]

COLUMNS = ", ".join(LABELS)
IN_FORCE = "NOT undone AND action != 'undo'"

# An item before and after; None where it does not exist.
Transition = tuple[Item | None, Item | None]


class Ledger:
    """Reads and writes within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def items(self, condition: str, *parameters: object) -> list[Item]:
        rows = self._execute(f"SELECT {COLUMNS} FROM items WHERE {condition} ORDER BY rowid", parameters)
        return [Item(*row) for row in rows]

    def get(self, id: str) -> Item | None:
        return next(iter(self.items("id = ?", id)), None)

    def steps(self, condition: str, *parameters: object, limit: int = -1) -> list[Step]:
        """Newest first."""
        rows = self._execute(
            f"SELECT number, at, action, run_id, undone FROM steps WHERE {condition} ORDER BY number DESC LIMIT ?",
            (*parameters, limit),
        ).fetchall()
        return [
            Step(number, at, action, run_id, bool(undone), _changes(self._transitions(number)))
            for number, at, action, run_id, undone in rows
        ]

    def record(
        self, action: str, transitions: Sequence[Transition], operation: str | None = None, run_id: str | None = None
    ) -> list[Change]:
        """Apply `transitions` as one step of the history."""
        at = datetime.now().astimezone().isoformat(timespec="seconds")
        step = self._execute(
            "INSERT INTO steps (at, action, run_id, operation) VALUES (?, ?, ?, ?)", (at, action, run_id, operation)
        ).lastrowid
        changes = _changes(transitions)
        for (old, new), change in zip(transitions, changes, strict=True):
            item = change.item
            self._execute("INSERT INTO changes VALUES (?, ?, ?, ?)", (step, item.id, _dump(old), _dump(new)))
            if change.removed:
                self._execute("DELETE FROM items WHERE id = ?", (item.id,))
            elif old and not change.edits:
                self._execute("UPDATE items SET amount = ? WHERE id = ?", (item.amount, item.id))
            else:
                self.put(item)
        return list(changes)

    def revert(self, steps: Sequence[Step]) -> list[Change]:
        """Take back `steps`, given newest first."""
        for step in steps:
            self._execute("UPDATE steps SET undone = 1 WHERE number = ?", (step.number,))
        back = [(new, old) for step in steps for old, new in reversed(self._transitions(step.number))]
        return self.record("undo", back) if steps else []

    def changed_since(self, run_id: str) -> list[Item]:
        """Items of this run that someone else's change, still in force, has touched since."""
        return self.items(
            f"""id IN (
                SELECT ours.item_id FROM changes ours JOIN changes later USING (item_id)
                WHERE ours.step IN (SELECT number FROM steps WHERE run_id = ? AND {IN_FORCE})
                AND later.step > ours.step
                AND EXISTS (SELECT 1 FROM steps WHERE number = later.step AND run_id IS NOT ? AND {IN_FORCE}))""",
            run_id,
            run_id,
        )

    def put(self, item: Item) -> None:
        """Write an item with fresh keys, keeping its place in the list."""
        values = (item.id, *vars(item).values(), item.identity(), KEYS_VERSION, *keys_of(item))
        self._execute(
            f"""REPLACE INTO items (rowid, {COLUMNS}, identity, keys_version, literal, spellings, readings, short_words)
                VALUES ((SELECT rowid FROM items WHERE id = ?){", ?" * (len(values) - 1)})""",
            values,
        )

    def _transitions(self, step: int) -> list[Transition]:
        rows = self._execute("SELECT old, new FROM changes WHERE step = ? ORDER BY rowid", (step,))
        return [(_load(old), _load(new)) for old, new in rows]


def _changes(transitions: Iterable[Transition]) -> tuple[Change, ...]:
    return tuple(Change.between(old, new) for old, new in transitions)


def _dump(item: Item | None) -> str | None:
    return json.dumps(vars(item), ensure_ascii=False) if item else None


def _load(stored: str | None) -> Item | None:
    return Item(**json.loads(stored)) if stored else None
