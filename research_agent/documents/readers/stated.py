"""What is said about a file beside its text: the date that it states, and lists of its pages."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from research_agent.documents.readers.page_data import iso_date

_OPENING_CHARS = 600
_PUBLICATION = re.compile(
    r"(?:(?:発行|公表|公開|発表|掲載)(?:年月)?日?|(?i:published(?: on)?|(?:publication|release) date))[: ]*(.{8,25})"
    r"|(.{8,20}?) ?(?:発行|公表|発表)"
)


def stated_date(text: str) -> str | None:
    """The date of a line near the top that says nothing but when this was published."""
    lines = unicodedata.normalize("NFKC", text[:_OPENING_CHARS]).splitlines()
    labelled = filter(None, (_PUBLICATION.fullmatch(line.strip("#() ")) for line in lines))
    return next(filter(None, (iso_date(found[1] or found[2]) for found in labelled)), None)


def number_ranges(numbers: Iterable[int]) -> str:
    """`2-4, 7`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
