"""Questions about the weather, with no model."""

import contextlib
import io
import re
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jma_site import JST, JmaSite

from research_agent.errors import ToolError
from research_agent.offline.forecast import (
    WhichPlaceError,
    answer_forecast,
    complete_request,
    follow_up,
    read_forecast_request,
)
from research_agent.offline.forecast_times import read_when
from research_agent.settings import load_settings
from research_agent.weather.service import Weather
from research_agent.web.fetch import Fetcher

URL = "https://www.jma.go.jp/bosai/forecast/data/forecast/130000.json"
WEDNESDAY = datetime(2026, 12, 23, 14, tzinfo=JST)


@pytest.fixture
def jma(new_server, monkeypatch):
    return JmaSite(new_server(allowed=False), monkeypatch)


@pytest.fixture
def weather(jma, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "帯広")
    return Weather(load_settings(), Fetcher(load_settings()))


def places(request, weather):
    text = answer_forecast(request, weather, "ja", brief=True).text
    return [answer.splitlines()[0].removesuffix("の天気") for answer in text.split("\n\n")]


ANSWERED = {
    "北海道札幌市": "🌧札幌 明日 天気|さっぽろのてんき|札幌は今夜雪降る？"
    "|大阪から札幌へ行くけど札幌の天気は|出張先の札幌の天気|大阪にいるが札幌の天気は"
    "|大阪ではなく札幌の天気|週末札幌に行くんだけど天気どう？|運動会 札幌 天気"
    "|Do I need an umbrella in Sapporo tonight?"
    "|I live in Osaka, what's the weather in Sapporo?|手稲区の天気|060-0001の天気",
    "神奈川県横浜市": "よこはまでは傘いる？|東京さんと会う横浜の気温|横浜駅周辺の天気|あざみ野の天気|天気 横浜",
    "北海道札幌市 大阪府": "札幌と大阪の天気|札幌の天気と大阪の天気|札幌 大阪 天気|weather in Sapporo and Osaka"
    "|札幌も大阪も天気教えて|今日は札幌、明日は大阪の天気|午前は札幌で午後は大阪の天気",
    "神奈川県横浜市 神奈川県茅ヶ崎市": "横浜市と茅ヶ崎市の天気|横浜市 茅ヶ崎市 天気",
    "北海道帯広市": "天気|今日寒い？|洗濯物乾くかな|Will it rain tomorrow?",
    "東京都": f"{URL}|{URL} を読んで東京の天気を教えて",
    "東京都八丈町": f"{URL} 八丈町の天気",
}


@pytest.mark.parametrize(("wanted", "text"), [(key, text) for key, all in ANSWERED.items() for text in all.split("|")])
def test_a_question_is_answered_for_the_places_that_it_asks_about(weather, wanted, text):
    assert places(read_forecast_request(text), weather) == wanted.split()


@pytest.mark.parametrize(
    "text",
    [
        "パリの天気",
        "パリと札幌の天気",
        "札幌に住んでるけどグアムの天気",
        "札幌からグアムに行くけど天気は？",
        "今日グアム行くけど傘いる？",
        "札幌の天気じゃなくて大阪の天気",
        "ひまわり牧場の天気",
        "札幌以外の天気",
        "札幌の横浜の天気",
        "weather in Lisbon",
        "関東の天気",
    ],
)
def test_an_unclear_place_is_asked_for_and_no_forecast_is_fetched(jma, weather, text):
    with pytest.raises(WhichPlaceError):
        answer_forecast(read_forecast_request(text), weather, "ja")

    assert [path for path in jma.server.paths if "/data/" in path] == []


@pytest.mark.parametrize(
    "text",
    [
        "雨具の選び方",
        "札幌の雪まつりはいつ？",
        "雨の日の過ごし方",
        "天気図の読み方を調べて",
        "天気が良い日の札幌の名所",
        "昨日の東京の天気",
        "1月の札幌の気温",
        "津波警報は出てる？",
        "今日洗濯した",
        "雪見だいふくある？",
        "札幌の天気を調べて俳句にして",
        "札幌の天気をa.txtに保存",
        "名産品を調べて、札幌の天気も教えて",
        "Why is Osaka's weather hot?",
        "https://example.com/ の天気",
        "札幌の天気" + "あ" * 1000,
    ],
)
def test_other_tasks_are_no_forecast(text):
    assert read_forecast_request(text) is None


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("札幌と東京都府中市の明日の天気を", True),
        ("What's the weather in Fuchu, Tokyo?", True),
        (f"次のURLを開いて東京の天気を日本語で教えてください {URL}", True),
        ("札幌の天気どないやろ", False),
        ("札幌の天気も", False),
        ("友達が住む札幌の天気", False),
    ],
)
def test_a_request_says_whether_every_word_was_understood(text, understood):
    assert read_forecast_request(text).fully_understood is understood


@pytest.mark.parametrize("reply", ["広島県府中市", "広島", "広島のほうです", "２", "Hiroshima"])
def test_the_bare_answer_completes_the_question_and_keeps_its_day(weather, reply):
    request = read_forecast_request("札幌と府中の明後日の天気")
    with pytest.raises(WhichPlaceError) as asked:
        answer_forecast(request, weather, "ja")

    completed = complete_request(request, reply, weather)

    assert asked.value.choices == ["東京都府中市", "広島県府中市"]
    assert places(completed, weather) == ["北海道札幌市", "広島県府中市"]
    assert "明日" not in answer_forecast(completed, weather, "ja", brief=True).text


@pytest.mark.parametrize("reply", ["ありがとう", "卵を2個使った", "大阪の天気", "", "9"])
def test_a_reply_that_is_no_place_completes_nothing(weather, reply):
    assert complete_request(read_forecast_request("府中の天気"), reply, weather) is None


def test_a_prefecture_that_has_two_of_the_choices_narrows_the_question(jma, weather):
    jma.routes["/bosai/common/const/area.json"]["class20s"]["3410200"]["name"] = "府中町"

    request = complete_request(read_forecast_request("府中の天気"), "広島", weather)

    with pytest.raises(WhichPlaceError) as asked:
        answer_forecast(request, weather, "ja")
    assert sorted(asked.value.choices) == ["広島県府中市", "広島県府中町"]


def test_a_follow_up_about_a_place_abroad_says_that_only_japan_is_covered(weather):
    request = follow_up(read_forecast_request("札幌の天気"), "ロンドンは？", weather)

    with pytest.raises(WhichPlaceError, match="日本国内だけ"):
        answer_forecast(request, weather, "ja")


def test_a_brief_answer_has_the_hour_the_warnings_and_the_credit(jma, weather):
    jma.warn("130000", {"1310100": {"05": "発表"}})

    answer = answer_forecast(read_forecast_request("明日の午後3時、千代田区で傘いる？"), weather, "ja", brief=True)
    _, day, warnings, credit = answer.text.splitlines()

    assert day.endswith("くもり一時雨 最低-2°C 最高23°C 降水確率 12-18時 20%")
    assert warnings == "警報・注意報: 暴風警報"
    assert credit.startswith("出典：気象庁")
    assert [source.url for source in answer.sources] == [URL]


@pytest.mark.parametrize(
    ("phrases", "first", "count", "hours"),
    [
        ("明後日", "2026-12-25", 1, ()),
        ("今夜", "2026-12-23", 1, ((18, 24),)),
        ("明日|夜8時", "2026-12-24", 1, ((20, 21),)),
        ("今夜12時", "2026-12-23", 1, ((23, 24),)),
        ("今夜2時", "2026-12-24", 1, ((2, 3),)),
        ("明日|夜1時", "2026-12-25", 1, ((1, 2),)),
        ("in three days", "2026-12-26", 1, ()),
        ("月曜", "2026-12-28", 1, ()),
        ("来週の金曜日", "2027-01-01", 1, ()),
        ("朝", "2026-12-24", 1, ((6, 12),)),
        ("明日|朝|から|夕方|まで", "2026-12-24", 1, ((6, 21),)),
        ("今夜|から|明日|朝", "2026-12-23", 2, ()),
        ("今夜|から|朝|まで", "2026-12-23", 2, ()),
        ("金曜|から|日曜", "2026-12-25", 3, ()),
        ("土曜|まで", "2026-12-23", 4, ()),
        ("週末", "2026-12-26", 2, ()),
        ("来週末", "2027-01-02", 2, ()),
        ("来週", "2026-12-28", 7, ()),
        ("1/3", "2027-01-03", 1, ()),
        ("5日", "2027-01-05", 1, ()),
        ("十日後", "2027-01-02", 1, ()),
        ("来月", "2027-01-01", 31, ()),
        ("大晦日", "2026-12-31", 1, ()),
        ("Jan 3rd|5pm", "2027-01-03", 1, ((17, 18),)),
        ("in 2 weeks", "2027-01-06", 1, ()),
    ],
)
def test_days_and_hours_are_read(phrases, first, count, hours):
    when = read_when(phrases.split("|"), WEDNESDAY)

    assert (when.days[0].isoformat(), len(when.days), when.hours) == (first, count, hours)


def test_a_date_that_does_not_exist_is_an_error(weather):
    with pytest.raises(ToolError, match="no such date"):
        answer_forecast(read_forecast_request("札幌の2月31日の天気"), weather, "ja")


PIECES = [
    "札幌",
    "府中",
    "の",
    "と",
    "天気",
    "傘",
    "明日",
    "朝",
    "99",
    "0",
    "日",
    "月",
    "時",
    "後",
    "間",
    "十",
    "から",
    "パリ",
    "in",
    "weather",
    "may",
    "?",
    "、",
    "区",
    "駅",
    "〒",
    "-",
    "İ",
    "ſ",
]


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*PIECES, " "]) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_gives_a_credited_answer_or_a_clear_error(weather, text):
    with contextlib.suppress(ToolError):
        if request := read_forecast_request(f"{text}の天気"):
            assert "出典：気象庁" in answer_forecast(request, weather, "ja", brief=True).text


def chat(cli, monkeypatch, *lines):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    return cli("chat")


def test_a_chat_follows_up_with_another_place_or_day(cli, weather, web, monkeypatch):
    shown = chat(cli, monkeypatch, "天気", "明日は？", "横浜は？", "じゃあ今日は？").out

    _, *answers = re.split(r"^(\S+)の天気$", shown, flags=re.MULTILINE)
    assert answers[::2] == ["北海道帯広市", "北海道帯広市", "神奈川県横浜市", "神奈川県横浜市"]
    assert [text.split()[0] for text in answers[3::2]] == ["明日", "明日", "今日"]
    assert not web.queries


def test_what_is_no_place_or_time_is_no_follow_up(cli, weather, web, monkeypatch):
    chat(cli, monkeypatch, "天気", "光合成とは？")
    assert web.queries


def test_a_question_back_is_shown_once_and_not_as_a_failed_run(cli, weather, monkeypatch):
    shown = chat(cli, monkeypatch, "府中の天気")
    assert (shown.out + shown.err).count("どこですか") == 1
    assert "失敗" not in shown.err + cli("run", "府中の天気").err
