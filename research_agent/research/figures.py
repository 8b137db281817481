"""Just enough about figures to see that two sentences give different ones."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal

from research_agent.research.prose import without_footnotes

_SCALES = {"千": 10**3, "万": 10**4, "億": 10**8, "兆": 10**12, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_PART = re.compile(r"(\d{1,15}(?:\.\d{1,6})?) ?(千万|[千万億兆]|thousand|million|billion)?")
_FIGURE = re.compile(
    rf"(?P<currency>[$¥€£])?(?P<number>(?:{_PART.pattern}){{1,4}}) ?(?P<unit>[ァ-ー]+|[a-z]+|[一-鿿%℃])?"
)
_ANY_FIGURE = re.compile(
    r"\d|[一二三四五六七八九十百千万]+[年月日人個回歳本割倍つ]|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b"
)
_SAME_UNIT = {"t": "トン", "m": "メートル", "km": "キロメートル", "percent": "%", "パーセント": "%", "tonne": "ton"}


def has_figure(sentence: str) -> bool:
    return bool(_ANY_FIGURE.search(without_footnotes(sentence)))


def figures_differ(one: str, other: str) -> bool:
    """Whether both count something in one unit, and agree on no value of it."""
    ours, theirs = _figures(one), _figures(other)
    shared = ours.keys() & theirs.keys()
    # Beside an amount, a year only dates it.
    amounts = shared - {"年", "月", "日"}
    return any(ours[unit].isdisjoint(theirs[unit]) for unit in amounts or shared)


def _figures(sentence: str) -> dict[str, set[Decimal]]:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", without_footnotes(sentence)).lower())
    found = defaultdict(set)
    for figure in _FIGURE.finditer(text):
        parts = _PART.findall(figure["number"])
        value = sum(
            (Decimal(n) * (10**7 if scale == "千万" else _SCALES.get(scale, 1)) for n, scale in parts), Decimal()
        )
        unit = figure["currency"] or (figure["unit"] or "").removesuffix("s")
        is_year = unit.isascii() and not figure["currency"] and re.fullmatch(r"(?:1\d|20)\d\d ?", figure["number"])
        found["年" if is_year else _SAME_UNIT.get(unit, unit)].add(value)
    return found
