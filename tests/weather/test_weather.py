"""`research-agent weather`, against a small JMA."""

import json
import os
import threading
from datetime import date, datetime
from functools import partial
from pathlib import Path

import pytest
from jma_site import JST, JmaSite, maximum_of, weather_of
from loopback import Response
from rich.cells import cell_len

from research_agent.errors import ToolError
from research_agent.settings import load_settings
from research_agent.tools.base import tools_of
from research_agent.tools.weather import WeatherTools
from research_agent.weather.describe import describe, describe_for_model, describe_for_phone
from research_agent.weather.service import Weather
from research_agent.web.fetch import Fetcher

DATA = "https://www.jma.go.jp/bosai/forecast/data"
FLOODS = "/bosai/flood/data/r8/flood_xml.json"
TOKYO = "/bosai/forecast/data/forecast/130000.json"


@pytest.fixture
def jma(new_server, monkeypatch):
    return JmaSite(new_server(allowed=False), monkeypatch)


@pytest.fixture
def weather(jma):
    settings = load_settings()
    return Weather(settings, Fetcher(settings))


def cache():
    return Path(os.environ["RESEARCH_AGENT_HOME"], "cache", "jma-areas.json")


@pytest.mark.parametrize(
    ("place", "area", "station"),
    [("東京", "130010", "44132"), ("八丈町", "130030", "44263"), ("帯広", "014030", "20432")],
)
def test_a_place_gets_its_own_area_and_station(cli, jma, place, area, station):
    today = cli("weather", place, "--json").json["days"][0]

    assert (today["weather"], today["max"]) == (weather_of(area), maximum_of(station))


@pytest.mark.parametrize(("hour", "count", "today"), [(5, 7, (None, 22)), (11, 8, (None, 22)), (17, 8, (None, None))])
def test_today_has_no_minimum_and_the_short_range_forecast_wins(jma, weather, hour, count, today):
    jma.issue(datetime(2026, 3, 1, hour, tzinfo=JST))

    days = weather.forecast("東京").days

    assert (len(days), days[0].date, (days[0].min, days[0].max)) == (count, "2026-03-01", today)
    assert (days[1].weather, days[1].min, days[1].max, days[1].rain_chance) == ("くもり一時雨", -2, 23, 30)
    assert days[1].rain_chance_by_hours == {"00-06": 0, "06-12": 10, "12-18": 20, "18-24": 30}
    assert (days[-1].weather, days[-1].min, days[-1].rain_chance) == ("曇時々晴", 0, 40)


def test_the_table_says_when_the_week_is_for_a_wider_area_and_another_station(cli, jma):
    table = cli("weather", "大島町").out

    assert "気温の地点: 大島、八丈島" in table
    assert "週間予報の区域: 伊豆諸島" in table


def test_an_area_with_several_stations_shows_the_others_too(cli, jma):
    assert "ほかの地点（最低/最高）: 福山" in cli("weather", "広島市").out


def test_the_table_lines_up_and_has_credit_time_and_overview(cli, jma):
    table = cli("weather", "札幌").out

    assert all(text in table for text in ("出典：気象庁", "編集", "11:00", "気圧の谷", "警報・注意報: 発表なし", "--"))
    assert len({cell_len(line.partition("%")[0]) for line in table.splitlines() if "%" in line}) == 1


def test_the_table_can_be_in_english(cli, jma):
    table = cli("weather", "Sapporo", "--english").out

    assert all(text in table for text in ("Tomorrow", "Partly cloudy", "Japan Meteorological Agency"))


@pytest.mark.parametrize("describer", [describe, describe_for_phone, partial(describe_for_model, room=2000)])
def test_today_and_tomorrow_are_labelled_only_where_true(jma, weather, describer):
    jma.issue(datetime(2026, 3, 1, 17, tzinfo=JST))
    forecast = weather.forecast("東京")

    after_midnight = describer(forecast, today=date(2026, 3, 2))
    much_later = describer(forecast, today=date(2026, 4, 1))

    assert all(text in after_midnight for text in ("今日 3/2", "明日 3/3", "出典：気象庁"))
    assert "今日 " not in much_later
    assert "31日前" in much_later


def test_an_ambiguous_name_lists_choices_that_can_be_typed_back(cli, jma):
    outcome = cli("weather", "府中市")
    choices = outcome.err.strip().rpartition(": ")[2].split(", ")

    assert (outcome.code, choices) == (2, ["東京都府中市", "広島県府中市"])
    assert [cli("weather", choice, "--json").json["area"] for choice in choices] == choices
    assert cli("weather", "Fuchu,", "Tokyo", "--json").json["area"] == "東京都府中市"


def test_warnings_of_all_products_count_unless_lifted_and_the_gravest_is_first(cli, jma):
    jma.warn(
        "130000",
        {"1320600": {"10": "警報から注意報"}, "1310100": {"33": "発表"}},
        {"1320600": {"05": "継続", "14": "解除", "77": "発表"}},
    )

    warnings = cli("weather", "東京都府中市", "--json").json["warnings"]

    assert warnings == ["暴風警報", "名称不明の警報・注意報（コード77）", "レベル２大雨注意報"]
    assert cli("weather", "八丈町", "--json").json["warnings"] == []


def test_a_split_city_and_a_prefecture_say_which_part_a_warning_is_for(cli, jma):
    jma.warn("014100", {"0120602": {"06": "発表"}, "0166100": {"07": "発表"}})
    jma.warn("130000", {"1340100": {"16": "発表"}})

    assert "警報・注意報: 大雪警報（釧路市阿寒）\n" in cli("weather", "釧路市").out
    assert "波浪注意報（伊豆諸島南部）" in cli("weather", "東京都").out


def test_warnings_follow_a_city_that_was_split_after_the_tables_were_fetched(jma, weather):
    item = {"areaCode": "1410011", "kinds": [{"code": "14", "status": "発表"}]}
    jma.routes["/bosai/warning/data/r8/140000.json"] = [{"warning": {"class20Items": [item]}}]

    assert weather.forecast("横浜").warnings == ["雷注意報"]


@pytest.mark.parametrize("reply", [Response("", 404), Response("<html>"), [], {"areaTypes": []}, [{"warning": {}}]])
def test_warnings_that_could_not_be_read_are_never_shown_as_none(cli, jma, reply):
    jma.routes["/bosai/warning/data/r8/130000.json"] = reply

    table = cli("weather", "東京").out

    assert cli("weather", "東京", "--json").json["warnings"] is None
    assert "警報・注意報: 取得できませんでした" in table
    assert "発表なし" not in table


def test_forecast_overview_and_warnings_are_fetched_side_by_side(jma, weather):
    all_three = threading.Barrier(3, timeout=10)
    for path in [path for path in jma.routes if "130000" in path]:
        jma.routes[path] = lambda _, reply=jma.routes[path]: (all_three.wait(), reply)[1]

    assert weather.forecast("東京").problems == []


@pytest.mark.parametrize(
    ("url", "area"),
    [
        (f"{DATA}/forecast/130000.json", "東京都"),
        (f"「{DATA}/overview_forecast/270000.json」", "大阪府"),
        (f"{DATA}/forecast/014030.json", "北海道十勝地方"),
        ("https://www.jma.go.jp/bosai/forecast/#area_type=class20s&area_code=3420800", "広島県府中市"),
    ],
)
def test_a_jma_url_works_as_the_place(cli, jma, url, area):
    forecast = cli("weather", url, "--json").json

    assert (forecast["area"], len(forecast["days"])) == (area, 8)


def test_an_overview_url_needs_no_other_file(cli, jma):
    for part in ("/const/", "/data/forecast/", "/warning/"):
        jma.remove(part)

    outcome = cli("weather", f"{DATA}/overview_forecast/130000.json")

    assert outcome.code == 0
    assert "気圧の谷" in outcome.out
    assert "予報: 取得できませんでした" in outcome.out


@pytest.mark.parametrize("place", ["", "https://example.com/", f"{DATA}/forecast/999999.json", "0", "あ" * 5000])
def test_what_is_no_place_gets_an_error(cli, jma, place):
    outcome = cli("weather", place, "--json")

    assert (outcome.code, outcome.json["status"]) == (1, "failed")


@pytest.mark.parametrize("reply", [Response("<html>工事中</html>"), Response(b"\xff"), [], {}, [{"timeSeries": 3}]])
def test_a_changed_forecast_gives_a_clear_error(cli, jma, reply):
    jma.routes[TOKYO] = reply

    outcome = cli("weather", "東京")

    assert outcome.code == 1
    assert "not in the expected form" in outcome.err


def test_the_tables_are_fetched_once_and_again_when_old(cli, jma):
    cli("weather", "東京")
    cli("weather", "大阪")
    assert jma.server.paths.count("/bosai/common/const/area.json") == 1

    cache().write_text(json.dumps(json.loads(cache().read_bytes()) | {"fetched_at": 0}))
    cli("weather", "大阪")
    assert jma.server.paths.count("/bosai/common/const/area.json") == 2


def test_old_tables_serve_when_jma_fails(cli, jma):
    cli("weather", "東京")
    cache().write_text(json.dumps(json.loads(cache().read_bytes()) | {"fetched_at": 0}))
    jma.remove("/const/")

    assert cli("weather", "大阪", "--json").json["area"] == "大阪府"


def test_a_damaged_or_unwritable_cache_fails_nothing(cli, jma):
    cache().parent.mkdir(parents=True)
    cache().write_text("{")
    assert cli("weather", "東京").code == 0

    cache().unlink()
    cache().mkdir()
    assert cli("weather", "東京").code == 0


def bulletin(code, name="", **more):
    about = {"riverName": "多摩川", "riverCode": "1", "reportDatetime": "2026-03-01T04:00:00+09:00"}
    return about | {"item": {"code": code, "name": name}, "officeCodes": ["130000"]} | more


@pytest.mark.parametrize("field", ["class20Codes", "class20s"])
def test_a_river_flood_is_among_the_warnings_of_the_towns_that_it_names(cli, jma, field):
    jma.warn("130000", {"1320600": {"03": "発表", "33": "解除", "14": "発表"}})
    jma.routes[FLOODS] = [bulletin("40", **{field: ["1320600"]})]

    warnings = cli("weather", "東京都府中市", "--json").json["warnings"]

    assert warnings == ["レベル４氾濫危険警報", "レベル３大雨警報", "雷注意報"]
    assert "レベル４氾濫危険警報（多摩川）" in cli("weather", "東京").out
    assert "警報・注意報: 発表なし" in cli("weather", "八丈町").out


def test_a_flood_that_names_no_town_is_shown_throughout_its_prefecture(cli, jma):
    jma.routes[FLOODS] = [bulletin("30", "レベル３氾濫警報")]

    table = cli("weather", "千代田区").out

    assert "レベル３氾濫警報（多摩川）" in table
    assert "警報・注意報: 発表なし" not in table
    assert cli("weather", "大阪", "--json").json["floods_nearby"] == []


@pytest.mark.parametrize(
    "feed",
    [
        [bulletin("10", "氾濫注意報解除", reportDatetime="2026-03-01T09:00:00+09:00"), bulletin("30")],
        [bulletin("50", status="訓練")],
        [bulletin("50", infoType="訓練")],
    ],
)
def test_a_lifted_flood_warning_or_a_drill_is_not_shown(cli, jma, feed):
    jma.routes[FLOODS] = feed

    assert cli("weather", "東京", "--json").json["warnings"] == []


@pytest.mark.parametrize("reply", [Response("", 404), {"rivers": []}])
def test_a_flood_feed_that_is_down_is_not_taken_for_a_quiet_one(cli, jma, reply):
    jma.routes[FLOODS] = reply

    table = cli("weather", "東京").out

    assert "河川の氾濫警報・注意報: 取得できませんでした" in table
    assert "警報・注意報: 発表なし" not in table
    assert cli("weather", "東京", "--json").json["floods"] is None


def test_a_flood_is_shown_when_the_other_warnings_fail(cli, jma):
    jma.remove("/warning/")
    jma.routes[FLOODS] = [bulletin("30")]

    assert "レベル３氾濫警報（多摩川）" in cli("weather", "東京").out


def test_no_place_means_home(cli, jma, monkeypatch):
    without = cli("weather")
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "札幌")

    assert without.code == 2
    assert "RESEARCH_AGENT_PLACE" in without.err
    assert cli("weather", "--json").json["area"] == "北海道札幌市"
    assert cli("weather", "明日", "--json").json["area"] == "北海道札幌市"
    assert cli("weather", "パリ").code == 1
    assert cli("weather", "パリ", "明日").code == 1


def test_several_places_give_a_list(cli, jma):
    assert [each["area"] for each in cli("weather", "札幌", "大阪", "--json").json] == ["北海道札幌市", "大阪府"]
    assert cli("weather", "札幌", "パリ").code == 1


def test_the_hour_that_was_asked_for_heads_the_table(cli, jma):
    answer = cli("weather", "東京", "明日の朝").out.splitlines()[1]

    assert answer.startswith("明日")
    assert answer.endswith("降水確率 6-12時 10%")


def test_a_day_beyond_the_forecast_is_said_to_be_so(cli, jma):
    assert "予報はまだ出ていません" in cli("weather", "東京", "20日後").out
    assert "予報はまだ出ていません" in cli("weather", "東京", "20日後", "--json").err
    assert "予報はまだ出ていません" not in cli("weather", "東京", "3日後").out


def test_the_model_gets_the_six_hour_rain_chances_of_home_when_it_names_no_place(jma, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "札幌")
    tools = WeatherTools(lambda: Weather(load_settings(), Fetcher(load_settings())), "ja", lambda: 2000)

    text = tools_of(tools)[0].call().text

    assert text.startswith("北海道札幌市")
    assert "0-6時 0%、6-12時 10%、12-18時 20%、18-24時 30%" in text
    assert "までです" in text


def test_the_model_is_told_to_ask_when_there_is_no_home(weather):
    with pytest.raises(ToolError, match="ask them"):
        tools_of(WeatherTools(lambda: weather, "ja", lambda: 2000))[0].call(place=" ")
