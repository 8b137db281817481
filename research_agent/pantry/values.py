"""Amounts and dates, as people type them and spreadsheets save them."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta

from research_agent.errors import ToolError
from research_agent.text.plain import shorten

_MAX_VALUE_CHARS = 60
_DIGITS = "〇一二三四五六七八九"
_KANJI_NUMBER = re.compile(f"[{_DIGITS}十百千]+")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))
_COUNTERS = (
    "個入り?|個|こ|コ|つ|ケ|ヶ|本|袋|缶|箱|枚|食分?|玉|束|丁|瓶|びん|点|杯|切れ?|尾|匹|房|株|粒|包|片|合|人前|組|"
    "パック|ケース|セット|カップ|ボトル|p|pcs?|pieces?|packs?|cans?|bottles?|bags?|box(?:es)?"
)
_AMOUNT = re.compile(rf"[x×+]?(-?)([1-9]\d{{0,2}}(?:[, ']\d{{3}})+|\d+)(?:[.,]0{{1,2}})? ?(?:{_COUNTERS})?", re.ASCII)

_NO_DATE = {"", "-", "--", "ー", "なし", "無し", "無", "不明", "未定", "期限なし", "無期限", "n/a", "none", "null"}
_ERA_STARTS = {"令和": 2018, "令": 2018, "r": 2018, "平成": 1988, "平": 1988, "h": 1988}
_ERA = re.compile(rf"^({'|'.join(_ERA_STARTS)})[. ]?(元|\d{{1,2}})(?!\d)")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_ASIDES = re.compile(
    r"\(?[月火水木金土日]曜日?\)?|\([月火水木金土日]\)|\(?\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\)?|まで|迄|末日?|西暦"
    r"|[t ]\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|jst|utc|[+-]\d\d:?\d\d)?$|(?<=\d)(?:st|nd|rd|th)"
)
_EXCEL_EPOCH = date(1899, 12, 30)
_EXCEL_DAYS = range(30_000, 80_000)
_YEARS = range(1950, 2200)
# A best-before date is recent or ahead, which tells 24/10/10 from 10/10/24.
_SHORT_YEARS = range(20, 70)
_ORDERS = frozenset({"ymd", "mdy", "dmy"})


def parse_amount(text: str) -> int:
    """30, ３０, 1,000, 3個 or 三つ. A weight is refused, since 500g is not 500 of anything."""
    plain = _plain(text)
    if re.fullmatch(r"\d(\.\d+)?e\+?\d\d?", plain) and float(plain).is_integer():  # a spreadsheet's 1.0E+03
        return int(float(plain))
    found = _AMOUNT.fullmatch(plain)
    if not found:
        raise ToolError(f"{shorten(text, 40)!r} is not an amount; write a whole number, such as 3.")
    return int(found[1] + re.sub(r"\D", "", found[2]))


def parse_date(text: str, orders: frozenset[str] = _ORDERS) -> str | None:
    """The ISO date, or None for "no date". A month alone means its last day, as it does on a label."""
    if _plain(text) in _NO_DATE:
        return None
    readings = _readings(text)
    readings = {order: day for order, day in readings.items() if order in orders} or readings
    if not readings:
        raise ToolError(f"{shorten(text, 40)!r} is not a date; write it with its year, such as 2025-03-31.")
    days = [readings["ymd"]] if "ymd" in readings else sorted(set(readings.values()))
    if len(days) > 1:
        raise ToolError(f"{text!r} is ambiguous: it could be {days[0]} or {days[1]}; write the year first.")
    return days[0].isoformat()


def date_orders(texts: Iterable[str]) -> frozenset[str]:
    """The orders of day, month and year that fit a whole column: 25/12/2024 settles 01/02/2025."""
    return _ORDERS.intersection(*filter(None, map(_readings, set(texts))))


def date_fragment(word: str) -> str | None:
    """The part of an ISO date that a search word such as 2024/10, 令和6年 or 10月10日 stands for."""
    text = _without_era(_plain(word))
    if found := re.fullmatch(r"(\d{4})(?:年|[年/.-](\d\d?)月?)", text):
        return f"{found[1]}-{int(found[2]):02}-" if found[2] else f"{found[1]}-"
    if found := re.fullmatch(r"(\d\d?)(?:月|[月/](\d\d?)日?)", text):
        return f"-{int(found[1]):02}-{int(found[2]):02}" if found[2] else f"-{int(found[1]):02}-"
    day = _readings(word).get("ymd")
    return day.isoformat() if day else None


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_DASHES).split())
    # The ellipsis keeps an overlong value from matching any pattern.
    return _KANJI_NUMBER.sub(lambda found: _arabic(found[0]), shorten(text, _MAX_VALUE_CHARS))


def _arabic(kanji: str) -> str:
    total, digits = 0, ""
    for character in kanji:
        if character in _DIGITS:
            digits += str(_DIGITS.index(character))
        else:
            total, digits = total + int(digits or 1) * 10 ** ("十百千".index(character) + 1), ""
    return str(total + int(digits or 0))


def _without_era(text: str) -> str:
    return _ERA.sub(lambda found: str(_ERA_STARTS[found[1]] + int(found[2].replace("元", "1"))), text)


def _readings(text: str) -> dict[str, date]:
    """The date that `text` means under each order in which it means one."""
    text = _without_era(_ASIDES.sub("", _plain(text)).strip())
    if re.fullmatch(r"\d{5}(\.\d+)?", text) and int(text[:5]) in _EXCEL_DAYS:
        return dict.fromkeys(_ORDERS, _EXCEL_EPOCH + timedelta(int(text[:5])))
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
