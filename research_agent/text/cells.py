"""The text of one table cell: the amount that it states, and whether a spreadsheet would run it."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

_MAX_AMOUNT_CHARS = 60
_SCALES = {"兆": 10**12, "億": 10**8, "万": 10**4, "千": 10**3, "百": 10**2}
_SCALES |= {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 10**3}
_TERM = re.compile(
    r"((?:[1-9]\d{0,2}(?:[, ]\d{3})+|0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]\d\d?)?)"
    r" ?([千百]?) ?([兆億万]|(?:tr|b|m)illion|thousand)?"
)
_AMOUNT = re.compile(
    r"(?:約|およそ|[Aa]bout |[Aa]pprox\. |~)?(?P<sign>[-−▲△+]?) ?(?P<currency>[¥\\$€£]?) ?(?P<inner_sign>-?)"
    rf"(?P<terms>(?:{_TERM.pattern})(?:(?<=[兆億万千百]){_TERM.pattern}){{0,7}})"
    r" ?(?P<unit>(?![./])[^\d(),、。~〜:^*※-]{0,16}(?:(?<=m)[23])?)"
)
_RUNS = "[=+\\-@＝＋－＠]"
_ESCAPED = re.compile(f"'+{_RUNS}")
_FORMULA = re.compile(rf"{_RUNS}(?![\d.,]*%?\Z)")


class Amount(NamedTuple):
    value: float
    unit: str


def amount_of(cell: str) -> Amount | None:
    """The one amount that `cell` is, such as 約4万8200人 or $1.2 million; None for a date, a range or a code (007)."""
    text = unicodedata.normalize("NFKC", cell).strip()
    found = _AMOUNT.fullmatch(text) if len(text) <= _MAX_AMOUNT_CHARS else None
    if not found:
        return None
    total = group = Decimal()
    for digits, small, large in _TERM.findall(found["terms"]):
        group += Decimal(re.sub("[, ]", "", digits)) * _SCALES.get(small, 1)
        if large:
            total, group = total + group * _SCALES[large], Decimal()
    is_negative = found["inner_sign"] or found["sign"] not in ("", "+")
    unit = found["currency"].replace("\\", "¥") + found["unit"].strip()
    return Amount(float(-(total + group) if is_negative else total + group), unit)


def escape_formula(cell: str) -> str:
    """For CSV. Signed numbers are left alone, and what looks escaped is escaped again, to come back as it was."""
    return f"'{cell}" if _FORMULA.match(cell) or _ESCAPED.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if _ESCAPED.match(cell) else cell
