"""Place names as people type them."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jma_site import tables

from research_agent.errors import AmbiguousError, ToolError
from research_agent.weather.finder import PlaceFinder
from research_agent.weather.postal import postal_table
from research_agent.weather.tables import _fetch

PLACES = PlaceFinder(_fetch(lambda url: json.dumps(tables()[url.removeprefix("https://www.jma.go.jp")]).encode()))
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
    ("name", "label"),
    [
        ("秋葉原", "東京都千代田区"),
        ("Akihabara Station", "東京都千代田区"),
        ("心斎橋", "大阪府大阪市"),
        ("JR札幌駅前", "北海道札幌市"),
        ("広島駅", "広島県広島市"),
        ("手稲区", "北海道札幌市"),
        ("Totsuka-ku", "神奈川県横浜市"),
        ("あざみ野", "神奈川県横浜市"),
        ("大阪の京橋", "大阪府大阪市"),
        ("〒183-0022", "東京都府中市"),
        ("７２６－０００５", "広島県府中市"),
        ("日本、〒220-0012 神奈川県横浜市西区みなとみらい2丁目2-1", "神奈川県横浜市"),
        ("1 Chome Kita 1 Jo, Hokkaido 060-0001, Japan", "北海道札幌市"),
    ],
)
def test_a_smaller_place_gives_its_municipality(name, label):
    assert PLACES.find(name)[0].label == label


def test_seven_digits_are_an_area_code_before_they_are_a_postcode():
    assert PLACES.with_code("1320600").label == "東京都府中市"
    assert PLACES.with_code("0600001").label == "北海道札幌市"


def test_a_ward_of_several_cities_is_asked_about():
    with pytest.raises(AmbiguousError, match="神奈川県横浜市, 大阪府大阪市"):
        PLACES.find("鶴見区")


def test_a_town_does_not_hide_a_ward_of_its_name():
    def renamed(url):
        table = json.dumps(tables()[url.removeprefix("https://www.jma.go.jp")], ensure_ascii=False)
        return table.replace("ニセコ町", "都筑町").encode()

    with pytest.raises(AmbiguousError, match="北海道都筑町, 神奈川県横浜市"):
        PlaceFinder(_fetch(renamed)).find("都筑")


def test_a_station_that_is_only_guessed_from_a_district_is_offered_and_not_answered():
    with pytest.raises(ToolError, match="Did you mean 神奈川県横浜市"):
        PLACES.find("あざみ野駅")


def test_the_postal_table_is_not_loaded_for_a_name_that_jma_settles():
    postal_table.cache_clear()

    PLACES.find("札幌")

    assert postal_table.cache_info().currsize == 0


@settings(derandomize=True)
@given(
    st.text()
    | st.lists(
        st.sampled_from(["東京", "市", "郡", "区", "の", "gun", "ku", "Osaka", "駅", "100-0001", " ", "\n"])
    ).map("".join)
)
def test_any_text_gives_a_place_that_can_be_found_again_or_a_clear_error(text):
    with contextlib.suppress(ToolError):
        place, _ = PLACES.find(text)
        assert PLACES.find(place.label)[0].class10 == place.class10
