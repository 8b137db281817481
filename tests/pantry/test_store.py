import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError, UserError
from research_agent.pantry.amounts import Quantity
from research_agent.pantry.items import Origin
from research_agent.pantry.store import Pantry

RUN = Origin(run_id="r")


@pytest.fixture
def pantry(tmp_path):
    with closing(Pantry(tmp_path)) as pantry:
        pantry.add("みそ汁", 30, location="押入れ", id="zzz")
        yield pantry


def test_an_update_says_what_it_did(pantry):
    assert pantry.set_amount("zzz", 27, expected=30).describe() == "みそ汁 (zzz, 押入れ): 30 → 27"


@pytest.mark.parametrize(
    ("id", "amount", "expected", "reason"),
    [
        ("", 1, 30, "No item"),
        ("zz", 1, 30, "No item"),
        ("zzz", -1, 30, "negative"),
        ("zzz", 10**30, 30, "at most"),
        ("zzz", 1, 29, "changed from 29 to 30"),
    ],
)
def test_a_bad_update_is_refused(pantry, id, amount, expected, reason):
    with pytest.raises(ToolError, match=reason):
        pantry.set_amount(id, amount, expected=expected)
    assert pantry.get("zzz").amount == 30


def test_the_same_pack_tops_up_and_another_date_is_a_new_item(pantry):
    assert pantry.add("みそ汁", 2, location="押入れ").item.amount == 32
    assert pantry.add("みそ汁", 1, id="zzz").item.amount == 33
    change = pantry.add("みそ汁", 2, location="押入れ", expires_on="令和7年1月2日")
    assert (change.before, change.item.expires_on) == (None, "2025-01-02")
    with pytest.raises(ToolError, match="belongs to みそ汁"):
        pantry.add("卵", 1, id="zzz")


def test_a_resumed_run_changes_nothing_twice(pantry, tmp_path):
    def work(store):
        return store.set_amount("zzz", 27, expected=30, origin=Origin(operation="1")), store.add(
            "卵", 6, origin=Origin(operation="2")
        )

    first = work(pantry)
    with closing(Pantry(tmp_path)) as resumed:
        assert work(resumed) == first
    assert [item.amount for item in pantry.find([])] == [27, 6]


def test_a_run_is_undone_once_and_others_work_stays(pantry):
    made = [pantry.set_amount("zzz", 27, expected=30, origin=RUN), pantry.add("卵", 6, origin=RUN)]
    pantry.add("米", 1)
    assert pantry.changes_of("r") == made
    assert len(pantry.undo_run("r")) == 2
    assert [(item.product, item.amount) for item in pantry.find([])] == [("みそ汁", 30), ("米", 1)]
    assert pantry.undo_run("r") == pantry.changes_of("r") == []


def test_a_run_is_not_undone_over_a_later_change(pantry):
    pantry.set_amount("zzz", 27, expected=30, origin=RUN)
    pantry.add("卵", 6, origin=RUN)
    pantry.use("zzz", 1)
    with pytest.raises(UserError, match="みそ汁"):
        pantry.undo_run("r")
    assert [item.amount for item in pantry.find([])] == [26, 6]
    pantry.undo()
    pantry.undo_run("r")
    assert [item.amount for item in pantry.find([])] == [30]


def test_threads_share_one_store(pantry):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: (pantry.use("zzz", 1), pantry.add("卵", 1), pantry.find(["味噌汁"])), range(20)))
    assert [item.amount for item in pantry.find([])] == [10, 20]


def test_keys_of_an_older_release_are_rebuilt(pantry, tmp_path):
    with closing(sqlite3.connect(tmp_path / "pantry.sqlite3")) as connection, connection:
        connection.execute("UPDATE items SET keys_version = 0, spellings = '', readings = '', short_words = ''")
    with closing(Pantry(tmp_path)) as reopened:
        assert reopened.find(["おしいれ"])


@given(st.lists(st.tuples(st.sampled_from(["みそ汁", "卵", "米"]), st.integers(0, 9), st.booleans()), max_size=6))
def test_undo_walks_back_through_every_state(pantry, moves):
    states = []
    for product, amount, overwrite in moves:
        states.append(pantry.find([]))
        if overwrite:
            pantry.set_amount("zzz", amount, expected=pantry.get("zzz").amount)
        else:
            pantry.add(product, amount, location="押入れ")
    for state in reversed(states):
        pantry.undo()
        assert pantry.find([]) == state


def test_a_version_1_file_opens_with_its_history(tmp_path):
    with closing(sqlite3.connect(tmp_path / "pantry.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("pantry-v1.sql").read_text("utf-8"))
    with closing(Pantry(tmp_path)) as pantry:
        assert [(item.amount, item.unit) for item in pantry.find([])] == [(7, ""), (20, ""), (30, ""), (6, "")]
        assert [each.action for each in pantry.history(9)] == ["set", "use", "undo", "use", "add", "import"]
        assert pantry.set_amount("xxx", 7, expected=10, origin=Origin(operation="r1:2")).before == 10
        assert [change.describe() for change in pantry.undo_run("r1")] == ["カトウのごはん (xxx, 戸棚): 7 → 10"]
        assert pantry.undo()[0].item.amount == 10
        assert pantry.use("たまご", 0.5)[0].item.amount == 9.5


RUN_CHANGES = {
    "use": lambda pantry: pantry.use("zzz", 0.5, origin=RUN),
    "move": lambda pantry: pantry.edit("zzz", RUN, location="棚", minimum=Quantity(40)),
    "remove": lambda pantry: pantry.remove("zzz", RUN),
    "buy": lambda pantry: pantry.buy("海苔", 2, RUN),
    "want": lambda pantry: pantry.put_on_list("塩", RUN),
    "unwant": lambda pantry: pantry.take_off_list("のり", RUN),
    "undo": lambda pantry: pantry.undo_own(RUN),
}


@pytest.mark.parametrize("kind", RUN_CHANGES)
def test_every_kind_of_change_goes_with_its_run(pantry, kind):
    pantry.put_on_list("海苔")
    before = pantry.find([]), pantry.shopping()
    assert RUN_CHANGES[kind](pantry) == pantry.changes_of("r") != []
    pantry.undo_run("r")
    assert (pantry.find([]), pantry.shopping()) == before
    assert pantry.undo()[0].is_shopping


def test_a_run_is_not_undone_onto_an_item_that_was_removed(pantry):
    pantry.use("zzz", 1, origin=RUN)
    pantry.remove("zzz")
    with pytest.raises(UserError, match="みそ汁"):
        pantry.undo_run("r")


def test_a_person_takes_back_only_their_own_change(pantry):
    pantry.introduce("U1", "はは")
    pantry.use("zzz", 1, origin=Origin("U1"))
    pantry.add("卵", 6, origin=Origin("U2"))
    assert [each.by for each in pantry.history(2)] == ["U2", "はは"]
    pantry.undo_own(Origin("U1"))
    assert [item.amount for item in pantry.find([])] == [30, 6]
    assert pantry.undo_own(Origin("U1")) == []
