from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError
from research_agent.pantry.amounts import Quantity, parse_quantity
from research_agent.pantry.dates import parse_date

TODAY = date(2025, 1, 5)
CHRISTMAS = (
    "2024-12-25|2024/12/25|2024.12.25|２０２４年１２月２５日|令和6年12月25日|令和 6 年 12 月 25 日|㋿6年12月25日|"
    "R6.12.25|r06/12/25|"
    "令和六年十二月二十五日|二〇二四年一二月二五日|20241225|241225|45651|"
    "45651.0|24.12.25|24年12月25日|12/25/2024|"
    "25.12.2024|12/25/24|2024/12/25(水)|2024年12月25日 水曜日|2024-12-25 00:00:00|2024-12-25T09:00:00+09:00|"
    "Dec 25, 2024|25-Dec-24|Wednesday, December 25th, 2024|2024年12月25日まで|2024ー12ー25|"
    "12/25|12月25日(水)|12.25|25-Dec|Dec 25"
)


@pytest.mark.parametrize("text", CHRISTMAS.split("|"))
def test_one_day_in_every_spelling(text):
    assert parse_date(text, TODAY) == "2024-12-25"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2024年2月", "2024-02-29"),
        ("2025.03", "2025-03-31"),
        ("令和元年5月1日", "2019-05-01"),
        ("なし", None),
        ("2027.10", "2027-10-31"),
        ("Mar-28", "2028-03-31"),
        ("3/1", "2025-03-01"),
        ("2027.3", "2027-03-31"),
    ],
)
def test_months_eras_and_no_date(text, day):
    assert parse_date(text, TODAY) == day


@pytest.mark.parametrize(
    "text", ["2024-02-30", "2024/13/01", "10月10日", "27/10", "2027.1", "1.3", "来週", "2024", "01/02/2025"]
)
def test_a_date_is_never_guessed(text):
    with pytest.raises(ToolError, match=text):
        parse_date(text, TODAY)


@pytest.mark.parametrize(
    ("texts", "amount", "unit"),
    [
        ("３０|30.0|3.0E+01|三十|残り30", 30, ""),
        ("3個|三つ|3 pcs", 3, "個"),
        ("1,000|1 000", 1000, ""),
        ("2 パック|2パック(20個)|10個×2パック", 2, "パック"),
        ("1/2|半分|0.5|0,5|½|二分の一", 0.5, ""),
        ("1本半|1と1/2本|1½本|1.5本", 1.5, "本"),
        ("500g|５００ｇ|約500グラム|250g×2", 500, "g"),
        ("2L|2ℓ|2リットル", 2, "L"),
    ],
)
def test_amounts(texts, amount, unit):
    assert {parse_quantity(text) for text in texts.split("|")} == {(amount, unit)}


@pytest.mark.parametrize(
    "text", ["たくさん", "1.000", "1.200", "2~3", "3/10", "2/6", "1月2日", "50%", "3 2", "", "9" * 5000]
)
def test_an_amount_is_never_guessed(text):
    with pytest.raises(ToolError, match="not an amount"):
        parse_quantity(text)


@given(st.integers(0, 9999), st.sampled_from([1, 2, 3, 4, 10, 100]), st.sampled_from(["", "kg", "本", "box"]))
def test_an_amount_reads_back_as_it_is_shown(over, under, unit):
    quantity = Quantity(over / under, unit)
    assert parse_quantity(str(quantity)) == quantity


@given(st.dates(date(2020, 1, 1), date(2069, 12, 31)))
def test_any_day_survives_its_japanese_spellings(day):
    for text in (f"令和{day.year - 2018}年{day.month}月{day.day}日", f"{day:%y.%m.%d}", f"{day:%Y%m%d}"):
        assert parse_date(text, TODAY) == day.isoformat()


@given(st.text("0129-/.,: 年月日令和元r十三emayg半×()", max_size=14) | st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(ToolError):
        day = parse_date(text, TODAY)
        assert day is None or date.fromisoformat(day)
    with suppress(ToolError):
        assert parse_quantity(text).amount >= 0
