"""Days and hours as people write them: 明日の朝, 来週の月曜, 1/3, tonight. Text is in NFKC."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta

from research_agent.weather.when import When

_DAYS_AHEAD = {
    "今日|本日|きょう|今朝|けさ|今夜|今晩|こんや|today|tonight|tonite": 0,
    "明日|あした|あす|明朝|明晩|tomorrow": 1,
    "明後日|あさって|day after tomorrow": 2,
    "明々後日|明明後日|しあさって": 3,
    "半月後": 15,
    "半年[後先]": 182,
}
_HOURS = {
    "深夜|夜中|未明|overnight": (0, 6),
    "早朝|明け方": (3, 9),
    "今朝|けさ|明朝|朝方?|午前中?|morning": (6, 12),
    "午後|昼過ぎ|afternoon": (12, 18),
    "お?昼間?|日中|正午|noon|daytime": (9, 15),
    "夕方": (15, 21),
    "今夜|今晩|こんや|明晩|夜間?|晩|tonight|tonite|evening|night": (18, 24),
}
_WEEKDAYS = "月火水木金土日"
_WEEKDAYS_ENGLISH = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HOLIDAYS = {"元日|元旦|お?正月|年始": (1, 1), "大晦日|大みそか|年末": (12, 31), "クリスマスイ[ブヴ]": (12, 24)}
_HOLIDAYS |= {"クリスマス|christmas": (12, 25), "七夕": (7, 7), "お盆": (8, 13)}
_UNITS = {"日": 1, "d": 1, "週": 7, "w": 7, "月": 30, "m": 30, "年": 365, "y": 365}
_LONGEST_STRETCH = 366
_NUMBERS_ENGLISH = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_KANJI_DIGITS = "一二三四五六七八九"

_NUMBER = f"[0-9]{{1,3}}|[{_KANJI_DIGITS}十]{{1,3}}"
_WEEK = "(?:(?P<week>今週|来週|再来週|this|next)[の ]?)?"
_MONTH_NAME = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY_NUMBER = "(?P<day>[0-9]{1,2})"
_BRACKETED_WEEKDAY = rf"(?: ?\([{_WEEKDAYS}](?:曜日?)?\))?"
_O_CLOCK = "時(?!間)(?:半|[0-9]{1,2}分)?|:[0-9]{2}(?: ?[ap]m)?| ?[ap]m"
_Reader = Callable[[re.Match[str], date], When]


def _number(text: str) -> int:
    if text in _NUMBERS_ENGLISH:
        return _NUMBERS_ENGLISH.index(text) + 1
    if text.isascii():
        return int(text) if text.isdigit() else 1  # "in a week"
    tens, ten, ones = text.rpartition("十")
    return (10 * _digit(tens or "一") if ten else 0) + _digit(ones)


def _digit(kanji: str) -> int:
    return _KANJI_DIGITS.find(kanji[0]) + 1 if kanji else 0


def _days(first: date, count: int = 1) -> When:
    return When(days=tuple(first + timedelta(offset) for offset in range(count)))


def _next_date(today: date, month: int | None, day: int) -> When:
    """The first such date from today on; 29 February can be four years off."""
    coming = (today + timedelta(offset) for offset in range(4 * 366))
    for each in coming:
        if each.day == day and month in (None, each.month):
            return _days(each)
    raise ValueError(f"no month has a day {day}")


def _date(found: re.Match[str], today: date) -> When:
    parts = found.groupdict()
    name, day = parts.get("month"), int(found["day"])
    month = None if not name else int(name) if name.isdigit() else _MONTHS_ENGLISH.index(name[:3]) + 1
    return _days(date(int(parts["year"]), month or 0, day)) if parts.get("year") else _next_date(today, month, day)


def _in_month(found: re.Match[str], today: date) -> When:
    ahead = {"今月": 0, "再来月": 2}.get(found["month"], 1)
    year, month = divmod(today.year * 12 + today.month - 1 + ahead, 12)
    first = date(year, month + 1, int(found["day"] or 1))
    if found["day"]:
        return _days(first)
    return When(days=tuple(day for day in _days(first, 31).days if day.month == first.month and day >= today))


def _monday(found: re.Match[str], today: date) -> date:
    weeks = {"来週": 1, "next": 1, "再来週": 2}.get(found["week"], 0)
    return today + timedelta(7 * weeks - today.weekday())


def _weekday(found: re.Match[str], today: date) -> When:
    name = found["name"] or found["english"]
    number = _WEEKDAYS.index(name) if name in _WEEKDAYS else _WEEKDAYS_ENGLISH.index(name[:3])
    day = _monday(found, today) + timedelta(number)
    return _days(day if day >= today else day + timedelta(7))


def _weekend(found: re.Match[str], today: date) -> When:
    saturday = _monday(found, today) + timedelta(5)
    return When(days=tuple(day for day in _days(saturday, 2).days if day >= today))


def _week(found: re.Match[str], today: date) -> When:
    monday = _monday(found, today)
    return _days(monday if monday > today else today, 7)


def _later(found: re.Match[str], today: date) -> When:
    return _days(today + timedelta(_number(found["count"]) * _UNITS[found["unit"]]))


def _clock(found: re.Match[str], today: date) -> When:
    hour = int(found["hour"])
    if hour > 24:
        raise ValueError(f"no day has an hour {hour}")
    is_at_night = re.search("夜|晩", found[0])
    if is_at_night and hour < 5:  # counted on from the evening before
        return When(hours=((hour + 24, hour + 25),))
    if hour < 12 + bool(is_at_night) and re.search("午後|夕方|夜|晩|pm" + ("|昼" if hour < 6 else ""), found[0]):
        hour += 12
    return When(hours=((min(hour, 23), min(hour, 23) + 1),))


def _holiday(found: re.Match[str], today: date) -> When:
    return _next_date(today, *next(day for words, day in _HOLIDAYS.items() if re.fullmatch(words, found[0])))


def _named(found: re.Match[str], today: date) -> When:
    return When(
        tuple(today + timedelta(days) for words, days in _DAYS_AHEAD.items() if re.fullmatch(words, found[0])),
        tuple(span for words, span in _HOURS.items() if re.fullmatch(words, found[0])),
    )


# Where two begin at one character, the earlier wins.
_READERS: dict[str, _Reader] = {
    f"(?P<year>20[0-9]{{2}})[年/-](?P<month>[0-9]{{1,2}})[月/-]{_DAY_NUMBER}日?{_BRACKETED_WEEKDAY}": _date,
    f"(?P<month>[0-9]{{1,2}})[月/]{_DAY_NUMBER}日?{_BRACKETED_WEEKDAY}": _date,
    rf"{_MONTH_NAME}\.? {_DAY_NUMBER}(?:st|nd|rd|th)?": _date,
    f"{_DAY_NUMBER}(?:st|nd|rd|th)? (?:of )?{_MONTH_NAME}": _date,
    f"(?P<count>{_NUMBER})[かカヶケヵ箇]?(?P<unit>[日週月年])間?[後先]": _later,
    f"(?:in )?(?P<count>[0-9]{{1,3}}|a|{'|'.join(_NUMBERS_ENGLISH)}) "
    "(?P<unit>[dwmy])(?:ay|eek|onth|ear)s?(?: from now| later)?": _later,
    f"(?P<count>{_NUMBER})日間": lambda found, today: _days(today, _number(found["count"])),
    f"(?P<month>今月|来月|再来月|next month)(?:の?{_DAY_NUMBER}日)?": _in_month,
    "来年|next year": lambda found, today: _days(date(today.year + 1, 1, 1), 365),
    f"{_DAY_NUMBER}日{_BRACKETED_WEEKDAY}": _date,
    f"{_WEEK}(?:(?P<name>[{_WEEKDAYS}])曜日?|(?P<english>mon|tues|wednes|thurs|fri|satur|sun)day)": _weekday,
    f"{_WEEK}(?:週末|(?<=週)末|土日|weekend)": _weekend,
    "(?P<week>今週|来週|再来週|[1一]?週間)": _week,
    "(?:(?P<week>next) )?week(?:ly)?": _week,
    f"(?:(?:午前|午後|朝|昼|夕方|今?[夜晩])の?)?(?P<hour>[0-9]{{1,2}})(?:{_O_CLOCK})": _clock,
    "|".join(_HOLIDAYS): _holiday,
    "|".join([*_DAYS_AHEAD, *_HOURS]): _named,
    "今から|今|いま|現在|これから|(?:right )?now|currently": lambda found, today: _days(today),
}
_PATTERNS = {re.compile(pattern): reader for pattern, reader in _READERS.items()}
_SINCE, _UNTIL = ("から", "~", "〜"), "まで"
# Any one of them, or what makes a stretch of them, for a pattern that only needs to know where it ends.
TIME = "|".join(
    [
        *(re.sub(r"\(\?P<\w+>", "(?:", each) for each in _READERS),
        f"(?<=[日曜時朝昼夜晩週末方後])(?:{'|'.join([*_SINCE, _UNTIL])})",
    ]
)


def read_when(phrases: Sequence[str], now: datetime) -> When:
    """What the phrases that match `TIME` add up to. Raises ValueError for a date or hour that does not exist."""
    today = now.date()
    parts = [_read(phrase.lower(), today) for phrase in phrases]
    days, hours = sorted({day for part in parts for day in part.days}), [span for part in parts for span in part.hours]
    if hours and min(hours)[0] >= 24:
        days = [day + timedelta(1) for day in days]
    hours = [(start - 24, end - 24) if start >= 24 else (start, end) for start, end in hours]
    since, until = any(phrase in _SINCE for phrase in phrases), _UNTIL in phrases
    if hours and (since or until) and (len(days) > 1 or hours != sorted(hours)):
        # One span of hours cannot hold for a night that runs into the next day, so the days are given whole.
        first = days[0] if days else today
        days, hours = [first, max([*days, first + timedelta(1)])], []
    elif hours and (since or until):
        is_open = len(hours) == 1
        hours = [(0 if is_open and until else min(hours)[0], 24 if is_open and since else max(hours)[1])]
    elif len(days) == 1 and (since or until):
        days = sorted([days[0], today if until else days[0] + timedelta(6)])
    if days and (since or until):
        days = list(_days(days[0], min((days[-1] - days[0]).days + 1, _LONGEST_STRETCH)).days)
    if hours and not days:  # "the morning" is the next one
        days = [today + timedelta(all(end <= now.hour for _, end in hours))]
    return When(tuple(days), tuple(hours))


def _read(phrase: str, today: date) -> When:
    readings = (reader(found, today) for pattern, reader in _PATTERNS.items() if (found := pattern.fullmatch(phrase)))
    return next(readings, When())
