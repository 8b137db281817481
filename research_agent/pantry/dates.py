"""Dates, as people type them and spreadsheets save them."""

import calendar
import functools
import re
from collections.abc import Iterable
from datetime import date, timedelta

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.numerals import plain_value
from research_agent.text.plain import shorten

_NO_DATE = {"", "-", "--", "ー", "なし", "無し", "無", "不明", "未定", "期限なし", "無期限", "n/a", "none", "null"}
_ERA_STARTS = {"令和": 2018, "令": 2018, "r": 2018, "平成": 1988, "平": 1988, "h": 1988}
_ERA = re.compile(rf"^({'|'.join(_ERA_STARTS)})[. ]?(元|\d{{1,2}})(?!\d)")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
# A workbook's cell that shows no year comes as 2026-01-05 (1/5).
_AS_SHOWN = r" \((\d\d?/\d\d?)\)$"
_ASIDES = re.compile(
    f"{_AS_SHOWN}|"
    r"\(?[月火水木金土日]曜日?\)?|\([月火水木金土日]\)|\(?\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\)?|まで|迄|末日?|西暦"
    r"|[t ]\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|jst|utc|[+-]\d\d:?\d\d)?$|(?<=\d)(?:st|nd|rd|th)"
)
_EXCEL_EPOCH = date(1899, 12, 30)
EXCEL_DAYS = range(30_000, 80_000)
_YEARS = range(1950, 2200)
# A best-before date is recent or ahead, which tells 24/10/10 from 10/10/24.
_SHORT_YEARS = range(20, 70)
_ORDERS = frozenset({"ymd", "mdy", "dmy"})
# A day without a year is the one just past or the one ahead. Between the two it could be either.
_JUST_PAST_DAYS, _AHEAD_DAYS = 60, 245


def parse_date(text: str, today: date, orders: frozenset[str] = _ORDERS) -> str | None:
    """The ISO date, or None for "no date". A month alone means its last day, as it does on a label."""
    plain = plain_value(text)
    if plain in _NO_DATE:
        return None
    readings = _readings(text)
    readings = {order: day for order, day in readings.items() if order in orders} or readings
    days = [readings["ymd"]] if "ymd" in readings else sorted(set(readings.values()))
    # A spreadsheet takes 2027.10 and 12.30 for numbers, and drops their last zero.
    spellings = [plain, f"{plain}0"] if re.fullmatch(r"\d+\.\d", plain) else [plain]
    if days and len(spellings) > 1:
        days = sorted({day for spelling in spellings for day in _readings(spelling).values()})
    # Excel gives a typed 1/5 the current year, even in December.
    if (shown := re.search(_AS_SHOWN, plain)) and days and (today - days[0]).days > _JUST_PAST_DAYS:
        days += [day for day in _without_year(shown[1], today, _ORDERS) if 0 <= (day - today).days <= _AHEAD_DAYS]
    days = days or [day for spelling in spellings for day in _without_year(spelling, today, orders)]
    if not days:
        raise ToolError(tr("{text!r} is not a date; write one such as 2027-03-31.", text=shorten(text, 40)))
    if len(days) > 1:
        raise ToolError(
            tr("{text!r} could be {one} or {other}; write it in that form.", text=text, one=days[0], other=days[1])
        )
    return days[0].isoformat()


def is_date(text: str) -> bool:
    """Whether `text` is a date with its year, or says that there is none."""
    return plain_value(text) in _NO_DATE or bool(_readings(text))


def has_a_day(text: str) -> bool:
    """Whether `text` is a date, with or without its year."""
    return bool(text and (_readings(text) or re.fullmatch(r"\d\d?[/月]\d\d?日?", plain_value(text))))


def date_orders(texts: Iterable[str]) -> frozenset[str]:
    """The orders of day, month and year that fit a whole column: 25/12/2024 settles 01/02/2025."""
    return _ORDERS.intersection(*filter(None, map(_readings, set(texts))))


@functools.lru_cache(maxsize=64)
def date_fragment(word: str) -> str | None:
    """The part of an ISO date that a search word such as 2024/10, 令和6年 or 10月10日 stands for."""
    text = _without_era(plain_value(word))
    if found := re.fullmatch(r"(\d{4})(?:年|[年/.-](\d\d?)月?)", text):
        return f"{found[1]}-{int(found[2]):02}-" if found[2] else f"{found[1]}-"
    if found := re.fullmatch(r"(\d\d?)(?:月|[月/](\d\d?)日?)", text):
        return f"-{int(found[1]):02}-{int(found[2]):02}" if found[2] else f"-{int(found[1]):02}-"
    day = _readings(word).get("ymd")
    return day.isoformat() if day else None


def _without_year(plain: str, today: date, orders: frozenset[str]) -> list[date]:
    """The days that 12/28, 12月28日 or 28 Dec can mean."""
    found = re.fullmatch(r"(\d\d?|[a-z]+) ?([-/.月 ]) ?(\d\d?|[a-z]+) ?日?", _ASIDES.sub("", plain).strip())
    if not found:
        return []
    month, mark, day = found.groups()
    if day in _MONTHS or (orders == {"dmy"} and mark != "月" and month not in _MONTHS):
        month, day = day, month
    years = (today.year - 1, today.year, today.year + 1)
    days = [each for year in years if (each := _day({"y": str(year), "m": month, "d": day}, short_year=False))]
    near = [each for each in days if -_JUST_PAST_DAYS <= (each - today).days <= _AHEAD_DAYS]
    return near or [each for each in days if abs((each - today).days) < 365]


def _without_era(text: str) -> str:
    return _ERA.sub(lambda found: str(_ERA_STARTS[found[1]] + int(found[2].replace("元", "1"))), text)


@functools.lru_cache(maxsize=4096)
def _readings(text: str) -> dict[str, date]:
    """The date that `text` means under each order in which it means one."""
    text = _without_era(_ASIDES.sub("", plain_value(text)).strip())
    if re.fullmatch(r"\d{5}(\.\d+)?", text) and int(text[:5]) in EXCEL_DAYS:
        return dict.fromkeys(_ORDERS, _EXCEL_EPOCH + timedelta(int(text[:5])))
    if found := re.fullmatch(r"([a-z]{3})-([2-6]\d)", text):  # how Excel writes a month; a day would be 28-Mar
        text = f"{found[1]} 20{found[2]}"
    compact = re.fullmatch(r"(20\d\d)(\d\d)", text) or re.fullmatch(r"(\d{4}|\d\d)(\d\d)(\d\d)", text)
    parts = [part for part in (compact.groups() if compact else re.split(r"[-ー/.,・ 年月日]+", text)) if part]
    if not 2 <= len(parts) <= 3 or not all(part.isdecimal() or part in _MONTHS for part in parts):
        return {}
    if len(parts) == 2:
        layouts = {"ymd": "ym"} if len(parts[0]) == 4 and parts[0] not in _MONTHS else {"mdy": "my", "dmy": "my"}
    else:
        layouts = {order: order for order in _ORDERS}
    if "年" in text:
        layouts = {"ymd": "ymd"[: len(parts)]}
    # Without its 年, "10/25" is a day that lacks a year rather than October 2025.
    short_year = len(parts) == 3 or "年" in text
    days = {order: _day(dict(zip(layout, parts, strict=True)), short_year) for order, layout in layouts.items()}
    readings = {order: day for order, day in days.items() if day}
    if "ymd" in readings and (len(parts[0]) == 4 or "年" in text):
        return dict.fromkeys(_ORDERS, readings["ymd"])
    if "dmy" in readings and parts[1] in _MONTHS:
        return dict.fromkeys(_ORDERS, readings["dmy"])
    return readings


def _day(parts: dict[str, str], short_year: bool) -> date | None:
    try:
        year, month = int(parts["y"]), _MONTHS.get(parts["m"]) or int(parts["m"])
        year += 2000 if short_year and year in _SHORT_YEARS else 0
        day = int(parts["d"]) if "d" in parts else calendar.monthrange(year, month)[1]
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None
