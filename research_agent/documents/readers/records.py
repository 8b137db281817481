"""JSON and CSV, as one line a record."""

import csv
import io
import json
import re
from collections.abc import Iterator

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import body_line, heading_line, one_line
from research_agent.errors import ToolError
from research_agent.types import Document

_RECORD_CHARS = 300
_LABEL_CHARS = 60
_TOO_DEEP = f"The JSON is nested too deeply: the limit is {limits.MAX_JSON_DEPTH} levels."
_NUMERIC = re.compile(r"[-+¥$]?\d[\d,./:年月日円%-]*")
_HEADER_WITHIN_ROWS = 5


def read_json(text: str, url: str) -> Document | None:
    """JSON or JSON Lines as `key: value` lines; None if it is neither."""
    limits.check_count(text.count(",") + text.count("[") + text.count("{"), limits.MAX_JSON_VALUES, "values")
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
        raise ToolError(_TOO_DEEP) from None
    title = value.get("title") if isinstance(value, dict) else None
    lines = map(body_line, filter(None, map(one_line, _lines(value, "", 0))))
    return Document(url, title if isinstance(title, str) else "", "\n".join(lines) or text.strip()[:_RECORD_CHARS])


def _lines(value: object, label: str, depth: int) -> Iterator[str]:
    if depth > limits.MAX_JSON_DEPTH:
        raise ToolError(_TOO_DEEP)
    prefix = f"{label}: " if label else ""
    if (flat := _flat(value)) is not None:
        yield from (prefix + flat).split("\n") if flat else ()
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, label, depth + 1)
    elif isinstance(value, dict):
        fields = {key: _flat(item) for key, item in value.items()}
        record = ", ".join(f"{key}: {text}" for key, text in fields.items() if text)
        if None not in fields.values() and len(record) <= _RECORD_CHARS and "\n" not in record:
            yield from [prefix + record] if record else ()
            return
        for key, item in value.items():
            # The nearest two keys say enough, and keep the text in proportion to the JSON.
            yield from _lines(item, f"{label.rpartition('.')[2]}.{key}".lstrip(".")[-_LABEL_CHARS:], depth + 1)


def _flat(value: object) -> str | None:
    """The text of a plain value or a list of them; None for anything nested."""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        items = [_flat(item) or "-" for item in value]
        return "\n".join(items) if any(len(item) > _LABEL_CHARS for item in items) else ", ".join(items)
    if isinstance(value, list | dict):
        return None
    return value if isinstance(value, str) else json.dumps(value)


def read_table(text: str, url: str) -> Document:
    """A line for each row. The header becomes a heading, so that every passage keeps its column names."""
    text = re.sub(r"\Asep=.\n", "", text.replace("\x00", ""))
    delimiter = _delimiter(text)
    limits.check_count(text.count(delimiter), limits.MAX_CELLS, "cells")
    lines: list[str] = []
    header_passed = False
    try:
        for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True):
            cells = [one_line(cell) for cell in row]
            filled = [cell for cell in cells if cell]
            if not filled:
                continue
            line = ", ".join(cells).rstrip(", ")
            is_first_full_row = not header_passed and len(filled) > 1 and len(lines) < _HEADER_WITHIN_ROWS
            header_passed = header_passed or is_first_full_row
            is_header = is_first_full_row and "。" not in line and not any(map(_NUMERIC.fullmatch, filled))
            lines.append(heading_line(line) if is_header else body_line(line))
    except csv.Error as error:
        raise ToolError(f"Row {len(lines) + 1} has an unclosed quotation mark or too long a cell: {error}.") from error
    return Document(url, "", "\n".join(lines))


def _delimiter(text: str) -> str:
    """The separator that the most lines have equally often. `csv.Sniffer` trips over a title row."""
    rows = re.sub(r'"[^"]*"', "", text[:50_000]).split("\n")[:50]

    def steadiness(delimiter: str) -> int:
        counts = [row.count(delimiter) for row in rows if delimiter in row]
        return max(map(counts.count, counts), default=0)

    return max("\t,;|", key=steadiness)
