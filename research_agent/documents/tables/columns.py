"""A column of cells as values that SQL can add and sort: 1,200円 and ▲350 as numbers, 令和6年4月1日 as a date."""

import datetime
import re
import unicodedata
from collections import Counter
from decimal import Decimal
from typing import Literal, NamedTuple

from research_agent.documents.readers.page_data import calendar_day

_MOSTLY = 0.8
_MAX_EXACT_DIGITS = 15
_NOTHING = re.compile(r"[-‐–—―ー−.…・*×xX?]*|(?i:n/?a|null|none)|#[A-Z/0]+[!?]?")
_DIGITS = r"(?:[1-9]\d{0,2}(?:[, ]\d{3})+|0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]\d\d?)?"
_SCALES = {"兆": 10**12, "億": 10**8, "千万": 10**7, "百万": 10**6, "万": 10**4, "千": 10**3}
_PART = re.compile(rf"({_DIGITS}) ?({'|'.join(_SCALES)})?")
_NUMBER = re.compile(
    rf"約?(?P<sign>[-−▲△+]?) ?(?P<currency>[¥\\$€£]?) ?(?P<inner>-?)"
    rf"(?P<amount>(?:{_DIGITS} ?(?:{'|'.join(_SCALES)})){{0,4}}(?:{_DIGITS})?)"
    r" ?(?P<unit>[^\d\s.,:/^*※~〜()-]{1,6}|k?m[23])?(?: ?[※*]\d?)?"
)
_DECIMAL_COMMA = re.compile(r"-?\d[\d.]*,(?:\d\d?|\d{4,})(?!\d)\D*")
_WHOLE_DATE = re.compile(r"\D{0,3}(?:\d{1,4}|元)[-/.年]\d\d?[-/.月]\d\d?日?(?: ?\(.\))?|\w+\.? \w+,? \d{4}")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


class Column(NamedTuple):
    """`values` maps a cell to what is stored for it. `unread` are the cells that do not fit the kind, and are NULL."""

    kind: Literal["number", "date", "text"]
    values: dict[str, float | str]
    unit: str = ""
    unread: tuple[str, ...] = ()


def read_column(counts: Counter[str]) -> Column:
    """From how often each cell occurs."""
    plain = {cell: text for cell in counts if not _NOTHING.fullmatch(text := unicodedata.normalize("NFKC", cell))}
    total = sum(counts[cell] for cell in plain)

    def mostly(fitting: dict[str, float | str]) -> bool:
        return bool(fitting) and sum(counts[cell] for cell in fitting) >= _MOSTLY * total

    written = _year_first(plain)
    dates: dict[str, float | str] = {cell: day.isoformat() for cell, text in written.items() if (day := _day(text))}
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
            numbers[cell] = number[0]
            units.add(number[1])
    unread = tuple(cell for cell in plain if cell not in numbers)
    # Amounts in several units cannot be added, and codes such as 007 must keep their digits.
    if mostly(numbers) and len(units - {""}) <= 1 and not any(plain[cell].isdecimal() for cell in unread):
        return Column("number", numbers, max(units), unread)
    return Column("text", {cell: cell for cell in counts if cell})


def _year_first(cells: dict[str, str]) -> dict[str, str]:
    """With 31/01/2024 turned round, if the column shows which is the day. 01/02/2024 alone stays text."""
    found = {cell: date for cell, text in cells.items() if (date := _YEAR_LAST.fullmatch(text))}
    day_first, month_first = (any(int(date[n]) > 12 for date in found.values()) for n in (1, 2))
    if day_first == month_first:
        return cells
    return cells | {cell: date.expand(r"\3-\2-\1" if day_first else r"\3-\1-\2") for cell, date in found.items()}


def _day(text: str) -> datetime.date | None:
    return calendar_day(text) if _WHOLE_DATE.fullmatch(text) else None


def _number(text: str) -> tuple[float, str] | None:
    """The value and unit of a cell that holds one amount and nothing else."""
    if text.isdecimal():
        return (float(text), "") if len(text) <= _MAX_EXACT_DIGITS and (text[0] != "0" or text == "0") else None
    bracketed = text.startswith("(") and text.endswith(")") and "%" not in text  # a loss, in accounts
    found = _NUMBER.fullmatch(text[1:-1] if bracketed else text) if len(text) < 40 else None
    if not found or not found["amount"]:
        return None
    parts = _PART.findall(found["amount"])
    value = float(sum(Decimal(re.sub("[, ]", "", digits)) * _SCALES.get(scale, 1) for digits, scale in parts))
    is_negative = bracketed or found["inner"] or found["sign"] not in ("", "+")
    unit = found["unit"] or found["currency"]
    return -value if is_negative else value, "円" if unit in ("¥", "\\") else unit
