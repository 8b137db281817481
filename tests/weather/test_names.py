"""Place names as people type them, alone and in sentences."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jma_site import tables

from research_agent.errors import AmbiguousError, ToolError
from research_agent.weather.gazetteer import Gazetteer
from research_agent.weather.question import asks_weather, name_in
from research_agent.weather.tables import _fetch

PLACES = Gazetteer(_fetch(lambda url: json.dumps(tables()[url.removeprefix("https://www.jma.go.jp")]).encode()))
SPELLINGS = {
    "北海道札幌市": "札幌|さっぽろし|サッポロ|ｻｯﾎﾟﾛ|SAPPORO|Sapporo-shi|札幌市中央区|Chuo-ku, Sapporo|北海道 札幌市",
    "東京都": "東京|とうきょう|Tōkyō|toukyou|Tokyo-to|Ｔｏｋｙｏ|Tokyo, Japan",
    "大阪府": "大阪|Oosaka|Ohsaka|Osaka Prefecture|おおさかふ",
    "東京都府中市": "東京府中|Fuchu, Tokyo|Tokyo Fuchuu-shi|東京の府中市|東京都府中市宮西町2-24",
    "東京都八丈町": "八丈|Hachijō-machi|hatizyou",
    "神奈川県茅ヶ崎市": "茅ケ崎|茅が崎市|Chigasaki City",
    "北海道ニセコ町": "虻田郡ニセコ町|北海道虻田郡ニセコ町|Niseko, Abuta-gun, Hokkaido",
    "北海道釧路市": "釧路|釧路市|くしろし|Kushiro City",
    "北海道釧路市阿寒": "阿寒|Akan, Kushiro City",
    "広島県広島市": "広島市|Hiroshima City|ひろしまし",
    "北海道十勝地方": "十勝|とかち|Tokachi",
    "北海道": "北海道|Hokkaido",
}


@pytest.mark.parametrize(
    ("label", "name"), [(label, name) for label, all in SPELLINGS.items() for name in all.split("|")]
)
def test_a_place_is_found_however_it_is_written(label, name):
    assert PLACES.find(name)[0].label == label


def test_a_name_that_most_people_mean_one_way_mentions_the_other():
    assert [place.label for place in PLACES.find("釧路")[1]] == ["北海道釧路町"]


def test_a_wide_area_lists_its_prefectures():
    with pytest.raises(AmbiguousError, match="東京都, 神奈川県"):
        PLACES.find("関東")


@pytest.mark.parametrize("name", ["さっぽる", "Sappolo", "札晃市", "大阪府札幌市"])
def test_an_unknown_name_gets_near_ones(name):
    with pytest.raises(ToolError, match="Did you mean 北海道札幌市"):
        PLACES.find(name)


@pytest.mark.parametrize(
    ("task", "place"),
    [
        ("札幌の明日の天気", "札幌"),
        ("大阪は明日雨？", "大阪"),
        ("明日東京で傘いる？", "東京"),
        ("東村山市の週間天気予報", "東村山市"),
        ("府中市に警報は出てる？", "府中市"),
        ("What's the weather in Osaka tomorrow?", "Osaka"),
        ("Will it rain in Fuchu, Tokyo?", "Fuchu, Tokyo"),
        ("パリの天気", None),
    ],
)
def test_a_weather_question_is_recognised_and_its_place_picked_out(task, place):
    assert asks_weather(task)
    assert name_in(task, PLACES.knows) == place


@pytest.mark.parametrize(
    "task",
    [
        "北海道の名産品",
        "天気予報の仕組みを調べて",
        "北海道の気候の特徴",
        "昨日の東京の天気",
        "天気が良い日の札幌の名所",
        "Why is Osaka's weather hot?",
    ],
)
def test_other_tasks_are_not_weather_questions(task):
    assert not asks_weather(task)


@given(
    st.text()
    | st.lists(st.sampled_from(["東京", "市", "郡", "区", "の", "gun", "ku", "Osaka", " ", "\n"])).map("".join)
)
def test_any_text_gives_a_place_that_can_be_found_again_or_a_clear_error(text):
    with contextlib.suppress(ToolError):
        place, _ = PLACES.find(name_in(text, PLACES.knows) or text)
        assert PLACES.matching(place.label)[0].class10 == place.class10
