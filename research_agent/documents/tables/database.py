"""Tables from documents in a scratch SQLite database, which answers SELECT and nothing else."""

import re
import sqlite3
import statistics
import threading
import time
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, islice

from research_agent.documents.readers.lines import Row, has_table, head_lines, one_line, row_line
from research_agent.documents.search.passages import HEADING_SEPARATOR, sections
from research_agent.documents.search.ranking import score_passages
from research_agent.documents.tables.columns import Column, read_column
from research_agent.documents.tables.totals import find_totals
from research_agent.errors import ToolError
from research_agent.text.plain import fold_variants, shorten
from research_agent.types import Document, Passage

MAX_SECONDS = 10
MAX_ROWS = 100
MAX_RESULT_CHARS = 8000
MAX_QUERY_CHARS = 4000
MAX_COLUMNS = 2000  # SQLite's own limit
_MAX_VALUE_BYTES = 1_000_000
_MAX_MEDIAN_VALUES = 2_000_000
_BATCH_ROWS = 1000
_SAMPLE_ROWS = 3
_FEW_VALUES = 12
_SHOWN_CHARS = 60
_MAX_CELL_CHARS = 500
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|"((?:[^"]|"")*)\"""")
_HOW = (
    "Tables for one SQLite SELECT. Put column names in double quotes and text in single quotes. Numbers are stored "
    "without separators or units, dates as YYYY-MM-DD, and blanks as NULL. median() is available."
)


@dataclass(frozen=True)
class _Table:
    """`source` says where it stands, and its text is the table's description. `remarks` go with each result."""

    source: Passage
    remarks: dict[str, str]  # by column; "" for the whole table
    spellings: dict[str, str]  # how a value is written, where it is stored with everyday kanji for their variants


class Tables:
    """Thread-safe. Tables are named t1, t2 and so on, in the order in which they were added."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        # With no name, what does not fit in SQLite's small cache goes to a temporary file.
        self._connection = sqlite3.connect("", check_same_thread=False, cached_statements=0)
        self._connection.create_aggregate("median", 1, _Median)  # type: ignore[arg-type]
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._lock = threading.Lock()
        self._tables: dict[str, _Table] = {}
        self._urls: set[str] = set()
        for document in documents:
            self.add(document)

    def __len__(self) -> int:
        return len(self._tables)

    def add(self, document: Document) -> None:
        """Load the document's tables, unless its address has been added before."""
        with self._lock, self._connection:
            if document.url not in self._urls and has_table(document.text):
                for source, rows in _tables_in(document):
                    self._load(f"t{len(self._tables) + 1}", source, rows)
            self._urls.add(document.url)

    def describe(self, question: str = "", limit: int = 4000) -> str:
        """For a model: the tables that fit `question` best, in about `limit` characters. Empty if there are none."""
        with self._lock:
            sources = [table.source for table in self._tables.values()]
        shown: list[str] = []
        for _, source in sorted(zip(score_passages(question, sources), sources, strict=True), key=lambda p: -p[0]):
            if not shown or sum(map(len, shown)) + len(source.text) <= limit:
                shown.append(shorten(source.text, limit))
        more = [f"({len(sources) - len(shown)} more tables are not shown.)"] if len(shown) < len(sources) else []
        return "\n\n".join([_HOW, *shown, *more]) if shown else ""

    def query(self, sql: str) -> list[Passage]:
        """The result as a table that has the query for its title, once for each document that the query read.

        A ToolError tells the model what to change.
        """
        sql = sql.strip().rstrip(";")
        if len(sql) > MAX_QUERY_CHARS:
            raise ToolError(f"The query is too long: the limit is {MAX_QUERY_CHARS:,} characters.")
        with self._lock:
            names, rows, read = self._run(sql)
            used = [(self._tables[name], columns) for name, columns in read.items() if name in self._tables]
        if not used:
            raise ToolError("The query reads none of the tables.")
        if not rows:
            raise ToolError("No row matches. Check the spelling of the values, or use LIKE.")
        lines = rows[:MAX_ROWS]
        while len(lines) > 1 and sum(map(len, lines)) > MAX_RESULT_CHARS:
            lines.pop()
        remarks = [text for table, columns in used for key, text in table.remarks.items() if not key or key in columns]
        remarks += [f"only the first {len(lines)} rows are shown"] if len(lines) < len(rows) else []
        title = one_line(f"SQL: {sql}" + "".join(f" ({remark})" for remark in dict.fromkeys(remarks) if remark))
        text = "\n".join([*head_lines([one_line(name) for name in names], title), *lines])
        return list({table.source.url: replace(table.source, text=text) for table, _ in reversed(used)}.values())[::-1]

    def close(self) -> None:
        self._connection.close()

    def _run(self, sql: str) -> tuple[list[str], list[str], dict[str, set[str]]]:
        """The result's column names, one row more than is shown, and the columns read of each table."""
        read: dict[str, set[str]] = {}

        def authorize(action: int, table: str | None, column: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and table:
                read.setdefault(table.lower().removesuffix("_totals"), set()).add(column or "")
            return sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY

        deadline = time.monotonic() + MAX_SECONDS
        self._connection.set_authorizer(authorize)
        self._connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        cursor = self._connection.cursor()
        try:
            cursor.execute(_QUOTED.sub(_requoted, sql))
            spellings = ChainMap(*(self._tables[name].spellings for name in read if name in self._tables))
            rows = [row_line(_shown(spellings.get(each, each)) for each in row) for row in islice(cursor, MAX_ROWS + 1)]
            return [column[0].replace("`", "") for column in cursor.description or ()], rows, read
        except (sqlite3.Error, ValueError) as error:
            if time.monotonic() > deadline:
                raise ToolError(f"The query was stopped after {MAX_SECONDS} seconds. Ask for less.") from error
            raise ToolError(f"The query failed: {error}. Send one SELECT over the tables as described.") from error
        finally:
            cursor.close()
            self._connection.set_authorizer(None)
            self._connection.set_progress_handler(None, 0)

    def _load(self, name: str, source: Passage, rows: list[Row]) -> None:
        names = _column_names(rows[0].header)
        totals, doubted = find_totals(rows)
        body = [row for n, row in enumerate(rows) if n not in totals]
        # A label can mislead either way, so each result says which rows were taken for totals.
        apart = f"rows of totals are not in {name} but in {name}_totals: {_listed(totals.values())}" if totals else ""
        doubt = f"rows that are counted twice if they are subtotals: {_listed(doubted)}" if doubted else ""
        remarks = {"": "; ".join(filter(None, [rows[0].caption, apart, doubt]))}
        lines = [f"{name}: {len(body)} rows from {_whereabouts(source)} {rows[0].caption}".strip()]
        columns = self._store(name, names, body)
        for title, column in zip(names, columns, strict=True):
            about = _remark(column)
            remarks |= {title: f"{title}: {about}"} if about else {}
            few = column.kind == "text" and len(column.values) <= min(_FEW_VALUES, len(body) / 2)
            lines.append(f'- "{title}" {column.kind} {_listed(column.values) if few else about}'.strip())
        samples = self._connection.execute(f"SELECT * FROM {name} LIMIT {_SAMPLE_ROWS}")
        lines += [row_line(shorten(_shown(value), _SHOWN_CHARS) for value in row) for row in samples]
        if totals:
            self._store(f"{name}_totals", names, [rows[n] for n in totals])
            lines.append(f"Its {apart}. The columns are the same.")
        lines += [f"It has {doubt}."] if doubted else []
        self._tables[name] = _Table(replace(source, text="\n".join(lines)), remarks, _spellings(columns))

    def _store(self, name: str, names: list[str], rows: list[Row]) -> list[Column]:
        counts: list[Counter[str]] = [Counter() for _ in names]
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = zip(*(row.cells for row in rows[start : start + _BATCH_ROWS]), strict=True)
            for count, cells in zip(counts, batch, strict=True):
                count.update(cells)
        columns = [read_column(counts.pop(0)) for _ in names]
        # REAL, since SQLite divides integers without the remainder.
        kinds = ("REAL" if column.kind == "number" else "TEXT" for column in columns)
        declared = ", ".join(f"{_name(title)} {kind}" for title, kind in zip(names, kinds, strict=True))
        self._connection.execute(f"CREATE TABLE {name} ({declared})")
        values = [column.values for column in columns]
        self._connection.executemany(
            f"INSERT INTO {name} VALUES ({', '.join('?' * len(names))})",
            (tuple(map(dict.get, values, row.cells)) for row in rows),
        )
        return columns


class _Median:
    def __init__(self) -> None:
        self._values: list[float] = []

    def step(self, value: object) -> None:
        if isinstance(value, int | float):
            self._values.append(value)
        if len(self._values) > _MAX_MEDIAN_VALUES:  # as from a join of everything with everything
            raise OverflowError

    def finalize(self) -> float | None:
        return statistics.median(self._values) if self._values else None


def _tables_in(document: Document) -> Iterator[tuple[Passage, list[Row]]]:
    """Each table of two rows or more with where it starts. One that goes on over pages is one table."""
    found: list[tuple[Passage, list[Row]]] = []
    for page, place, headings, lines in sections(document.text):
        where = (HEADING_SEPARATOR.join(headings), page if "\f" in document.text else None, 0, place)
        source = Passage(document.url, document.title, "", *where, document.published)
        for _, run in groupby((line for line in lines if isinstance(line, Row)), key=lambda row: id(row.header)):
            rows = list(run)
            if found and _continues(*found[-1], source, rows[0]):
                found[-1][1].extend(rows)
            else:
                found.append((source, rows))
    return ((source, rows) for source, rows in found if len(rows) > 1 and len(rows[0].cells) <= MAX_COLUMNS)


def _continues(start: Passage, rows: list[Row], here: Passage, row: Row) -> bool:
    is_alike = len(row.header) == len(rows[0].header) and (row.header == rows[0].header or not any(row.header))
    return (
        is_alike and start.page != here.page and start.heading == here.heading and row.caption in ("", rows[0].caption)
    )


def _column_names(header: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for n, title in enumerate(header, 1):
        name = shorten(title.replace('"', "'"), _SHOWN_CHARS) or f"column {n}"
        while name.lower() in names:
            name += f" {n}"
        names[name.lower()] = name
    return list(names.values())


def _requoted(found: re.Match[str]) -> str:
    if found[1] is None:
        return fold_variants(found[0]) if found[0].startswith("'") else found[0]
    # SQLite takes a misspelt "column" for text, whose sum is 0; a misspelt `column` is an error.
    return _name(found[1].replace('""', '"'))


def _spellings(columns: list[Column]) -> dict[str, str]:
    """Spellings that SQL takes for one value are all shown: 髙橋 / 高橋."""
    texts = [column.values for column in columns if column.kind == "text"]
    written: dict[float | str, dict[str, None]] = {
        stored: {} for values in texts for cell, stored in values.items() if cell != stored
    }
    for values in texts:
        for cell, stored in values.items():
            if stored in written:
                written[stored][cell] = None
    return {str(stored): " / ".join(cells) for stored, cells in written.items()}


def _name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _whereabouts(source: Passage) -> str:
    parts = [source.title, source.place, source.page and f"page {source.page}", source.heading]
    return ", ".join(dict.fromkeys(str(part) for part in parts if part))


def _remark(column: Column) -> str:
    if column.has_amounts:
        return "it mixes units or words with its figures, so its sums and order are wrong"
    unread = f"not a {column.kind}, so NULL: {_listed(column.unread)}" if column.unread else ""
    return "; ".join(filter(None, [column.unit and f"in {column.unit}", unread]))


def _listed(cells: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(cells))
    shown = ", ".join(f"'{shorten(cell, _SHOWN_CHARS)}'" for cell in distinct[:_FEW_VALUES])
    return shown + (", …" if len(distinct) > _FEW_VALUES else "")


def _shown(value: object) -> str:
    if isinstance(value, float):  # without the noise of binary fractions, and never as 1e+16
        return f"{Decimal(f'{value:.14g}' if not value.is_integer() else int(value)):f}"
    return "" if value is None else shorten(one_line(str(value)), _MAX_CELL_CHARS)
