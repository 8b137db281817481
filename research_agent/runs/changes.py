"""What a run did to files, and how to take it back.

A write goes: draft, journal entry, rename, confirmation. If a kill leaves an entry unconfirmed, its draft tells
what happened: while that is still there, the file was not touched.
"""

import contextlib
import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from research_agent.errors import UserError, reason_of
from research_agent.i18n import tr
from research_agent.runs.journal import Journal
from research_agent.settings import SECRETS, SHORTEST_SECRET
from research_agent.storage import replace_file, replacing

Plan = dict[Path, bytes | None]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class FileChanges:
    def __init__(self, journal: Journal, run_id: str) -> None:
        self._journal, self._database, self._run_id = journal, journal.database, run_id

    def make(self, key: str, path: Path, change: Callable[[bytes | None], bytes]) -> None:
        """Replace what the file holds by `change` of it, unless that was done under this `key` before."""
        with self._locked([path]):
            if not any(each["key"] == key for each in self._applied()):
                old = _content_of(path)
                new = change(old)
                # From here the draft is rewritten, so it no longer speaks for an earlier attempt.
                self._forget(key)
                try:
                    with replacing(path, new, _draft_of(path, key)):
                        self._intend(key, path, old, new)
                except OSError:
                    self._forget(key)  # or a later edit of the file would pass for this change
                    raise
            self._database.query(
                "UPDATE file_changes SET state = 'made' WHERE run_id = ? AND key = ?", self._run_id, key
            )

    def written(self) -> list[Path]:
        return list(dict.fromkeys(Path(change["path"]) for change in self._applied()))

    def replaced(self) -> list[Path]:
        """The files that held something before the run which they hold no more."""
        changes = [change for change in self._applied() if change["state"] != "undone"]
        first = {change["path"]: change for change in reversed(changes)}
        lost = [change["path"] for change in changes if change["is_kept"] and first[change["path"]]["old_size"]]
        return list(map(Path, dict.fromkeys(lost)))

    @contextlib.contextmanager
    def undoing(self) -> Iterator[Plan]:
        """What each file held before the run (None: there was none), which is put back once the block has passed."""
        with self._locked(self.written()):
            plan = self._plan_undo()
            yield plan
            for path, content in plan.items():
                self._restore(path, content)

    @contextlib.contextmanager
    def _locked(self, paths: Iterable[Path]) -> Iterator[None]:
        # 256 shared locks: two runs that append to one file take turns, and lock files do not pile up.
        with contextlib.ExitStack() as locks:
            for name in sorted({digest(bytes(path))[:2] for path in paths}):
                locks.enter_context(self._journal.lock(f"file-{name}"))
            yield

    def _forget(self, key: str) -> None:
        self._database.query("DELETE FROM file_changes WHERE run_id = ? AND key = ?", self._run_id, key)

    def _intend(self, key: str, path: Path, old: bytes | None, new: bytes) -> None:
        # The old version of a file that only grew is its first `old_size` bytes.
        kept = None if old is None or new.startswith(old) else self._without_keys(old)
        self._database.query(
            "INSERT INTO file_changes VALUES (?, ?, ?, ?, ?, ?, ?, 'intended')",
            *(self._run_id, key, str(path), _hash_of(old), len(old or b""), kept, digest(new)),
        )

    def _applied(self) -> list[sqlite3.Row]:
        changes = self._database.query(
            "SELECT rowid, key, path, old_hash, old_size, new_hash, state, old_content NOT NULL AS is_kept "
            "FROM file_changes WHERE run_id = ? ORDER BY rowid",
            self._run_id,
        )
        return [change for change in changes if change["state"] != "intended" or _reached_the_file(change)]

    def _plan_undo(self) -> Plan:
        by_path: dict[Path, list[sqlite3.Row]] = {}
        for change in self._applied():
            if change["state"] != "undone":
                by_path.setdefault(Path(change["path"]), []).append(change)
        return {path: self._before(path, changes) for path, changes in by_path.items()}

    def _before(self, path: Path, changes: list[sqlite3.Row]) -> bytes | None:
        content = _content_of(path)
        found = _hash_of(content) if path.resolve() == path and not path.is_dir() else "moved"
        if found == changes[0]["old_hash"]:
            return content  # put back already, by hand or by an undo that was cut short
        for change in reversed(changes):
            if content is None or found != change["new_hash"]:
                raise UserError(
                    tr("{path} has been changed since this run wrote it, so nothing was undone.", path=path),
                    next_step=tr("Undo the later runs first, or put that file back as the run left it."),
                )
            found = change["old_hash"]
            kept = self._database.query("SELECT old_content FROM file_changes WHERE rowid = ?", change["rowid"])[0][0]
            if found is None:
                content = None
            else:
                content = content[: change["old_size"]] if kept is None else self._with_keys(kept, found)
        return content

    def _restore(self, path: Path, content: bytes | None) -> None:
        try:
            path.unlink(missing_ok=True) if content is None else replace_file(path, content)
        except OSError as error:
            raise UserError(
                tr("Cannot restore {path}: {reason}.", path=path, reason=reason_of(error)),
                next_step=tr("Free some disk space or check the folder's permissions, then undo again."),
            ) from error
        self._database.query(
            "UPDATE file_changes SET state = 'undone' WHERE run_id = ? AND path = ?", self._run_id, str(path)
        )

    def _keys(self) -> list[tuple[bytes, bytes]]:
        """Each key with the mark that stands for it in a kept version."""
        keys = {name: getattr(self._journal.settings, name) or "" for name in SECRETS}
        return [(key.encode(), f"[key:{name}]".encode()) for name, key in keys.items() if len(key) >= SHORTEST_SECRET]

    def _without_keys(self, content: bytes) -> bytes:
        for key, mark in self._keys():
            content = content.replace(key, mark)
        return content

    def _with_keys(self, kept: bytes, old_hash: str) -> bytes:
        """The exact old version if the keys are still the same; else the marks stay."""
        content = kept
        for key, mark in self._keys():
            content = content.replace(mark, key)
        return content if digest(content) == old_hash else kept


def _content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _hash_of(content: bytes | None) -> str | None:
    return None if content is None else digest(content)


def _draft_of(path: Path, key: str) -> Path:
    return path.with_name(f".{digest(key.encode())[:12]}.part")


def _reached_the_file(change: sqlite3.Row) -> bool:
    path = Path(change["path"])
    if _draft_of(path, change["key"]).exists():
        return False
    # A rename that failed takes its draft away too, but leaves the old content.
    return _hash_of(_content_of(path)) not in (None, change["old_hash"])
