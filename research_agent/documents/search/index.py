"""A search index over the user's own files, kept in step with them."""

import hashlib
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from research_agent.documents.readers.extract import installed_extras
from research_agent.documents.readers.lines import has_table
from research_agent.documents.search.folders import list_documents
from research_agent.documents.search.ranking import MAX_QUERY_CHARS, Collection, rank_passages
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.locations import expanded
from research_agent.storage import Database
from research_agent.text.terms import terms
from research_agent.types import Document, Passage, Skipped

if TYPE_CHECKING:
    from research_agent.documents.search.indexing import Reading

# Told how many files have been read, and how many are to be.
FilesRead = Callable[[int, int], None]

# Raise this when extraction, passages or terms change: every file is then read again.
_READER_VERSION = 4
_CANDIDATES = 100
_MAX_QUERY_TERMS = 32
# Scoring takes a microsecond or two a match, so commoner terms than this only narrow or break ties.
_MAX_SCORED_MATCHES = 10_000

_MIGRATIONS = [
    [
        # `name` is bytes, since a file name need not be valid Unicode.
        "CREATE TABLE files (id INTEGER PRIMARY KEY, name BLOB UNIQUE, stamp TEXT, title TEXT, problem TEXT)",
        "CREATE INDEX unreadable ON files (name) WHERE problem IS NOT NULL",
        "CREATE TABLE texts (file INTEGER PRIMARY KEY, text TEXT)",
        "CREATE TABLE passages (id INTEGER PRIMARY KEY, file INTEGER, position INTEGER, page INTEGER, "
        "heading TEXT, text TEXT)",
        "CREATE INDEX passages_of_file ON passages (file)",
        "CREATE VIRTUAL TABLE words USING fts5(title, heading, text, tokenize=\"ascii tokenchars '.'\")",
        # A digest of all names and stamps, present only while `files` is known to match it.
        "CREATE TABLE settled (digest TEXT)",
    ],
    [
        "ALTER TABLE files ADD COLUMN published TEXT",
        "ALTER TABLE files ADD COLUMN notes TEXT",  # one a line
        "ALTER TABLE files ADD COLUMN has_tables INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE passages ADD COLUMN place TEXT NOT NULL DEFAULT ''",
        "CREATE INDEX partly_read ON files (name) WHERE notes IS NOT NULL",
        "CREATE INDEX with_tables ON files (name) WHERE has_tables",
    ],
]
_PASSAGE = "name, title, text, heading, page, position, place, published"


class LocalIndex:
    """The documents under `paths`. Each path has a database of its own, so that others never slow or sway it."""

    def __init__(self, home: Path, paths: Sequence[str], redact: Callable[[str], str] = str) -> None:
        self._shelves = [_Shelf(home, path, redact) for path in dict.fromkeys(paths)]

    def refresh(self, progress: FilesRead | None = None) -> list[Skipped]:
        """Read what is new or changed, forget what is gone, and return every file that is not read, or only in part."""
        skipped: dict[str, Skipped] = {}
        for shelf in self._shelves:
            for file in shelf.refresh(progress):
                skipped.setdefault(os.path.realpath(file.url), file)
        return list(skipped.values())

    def search(self, query: str, limit: int) -> list[Passage]:
        """The best passages, best first. SQLite finds candidates, and they are ranked as web pages are."""
        words = list(dict.fromkeys(terms(query[:MAX_QUERY_CHARS])))[:_MAX_QUERY_TERMS]
        if not words or limit <= 0:
            return []
        found: dict[tuple[str, int], Passage] = {}
        holders: Counter[str] = Counter()
        for shelf in self._shelves:
            counts = shelf.count_holders(words)
            holders.update(counts)
            for path, passage in shelf.candidates(counts, max(limit, _CANDIDATES)):
                found.setdefault((path, passage.position), passage)
        collection = Collection(sum(shelf.count_passages() for shelf in self._shelves), holders)
        return rank_passages(query, list(found.values()), among=collection)[:limit]

    def openings(self, limit: int) -> list[Passage]:
        """The first passage of every document, then the second, and so on."""
        passages = [passage for shelf in self._shelves for passage in shelf.openings(limit)]
        return sorted(passages, key=lambda passage: passage.position)[:limit]

    def document(self, url: str) -> Document:
        """The whole text of an indexed file."""
        for shelf in self._shelves:
            if document := shelf.document(url):
                return document
        raise ToolError(tr("{path} is not one of the local documents.", path=url))

    def documents_with_tables(self, query: str, limit: int = 20) -> Iterator[Document]:
        """Files that hold tables; where there are more than `limit`, those that fit `query` best."""
        files = {url: (shelf, name) for shelf in self._shelves for url, name in shelf.files_with_tables()}
        best = [passage.url for passage in self.search(query, _CANDIDATES)] if len(files) > limit else []
        chosen = [files[url] for url in dict.fromkeys([*best, *files]) if url in files][:limit]
        return filter(None, (shelf.stored(name) for shelf, name in chosen))

    def close(self) -> None:
        for shelf in self._shelves:
            shelf.close()


class _Shelf:
    """The index of one file or folder."""

    def __init__(self, home: Path, path: str, redact: Callable[[str], str]) -> None:
        self._home, self._redact = home, redact
        self._given = path
        self._path = str(expanded(path)) if path else path
        self._opened: Database | None = None

    @property
    def _database(self) -> Database:
        """Opened late, so that a mistyped path leaves nothing behind."""
        if self._opened is None:
            key = hashlib.sha256(os.fsencode(os.path.realpath(self._path))).hexdigest()[:24]
            self._opened = Database(self._home / "index" / f"{key}.db", _MIGRATIONS)
        return self._opened

    def refresh(self, progress: FilesRead | None) -> list[Skipped]:
        listing = list_documents(self._path, without=os.path.realpath(self._home))
        reader = f"{_READER_VERSION} {installed_extras()}"
        everything = "\0".join([reader, *listing.stamps, *listing.stamps.values()])
        digest = hashlib.sha256(everything.encode(errors="surrogatepass")).hexdigest()
        if not self._database.query("SELECT 1 FROM settled WHERE digest = ?", digest):
            self._update({name: f"{reader} {stamp}" for name, stamp in listing.stamps.items()}, digest, progress)
        rows = self._database.query(
            "SELECT name, problem, 0 FROM files WHERE problem IS NOT NULL "
            "UNION ALL SELECT name, replace(notes, char(10), ' '), 1 FROM files WHERE notes IS NOT NULL"
        )
        skipped = [Skipped(self._url(name), problem) for name, problem in listing.problems.items()]
        skipped += [Skipped(self._url(os.fsdecode(name)), reason, bool(was_read)) for name, reason, was_read in rows]
        return sorted(skipped, key=lambda file: file.url)

    def files_with_tables(self) -> list[tuple[str, bytes]]:
        rows = self._database.query("SELECT name FROM files WHERE has_tables ORDER BY name")
        return [(self._url(os.fsdecode(name)), name) for (name,) in rows]

    def count_passages(self) -> int:
        return int(self._database.query("SELECT count(*) FROM passages")[0][0])

    def count_holders(self, words: list[str]) -> dict[str, int]:
        sql = "SELECT count(*) FROM words WHERE words MATCH ?"
        return {word: self._database.query(sql, _quoted(word))[0][0] for word in words}

    def candidates(self, holders: dict[str, int], limit: int) -> list[tuple[str, Passage]]:
        """Passages that may fit the words in `holders`, each after its file's real path."""
        counts = {_quoted(word): count for word, count in holders.items() if count}
        present = sorted(counts, key=counts.__getitem__)
        rare: list[str] = []
        for word in present:
            if counts[word] + sum(counts[other] for other in rare) <= _MAX_SCORED_MATCHES:
                rare.append(word)
        common = present[len(rare) :]
        ids = self._best(" OR ".join(rare), limit) if rare else []
        if rare and common:
            ids += self._best(f"({' OR '.join(rare)}) AND ({' OR '.join(common)})", limit)
        # Passages that have all of the common words, or failing that all but the commonest.
        while common:
            ids += (having_all := self._best(" AND ".join(common), limit))
            common = common[:-1] if len(having_all) < limit and len(set(ids)) < limit else []
        rows = self._database.query(
            f"SELECT {_PASSAGE} FROM json_each(?) AS wanted "
            "JOIN passages ON passages.id = wanted.value JOIN files ON files.id = file ORDER BY wanted.key",
            json.dumps(list(dict.fromkeys(ids))),
        )
        root = Path(self._path).resolve()
        named = [(os.fsdecode(name), rest) for name, *rest in rows]
        return [(str(root / name), Passage(self._url(name), *rest)) for name, rest in named]

    def openings(self, limit: int) -> list[Passage]:
        rows = self._database.query(
            f"SELECT {_PASSAGE} FROM passages JOIN files ON files.id = file ORDER BY position, name LIMIT ?",
            limit,
        )
        return [Passage(self._url(os.fsdecode(name)), *rest) for name, *rest in rows]

    def document(self, url: str) -> Document | None:
        try:
            name = os.path.relpath(os.path.realpath(expanded(url)), os.path.realpath(self._path))
            key = os.fsencode("" if name == "." else name)
        except ValueError:
            return None
        return self.stored(key)

    def stored(self, key: bytes) -> Document | None:
        sql = "SELECT title, text, published, notes, problem FROM files JOIN texts ON file = id WHERE name = ?"
        for title, text, published, notes, problem in self._database.query(sql, key):
            if problem:
                raise ToolError(problem)
            return Document(
                self._url(os.fsdecode(key)), title, text, (), published, tuple(notes.split("\n")) if notes else ()
            )
        return None

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def _best(self, expression: str, limit: int) -> list[int]:
        sql = (
            "SELECT id FROM (SELECT rowid AS id, bm25(words, 0.5, 0.7, 1) AS score FROM words "
            "WHERE words MATCH ? LIMIT ?) ORDER BY score LIMIT ?"
        )
        return [row[0] for row in self._database.query(sql, expression, _MAX_SCORED_MATCHES, limit)]

    def _update(self, stamps: dict[str, str], digest: str, progress: FilesRead | None) -> None:
        """Files are read outside any transaction and stored a second's worth at a time, so a kill loses little."""
        from research_agent.documents.search.indexing import read_files

        known = self._stamps()
        names = {Path(self._path, name): name for name in sorted(stamps) if known.get(name) != stamps[name]}
        done, told = 0, None
        for readings in read_files(list(names), self._home, self._redact):
            with self._database.transaction() as connection:
                connection.execute("DELETE FROM settled")
                for path, reading in readings.items():
                    name = names[path]
                    _store(connection, name, stamps[name] if reading.is_lasting else "", reading)  # "": tried again
            done += len(readings)
            # A quick refresh ends with its first batch, and says nothing.
            if progress and done != told and (told is not None or done < len(names)):
                progress(told := done, len(names))
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM settled")
            for name in known.keys() - stamps.keys():
                _forget(connection, name)
            if self._stamps() == stamps:
                connection.execute("INSERT INTO settled VALUES (?)", (digest,))

    def _stamps(self) -> dict[str, str]:
        return {os.fsdecode(name): stamp for name, stamp in self._database.query("SELECT name, stamp FROM files")}

    def _url(self, name: str) -> str:
        return _encodable(os.path.join(self._given, name) if name else self._given)  # noqa: PTH118


def _store(connection: sqlite3.Connection, name: str, stamp: str, reading: "Reading") -> None:
    _forget(connection, name)
    document = reading.document
    values = (os.fsencode(name), stamp, document.title, reading.problem, document.published)
    more = ("\n".join(document.notes) or None, has_table(document.text))
    file = connection.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values + more).lastrowid
    connection.execute("INSERT INTO texts VALUES (?, ?)", (file, document.text))
    for *passage, words in reading.passages:
        rowid = connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", (file, *passage)).lastrowid
        connection.execute("INSERT INTO words (rowid, title, heading, text) VALUES (?, ?, ?, ?)", (rowid, *words))


def _forget(connection: sqlite3.Connection, name: str) -> None:
    for (file,) in connection.execute("SELECT id FROM files WHERE name = ?", (os.fsencode(name),)).fetchall():
        connection.execute("DELETE FROM files WHERE id = ?", (file,))
        connection.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (file,))
        connection.execute("DELETE FROM passages WHERE file = ?", (file,))
        connection.execute("DELETE FROM texts WHERE file = ?", (file,))


def _encodable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'
