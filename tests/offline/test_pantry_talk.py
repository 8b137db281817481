"""Sentences about the stock, with no model."""

import io
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.offline.pantry import carry_out
from research_agent.offline.pantry_grammar import read_pantry_talk
from research_agent.pantry.items import Origin
from research_agent.pantry.store import Pantry

STOCK = [
    ("納豆", 6, "", "冷蔵庫"),
    ("三つ葉", 2, "束", "冷蔵庫"),
    ("ひき肉", 400, "g", "冷凍庫"),
    ("ごま油", 1, "本", "棚"),
    ("素麺", 5, "", "棚"),
    ("素麺", 8, "", "戸棚"),
    ("canned tuna", 4, "", "cupboard"),
]
AMOUNTS = [amount for _, amount, *_ in STOCK]


@pytest.fixture
def pantry(tmp_path):
    with closing(Pantry(tmp_path)) as pantry:
        for product, amount, unit, place in STOCK:
            pantry.add(product, amount, unit=unit, location=place)
        yield pantry


def talk(pantry, *sentences):
    reply = None
    for sentence in sentences:
        reply = carry_out(read_pantry_talk(sentence, reply and reply.asked), pantry, Origin("U1"))
    return reply


def amounts(pantry):
    return [item.amount for item in pantry.find([])]


@pytest.mark.parametrize(
    ("sentences", "changed"),
    [
        ("納豆を2個食べた", {0: 4}),
        ("さっき、なっとうをふたつ食べました！", {0: 4}),
        ("三つ葉1束とひき肉0.1kg使った", {1: 1, 2: 300}),
        ("ごま油を半分使った", {3: 0.5}),
        ("胡麻油なくなった", {3: 0}),
        ("ごま油もうない", {3: 0}),
        ("納豆2個食べきったよー", {0: 4}),
        ("納豆が1個になった", {0: 1}),
        ("スーパーで納豆を3つ買った", {0: 9}),
        ("納豆は残り1個", {0: 1}),
        ("納豆を3つ買った", {0: 9}),
        ("戸棚のそうめんを3つ増やして", {5: 11}),
        ("素麺使った|2|棚", {4: 3}),
        ("素麺を1つ使った|2番", {5: 7}),
        ("納豆を1パック食べた|3", {0: 3}),
        ("納豆を2個食べた|取り消し", {}),
        ("納豆を2個食べた|やっぱり取り消して", {}),
        ("三つ葉1束と納豆を食べた|2", {0: 4, 1: 1}),
        ("We ate two canned tuna.", {6: 2}),
    ],
)
def test_a_clear_report_is_carried_out(pantry, sentences, changed):
    assert talk(pantry, *sentences.split("|")).exit_code == 0
    assert amounts(pantry) == [changed.get(n, amount) for n, amount in enumerate(AMOUNTS)]


@pytest.mark.parametrize(
    "sentence",
    [
        *("納豆を2個食べた？", "納豆を2個食べたい", "納豆を2個食べなかった", "納豆を2個食べたら", "納豆を2〜3個食べた"),
        *(
            "納豆を-2個食べた",
            "納豆を半分食べた",
            "納豆を7個食べた",
            "あさって納豆を2個買った",
            "隣の人が納豆を2個買った",
        ),
        *(
            "ごまを1本使った",
            "ひき肉を1パック使った",
            "納豆1個と豆腐1丁食べた",
            "冷凍庫を100g捨てた",
            "納豆以外を1個使った",
        ),
        *("納豆1個と三つ葉以外を食べた", "納豆2個と明日は豆腐を買った", "納豆1個と卵2個買った 期限は1/10"),
        *("パパ納豆2個買った", "食べるものある？", "納豆を2個落とした"),
        *("納豆切れた", "素麺なくなった", "取り消し", "I didn't use 2 canned tuna", "I bought 2 apples for Tom"),
    ],
)
def test_anything_else_changes_nothing_and_names_a_command(pantry, sentence):
    reply = talk(pantry, sentence)
    assert reply.exit_code == 2
    assert "research-agent pantry" in reply.text
    assert amounts(pantry) == AMOUNTS


@pytest.mark.parametrize(
    ("sentences", "words"),
    [
        ("在庫を見せて", "冷蔵庫: 納豆 6、三つ葉 2束"),
        ("冷凍庫に何がある？", "ひき肉 400g"),
        ("ごまある？", "在庫にありません。似た名前のもの:\n・ごま油 1本"),
        ("How many canned tuna are left?", "canned tuna 4"),
        ("海苔と塩を買い物リストに追加|のりを1袋買った|買い物", "・塩"),
        ("ひき肉を冷蔵庫に移した|履歴", "U1 ひき肉（冷蔵庫）: 400g, 場所 冷凍庫 → 冷蔵庫"),
        ("納豆があるか調べて", "納豆 6"),
        ("納豆はもう食べちゃったかも", "納豆の話のようですが"),
        ("賞味期限近いのは？", "ありません"),
        ("ラップ買っといて|買い物", "・ラップ"),
        ("納豆の期限は2099/1/10|納豆ある？", "2099-01-10まで"),
        ("豆乳を2本買った。賞味期限は2099年3月4日|豆乳ある？", "豆乳 2本（2099-03-04まで）"),
        ("素麺の期限は2099/1/10", "どれですか"),
        ("納豆の期限は13/45", "何も変更していません"),
        ("野菜室に何がある？", "「野菜室」の在庫はありません。"),
        ("納豆もうない？", "・納豆 6"),
        ("期限切れのものある？", "期限を迎えるものはありません"),
        ("今日までのものは？", "期限を迎えるものはありません"),
        ("足りないものは？", "買い物リストは空です"),
        ("ごま油の予備ある？", "・ごま油 1本"),
        ("Who ate the canned tuna?", "canned tuna (cupboard): new → 4"),
        ("買うものある？", "買い物リストは空です"),
        ("納豆を1個食べた|三つ葉を1束使った|納豆誰が食べた？", "U1 納豆（冷蔵庫）: 6 → 5"),
        ("納豆を在庫から削除|取り消し", "復元 → 6"),
        ("納豆を在庫から削除|取り消し|履歴", "復元 → 6"),
        ("さつまいも3本と春キャベツ1個買った|さつまいもある？", "さつまいも 3本"),
        ("素麺を棚から物置に移した|物置に何がある？", "素麺 5"),
        ("ラップ買っといて|ラップは買わなくていい|買い物", "空です"),
        ("期限", "ありません"),
    ],
)
def test_questions_are_answered(pantry, sentences, words):
    assert words in talk(pantry, *sentences.split("|")).text


@pytest.mark.parametrize(
    "text",
    [
        "納豆を使ったレシピを調べて",
        "沖縄に鉄道はある？",
        "在庫管理の方法",
        "冷蔵庫に入れてはいけない野菜",
        "縄文人は何を食べた？",
        "What is miso?",
    ],
)
def test_a_question_about_the_world_is_left_alone(text):
    assert read_pantry_talk(text) is None


PIECES = [
    "納豆",
    "素麺",
    "を",
    "と",
    "の",
    "に",
    "、",
    " ",
    "2",
    "個",
    "半分",
    "使った",
    "買った",
    "ある",
    "used ",
    "a ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_a_question_never_changes_anything(pantry, text):
    if request := read_pantry_talk(f"{text}？"):
        carry_out(request, pantry, Origin("U1"))
    assert amounts(pantry) == AMOUNTS


@pytest.mark.parametrize(
    "text", ["ひき肉を100g冷蔵庫に移した", "ひき肉を半分冷蔵庫に移した", "ひき肉を明日冷蔵庫に移して"]
)
def test_words_before_a_place_do_not_become_part_of_it(cli, text):
    cli("pantry", "add", "ひき肉", "400g", "--location", "冷凍庫")

    assert cli("run", text).code == 2
    assert cli("pantry", "list", "--json").json[0]["location"] == "冷凍庫"


@pytest.mark.parametrize("text", ["納豆は？", "納豆いつまで？", "なっとうどこ？"])
def test_a_bare_question_about_a_stocked_food_is_no_search(cli, web, text):
    cli("pantry", "add", "納豆", 6)

    assert "納豆 6" in cli("run", text).out
    assert not web.queries


def test_unclear_talk_of_a_food_offers_sentences_that_are_understood(pantry):
    choices = talk(pantry, "納豆切れた").choices

    assert [talk(pantry, choice).exit_code for choice in choices] == [0, 0, 0]


def test_a_chat_answers_its_own_question_and_undoes_the_run(cli, web, monkeypatch):
    cli("pantry", "add", "納豆", 6)
    monkeypatch.setattr("sys.stdin", io.StringIO("/help\n納豆食べた\n2\n納豆ある？\n/undo\n/undo\n納豆切れた\n"))

    shown = cli("chat").out

    assert [words for words in ("/undo", "6 → 4", "・納豆 4", "4 → 6", "nothing to undo") if words not in shown] == []
    assert not web.queries


@pytest.mark.parametrize(
    "text",
    ["豆腐 3丁", "何が作れる？", "豆腐の期限は明日", "味噌がそろそろなくなりそう", "Ran out of flour", "Got 4 pears"],
)
def test_loose_talk_of_the_house_is_no_search(cli, web, text):
    assert cli("run", text).code == 2
    assert not web.queries


@pytest.mark.parametrize("text", ["納豆 2", "納豆ゼロ", "キャベツ半玉"])
def test_a_food_with_a_bare_count_is_no_search(cli, web, text):
    cli("pantry", "add", "納豆", 6)

    assert cli("run", text).code == 2
    assert not web.queries
