from datetime import timedelta

import pytest
from stocked import EXAMPLE, amounts

from research_agent.settings import Settings

FULL = {"xxx": 10, "yyy": 20, "zzz": 30}


@pytest.fixture(autouse=True)
def stocked(isolated, cli):
    assert cli("pantry", "import", EXAMPLE).code == 0


def test_list_shows_a_table_or_near_names(cli):
    assert [line.split()[0] for line in cli("pantry", "list", "ご飯").out.splitlines()] == ["ID", "xxx", "yyy"]
    missed = cli("pantry", "list", "みそしろ", "--json")
    assert (missed.code, missed.json) == (0, [])
    assert "味噌汁" in missed.err


def test_several_matches_are_listed_and_nothing_changes(cli):
    asked = cli("pantry", "use", "ご飯", 3)
    assert asked.code == 2
    assert "1. カトウのごはん (xxx, 戸棚)" in asked.err
    assert "2. カトウのごはん (yyy, 押入れ)" in asked.err
    assert amounts(cli) == FULL
    assert cli("pantry", "use", "ご飯", "戸棚", "３", "--json").json["amount"] == 7


def test_an_exact_id_settles_it(cli):
    cli("pantry", "add", "卵", 6, "--id", "1")
    assert cli("pantry", "use", "1", "2個").out == "卵 (1): 6 → 4\n"


@pytest.mark.parametrize(
    ("word", "count", "code", "reason"),
    [
        ("味噌汁", 31, 1, "only 30 left"),
        ("味噌汁", 0, 2, "more than 0"),
        ("味噌汁", "少し", 2, "少し"),
        ("パン", 1, 1, "No item"),
        (" ", 1, 2, "Name the item"),
    ],
)
def test_a_use_that_cannot_be_is_refused(cli, word, count, code, reason):
    refused = cli("pantry", "use", word, count, "--json")
    assert refused.code == code
    assert reason in refused.json["error"]
    assert amounts(cli) == FULL


def test_undo_steps_back_and_the_history_keeps_it_all(cli):
    cli("pantry", "use", "味噌汁", 3)
    assert "27 → 30" in cli("pantry", "undo").out
    assert amounts(cli) == FULL
    cli("pantry", "undo")
    assert amounts(cli) == {}
    assert "nothing to undo" in cli("pantry", "undo").err
    steps = cli("pantry", "history", "--json").json
    assert [step["action"] for step in steps] == ["undo", "undo", "use", "import"]
    assert "used  (undone)" in cli("pantry", "history").out


def test_expiring_shows_what_is_left_soonest_first(cli):
    for product, amount, days in [("牛乳", 1, 3), ("缶詰", 1, 400), ("豆腐", 0, 1)]:
        cli("pantry", "add", product, amount, "--expires", Settings().now().date() + timedelta(days))
    products = [item["product"] for item in cli("pantry", "expiring", "--json").json]
    assert products == ["カトウのごはん", "カトウのごはん", "いつもと違うみそ汁", "牛乳"]
    assert "缶詰" in cli("pantry", "expiring", "--days", 500).out


def test_twenty_processes_at_once_lose_nothing(cli, spawn):
    children = [spawn("pantry", "use", "zzz", 1) for _ in range(20)]
    assert [child.wait(120) for child in children] == [0] * 20
    assert amounts(cli)["zzz"] == 10


def stock_of(cli, word):
    return [(item["amount"], item["unit"]) for item in cli("pantry", "list", word, "--json").json]


def to_buy(cli):
    return [need["product"] for need in cli("shopping", "list", "--json").json]


@pytest.mark.parametrize("command", [("use", 1), ("set", "--amount", 1), ("remove",)])
@pytest.mark.parametrize("words", [["ごま"], ["ごま", "棚"], ["棚のごま"]])
def test_part_of_another_foods_name_is_offered_and_never_changed(cli, command, words):
    cli("pantry", "add", "ごま油", 2, "--location", "棚", "--category", "ごま製品")
    refused = cli("pantry", command[0], *words, *command[1:])
    assert refused.code == 1
    assert "ごま油" in refused.err
    assert stock_of(cli, "ごま油") == [(2, "")]


def test_a_food_that_ran_out_is_not_replaced_by_one_of_its_category(cli):
    cli("pantry", "add", "ごはん", 0)
    assert "only 0 left" in cli("pantry", "use", "ご飯", 1).err


def test_a_phrase_names_the_place_and_the_food(cli):
    assert cli("pantry", "use", "押し入れのご飯", 1, "--json").json["id"] == "yyy"


def test_packs_go_soonest_first_and_come_back_together(cli):
    for amount, day in [("1L", "2031-03-01"), ("0ml", "2031-01-01"), ("300ml", "2031-02-01")]:
        cli("pantry", "add", "豆乳", amount, "--expires", day)
    assert cli("pantry", "use", "豆乳", 1).code == 2  # a litre or a millilitre
    assert "only 1300ml" in cli("pantry", "use", "豆乳", "2L").err
    assert len(cli("pantry", "use", "とうにゅう", "500ml", "--json").json["others"]) == 1
    assert stock_of(cli, "豆乳") == [(0.8, "L"), (0, "ml"), (0, "ml")]
    cli("pantry", "undo")
    assert stock_of(cli, "豆乳") == [(1, "L"), (0, "ml"), (300, "ml")]


def test_units_are_converted_or_kept_apart(cli):
    for amount in ("2kg", "250g", "1袋"):
        cli("pantry", "add", "小麦粉", amount)
    assert stock_of(cli, "小麦粉") == [(2.25, "kg"), (1, "袋")]
    assert "cannot be counted" in cli("pantry", "use", "小麦粉", "1本").err


def test_thirds_make_a_whole_number_again(cli):
    for _ in range(3):
        cli("pantry", "use", "zzz", "1/3")
    assert repr(amounts(cli)["zzz"]) == "29"


def test_set_and_remove_are_undone_field_by_field(cli):
    before = cli("pantry", "list", "--json").json
    changed = cli("pantry", "set", "zzz", "--amount", "2箱", "--location", "物置", "--expires-on", "", "--json").json
    assert [changed[key] for key in ("amount", "unit", "location", "expires_on")] == [2, "箱", "物置", None]
    assert cli("pantry", "remove", "ご飯").code == 2
    cli("pantry", "remove", "ご飯", "戸棚")
    assert list(amounts(cli)) == ["yyy", "zzz"]
    cli("pantry", "undo")
    cli("pantry", "undo")
    assert sorted(cli("pantry", "list", "--json").json, key=lambda item: item["id"]) == before


def test_a_minimum_is_for_all_packs_together(cli):
    cli("pantry", "set", "カトウのごはん", "--minimum", 25)
    assert to_buy(cli) == []
    cli("pantry", "use", "yyy", 6)
    assert to_buy(cli) == ["カトウのごはん"]
    assert "below its minimum" in cli("shopping", "done", "カトウのご飯").err
    cli("pantry", "set", "xxx", "--minimum", 0)
    assert to_buy(cli) == []


def test_the_shopping_list_holds_a_food_once_and_is_undone_like_the_stock(cli):
    cli("shopping", "add", "玉ねぎ", "たまねぎ", "塩")
    assert cli("shopping", "done", "塩", "ねぎ").code == 1
    assert to_buy(cli) == ["玉ねぎ", "塩"]
    cli("shopping", "done", "玉葱")
    assert to_buy(cli) == ["塩"]
    cli("pantry", "undo")
    assert sorted(to_buy(cli)) == ["塩", "玉ねぎ"]


def test_today_follows_the_set_zone(cli, monkeypatch):
    cli("pantry", "add", "豆腐", "--expires", "2031-01-01")
    days = []
    for zone in ("Etc/GMT-12", "Etc/GMT+12"):
        monkeypatch.setenv("RESEARCH_AGENT_TIMEZONE", zone)
        days.append(cli("pantry", "expiring", "--days", 36500, "--json").json[-1]["days_left"])
    assert days[1] - days[0] == 1
