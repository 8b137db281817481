from datetime import date, timedelta

import pytest
from stocked import EXAMPLE, amounts

FULL = {"xxx": 10, "yyy": 20, "zzz": 30}


@pytest.fixture(autouse=True)
def stocked(isolated, cli):
    assert cli("pantry", "import", EXAMPLE).code == 0


def test_list_shows_a_table_or_near_names(cli):
    assert [line.split()[0] for line in cli("pantry", "list", "ご飯").out.splitlines()] == ["ID", "xxx", "yyy"]
    missed = cli("pantry", "list", "みそしろ", "--json")
    assert (missed.code, missed.json) == (0, []) and "味噌汁" in missed.err


def test_several_matches_are_listed_and_nothing_changes(cli):
    asked = cli("pantry", "use", "ご飯", 3)
    assert asked.code == 2 and "1.  xxx" in asked.err and "2.  yyy" in asked.err
    assert amounts(cli) == FULL
    assert cli("pantry", "use", "ご飯", "戸棚", "３", "--json").json["amount"] == 7


def test_an_exact_id_settles_it(cli):
    cli("pantry", "add", "卵", 6, "--id", "1")
    assert cli("pantry", "use", "1", "2個").out == "卵 (1): 6 → 4\n"


@pytest.mark.parametrize(
    ("word", "count", "code", "reason"),
    [
        ("味噌汁", 31, 1, "only 30 left"),
        ("味噌汁", 0, 2, "1 or more"),
        ("味噌汁", "少し", 2, "少し"),
        ("パン", 1, 1, "No item"),
        (" ", 1, 2, "name the item"),
    ],
)
def test_a_use_that_cannot_be_is_refused(cli, word, count, code, reason):
    refused = cli("pantry", "use", word, count, "--json")
    assert refused.code == code and reason in refused.json["error"]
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
    assert "使用  (取り消し済み)" in cli("pantry", "history").out


def test_expiring_shows_what_is_left_soonest_first(cli):
    for product, amount, days in [("牛乳", 1, 3), ("缶詰", 1, 400), ("豆腐", 0, 1)]:
        cli("pantry", "add", product, amount, "--expires", date.today() + timedelta(days))
    products = [item["product"] for item in cli("pantry", "expiring", "--json").json]
    assert products == ["カトウのごはん", "カトウのごはん", "いつもと違うみそ汁", "牛乳"]
    assert "缶詰" in cli("pantry", "expiring", "--days", 500).out


def test_twenty_processes_at_once_lose_nothing(cli, spawn):
    children = [spawn("pantry", "use", "zzz", 1) for _ in range(20)]
    assert [child.wait(120) for child in children] == [0] * 20
    assert amounts(cli)["zzz"] == 10
