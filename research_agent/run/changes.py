"""What a run did to files. Each write is recorded before it is made, so a kill in between can be told apart."""

import hashlib
import sqlite3
from pathlib import Path

from research_agent.errors import UserError
from research_agent.run.journal import Journal
from research_agent.storage import replace_file


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


class FileChanges:
    def __init__(self, journal: Journal, run_id: str) -> None:
        self._database, self._run_id = journal.database, run_id

    def intend(self, key: str, path: Path, old: bytes | None, new: bytes) -> None:
        # The old version of a file that only grew is its first `old_size` bytes.
        kept = None if old is None or new.startswith(old) else old
        self._database.query(
            "INSERT OR REPLACE INTO file_changes VALUES (?, ?, ?, ?, ?, ?, ?, 'intended')",
            *(self._run_id, key, str(path), None if old is None else digest(old), len(old or b""), kept, digest(new)),
        )

    def confirm(self, key: str) -> None:
        self._database.query("UPDATE file_changes SET state = 'made' WHERE run_id = ? AND key = ?", self._run_id, key)

    def was_applied(self, key: str) -> bool:
        return any(change["key"] == key for change in self._applied())

    def written(self) -> list[Path]:
        return list(dict.fromkeys(Path(change["path"]) for change in self._applied()))

    def plan_undo(self) -> dict[Path, bytes | None]:
        """What each file held before the run; None where there was none. Refuses if any was changed since."""
        plan: dict[Path, bytes | None] = {}
        changes = [change for change in self._applied() if change["state"] != "undone"]
        for change in reversed(changes):
            path = Path(change["path"])
            content = plan[path] if path in plan else _content_of(path)
            if content is None or path.resolve() != path or digest(content) != change["new_hash"]:
                raise UserError(
                    f"{path} has been changed since this run wrote it, so nothing was undone.",
                    next_step="Undo the later runs first, or put that file back as the run left it.",
                )
            kept = self._database.query("SELECT old_content FROM file_changes WHERE rowid = ?", change["rowid"])[0][0]
            plan[path] = kept if kept is not None or change["old_hash"] is None else content[: change["old_size"]]
        return plan

    def undo(self, plan: dict[Path, bytes | None]) -> None:
        for path, content in plan.items():
            try:
                path.unlink() if content is None else replace_file(path, content)
            except OSError as error:
                raise UserError(
                    f"Cannot restore {path}: {error.strerror}.",
                    next_step="Free some disk space or check the folder's permissions, then undo again.",
                ) from error
            self._database.query(
                "UPDATE file_changes SET state = 'undone' WHERE run_id = ? AND path = ?", self._run_id, str(path)
            )

    def _applied(self) -> list[sqlite3.Row]:
        changes = self._database.query(
            "SELECT rowid, key, path, old_hash, old_size, new_hash, state FROM file_changes "
            "WHERE run_id = ? ORDER BY rowid",
            self._run_id,
        )
        return [change for change in changes if change["state"] != "intended" or self._settle(change)]

    def _settle(self, change: sqlite3.Row) -> bool:
        """Whether a write that was never confirmed reached the file."""
        content = _content_of(Path(change["path"]))
        if made := content is not None and digest(content) == change["new_hash"]:
            self.confirm(change["key"])
        return made
