"""What is said about a file beside its text: the date that it states, and lists of its pages."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime
from itertools import groupby

_OPENING_CHARS = 600
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}
_DATE = (
    r"(?:(?P<era>令和|平成|昭和) ?)?(?P<year>\d{1,4}|元) ?[年/.-] ?(?P<month>\d\d?) ?[月/.-] ?(?P<day>\d\d?) ?日?"
    r"|(?P<english>[A-Z][a-z]+ \d\d?, \d{4}|\d\d? [A-Z][a-z]+ \d{4})"
)
_PUBLICATION = re.compile(
    r"(?P<before>(?:発行|公表|公開|発表|掲載)(?:年月)?日|発行|(?i:published(?: on)?|(?:publication|release) date))?"
    rf"[: ]*(?:{_DATE})(?: ?\(.\))? ?(?P<after>発行|公表|発表)?"
)


def stated_date(text: str) -> str | None:
    """The date of a line near the top that says nothing but when this was published."""
    for line in unicodedata.normalize("NFKC", text[:_OPENING_CHARS]).splitlines():
        found = _PUBLICATION.fullmatch(line.strip("#() "))
        if not found or not (found["before"] or found["after"]):
            continue
        for pattern in ("%B %d, %Y", "%d %B %Y") if found["english"] else ():
            with contextlib.suppress(ValueError):
                return datetime.strptime(found["english"], pattern).date().isoformat()
        if found["era"] or len(found["year"] or "") == 4:
            with contextlib.suppress(ValueError):
                year = int(found["year"].replace("元", "1")) + _ERAS.get(found["era"], 0)
                return date(year, int(found["month"]), int(found["day"])).isoformat()
    return None


def iso_date(text: str) -> str | None:
    """The whole date that `text` starts with, if it does."""
    try:
        return date.fromisoformat(text.strip()[:10]).isoformat()
    except ValueError:
        return None


def number_ranges(numbers: Iterable[int]) -> str:
    """`2-4, 7`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
