"""The menu of forms that a small model is offered, and the tools that its choices become."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import action, answer, offered
from stories import put, saved

from research_agent.text.phrases import names_in, quotations_in


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONSTRAIN", "small")


def choices(request, form, argument):
    schema = offered(request)[form]["properties"][argument]
    return schema.get("items", schema)["enum"]


def stock(cli):
    return {item["product"]: (item["amount"], item["location"]) for item in cli("pantry", "list", "--json").json}


@pytest.mark.parametrize(
    ("options", "is_guided"),
    [
        (["--model", "tiny:1.5b"], True),
        (["--model", "Tiny-360M-Instruct"], True),
        (["--model", "tiny", "--context-tokens", 4096], True),
        (["--model", "large:14b", "--context-tokens", 4096], False),
        (["--model", "mixed-8x3b"], False),
        (["--model", "large", "--context-tokens", 32768], False),
    ],
)
def test_a_stated_size_or_else_the_context_says_who_is_guided(cli, model, monkeypatch, options, is_guided):
    monkeypatch.delenv("RESEARCH_AGENT_CONSTRAIN")

    cli("run", "Hello", *options)

    assert ("list_files" in offered(model.requests[0])) == is_guided


def test_a_form_is_run_as_its_tool_and_shown_back_as_itself(cli, model):
    put("outputs/a.txt", "old\n")
    model.will_reply(action("append_file", file_path="a.txt", text="新しい行"), answer())

    result = cli("run", "a.txtの下に「新しい行」", "--json").json

    assert choices(model.requests[0], "append_file", "text") == ["新しい行"]
    assert ([step["tool"] for step in result["steps"]], saved("a.txt")) == (["write_file"], "old\n新しい行")
    assert '"action": "append_file"' in model.requests[1]["messages"][-2]["content"]


def test_a_count_needs_a_number_and_a_whole_name_from_the_task(cli, model):
    cli("pantry", "add", "卵", 9)

    for task in ("卵を二個食べた", "卵はどこ？", "卵豆腐を1個食べた"):
        cli("run", task)

    assert ["use_food" in offered(request) for request in model.requests] == [True, False, False]
    assert (choices(model.requests[0], "use_food", "item"), choices(model.requests[0], "use_food", "count")) == (
        ["卵"],
        [2],
    )


def test_a_unit_and_a_date_in_the_task_are_kept(cli, model):
    cli("run", "米を5kg買った。期限は2031年3月4日")

    given = offered(model.requests[0])["add_food"]["properties"]
    assert [given[name]["enum"] for name in ("amount", "unit", "expires_on")] == [[5], ["kg"], ["2031年3月4日"]]


def test_a_second_food_with_a_number_of_its_own_is_not_left_out(cli, model):
    cli("pantry", "add", "leeks", 9, "--location", "shed")
    cli("pantry", "add", "plums", 5, "--location", "shed")
    model.will_reply(action("use_food", item="leeks", count=2), action("food_left", id="plum", new_amount=1), answer())

    cli("run", "We had 2 leeks, and 1 plum is left")

    assert ["Final Answer" in offered(request) for request in model.requests] == [True, False, True]
    assert stock(cli) == {"leeks": (7, "shed"), "plums": (1, "shed")}


def test_the_end_is_offered_only_once_a_named_file_is_dealt_with(cli, model):
    put("outputs/a.txt", "salmon")
    model.will_reply(action("read_file", file_path="a.txt"), action("save_file", file_path="b.txt", text="salmon"))

    cli("run", "Copy a.txt to b.txt")

    assert list(offered(model.requests[0])) == ["read_file"]
    assert offered(model.requests[1]).keys().isdisjoint(["append_file", "shopping_add", "Final Answer"])
    assert "Final Answer" in offered(model.requests[2])


def test_a_missing_file_can_be_asked_for_and_given_up_on(cli, model):
    model.will_reply(action("read_file", file_path="a.txt"))

    cli("run", "What does a.txt say?")

    assert choices(model.requests[0], "read_file", "file_path") == ["a.txt"]
    assert "Final Answer" in offered(model.requests[1])
    assert "Call list_files" in model.prompts[1]


def test_a_made_up_text_is_not_saved_and_the_model_is_sent_to_look(cli, model):
    cli("pantry", "add", "leeks", 9, "--location", "shed")
    model.will_reply(
        action("save_file", file_path="n.txt", text="12 of them"),
        action("check_food", query=["leeks"]),
        action("save_file", file_path="n.txt", text="9"),
    )

    cli("run", "Note our leeks in n.txt")

    assert offered(model.requests[1]).keys().isdisjoint(["save_file", "Final Answer"])
    assert "12 of them" not in model.prompts[1]
    assert ("leeks: 9 (shed)" in model.prompts[2], saved("n.txt")) == (True, "9")


def test_a_result_handed_on_with_the_tasks_number_unused_is_sent_to_the_calculator(cli, model):
    put("outputs/a.txt", "One costs 85 yen.")
    model.will_reply(action("read_file", file_path="a.txt"), answer("One costs 85 yen."))

    cli("run", "What do 12 cost, by a.txt?")

    assert list(offered(model.requests[2])) == ["calculate"]


def test_only_the_chosen_bundles_have_forms(cli, model):
    cli("run", "2 + 2 leeks", "--tools", "math")

    assert list(offered(model.requests[0])) == ["calculate", "Final Answer"]
    assert "food" not in model.prompts[0]


def test_names_are_whole_compounds_without_counters_or_files():
    assert names_in("北の港の焼き鳥を3本、a.txtに") == ["北", "北の港", "北の港の焼き鳥", "港", "港の焼き鳥", "焼き鳥"]
    assert quotations_in("""Don't put 'a b' or 「c」 in "d.txt", it's late""") == ["a b", "c"]


@given(st.text("卵豆腐のをと3個 eggs,.'「」", max_size=40))
def test_a_name_or_quotation_stands_in_its_sentence(text):
    spaced = " ".join(text.split())
    assert all(name in spaced for name in names_in(spaced))
    assert all(quoted in text for quoted in quotations_in(text))


def test_a_number_too_long_to_hold_is_no_count(cli, model):
    assert cli("run", f"We got {'9' * 400} leeks").code == 0
    assert "add_food" not in offered(model.requests[0])
