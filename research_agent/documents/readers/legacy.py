"""Older Office files, OpenDocument and RTF, with the `legacy` extra."""

import importlib.util
import re
from collections.abc import Iterator
from typing import Any

from research_agent.documents.readers import limits
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import body_line, heading_line, one_line, place_line
from research_agent.documents.readers.numerals import numeral
from research_agent.documents.readers.symbols import as_drawn
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Document

_NUMBER_STYLES = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}
_RTF_FORMATTING = rb"(?:[\r\n]|\\[a-z]++-?\d*+| (?=\\)){0,40}+ ?[\r\n]{0,2}"
_RTF_HIDDEN = re.compile(rb"(?<!\\)\\v(?![a-z])")
_RTF_RAISED = re.compile(rb"((?<!\\)\\super(?![a-z])%b)(?=-?\d)" % _RTF_FORMATTING)
_RTF_SYMBOL_FONT = re.compile(rb"\{\\f(\d+)\\[^;]{0,200}[ }]Symbol[;{]")


def read_legacy(data: bytes, url: str) -> Document:
    encrypted = tr("The Office file is encrypted; save a copy without the password.")
    if "EncryptedPackage".encode("utf_16_le") in data:  # a newer file with a password is kept in the old container
        raise ToolError(encrypted)
    if not all(map(importlib.util.find_spec, ("anydoc", "xlrd"))):
        raise limits.MissingExtraError(tr("It is an older Office, OpenDocument or RTF file."), "legacy")
    import anydoc

    kind = anydoc.format_from_bytes(data)
    if kind == "xlsx" and not data.startswith(b"PK"):
        from research_agent.documents.readers.xls import read_xls

        return read_xls(data, url)
    data = _rtf_as_it_appears(data) if kind == "rtf" else data
    try:
        # Unlike its Markdown functions, this one has no way to send the file to a service.
        parsed = anydoc.to_document(data)
    except anydoc.EncryptedError as error:
        raise ToolError(encrypted) from error
    except anydoc.ResourceLimitError as error:
        raise ToolError(tr("It is too large or too deeply nested ({limit}).", limit=error.limit)) from error
    except anydoc.ConvertError as error:
        raise ToolError(tr("It is a damaged Office file, or one of an unknown kind.")) from error
    reader = _Reader([note.id for note in parsed.notes], kind in ("xlsx", "ods"))
    lines = list(reader.lines(parsed.blocks))
    lines += [f"^{n} {' '.join(reader.lines(note.blocks))}" for n, note in enumerate(parsed.notes, 1)]
    caveat = tr(
        "In this old format, raised digits, symbols and hidden text read as ordinary text. "
        "Save it as docx or pptx to be sure of them."
    )
    return Document(url, "", "\n".join(lines), tuple(reader.links), notes=(caveat,) if kind in ("doc", "ppt") else ())


def _rtf_as_it_appears(data: bytes) -> bytes:
    """anydoc knows struck text, but neither hidden nor raised text, nor the Symbol font."""
    data = _RTF_HIDDEN.sub(rb"\\strike", data)
    data = _RTF_RAISED.sub(rb"\1^", data)
    for font in _RTF_SYMBOL_FONT.findall(data)[:4]:
        data = re.sub(rb"(\\f%b(?!\d)%b)([A-Za-z]{1,9})(?=[\\}\r\n])" % (font, _RTF_FORMATTING), _in_greek, data)
    return data


def _in_greek(found: re.Match[bytes]) -> bytes:
    return (
        found[1] + b"{\\uc0" + b"".join(b"\\u%d" % ord(each) for each in as_drawn(found[2].decode(), "Symbol")) + b"}"
    )


class _Reader:
    def __init__(self, note_ids: list[str], has_sheets: bool) -> None:
        self.links: list[str] = []
        self._notes = {note: n for n, note in enumerate(note_ids, 1)}
        self._has_sheets = has_sheets
        self._size = 0

    def lines(self, blocks: list[Any]) -> Iterator[str]:
        for block in blocks:
            if block.kind == "heading" and (title := one_line(self._text(block.content))):
                yield place_line("sheet", title) if self._has_sheets else heading_line(title, block.level)
            elif block.kind == "list":
                yield from self._items(block.list)
            elif block.kind == "table":
                yield from self._table(block.table)
            elif block.blocks:
                yield from self.lines(block.blocks)
            else:
                text = block.text or self._text(block.content or [])
                yield from map(body_line, filter(None, map(one_line, text.split("\n"))))

    def _items(self, items: Any) -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            label = item.marker_label or f"{numeral(number, _NUMBER_STYLES.get(items.marker, 'decimal'))}."
            for n, line in enumerate(self.lines(item.blocks)):
                is_labelled = n == 0 and items.marker != "bullet" and not line.startswith(("# ", "| "))
                yield f"{one_line(label)} {line}" if is_labelled else line

    def _table(self, table: Any) -> list[str]:
        slots = table.grid
        if table.kind == "layout":
            return [line for row in slots for slot in row if slot.cell for line in self.lines(slot.cell.blocks)]
        limits.check_cells(sum(map(len, slots)))
        texts = [[" ".join(self.lines(slot.cell.blocks)) if slot.cell else "" for slot in row] for row in slots]
        grid = [
            [text if slot.cell else texts[slot.origin_row][slot.origin_col] for text, slot in zip(*rows, strict=True)]
            for rows in zip(texts, slots, strict=True)
        ]
        self._size += sum(len(text) for row in grid for text in row)
        limits.check_characters(self._size)
        return table_lines(grid)

    def _text(self, inlines: list[Any]) -> str:
        parts = []
        for inline in inlines:
            if inline.kind == "link":
                self.links.append(inline.target.value)
                parts.append(self._text(inline.content))
            elif inline.kind == "note_ref":
                parts.append(f"^{self._notes.get(inline.note_id, '')}")
            elif inline.kind == "checkbox":
                parts.append("☑" if inline.checked else "☐")
            elif inline.kind == "line_break":
                parts.append("\n")
            elif not (inline.style and inline.style.strike):
                parts.append(inline.text or "")
        return "".join(parts)
