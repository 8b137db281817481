"""Dates as documents write them."""

import contextlib
import datetime
import re
import unicodedata
from email.utils import parsedate_to_datetime

MAX_DATE_LINE_CHARS = 60
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "R": 2018, "H": 1988, "S": 1925}
_DATE = re.compile(
    r"(?:(令和|平成|昭和|大正|明治|[RHS](?=\d\d?[./年])) ?(\d\d?|元)|(\d{4}))"
    r"(?:年? ?\([^()]{2,8}\))? ?[-/.年]? ?(\d\d?) ?[-/.月] ?(\d\d?)"
    r"|(\d{4})(\d\d)(\d\d)(?:T|$)"
)
_OPENING_CHARS = 600
_PUBLICATION = re.compile(
    r"(?:(?:発行|公表|公開|発表|掲載)(?:年月)?日?|(?i:published(?: on)?|(?:publication|release) date))[: ]*(.{8,25})"
    r"|(.{8,20}?) ?(?:発行|公表|発表)"
)


def iso_date(text: str) -> str | None:
    """The date of a page. Year 1 and 1970 stand for "not set"."""
    day = calendar_day(text)
    return day.isoformat() if day and day.year > 1970 else None


def calendar_day(text: str) -> datetime.date | None:
    """The day that `text` starts with, in ISO, Japanese, mail or English spelling."""
    text = text.strip()[:MAX_DATE_LINE_CHARS]
    with contextlib.suppress(ValueError, OverflowError):
        if found := _DATE.match(text):
            era, era_year, *rest = found.groups()
            numbers = [_ERAS[era] + int(era_year.replace("元", "1"))] if era else []
            return datetime.date(*numbers, *(int(number) for number in rest if number))
        if found := re.match(r"(?:\w+, )?(?:[A-Za-z]{3,9}\.? \d\d?|\d\d? [A-Za-z]{3,9}),? \d{4}", text):
            words = re.sub(r"([A-Za-z]{3})[a-z]*\.?", r"\1", found[0])
            return parsedate_to_datetime(f"{words} 00:00").date()
    return None


def stated_date(text: str) -> str | None:
    """The date of a line near the top that says nothing but when this was published."""
    lines = unicodedata.normalize("NFKC", text[:_OPENING_CHARS]).splitlines()
    labelled = filter(None, (_PUBLICATION.fullmatch(line.strip("#() ")) for line in lines))
    return next(filter(None, (iso_date(found[1] or found[2]) for found in labelled)), None)
