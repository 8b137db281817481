"""Numbers and dates in any notation, and whether two of them agree. Text must be NFKC-normalised."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from research_agent.citations.units import READINGS, Reading, unit_at

Hedge = Literal["", "about", "over", "under"]

# How far a rounded figure may be from the source's, as a share of it: with "about", without, and with "over".
_ABOUT, _UNHEDGED, _BOUNDED = 0.12, 0.02, 0.34

_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "億": 10**8, "兆": 10**12}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "mln": 10**6, "billion": 10**9, "bn": 10**9}
_SCALES |= {"trillion": 10**12, "dozen": 12}
_MONTHS = (
    "Jan(?:uary)? Feb(?:ruary)? Mar(?:ch)? Apr(?:il)? May June? July? Aug(?:ust)? Sep(?:t|tember)? "
    "Oct(?:ober)? Nov(?:ember)? Dec(?:ember)?"
)
_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for words in (_ONES, _ORDINALS) for n, word in enumerate(words.split())}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"twice": 2, "quarter": 4}

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,24})(?:\.\d{1,12})?"
_KANJI = "[〇一二三四五六七八九十百千]"
_NUMERAL = rf"(?:{_DIGITS}|{_KANJI})(?:(?<![\d]){_DIGITS}|{_KANJI}| ?[万億兆]){{0,20}}"
_SHORT = rf"(?:\d{{1,2}}|{_KANJI}{{1,3}})"
_MONTH = rf"\b(?:{_MONTHS.replace(' ', '|')})\b\.?"
_WORD = rf"(?:{'|'.join(sorted(_WORDS, key=len, reverse=True))})"
_SCALE = rf"(?:{'|'.join(_SCALES)})"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_FIGURE = re.compile(
    # The look-ahead spares most characters the alternatives.
    r"(?=[\d〇一二三四五六七八九十百千明大昭平令半マ氷零$€£¥−-]|(?<![A-Za-z])[A-Za-z])(?:"
    rf"(?P<era>{'|'.join(_ERAS)}) ?(?P<era_year>元|{_SHORT}) ?年(?P<era_decade>代)?度?"
    rf"|(?P<iso>(?<![\d.])[12]\d{{3}}[-/.][01]?\d[-/.][0-3]?\d(?!\d))"
    rf"|(?P<month>{_SHORT}) ?月(?: ?(?P<day>{_SHORT}) ?日)?"
    rf"|(?:\b(?P<day_before>{_DAY}) (?:of )?)?(?P<month_name>{_MONTH})(?: (?P<day_after>{_DAY}))?"
    rf"|(?P<whole>{_NUMERAL})分の(?P<part>{_NUMERAL})"
    r"|(?i:\b(?P<some>one|two|three|four|five|six|seven|eight|nine|\d)"
    rf"(?: (?:in|out of)(?: every)? (?P<of>{_WORD}|10)|[ -](?P<parts>third|quarter|fifth|tenth)s?)\b)"
    r"|(?P<half>(?<![a-z-])(?<!(?:ern|rst|ond|ter) )[Hh]alf(?= of| the)|半数|半分)"
    r"|(?P<sign>(?<![^\sぁ-ん(:|~〜=、])[-−](?=\d)|マイナス|氷点下|零下|minus )?"
    r"(?P<currency>[$€£¥]|(?:USD|EUR|JPY|GBP) ?)?"
    rf"(?:(?<![A-Za-z\d])(?<![A-Z]-)(?P<numeral>{_NUMERAL})(?P<suffix>st|nd|rd|th|'?s\b)?"
    rf"|(?i:\b(?P<words>(?:{_WORD}|a(?= {_SCALE}))(?:(?:(?<=ty)[ -]| hundred (?:and )?){_WORD}){{0,2}})\b))"
    rf"(?P<scales>(?i:[ -]?{_SCALE}\b){{0,2}}))"
)
_RANGE = re.compile(r" ?(?:[-–—~〜]|から|to|and|or) ?")
_CENTURY = re.compile(r"世紀|[ -]centur(?:y|ies)")
_YEAR_BETWEEN = re.compile(r"[)の,、 ]{0,3}|,? of ")
_HEDGE_WORDS: dict[Hedge, tuple[str, str]] = {  # before the figure, and after it
    "over": (
        r"\b(?:over|more than|at least|above|exceed\w*|upwards of)|少なくとも",
        r"以上|を?[超越]|を上回|余|あまり|強|\+| or more",
    ),
    "under": (
        r"\b(?:under|(?:less|fewer) than|below|up to|at most)",
        r"以下|未満|以内|を下回|に満た|足らず|弱| or less",
    ),
    "about": (
        r"\b(?:about|around|roughly|approximately|nearly|almost|some|close to|estimated)"
        r"|約|およそ|ほぼ|概ね|おおむね|~",
        r"ほど|程度|前後|くらい|ぐらい|近[くい]|台",
    ),
}
_HEDGES = [
    (hedge, re.compile(rf"(?:{before}) ?$", re.IGNORECASE), re.compile(after))
    for hedge, (before, after) in _HEDGE_WORDS.items()
]


@dataclass(frozen=True)
class Figure:
    """A quantity or a part of a date. `step` is its last significant digit, or the length of a decade or century.

    The units of dates are "year" and "month"; a month carries its `day` and `year` where the text gives them.
    """

    start: int
    end: int
    value: float
    units: tuple[Reading, ...] = ()
    step: float = 1
    hedge: Hedge = ""
    day: int = 0
    year: int = 0

    @property
    def kind(self) -> str:
        return self.units[0][0] if self.units else ""

    @property
    def incidental(self) -> bool:
        """Writers count for themselves: "one of", "the two campuses", 「1年間に」."""
        return self.kind != "month" and (self.value == 1 or (self.value == 2 and self.kind in ("", "count")))


_YEAR: tuple[Reading, ...] = (("year", 1),)
_MONTH_UNIT: tuple[Reading, ...] = (("month", 1),)


def figures_in(text: str) -> list[Figure]:
    figures: list[Figure] = []
    for match in _FIGURE.finditer(text):
        if (figures and match.start() < figures[-1].end) or not (figure := _read(text, match)):
            continue
        if match["iso"]:
            figures.append(Figure(match.start(), figure.start, figure.year, _YEAR))
        elif figures:
            figures[-1], figure = _joined(text, figures[-1], figure)
        figures.append(figure)
    return figures


def agree(claimed: Figure, source: Figure) -> bool:
    """Does the source's figure bear out the claimed one?"""
    if "month" in (claimed.kind, source.kind):
        same_year = not claimed.year or source.year in (0, claimed.year)
        return (
            claimed.kind == source.kind
            and claimed.value == source.value
            and same_year
            and claimed.day in (0, source.day)
        )
    if claimed.kind == source.kind == "year":
        return min(source.step, 100) <= claimed.step and claimed.value <= source.value < claimed.value + claimed.step
    if "year" in (claimed.kind, source.kind):
        return claimed.value == source.value and {claimed.kind, source.kind} <= {"year", "", "months"}
    if {claimed.hedge, source.hedge} == {"over", "under"}:
        return False
    ratios = [size / own for kind, own in claimed.units for other, size in source.units if kind == other]
    if (
        not claimed.units
        or not source.units
        or {claimed.kind, source.kind} in ({"count", "rank"}, {"count", "households"})
    ):
        ratios = [1]
    return any(rounds_to(source.value * ratio, claimed) for ratio in ratios)


def comparable(one: Figure, other: Figure) -> bool:
    """Could one stand in the other's place?"""
    return one.kind == other.kind or bool({kind for kind, _ in one.units} & {kind for kind, _ in other.units})


def rounds_to(actual: float, claimed: Figure) -> bool:
    gap, size = abs(actual - claimed.value), abs(actual)
    if gap <= size * 1e-9:
        return True
    if claimed.hedge in ("over", "under"):
        return (actual > claimed.value) == (claimed.hedge == "over") and gap <= min(size * _BOUNDED, claimed.step)
    if claimed.hedge == "about":
        return gap <= min(claimed.step * 0.5001, size * _ABOUT) or gap < min(claimed.step, size * _UNHEDGED * 2)
    return gap <= min(claimed.step * 0.5001, size * _UNHEDGED) and abs(claimed.value) >= 10 * claimed.step


def _read(text: str, match: re.Match[str]) -> Figure | None:
    start, end = match.span()
    if match["era"]:
        year = _ERAS[match["era"]] + (1 if match["era_year"] == "元" else _number(match["era_year"]))
        return Figure(start, end, float(year), _YEAR, 10 if match["era_decade"] else 1)
    if match["iso"]:
        parts = [int(part) for part in re.split("[-/.]", match["iso"])]
        return Figure(start + 4, end, parts[1], _MONTH_UNIT, day=parts[2], year=parts[0])
    if match["month"]:
        return Figure(start, end, float(_number(match["month"])), _MONTH_UNIT, day=int(_number(match["day"] or "0")))
    if name := match["month_name"]:
        day = re.sub(r"\D", "", match["day_before"] or match["day_after"] or "0")
        if (
            day == "0"
            and not re.search(r"\d", text[end : end + 3])
            and (start == 0 or text[end + 1 : end + 2].isupper())
        ):
            return None  # "May Day", "March on"
        return Figure(
            start, end, [month[:3] for month in _MONTHS.split()].index(name[:3]) + 1, _MONTH_UNIT, day=int(day)
        )
    if match["half"] or match["whole"] or match["some"]:
        part = _number(match["part"] or match["some"] or "1")
        whole = _number(match["whole"] or match["of"] or match["parts"] or "2") or 1
        return Figure(start, end, float(100 * part / whole), READINGS["%"], 10, _hedge(text, start, end) or "about")
    return _quantity(text, match)


def _quantity(text: str, match: re.Match[str]) -> Figure | None:
    start, end = match.span()
    written, suffix = match["numeral"] or match["words"].lower(), match["suffix"] or ""
    value = _number(written)
    for scale in re.findall(r"\w+", match["scales"]):
        value *= _SCALES[scale.lower()]
    if written == "a" and text[max(0, start - 5) : start].lower() == "half ":
        start, value = start - len("half "), value / 2
    if century := _CENTURY.match(text, end):
        # 101 years: the 20th century is taken to hold both 1900 and 2000.
        return Figure(start, century.end(), float(value - 1) * 100, _YEAR, 101)
    units, unit_end = unit_at(text, end)
    unit = text[end:unit_end].strip()
    if match["currency"]:
        value *= {"m": 10**6, "M": 10**6, "B": 10**9, "k": 1000, "K": 1000}.get(
            re.split(r"\W", text[end : end + 2])[0], 1
        )
        units = READINGS[match["currency"].strip().lower()]
    elif unit == "年" and value >= 100 and text[unit_end : unit_end + 1] not in ("前", "以", "も"):
        decade = text.startswith("代", unit_end)
        return Figure(
            start, unit_end + text.startswith(("代", "度"), unit_end), float(value), _YEAR, 10 if decade else 1
        )
    elif (
        unit == "年"
        and value >= 1000
        and text.startswith(("以降", "以前", "以来", "以後", "前後", "前半", "も"), unit_end)
    ):
        return Figure(start, unit_end, float(value), _YEAR)
    elif not units and re.fullmatch(r"1\d{3}|20\d\d", match[0].removesuffix(suffix)):
        return Figure(start, end, float(value), _YEAR, (10 if value % 100 else 100) if suffix.endswith("s") else 1)
    if not units and (re.fullmatch(f"{_KANJI}{{1,2}}", written) or re.match("[A-Z]", text[end : end + 1])):
        return None  # part of a word, such as 一般 or 2A
    if unit == "割" and (tenths := re.match(r"(\d)分", text[unit_end : unit_end + 2])):
        value, unit_end = value + Decimal(tenths[1]) / 10, unit_end + 2
    exponent = value.normalize().as_tuple().exponent
    sign = -1 if match["sign"] else 1
    return Figure(start, unit_end, sign * float(value), units, 10.0 ** int(exponent), _hedge(text, start, unit_end))


def _joined(text: str, first: Figure, second: Figure) -> tuple[Figure, Figure]:
    """Neighbours complete each other: a date's year and month, the two ends of a range."""
    if second.start - first.end > 8:
        return first, second
    between = text[first.end : second.start]
    if _YEAR_BETWEEN.fullmatch(between):
        if (first.kind, second.kind) == ("year", "month") and not text[second.end - 1].isascii():
            return first, replace(second, year=int(first.value))
        if (first.kind, second.kind) == ("month", "year") and text[first.end - 1].isascii():
            return replace(first, year=int(second.value)), second
    if not _RANGE.fullmatch(between):
        return first, second
    if first.kind == "year" and not second.units and second.value < 100 and between in "-–":  # 1922–26
        return first, Figure(second.start, second.end, first.value // 100 * 100 + second.value, _YEAR)
    if not first.units and text[first.end - 1].isalnum():
        scales = [scale for word, scale in (_LARGE | _SCALES).items() if word in text[second.start : second.end]]
        scale = scales[0] if scales and first.value * scales[0] < second.value else 1  # 2〜3万人
        return replace(first, value=first.value * scale, step=first.step * scale, units=second.units), second
    return first, second


def _hedge(text: str, start: int, end: int) -> Hedge:
    before = text[max(0, start - 16) : start]
    return next((hedge for hedge, lead, tail in _HEDGES if tail.match(text, end) or lead.search(before)), "")


def _number(written: str) -> Decimal:
    """1万2千, 一九八七, 1,300.5, 3百万, twenty-one."""
    if written[0].isascii() and written[0].isalpha():
        total = 0
        for word in re.split("[ -]", written.lower()):
            total = total * 100 if word == "hundred" else total + _WORDS.get(word, int(word == "a"))
        return Decimal(total)
    result = group = digits = Decimal(0)
    for part in re.findall(r"\d+(?:\.\d+)?|[十百千万億兆]", written.translate(_KANJI_DIGITS).replace(",", "")):
        if part in _SMALL:
            group, digits = group + (digits or 1) * _SMALL[part], Decimal(0)
        elif part in _LARGE:
            result, group, digits = result + (group + digits) * _LARGE[part], Decimal(0), Decimal(0)
        else:
            digits = Decimal(part)
    return result + group + digits
