from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError
from research_agent.pantry.values import parse_amount, parse_date

CHRISTMAS = (
    "2024-12-25|2024/12/25|2024.12.25|２０２４年１２月２５日|令和6年12月25日|令和 6 年 12 月 25 日|㋿6年12月25日|"
    "R6.12.25|r06/12/25|"
    "令和六年十二月二十五日|二〇二四年一二月二五日|20241225|241225|45651|"
    "45651.0|24.12.25|24年12月25日|12/25/2024|"
    "25.12.2024|12/25/24|2024/12/25(水)|2024年12月25日 水曜日|2024-12-25 00:00:00|2024-12-25T09:00:00+09:00|"
    "Dec 25, 2024|25-Dec-24|Wednesday, December 25th, 2024|2024年12月25日まで|2024ー12ー25"
)


@pytest.mark.parametrize("text", CHRISTMAS.split("|"))
def test_one_day_in_every_spelling(text):
    assert parse_date(text) == "2024-12-25"


@pytest.mark.parametrize(
    ("text", "day"),
    [("2024年2月", "2024-02-29"), ("2025.03", "2025-03-31"), ("令和元年5月1日", "2019-05-01"), ("なし", None)],
)
def test_months_eras_and_no_date(text, day):
    assert parse_date(text) == day


@pytest.mark.parametrize("text", ["2024-02-30", "2024/13/01", "10月10日", "10/25", "来週", "2024", "01/02/2025"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(ToolError, match=text):
        parse_date(text)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("３０", 30),
        ("3個", 3),
        ("2 パック", 2),
        ("1,000", 1000),
        ("3.0", 3),
        ("三つ", 3),
        ("十二本", 12),
        ("1.0E+01", 10),
    ],
)
def test_amounts(text, amount):
    assert parse_amount(text) == amount


@pytest.mark.parametrize("text", ["たくさん", "1.5", "500g", "1.000", "2~3", "1,5", "", "9" * 5000])
def test_an_amount_is_never_guessed(text):
    with pytest.raises(ToolError, match="not an amount"):
        parse_amount(text)


@given(st.dates(date(2020, 1, 1), date(2069, 12, 31)))
def test_any_day_survives_its_japanese_spellings(day):
    for text in (f"令和{day.year - 2018}年{day.month}月{day.day}日", f"{day:%y.%m.%d}", f"{day:%Y%m%d}"):
        assert parse_date(text) == day.isoformat()


@given(st.text("0129-/.,: 年月日令和元r十三emay", max_size=14) | st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(ToolError):
        day = parse_date(text)
        assert day is None or date.fromisoformat(day)
    with suppress(ToolError):
        assert isinstance(parse_amount(text), int)
