"""JMA's JSON as the text that a model reads."""

import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jma_site import JST, forecast

from research_agent.weather.describe import describe_reply

DATA = "https://www.jma.go.jp/bosai/forecast/data"
FORECAST = json.dumps(forecast("130000", datetime(2026, 3, 1, 11, tzinfo=JST)))
OVERVIEW = json.dumps(
    {"reportDatetime": "2026-03-01T10:37:00+09:00", "headlineText": "強風に注意。", "text": "晴れ。" * 500}
)


def test_a_forecast_reads_as_short_text_with_all_its_areas():
    text = describe_reply(f"{DATA}/forecast/130000.json", FORECAST.encode())

    assert all(
        name in text for name in ("東京地方", "伊豆諸島北部", "伊豆諸島南部", "八丈島", "曇時々晴", "出典：気象庁")
    )
    assert len(text) < len(FORECAST) / 2


@pytest.mark.parametrize("product", ["overview_forecast", "overview_week"])
def test_an_overview_keeps_its_whole_text(product):
    text = describe_reply(f"{DATA}/{product}/130000.json", OVERVIEW.encode())

    assert "2026-03-01 10:37" in text and "強風に注意。\n" + "晴れ。" * 500 in text


def test_other_urls_and_shapes_are_left_to_the_ordinary_reader():
    assert describe_reply("https://example.com/130000.json", FORECAST.encode()) is None
    assert describe_reply(f"{DATA}/forecast/130000.json", OVERVIEW.encode()) is None


def test_another_host_is_not_credited_as_jma():
    text = describe_reply("https://example.com/bosai/forecast/data/forecast/130000.json", FORECAST.encode())

    assert "出典" not in text


@given(st.data())
def test_a_forecast_with_any_value_changed_is_described_or_declined(data):
    reply = holder = json.loads(FORECAST)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or data.draw(st.integers(0, 5)) == 5:
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, "", "-", "\x1b[2J", 1.5, [], {}, "0001-01-01T00:00:00+12:00"]))

    text = describe_reply(f"{DATA}/forecast/130000.json", json.dumps(reply).encode())

    assert text is None or ("出典：気象庁" in text and "\x1b" not in text)
