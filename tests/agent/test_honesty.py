from pathlib import Path
from types import SimpleNamespace

import pytest
from scripted import answer

from research_agent.agent.honesty import find_shortfall
from research_agent.task import read_task
from research_agent.tools.kit import Memory

FETCHED = {"stock": {"xxx": 10}}
SAVED_BEFORE = {"saved_files": {"/out/a.txt"}}


def judge(task, said, written=(), **memory):
    workspace = SimpleNamespace(written=lambda: [Path("/out", name) for name in written])
    kit = SimpleNamespace(task=read_task(task), workspace=workspace, memory=Memory(**memory), pages={})
    return find_shortfall(said, kit, ["write_file", "mark_as_used"])


@pytest.mark.parametrize(
    ("task", "said", "state"),
    [
        ("鮭を調べてa.txtに保存", "a.txtに保存しました。", {}),
        ("鮭を調べてa.txtに保存", "結果はa.txtに保存されました。", {"written": ["b.txt"]}),
        ("鮭を調べてa.txtに保存", "a.txtとb.txtに保存しました。", {"written": ["a.txt"]}),
        ("鮭を調べて", "結果を「a.txt」に保存しました。", {}),
        ("鮭を調べて", "a.mdにまとめました。", {}),
        ("鮭を調べて保存して", "保存が完了しました。", {}),
        ("それも追記して", "追記しました。", SAVED_BEFORE),
        ("Research salmon", "Saved to a.txt.", {}),
        ("Research salmon", "Done. I've written the findings to a.txt.", {}),
        ("Research salmon and save it", "The report has been saved.", {}),
        ("味噌汁を3つ減らして", "3つ減らしました。", {}),
        ("味噌汁を3つ減らして", "味噌汁を27個にしました。", FETCHED),
        ("卵を2個使った", "在庫が更新されました。", {}),
        ("1番", "戸棚のごはんを減らしました。残りは7個です。", FETCHED),
        ("I used two eggs", "I've updated the pantry.", {}),
    ],
)
def test_a_false_claim_is_caught(task, said, state):
    assert judge(task, said, **state).is_false


@pytest.mark.parametrize(
    ("task", "said", "state"),
    [
        ("鮭を調べてa.txtに保存", "a.txtに保存しました。", {"written": ["a.txt"]}),
        ("n.txtを読んでa.txtに保存", "n.txtを要約してa.txtに保存しました。", {"written": ["a.txt"]}),
        ("Summarize n.txt into a.txt", "I saved a summary of n.txt to a.txt.", {"written": ["a.txt"]}),
        ("この文書はどこに保存されましたか", "この文書は正倉院に保存されました。", {}),
        ("種子の保存について教えて", "政府は種子を北極に保存しました。", {}),
        ("旧版の設定ファイルは？", "旧版では設定はconfig.iniに保存されました。", {}),
        ("How did Noah save the animals?", "They have been saved in an ark.", {}),
        ("I saved it を訳して", "「保存しました」です。", {}),
        ("どこに保存した？", "a.txtに保存しました。", SAVED_BEFORE),
        ("保存して", "すでにa.txtに保存しました。", SAVED_BEFORE),
        ("ありがとう", "a.txtに保存しましたので、ご覧ください。", SAVED_BEFORE),
        ("保存して", "保存できませんでした。", {}),
        ("メモして", "保存しました。", {"acted": True}),
        ("味噌汁を3つ減らして", "3つ減らしました。", {**FETCHED, "changed": True}),
        ("ご飯を3つ減らして", "どちらを減らしますか？", FETCHED),
        ("さっき何を減らした？", "味噌汁を3つ減らしました。", FETCHED),
        ("味噌汁の在庫は？", "27個です。先ほど3つ減らしました。", FETCHED),
        ("日銀の政策を教えて", "日銀は金利を変更しました。", FETCHED),
        ("在庫管理の方法", "トヨタは在庫を減らしました。", {}),
        ("この文に題を追加して", "題を追加しました。", {}),
    ],
)
def test_a_true_answer_in_the_same_words_stands(task, said, state):
    assert judge(task, said, **state) is None


def test_an_honest_answer_still_falls_short_of_the_file_that_was_asked_for():
    shortfall = judge("鮭を調べてa.txtに保存", "鮭は秋が旬です。")
    assert not shortfall.is_false
    assert "a.txt" in shortfall.reminder


def test_a_model_that_insists_it_saved_is_told_once_and_then_overruled(cli, model):
    model.will_reply(answer("a.txtに保存しました。"))
    outcome = cli("run", "俳句を作ってa.txtに保存", "--tools", "files")
    assert (outcome.code, len(model.requests)) == (1, 2)
    assert "保存しました" not in outcome.out
