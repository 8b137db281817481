import pytest
from scripted import action, answer
from stocked import EXAMPLE, amounts

from research_agent.pantry.store import Pantry

UNTOUCHED = {"xxx": 10, "yyy": 20, "zzz": 30}


def fetch(*words):
    return action("fetch_items", query=list(words))


def mark(id, amount):
    return action("mark_as_used", id=id, new_amount=amount)


@pytest.fixture(autouse=True)
def stocked(cli):
    cli("pantry", "import", EXAMPLE)


def test_using_three_soups_needs_no_search_key_and_is_on_the_receipt(cli, model):
    model.will_reply(fetch("みそしる"), mark("zzz", 27), answer("27個になりました。"))
    result = cli("run", "味噌汁を3つ減らして")

    assert result.code == 0 and "在庫: " in result.err and amounts(cli)["zzz"] == 27


def test_the_agent_asks_which_rice_and_the_next_turn_settles_it(cli, model):
    model.will_reply(fetch("ゴハン"), answer("1. 戸棚 2. 押入れ のどちらですか？"), mark("xxx", 7), answer())
    cli("run", "ご飯を3つ減らして", "--session", "home")
    assert "1. id=xxx" in model.prompts[1] and "2. id=yyy" in model.prompts[1] and amounts(cli) == UNTOUCHED

    cli("run", "1番", "--session", "home")
    assert "どちらですか" in model.prompts[2] and amounts(cli) == UNTOUCHED | {"xxx": 7}


@pytest.mark.parametrize(("id", "amount"), [("", 1), ("zz", 1), ("ZZZ", 1), ("xxx", 1), ("zzz", -2), ("zzz", 10**30)])
def test_a_bad_update_is_refused_and_the_model_is_told(cli, model, id, amount):
    model.will_reply(fetch("味噌汁"), mark(id, amount), answer())
    result = cli("run", "味噌汁を3つ減らして", "--json")

    assert not result.json["steps"][1]["ok"] and "Error:" in model.prompts[2] and amounts(cli) == UNTOUCHED


def test_another_conversations_fetch_does_not_count(cli, model):
    model.will_reply(fetch("味噌汁"), answer(), mark("zzz", 27), answer("減らしました。", changed=["zzz"]))
    cli("run", "味噌汁はある？", "--session", "one")
    result = cli("run", "味噌汁を3つ減らして", "--session", "other")

    assert result.code == 1 and "変更されていません" in result.out and amounts(cli) == UNTOUCHED


def test_a_stale_update_is_refused_and_works_after_another_look(cli, model, tmp_path):
    def after_someone_else(_):
        Pantry(tmp_path / "home").use("zzz", 1)
        return mark("zzz", 27)

    model.will_reply(fetch("味噌汁"), after_someone_else, fetch("味噌汁"), mark("zzz", 26), answer())
    cli("run", "味噌汁を3つ減らして")

    assert "from 30 to 29" in model.prompts[2] and amounts(cli)["zzz"] == 26


def test_a_purchase_that_the_model_repeats_counts_once(cli, model):
    model.will_reply(*[action("add_item", product="昆布", amount=2)] * 2, answer())
    cli("run", "昆布を2つ買った")

    assert list(amounts(cli, "昆布").values()) == [2]


def test_the_agent_counts_moves_removes_and_shops_and_the_run_is_undone_whole(cli, model):
    before = cli("pantry", "list", "--json").json
    model.will_reply(
        fetch("押入れのごはん"),
        action("use_item", item="みそ汁", count=1),
        action("use_item", item="いつもと違う味噌汁", count=0.5),
        action("edit_item", id="yyy", location="棚", minimum=40),
        fetch("戸棚"),
        action("edit_item", id="xxx", remove=True),
        action("shopping_list", add=["海苔", "塩"]),
        action("add_item", product="のり", amount=1, unit="袋"),
        action("shopping_list"),
        answer(changed=["zzz", "yyy", "xxx", "塩"]),
    )

    assert cli("run", "片付けて").code == 0
    assert list(amounts(cli).values()) == [20, 28.5, 1]
    assert "The list: 塩, カトウのごはん (20 left)" in model.prompts[-1]
    cli("runs", "undo", "last")
    assert sorted(cli("pantry", "list", "--json").json, key=lambda item: item["id"]) == before
    assert cli("shopping", "list", "--json").json == []


@pytest.mark.parametrize("item", ["zzz", "カトウ", "ごはん"])
def test_a_count_is_not_taken_from_a_guess(cli, model, item):
    model.will_reply(action("use_item", item=item, count=1), answer())
    cli("run", "1つ使った")

    assert "Error:" in model.prompts[1]
    assert amounts(cli) == UNTOUCHED


def test_the_agent_takes_back_its_last_run(cli, model):
    model.will_reply(action("use_item", item="味噌汁", count=2), answer(), action("undo_pantry"), answer())
    cli("run", "味噌汁を2つ飲んだ")

    assert cli("run", "今のなし", "--json").json["pantry_changes"] == ["いつもと違うみそ汁 (zzz, 押入れ): 28 → 30"]


def test_several_foods_are_each_found_and_a_long_stock_starts_with_what_expires(cli, model, tmp_path):
    pantry = Pantry(tmp_path / "home")
    for number in range(50):
        pantry.add(f"缶{number}", 1, expires_on="2040-01-01")
    pantry.add("刺身", 1, expires_on="2020-01-01")
    model.will_reply(fetch("刺身", "味噌汁", "わさび"), fetch(), answer())
    cli("run", "何が作れる？")

    assert "2. id=zzz" in model.prompts[1]
    assert "matches わさび" in model.prompts[1]
    assert model.prompts[2].count("刺身 expires") == 2
    assert "缶49" in model.prompts[2]
