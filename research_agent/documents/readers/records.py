"""JSON and CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator

from research_agent.documents.readers import limits
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, one_line
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Document

_RECORD_CHARS = 300
_LABEL_CHARS = 60
_MIN_TABLE_ROWS = 3


def read_json(text: str, url: str) -> Document | None:
    """JSON or JSON Lines as `key: value` lines, and lists of like records as tables; None if it is neither."""
    limits.check_count(text.count(",") + text.count("[") + text.count("{"), limits.MAX_JSON_VALUES, tr("values"))
    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
    try:
        try:
            value = decoder.decode(text)
        except json.JSONDecodeError:
            value = [decoder.decode(line) for line in text.split("\n") if line.strip()]
    except json.JSONDecodeError:
        return None
    except RecursionError:
        raise _too_deep() from None
    title = value.get("title") if isinstance(value, dict) else None
    body = "\n".join(_lines(value, "", 0)) or one_line(text[:_RECORD_CHARS])
    return Document(url, title if isinstance(title, str) else "", body)


def _too_deep() -> ToolError:
    return ToolError(tr("The JSON is nested too deeply: the limit is {limit} levels.", limit=limits.MAX_JSON_DEPTH))


def _lines(value: object, label: str, depth: int) -> Iterator[str]:
    if depth > limits.MAX_JSON_DEPTH:
        raise _too_deep()
    prefix = f"{label}: " if label else ""
    if (flat := _flat(value)) is not None:
        yield from map(body_line, filter(None, map(one_line, (prefix + flat).split("\n")))) if flat else ()
    elif isinstance(value, list) and (table := _table(value, label)):
        yield from table
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, label, depth + 1)
    elif isinstance(value, dict):
        fields = {key: _flat(item) for key, item in value.items()}
        record = ", ".join(f"{key}: {text}" for key, text in fields.items() if text)
        if None not in fields.values() and len(record) <= _RECORD_CHARS and "\n" not in record:
            yield from [body_line(one_line(prefix + record))] if record else ()
            return
        for key, item in value.items():
            # The nearest two keys say enough, and keep the text in proportion to the JSON.
            yield from _lines(item, f"{label.rpartition('.')[2]}.{key}".lstrip(".")[-_LABEL_CHARS:], depth + 1)


def _table(items: list[object], label: str) -> list[str]:
    """Records with short values and mostly the same keys as a table, or else nothing."""
    records = [item for item in items if isinstance(item, dict)]
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) > 1 and len(records) == len(items) and sum(map(len, records)) * 2 > len(keys) * len(items):
        rows = [keys, *([record.get(key) for key in keys] for record in records)]
    else:
        rows = [item for item in items if isinstance(item, list) and len(item) > 1]
    if len(items) < _MIN_TABLE_ROWS or len(rows) < len(items):
        return []
    cells = [["" if value is None else _flat(value) for value in row] for row in rows]
    short = [[cell for cell in row if cell is not None and len(cell) <= _RECORD_CHARS] for row in cells]
    return table_lines(short, header_rows=1 if records else None, caption=label) if short == cells else []


def _flat(value: object) -> str | None:
    """The text of a plain value or a list of them; None for anything nested."""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        items = [_flat(item) or "-" for item in value]
        return "\n".join(items) if any(len(item) > _LABEL_CHARS for item in items) else ", ".join(items)
    if isinstance(value, list | dict):
        return None
    return value if isinstance(value, str) else json.dumps(value)


def read_table(text: str, url: str) -> Document:
    text = re.sub(r"\Asep=.\n|\A```\w*\n|\n```\s*\Z", "", text.replace("\x00", ""))  # Excel's hint; a code fence
    delimiter = _delimiter(text)
    limits.check_count(text.count(delimiter), limits.MAX_CELLS, tr("cells"))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = table_lines(([_unwrapped(cell) for cell in row] for row in rows) if '="' in text else rows)
    except csv.Error as error:
        problem = tr("Line {line} has an unclosed quotation mark or too long a cell.", line=rows.line_num)
        raise ToolError(problem) from error
    return Document(url, "", "\n".join(lines))


def _unwrapped(cell: str) -> str:
    """Exports write ="007" so that Excel keeps the zeros."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _delimiter(text: str) -> str:
    """The separator that the most lines have equally often. `csv.Sniffer` trips over a title row."""
    rows = re.sub(r'"[^"]*"', "", text[:50_000]).split("\n")[:50]

    def steadiness(delimiter: str) -> int:
        counts = [row.count(delimiter) for row in rows if delimiter in row]
        return max(map(counts.count, counts), default=0)

    return max("\t,;|", key=steadiness)
