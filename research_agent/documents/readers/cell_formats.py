"""A spreadsheet's number as its format shows it, and a date or time in ISO form whatever its format."""

import contextlib
import functools
import math
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

# The formats that a file names by number alone. Of a date or time, only the parts that it shows matter.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??"},
    **dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0"),
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00"),
    **dict.fromkeys([14, 15, 16, 27, 28, 29, 30, 31, 35, 36, 50, 51, 53, 54, 56, 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([17, 34, 52, 55], "yyyy-mm"),
    **dict.fromkeys([18, 20, 32], "h:mm"),
    **dict.fromkeys([19, 21, 33, 45, 47], "h:mm:ss"),
    **{22: "yyyy-mm-dd h:mm", 46: "[h]:mm:ss", 48: "##0.0E+0"},
}
_NOT_A_PART = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|g/標準|am/pm|a/p|(?<=s)\.0+')
_PLAIN = re.compile(r"(#,##)?0(\.0+)?(%?)(?:_.)?(?:;[^<>=]*)?")
_MAX_CODE_CHARS = 255
_DAY = 86400


@functools.lru_cache(maxsize=50_000)
def shown_number(stored: str, code: str, from_1904: bool = False) -> str:
    try:
        number = float(stored)
    except ValueError:
        return stored
    if not math.isfinite(number):
        return stored
    if code.lower() not in ("", "general", "@") and len(code) <= _MAX_CODE_CHARS:
        with contextlib.suppress(ArithmeticError, ValueError):  # no such date, or a format that Excel would refuse
            if parts := _time_parts(code):
                return _iso(number, parts, from_1904)
            if 0 < number < 1e12 and (plain := _PLAIN.fullmatch(code)):  # xlfmt would take most of a sheet's time
                exact = Decimal(f"{number:.15g}") * (100 if plain[3] else 1)
                rounded = exact.quantize(Decimal(f"0{plain[2] or ''}"), ROUND_HALF_UP)
                return f"{rounded:{',' if plain[1] else ''}f}{plain[3]}"
            number = float(f"{number:.15g}")
            shown = formatted(number, code)
            # A format may show a loss by its colour alone.
            is_unsigned = number < 0 and re.search("[1-9]", shown) and shown == formatted(-number, code)
            return f"-{shown}" if is_unsigned else shown
    # With no format, a long number such as a bar code keeps its digits.
    return f"{round(number, 9) if abs(number) > 1e-3 else number:.15g}"


def formatted(value: float | str, code: str) -> str:
    from xlfmt import format_value

    return str(format_value(value, code.replace("G/標準", "General"))).strip()


@functools.lru_cache(maxsize=1000)
def _time_parts(code: str) -> str:
    parts = _NOT_A_PART.sub("", code.lower()).partition(";")[0]
    return parts if re.search("[ymdhsgea]", parts) and not re.search("[0#?@]", parts) else ""


def _iso(number: float, parts: str, from_1904: bool) -> str:
    seconds = round(number * _DAY)
    has_time, has_day = "h" in parts or "s" in parts, "d" in parts or "a" in parts
    if "[" in parts or (has_time and not has_day):
        minutes, second = divmod(abs(seconds) if "[" in parts else seconds % _DAY, 60)
        sign = "-" if seconds < 0 else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}" + (f":{second:02}" if "s" in parts else "")
    if number < 0:
        raise ValueError(number)
    # Excel counts a 29 February 1900.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 if number >= 60 else 31)
    written = (start + timedelta(seconds=seconds)).isoformat(" ")
    return written[: 19 if "s" in parts else 16 if has_time else 10 if has_day else 7 if "m" in parts else 4]
