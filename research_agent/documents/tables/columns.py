"""A column of cells as values that SQL can add and sort: 1,200円 and ▲350 as numbers, 令和6年4月1日 as a date."""

import re
import unicodedata
from collections import Counter
from typing import Literal, NamedTuple

from research_agent.documents.readers.dates import calendar_day
from research_agent.text.cells import Amount, amount_of
from research_agent.text.plain import fold_variants

_MOSTLY = 0.8
_MAX_EXACT_DIGITS = 15
_MAX_UNIT_CHARS = 6
_NOTHING = re.compile(r"[-‐–—―ー−.…・*×xX?]*|(?i:n/?a|null|none)|#[A-Z/0]+[!?]?")
_NOTE_MARK = re.compile(r" ?[※*]\d?$")
# 1,5 and 1.234.567 can only be written with a decimal comma.
_DECIMAL_COMMA = re.compile(r"-?\d[\d. ]*,(?:\d\d?|\d{4,})(?!\d)\D*|-?\d{1,3}(?:\.\d{3}){2}")
_WHOLE_DATE = re.compile(r"\D{0,3}(?:\d{1,4}|元)[-/.年] ?\d\d?[-/.月] ?\d\d?日?(?: ?\(.\))?|\w+\.? \w+,? \d{4}")
_TIME = re.compile(r"[ T]([01]?\d|2[0-3])((?::[0-5]\d){1,2})$")
_MONTH = re.compile(r"\D{0,3}(?:\d{1,4}|元)年 ?\d\d?月")  # not 2011/12, which may be a season
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


class Column(NamedTuple):
    """`values` maps a cell to what is stored for it. `unread` are the cells that do not fit the kind, and are NULL.

    SQL adds text by its first digits, 1 for 1,200g, so a text column that `has_amounts` needs a warning.
    """

    kind: Literal["number", "date", "text"]
    values: dict[str, float | str]
    unit: str = ""
    unread: tuple[str, ...] = ()
    has_amounts: bool = False


def read_column(counts: Counter[str]) -> Column:
    """From how often each cell occurs."""
    plain = {cell: text for cell in counts if not _NOTHING.fullmatch(text := unicodedata.normalize("NFKC", cell))}
    total = sum(counts[cell] for cell in plain)

    def mostly(fitting: dict[str, float | str]) -> bool:
        return bool(fitting) and sum(counts[cell] for cell in fitting) >= _MOSTLY * total

    written = _year_first(plain)
    dates: dict[str, float | str] = {cell: iso for cell, text in written.items() if (iso := _iso(text))}
    if mostly(dates):
        return Column("date", dates, "", tuple(cell for cell in plain if cell not in dates))
    if any(map(_DECIMAL_COMMA.fullmatch, plain.values())) and not any(
        re.search(r"\.\d\d?\b", t) for t in plain.values()
    ):
        plain = {cell: text.replace(".", "").replace(",", ".") for cell, text in plain.items()}
    numbers: dict[str, float | str] = {}
    units = set()
    for cell, text in plain.items():
        if number := _number(text):
            numbers[cell] = number.value
            units.add(number.unit.replace("¥", "円"))
    unread = tuple(cell for cell in plain if cell not in numbers)
    # Amounts in several units cannot be added, and codes such as 007 must keep their digits.
    is_code = any(plain[cell].isdecimal() for cell in unread)
    if mostly(numbers) and len(units - {""}) <= 1 and not is_code:
        return Column("number", numbers, max(units), unread)
    has_amounts = not is_code and 3 * sum(map(counts.__getitem__, numbers)) > total
    return Column("text", {cell: fold_variants(cell) for cell in counts if cell}, has_amounts=has_amounts)


def _year_first(cells: dict[str, str]) -> dict[str, str]:
    """With 31/01/2024 turned round, if the column shows which is the day. 01/02/2024 alone stays text."""
    found = {cell: date for cell, text in cells.items() if (date := _YEAR_LAST.fullmatch(text))}
    day_first, month_first = (any(int(date[n]) > 12 for date in found.values()) for n in (1, 2))
    if day_first == month_first:
        return cells
    return cells | {cell: date.expand(r"\3-\2-\1" if day_first else r"\3-\1-\2") for cell, date in found.items()}


def _iso(text: str) -> str | None:
    """A month, a day, or a day and its time, in the form that sorts."""
    if text.isdecimal():
        return None
    if _MONTH.fullmatch(text):
        first = calendar_day(text.removesuffix("月") + "/1")
        return first.isoformat()[:7] if first else None
    time = _TIME.search(text)
    date = text[: time.start()] if time else text
    day = calendar_day(date) if _WHOLE_DATE.fullmatch(date) else None
    return day.isoformat() + (f" {time[1]:0>2}{time[2]}" if time else "") if day else None


def _number(text: str) -> Amount | None:
    if text.isdecimal():
        is_exact = len(text) <= _MAX_EXACT_DIGITS and (text[0] != "0" or text == "0")
        return Amount(float(text), "") if is_exact else None
    is_loss = text.startswith("(") and text.endswith(")") and "%" not in text  # as accounts write one
    amount = amount_of(text[1:-1] if is_loss else _NOTE_MARK.sub("", text))
    if not amount or len(amount.unit) > _MAX_UNIT_CHARS:
        return None
    return Amount(-abs(amount.value), amount.unit) if is_loss else amount
