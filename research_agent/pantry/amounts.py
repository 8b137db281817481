"""Amounts and their units: reading them as people write them, and adding them exactly."""

import functools
import re
from fractions import Fraction
from typing import NamedTuple

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.numerals import plain_value
from research_agent.text.plain import shorten, squash

# A whole amount is an int. Any other is the float nearest to a fraction, which `exact` recovers.
Amount = int | float

MAX_AMOUNT = 1_000_000_000
_FINEST = 1_000_000
_KITCHEN_FRACTIONS = (2, 3, 4, 5, 6, 8)

# Each unit's own spelling comes first.
_MEASURES = (
    "mg|g グラム gram grams|kg キロ キログラム kilo kilos|ml cc ミリリットル|L リットル liter liters litre litres|合|升"
)
_PIECES = (
    "個 こ コ つ ケ ヶ 個入 個入り p pc pcs piece pieces|本|缶|枚|食 食分|玉|丁|瓶 びん|点|杯|切れ 切|尾|匹|株|粒|"
    "包|片|人前|カップ|ボトル|can cans|bottle bottles|jar jars|slice slices"
)
_CONTAINERS = "パック|袋|箱|束|房|組|ケース|セット|pack packs|bag bags|box boxes|carton cartons"
_UNIT_OF = {
    spelling.casefold(): group.split()[0]
    for group in f"{_MEASURES}|{_PIECES}|{_CONTAINERS}".split("|")
    for spelling in group.split()
}
_PIECE_UNITS = {group.split()[0] for group in _PIECES.split("|")}
_CONTAINER_UNITS = {group.split()[0] for group in _CONTAINERS.split("|")}
# A measure's kind, and its size in the kind's smallest unit.
_SIZES = {
    **{"mg": ("weight", 1), "g": ("weight", 1000), "kg": ("weight", 1_000_000)},
    **{"ml": ("volume", 1), "L": ("volume", 1000), "合": ("rice", 1), "升": ("rice", 10)},
}

UNIT_PATTERN = "|".join(sorted(_UNIT_OF, key=len, reverse=True))
# 1.200 is left out: nobody pads a decimal so, and elsewhere it is twelve hundred.
_QUANTITY = re.compile(
    rf"""(?:約|残り|あと|[x×+])?[ ]?(?P<sign>-?)
    (?: (?P<grouped>[1-9]\d{{0,2}}(?:[, ']\d{{3}})+(?:\.\d+)?)
      | (?:(?P<whole>\d+)[ と])?(?:(?P<over>\d)/(?P<under>\d)|(?P<parts>\d)分の(?P<taken>\d))
      | (?![1-9]\d{{0,2}}\.\d\d0(?!\d))(?P<decimal>\d(?:\.\d+)?e[+-]?\d\d?|\d*\.\d+|\d+(?:,\d\d?)?)
      | (?P<half>半分?|half) )
    [ ]?(?P<unit>{UNIT_PATTERN})?(?P<and_a_half>半)?(?:くらい|ぐらい|ほど|程度)?""",
    re.ASCII | re.VERBOSE,
)


class Quantity(NamedTuple):
    amount: Amount
    unit: str = ""

    def __str__(self) -> str:
        share = exact(self.amount)
        number = f"{self.amount:.6f}".rstrip("0").rstrip(".")
        if _FINEST % share.denominator and share.denominator in _KITCHEN_FRACTIONS:
            number = f"{share // 1 or ''} {share % 1}".strip()
        if not self.unit.isascii() or not self.unit or self.unit in _SIZES:
            return f"{number}{self.unit}"
        plurals = [name for name in (f"{self.unit}s", f"{self.unit}es") if name in _UNIT_OF and self.amount > 1]
        return f"{number} {plurals[0] if plurals else self.unit}"


def exact(amount: Amount) -> Fraction:
    return Fraction(amount).limit_denominator(_FINEST)


def amount_of(number: Fraction | Amount) -> Amount:
    """`number` as it is stored, or a ToolError saying why it cannot be."""
    if number < 0:
        raise ToolError(tr("An amount cannot be negative."))
    if not number <= MAX_AMOUNT:
        raise ToolError(tr("An amount can be at most {most:,}.", most=MAX_AMOUNT))
    if isinstance(number, int):
        return number
    share = Fraction(number).limit_denominator(_FINEST)
    return int(share) if share.denominator == 1 else float(share)


@functools.lru_cache(maxsize=256)
def known_unit(text: str) -> str | None:
    return _UNIT_OF.get(squash(text))


def is_container(unit: str) -> bool:
    return unit in _CONTAINER_UNITS


def converted(quantity: Quantity, unit: str) -> Fraction | None:
    """How much `quantity` is in `unit`, or None if nobody can tell: 2個 may be any part of a パック.

    A bare number is in any unit, and an item with no unit is counted in anything but a measure.
    """
    amount, given = exact(quantity.amount), quantity.unit
    if given in _SIZES and unit in _SIZES:
        (kind, size), (other_kind, other_size) = _SIZES[given], _SIZES[unit]
        return amount * size / other_size if kind == other_kind else None
    both_pieces = "個" in (given, unit) and {given, unit} <= _PIECE_UNITS
    return amount if given in ("", unit) or both_pieces or (not unit and given not in _SIZES) else None


@functools.lru_cache(maxsize=1024)
def parse_quantity(text: str) -> Quantity:
    """30, ３０, 1,000, 三つ, 5kg, 1/2, 半分 or 2本半. Of 2L×6本 and 1パック(10個), the packs are counted."""
    plain = plain_value(text)
    quantity = _quantity(plain)
    if found := re.fullmatch(r"(.+?) ?\((.+?)(?:入り?)?\)", plain):
        packs = _quantity(found[1])
        quantity = packs if packs and packs.unit and _quantity(found[2]) else None
    elif (found := re.fullmatch(r"(.+?) ?[x×*] ?(\d.*)", plain)) and not quantity:
        size, packs = _quantity(found[1]), _quantity(found[2])
        if size and packs and size.unit and packs.unit not in _SIZES:
            together = Quantity(amount_of(exact(size.amount) * exact(packs.amount)), size.unit)
            quantity = packs if packs.unit else together
    if quantity is None:
        raise ToolError(tr("{text!r} is not an amount; write one such as 3, 1/2 or 500g.", text=shorten(text, 40)))
    return quantity


def quantity_in(text: str) -> Quantity | None:
    try:
        return parse_quantity(text)
    except ToolError:
        return None


def with_unit(quantity: Quantity, unit: str) -> Quantity:
    """`quantity` in a unit that was given apart from it, as by a column or an option."""
    unit = known_unit(unit) or unit.strip()
    if unit in ("", quantity.unit):
        return quantity
    amount = converted(quantity, unit)
    if amount is None:
        raise ToolError(tr("{quantity} cannot be counted in {unit}.", quantity=quantity, unit=unit))
    return Quantity(amount_of(amount), unit)


def _quantity(plain: str) -> Quantity | None:
    found = _QUANTITY.fullmatch(plain)
    if not found:
        return None
    if found["grouped"]:
        number = Fraction(re.sub("[, ']", "", found["grouped"]))
    elif found["decimal"]:
        number = Fraction(found["decimal"].replace(",", "."))
    elif found["half"]:
        number = Fraction(1, 2)
    else:
        over, under = int(found["over"] or found["taken"]), int(found["under"] or found["parts"])
        # 2/6 and 5/4 are rather "two of six" and a date.
        if under not in _KITCHEN_FRACTIONS or over >= under or Fraction(over, under).denominator != under:
            return None
        number = int(found["whole"] or 0) + Fraction(over, under)
    number += Fraction(1, 2) if found["and_a_half"] else 0
    return Quantity(amount_of(-number if found["sign"] else number), _UNIT_OF.get(found["unit"], ""))
