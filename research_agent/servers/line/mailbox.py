"""What was accepted and not yet answered, and what was answered and not yet delivered. It survives a restart."""

import json
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import date
from pathlib import Path

from research_agent.servers.line.events import Message
from research_agent.storage import Database

KEEP_DAYS = 30
# LINE gives a minute from the webhook.
REPLY_TOKEN_SECONDS = 58

MIGRATIONS = [
    [
        # `text` is NULL once the event is answered; the row then only tells a redelivery.
        """CREATE TABLE events (
            id TEXT PRIMARY KEY, chat TEXT NOT NULL, one_to_one INTEGER NOT NULL, text TEXT, reply_token TEXT,
            sent_at INTEGER NOT NULL, received REAL NOT NULL, starts INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX unanswered ON events (chat) WHERE text IS NOT NULL",
        """CREATE TABLE parcels (
            id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT NOT NULL, texts TEXT NOT NULL, retry_key TEXT NOT NULL,
            reply_token TEXT, token_expires REAL NOT NULL, written REAL NOT NULL,
            failures INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0)""",
    ],
    [
        "ALTER TABLE events ADD COLUMN sender TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE events ADD COLUMN is_location INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE parcels ADD COLUMN buttons TEXT NOT NULL DEFAULT '[]'",
        "CREATE TABLE reminders (chat TEXT PRIMARY KEY, day TEXT NOT NULL)",
    ],
]


@dataclass(frozen=True)
class Parcel:
    """The messages of one API call. `reply_token` is None unless it is unused and still good."""

    id: int
    texts: list[str]
    retry_key: str
    reply_token: str | None
    failures: int
    buttons: list[str]


class Mailbox:
    def __init__(self, home: Path, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = Database(home / "line.db", MIGRATIONS), clock

    def accept(self, messages: Sequence[Message]) -> None:
        """Store those that are new."""
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT INTO events (id, chat, one_to_one, text, reply_token, sent_at, sender, is_location, received) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                [(*astuple(message), self._clock()) for message in messages],
            )

    def chats_to_answer(self) -> list[str]:
        """The one that has waited longest comes first."""
        rows = self._database.query("SELECT chat FROM events WHERE text IS NOT NULL GROUP BY chat ORDER BY min(rowid)")
        return [row["chat"] for row in rows]

    def start_next(self, chat: str) -> tuple[Message, int] | None:
        """The message that was interrupted, or else the one sent first, and how often it has now been started."""
        for row in self._database.query(
            "UPDATE events SET starts = starts + 1 WHERE id = (SELECT id FROM events "
            "WHERE chat = ? AND text IS NOT NULL ORDER BY starts DESC, sent_at, rowid LIMIT 1) RETURNING *",
            chat,
        ):
            return Message(*(row[field.name] for field in fields(Message))), row["starts"]
        return None

    def answer(self, message: Message, calls: Sequence[Sequence[str]], buttons: Sequence[str] = ()) -> None:
        with self._database.transaction() as connection:
            for n, texts in enumerate(calls):
                token = None if n else message.reply_token
                contents = json.dumps(texts), json.dumps(buttons)
                connection.execute(
                    "INSERT INTO parcels (chat, texts, buttons, retry_key, reply_token, token_expires, written) "
                    "SELECT chat, ?, ?, ?, ?, received + ?, ? FROM events WHERE id = ?",
                    (*contents, str(uuid.uuid4()), token, REPLY_TOKEN_SECONDS, self._clock(), message.id),
                )
            connection.execute("UPDATE events SET text = NULL, reply_token = NULL WHERE id = ?", (message.id,))

    def chats_to_deliver_to(self) -> list[str]:
        """A new answer is due at once, and so gives those that wait before it another try."""
        rows = self._database.query(
            "SELECT chat FROM parcels GROUP BY chat HAVING min(due) <= ? ORDER BY min(id)", self._clock()
        )
        return [row["chat"] for row in rows]

    def parcels(self, chat: str) -> list[Parcel]:
        rows = self._database.query(
            "SELECT *, CASE WHEN token_expires > ? THEN reply_token END AS token "
            "FROM parcels WHERE chat = ? ORDER BY id",
            *(self._clock(), chat),
        )
        return [
            Parcel(r["id"], json.loads(r["texts"]), r["retry_key"], r["token"], r["failures"], json.loads(r["buttons"]))
            for r in rows
        ]

    def settle(self, done: Sequence[Parcel], spent_token: str | None = None) -> None:
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM parcels WHERE id = ?", [(parcel.id,) for parcel in done])
            connection.execute("UPDATE parcels SET reply_token = NULL WHERE reply_token = ?", (spent_token,))

    def postpone(self, parcels: Sequence[Parcel], seconds: float) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE parcels SET failures = failures + 1, due = ? WHERE id = ?",
                [(self._clock() + seconds, parcel.id) for parcel in parcels],
            )

    def make_all_due(self) -> None:
        self._database.query("UPDATE parcels SET due = 0")

    def reminded_on(self, day: date) -> set[str]:
        return {row["chat"] for row in self._database.query("SELECT chat FROM reminders WHERE day = ?", str(day))}

    def mark_reminded(self, chat: str, day: date) -> None:
        self._database.query("REPLACE INTO reminders VALUES (?, ?)", chat, str(day))

    def prune(self) -> int:
        """Forget what is older than KEEP_DAYS, and return how many undelivered parcels that was."""
        limit = self._clock() - KEEP_DAYS * 86400
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM events WHERE text IS NULL AND received < ?", (limit,))
            return connection.execute("DELETE FROM parcels WHERE written < ?", (limit,)).rowcount
