"""The record of every run, from which it is shown, resumed and undone."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from research_agent.errors import SetupError, UserError, reason_of
from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.storage import Database

MIGRATIONS = [
    [
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, task TEXT NOT NULL, options TEXT NOT NULL, ticket TEXT UNIQUE,
            started REAL NOT NULL, status TEXT NOT NULL, ending TEXT)""",
        """CREATE TABLE steps (
            run_id TEXT NOT NULL REFERENCES runs, key TEXT NOT NULL, kind TEXT NOT NULL, request TEXT NOT NULL,
            started REAL NOT NULL, seconds REAL, result TEXT, error TEXT, finished INTEGER NOT NULL DEFAULT 0,
            UNIQUE (run_id, key))""",
        """CREATE TABLE file_changes (
            run_id TEXT NOT NULL REFERENCES runs, key TEXT NOT NULL, path TEXT NOT NULL,
            old_hash TEXT, old_size INTEGER, old_content BLOB, new_hash TEXT NOT NULL, state TEXT NOT NULL,
            UNIQUE (run_id, key))""",
        """CREATE TABLE turns (
            session TEXT NOT NULL, run_id TEXT NOT NULL, turn TEXT NOT NULL, UNIQUE (session, run_id))""",
    ]
]


@dataclass(frozen=True)
class RunEntry:
    """`ticket` is the caller's own name for the run, such as a batch line. `ending` is None until it has ended."""

    id: str
    task: str
    options: dict[str, Any]
    ticket: str | None
    started: float
    status: str
    ending: dict[str, Any] | None


@dataclass(frozen=True)
class StepEntry:
    """A step that is not `finished` is done again on resume."""

    key: str
    kind: str
    request: Any
    started: float
    seconds: float | None
    result: Any
    error: str | None
    finished: bool


class Journal:
    """Nothing is stored but through `clean`, which takes keys out."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.home = settings, settings.home.absolute()
        self.database = Database(self.home / "runs.db", MIGRATIONS)
        self._locks = self.home / "locks"

    def clean(self, text: str) -> str:
        return self.settings.redact(text).encode(errors="replace").decode()

    def encode(self, value: object) -> str:
        return self.clean(json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=False))

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system frees when its holder dies."""
        return FileLock(self._locks / f"{name}.lock")

    def create(self, task: str, options: dict[str, Any], ticket: str | None) -> RunEntry:
        run_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
        self.database.query(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, 'running', NULL) ON CONFLICT (ticket) DO NOTHING",
            *(run_id, self.clean(task), self.encode(options), ticket, time.time()),
        )
        return self._entries("id = ? OR ticket = ?", run_id, ticket)[0]

    @contextlib.contextmanager
    def holding(self, run_id: str) -> Iterator[None]:
        """Be the only one who works on this run."""
        lock = self.lock(run_id)
        try:
            lock.acquire(timeout=0.5)  # `runs list` holds it for an instant
        except Timeout:
            raise UserError(
                tr("Run {id} is still going.", id=run_id), next_step=tr("Wait for it to end, or stop it.")
            ) from None
        except OSError as error:
            raise UserError(
                tr("Cannot use {path}: {reason}.", path=self._locks, reason=reason_of(error)),
                next_step=tr("Make it writable."),
            ) from error
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()

    def set_status(self, run_id: str, status: str, ending: object = None) -> None:
        encoded = None if ending is None else self.encode(ending)
        self.database.query("UPDATE runs SET status = ?, ending = ? WHERE id = ?", status, encoded, run_id)

    def find(self, name: str) -> RunEntry:
        """The run with this id, with this unique part of an id, or the newest for "last"."""
        found = self.recent(1) if name == "last" else self._entries("instr(id, ?) ORDER BY rowid DESC LIMIT 2", name)
        if len(found) != 1:
            problem = (
                tr("Several runs match {name!r}.", name=name) if found else tr("There is no run {name!r}.", name=name)
            )
            raise SetupError(problem, next_step=tr("Take an id from `research-agent runs list`."))
        return found[0]

    def by_ticket(self, ticket: str) -> RunEntry | None:
        return next(iter(self._entries("ticket = ?", ticket)), None)

    def release_ticket(self, ticket: str) -> None:
        self.database.query("UPDATE runs SET ticket = NULL WHERE ticket = ?", ticket)

    def recent(self, limit: int | None) -> list[RunEntry]:
        return self._entries("1 ORDER BY rowid DESC LIMIT ?", limit or -1)

    def begin_step(self, run_id: str, key: str, kind: str, request: object) -> None:
        self.database.query(
            "INSERT OR REPLACE INTO steps (run_id, key, kind, request, started) VALUES (?, ?, ?, ?, ?)",
            *(run_id, self.clean(key), kind, self.encode(request), time.time()),
        )

    def end_step(
        self, run_id: str, key: str, *, result: object = None, error: str | None = None, finished: bool
    ) -> Any:
        """Returns `result` as it was stored."""
        stored = self.encode(result)
        self.database.query(
            "UPDATE steps SET seconds = ? - started, result = ?, error = ?, finished = ? WHERE run_id = ? AND key = ?",
            *(time.time(), stored, self.encode(error), finished, run_id, self.clean(key)),
        )
        return json.loads(stored)

    def reopen_failed_steps(self, run_id: str) -> None:
        """Have them done again. Only for a run in which nothing has built on their errors."""
        self.database.query("UPDATE steps SET finished = 0 WHERE run_id = ? AND error != 'null'", run_id)

    def step(self, run_id: str, key: str) -> StepEntry | None:
        return next(iter(self._steps("run_id = ? AND key = ?", run_id, self.clean(key))), None)

    def steps(self, run_id: str, kind: str | None = None) -> list[StepEntry]:
        return self._steps("run_id = ? AND kind = coalesce(?, kind) ORDER BY rowid", run_id, kind)

    def prune(self, older_than_days: float, *, sessions: bool = False) -> int:
        """Forget old runs, with the old file versions that they kept, and if asked the sessions that have no other."""
        old = self._entries("started < ?", time.time() - older_than_days * 86400)
        ids = [(entry.id,) for entry in old if entry.status != "running"]
        with self.database.transaction() as connection:
            connection.executemany("DELETE FROM steps WHERE run_id = ?", ids)
            connection.executemany("DELETE FROM file_changes WHERE run_id = ?", ids)
            connection.executemany("DELETE FROM runs WHERE id = ?", ids)
            if sessions:
                connection.execute(
                    "DELETE FROM turns WHERE session NOT IN (SELECT session FROM turns JOIN runs ON id = run_id)"
                )
        for (run_id,) in ids:
            Path(self.lock(run_id).lock_file).unlink(missing_ok=True)  # left by a kill
        self.database.query("VACUUM")
        self.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
        return len(ids)

    def _entries(self, condition: str, *parameters: object) -> list[RunEntry]:
        return [
            RunEntry(
                row["id"],
                row["task"],
                json.loads(row["options"]),
                row["ticket"],
                row["started"],
                "interrupted" if row["status"] == "running" and not self._is_held(row["id"]) else row["status"],
                json.loads(row["ending"] or "null"),
            )
            for row in self.database.query(f"SELECT * FROM runs WHERE {condition}", *parameters)
        ]

    def _steps(self, condition: str, *parameters: object) -> list[StepEntry]:
        return [
            StepEntry(
                row["key"],
                row["kind"],
                json.loads(row["request"]),
                row["started"],
                row["seconds"],
                json.loads(row["result"] or "null"),
                json.loads(row["error"] or "null"),
                bool(row["finished"]),
            )
            for row in self.database.query(f"SELECT * FROM steps WHERE {condition}", *parameters)
        ]

    def _is_held(self, run_id: str) -> bool:
        lock = self.lock(run_id)
        if not Path(lock.lock_file).exists():
            return False
        try:
            with lock.acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:
            return False
