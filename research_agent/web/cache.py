"""Pages that were read lately. It only saves time, so no failure here fails a read."""

import contextlib
import dataclasses
import json
import threading
import time
from pathlib import Path

from research_agent.errors import UserError
from research_agent.settings import Settings
from research_agent.storage import Database
from research_agent.types import Document

# Expired pages go by themselves; past this size, so do the oldest.
MAX_CACHE_MEGABYTES = 500
_WRITES_BETWEEN_SWEEPS = 200
_MIGRATIONS = [
    [
        "CREATE TABLE pages (key TEXT PRIMARY KEY, stored REAL NOT NULL, expires REAL NOT NULL,"
        " bytes INTEGER NOT NULL, entry BLOB NOT NULL)",
        "CREATE INDEX pages_by_age ON pages (stored, expires, bytes)",
    ],
    # Pages were read differently, and without their dates.
    ["DELETE FROM pages"],
]
_SWEEP = """DELETE FROM pages WHERE rowid IN (
    SELECT id FROM (SELECT rowid AS id, expires, SUM(bytes) OVER (ORDER BY stored DESC) AS total FROM pages)
    WHERE expires <= ? OR total > ?)"""


@dataclasses.dataclass(frozen=True)
class Entry:
    """`visited` holds each address on the way to the page, and whether it was allowed to be private."""

    document: Document
    visited: tuple[tuple[str, bool], ...] = ()


class PageCache:
    def __init__(self, settings: Settings) -> None:
        self._path, self._redact = _path(settings.home), settings.redact
        self._database: Database | None = None
        self._opening = threading.Lock()
        self._writes = 0

    def get(self, key: str) -> Entry | None:
        key = self._redact(key)
        with contextlib.suppress(UserError, ValueError, TypeError):
            for row in self._open().query("SELECT entry FROM pages WHERE key = ? AND expires > ?", key, time.time()):
                url, title, text, links, published, notes, visited = json.loads(
                    row["entry"].decode(errors="surrogatepass")
                )
                document = Document(url, title, text, tuple(links), published, tuple(notes))
                return Entry(document, tuple(map(tuple, visited)))
        return None

    def put(self, key: str, entry: Entry, seconds: float) -> None:
        if seconds <= 0:
            return
        key, page, now = self._redact(key), entry.document, time.time()
        values = [page.url, page.title, page.text, page.links, page.published, page.notes, entry.visited]
        data = self._redact(json.dumps(values, ensure_ascii=False)).encode(errors="surrogatepass")
        with contextlib.suppress(UserError):
            database = self._open()
            self._writes += 1
            if self._writes % _WRITES_BETWEEN_SWEEPS == 1:
                database.query(_SWEEP, now, MAX_CACHE_MEGABYTES * 2**20)
            database.query("REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", key, now, now + seconds, len(data), data)

    def _open(self) -> Database:
        with self._opening:
            if self._database is None:
                self._database = Database(self._path, _MIGRATIONS)
                # A page lost in a power cut is fetched again, so no write waits for the disk or long for a lock.
                self._database.query("PRAGMA synchronous = NORMAL")
                self._database.query("PRAGMA busy_timeout = 1000")
            return self._database


def prune_cache(home: Path, older_than_days: float) -> int:
    """Delete what was stored longer ago than that, or has expired, and return how many entries went."""
    from research_agent.documents.readers.ocr import prune_ocr_cache

    scans = prune_ocr_cache(home, older_than_days)
    if not _path(home).exists():
        return scans
    now = time.time()
    with contextlib.closing(Database(_path(home), _MIGRATIONS)) as database:
        with database.transaction() as connection:
            deleted = connection.execute(
                "DELETE FROM pages WHERE stored <= ? OR expires <= ?", (now - older_than_days * 86400, now)
            ).rowcount
        if deleted:
            database.query("VACUUM")
    return deleted + scans


def _path(home: Path) -> Path:
    return home / "cache" / "pages.sqlite"
