"""The two ways that anything is stored: a versioned SQLite file, and a file replaced whole."""

import contextlib
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from research_agent.errors import UserError
from research_agent.i18n import tr

BUSY_SECONDS = 60


class Database:
    """A SQLite file that threads and processes share.

    `migrations[n]` holds the statements that lead from format version n to n + 1; a released one never changes.
    """

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]]) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            if self._version() != len(migrations):
                from filelock import FileLock

                # Switching to WAL ignores the busy timeout, so first openers take turns.
                with FileLock(f"{path}.lock", timeout=BUSY_SECONDS):
                    self._migrate(migrations)

    def query(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        """Run one statement, which commits by itself outside `transaction`."""
        with self._lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Hold the write lock; commit everything or nothing."""
        with self._lock, self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def _migrate(self, migrations: Sequence[Sequence[str]]) -> None:
        if self._version() > len(migrations):
            raise UserError(
                tr("{path} was written by a newer research-agent.", path=self.path),
                next_step=tr("Upgrade research-agent."),
            )
        self.query("PRAGMA journal_mode = WAL")
        with self.transaction() as connection:
            for migration in migrations[self._version() :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise UserError(
                tr("Cannot use {path}: {reason}.", path=self.path, reason=error),
                next_step=tr(
                    "Free some disk space and check the permissions, or set RESEARCH_AGENT_HOME to another folder."
                ),
            ) from error


def replace_file(path: Path, content: bytes) -> None:
    """Give `path` this content, or raise OSError and leave it as it was."""
    with replacing(path, content, path.with_name(f".{os.urandom(6).hex()}.part")):
        pass


@contextlib.contextmanager
def replacing(path: Path, content: bytes, draft: Path) -> Iterator[None]:
    """Write `draft` whole, run the block, then move `draft` over `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        yield
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
