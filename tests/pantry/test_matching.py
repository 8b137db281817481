import pytest
from hypothesis import given
from hypothesis import strategies as st
from stocked import EXAMPLE

from research_agent.errors import ToolError
from research_agent.pantry.importing import read_stock
from research_agent.pantry.shelves import MAX_WORDS
from research_agent.pantry.store import Pantry


@pytest.fixture
def pantry(tmp_path):
    pantry = Pantry(tmp_path)
    yield pantry
    pantry.close()


@pytest.fixture
def example(pantry):
    pantry.merge(read_stock(EXAMPLE, pantry.today()).items)
    return pantry


@pytest.mark.parametrize(
    ("ids", "searches"),
    [
        ("xxx yyy", ["ご飯", "ゴハン", "御飯", "ｺﾞﾊﾝ", "カトウのご飯", "かとうしょくひん"]),
        ("xxx yyy zzz", ["ｶﾄｳ", "かとう", "加藤", "カトー", "", "2024", "令和6年"]),
        ("yyy", ["ゴハン 押し入れ", "ご飯　押入", "おしいれ ごはん", "ＹＹＹ", "2024/11/11", "11月", "2024年11月"]),
        ("zzz", ["みそしる", "お味噌汁", "おみそしる", "ミソ", "味噌", "いつもとちがう", "12月12日", "30"]),
        ("xxx", ["とだな", "2024-10-10", "R6.10.10"]),
        ("", ["ご飯 味噌汁", "パン", "%", "_", "' OR 1 --", "酢", "藻"]),
    ],
)
def test_every_word_must_match_some_field(example, ids, searches):
    for search in searches:
        assert [item.id for item in example.find([search])] == ids.split(), search


@pytest.mark.parametrize(
    "spellings",
    [
        "玉ねぎ 玉葱 たまねぎ タマネギ",
        "卵 玉子 たまご タマゴ",
        "じゃがいも 馬鈴薯 ジャガイモ",
        "鶏肉 とりにく とり肉 鳥肉",
        "醤油 しょうゆ しょう油 ショーユ",
        "スパゲッティ スパゲティー すぱげってぃ",
        "米 お米 こめ コメ",
        "茄子 なす ナス",
        "豆腐 とうふ トーフ",
        "砂糖 さとう",
        "納豆 なっとう",
        "麦茶 むぎちゃ",
        "梅干し 梅干 うめぼし",
        "鯖缶 さば缶 サバ缶 さばかん",
        "ごま油 胡麻油 ごまあぶら",
        "ラーメン らーめん らあめん ﾗｰﾒﾝ",
        "コーヒー 珈琲 こーひー",
        "お茶 茶 おちゃ",
        "酢 お酢",
        "桃 もも モモ",
        "大根 だいこん ダイコン",
        "鶏むね肉 とりむね肉 鶏胸肉 鶏ムネ肉",
        "Milk MILK ｍｉｌｋ",
    ],
)
def test_each_spelling_finds_all_the_others(pantry, spellings):
    for number, name in enumerate(spellings.split()):
        pantry.add(name, 1, id=str(number))
    for name in spellings.split():
        assert [item.product for item in pantry.find([name])] == spellings.split(), name
        assert len(pantry.named(name)) == len(spellings.split()), name


@pytest.mark.parametrize(
    ("word", "product"),
    [
        ("ねぎ", "長葱"),
        ("たまご", "生卵"),
        ("こめ", "無洗米"),
        ("鮭", "しゃけフレーク"),
        ("茄子", "なすの漬物"),
        ("人参", "北海道産にんじん"),
        ("カレー", "れとるとかれー"),
        ("ぱん", "食パン"),
        ("ぱん", "フランスパン"),
        ("つな", "ツナ缶"),
    ],
)
def test_a_word_finds_a_longer_name(pantry, word, product):
    pantry.add(product, 1)
    assert pantry.find([word])
    assert pantry.named(word) == []


@pytest.mark.parametrize(
    ("word", "product"),
    [
        ("酒", "鮭"),
        ("鮭", "日本酒"),
        ("柿", "牡蠣"),
        ("いか", "スイカ"),
        ("なす", "バナナスムージー"),
        ("酢", "パスタ"),
        ("塩", "押し麦"),
        ("酒", "さけるチーズ"),
        ("カレー", "かれいの煮付け"),
        ("海苔", "きのこのリゾット"),
        ("砂糖", "里芋"),
        ("砂糖", "サトウのごはん"),
        ("米", "ベイクドチーズ"),
        ("蟹", "ほかにない味"),
        ("豚肉", "鶏肉"),
    ],
)
def test_a_short_reading_does_not_match_by_accident(pantry, word, product):
    pantry.add(product, 1)
    assert pantry.find([word]) == []


def test_a_slip_is_offered_near_names(example):
    assert example.near(["みそしろ"])[0] == "味噌汁"
    assert "カトウのごはん" in example.near(["サトウのごはん"])
    assert example.near(["チョコレート"]) == []


def test_too_many_words_are_refused(example):
    with pytest.raises(ToolError, match="at most"):
        example.find([str(n) for n in range(MAX_WORDS + 1)])


@given(st.text(min_size=1, max_size=20))
def test_any_name_finds_itself(pantry, name):
    item = pantry.add(f"品{name}", 1).item
    assert item in pantry.find([item.product])
    assert item in pantry.packs_of(item.product)
