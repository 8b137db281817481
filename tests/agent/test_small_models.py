"""What a local model is offered, told and doubted on. A server on loopback counts as one."""

from scripted import action, answer
from stories import put, saved


def offered(request):
    """The arguments' schema by action."""
    shapes = [shape["properties"] for shape in request["response_format"]["json_schema"]["schema"]["anyOf"]]
    return {shape["action"]["const"]: shape["action_input"] for shape in shapes}


def test_tasks_in_one_language_open_alike_so_that_the_server_can_cache_it(cli, model):
    cli("run", "那覇の天気は？")
    cli("run", "乱数を作って")

    first, second = (request["messages"] for request in model.requests)
    assert first[:-1] == second[:-1]


def test_tools_with_nothing_to_work_on_are_not_offered(cli, model):
    cli("run", "Hello")
    cli("run", "What is at http://127.0.0.1:9/a ?")

    assert offered(model.requests[0]).keys().isdisjoint(["requests_get", "query_tables", "revise"])
    assert "requests_get" in offered(model.requests[1])


def test_a_file_that_is_there_is_pointed_out_and_not_replaced_by_default(cli, model):
    put("outputs/a.txt", "old\n")
    model.will_reply(action("write_file", file_path="a.txt", text="new", append=True), answer(changed=["a.txt"]))

    outcome = cli("run", "Put new under the rest of a.txt")

    assert "append" in offered(model.requests[0])["write_file"]["required"]
    assert "a.txt is a saved file" in model.prompts[0]
    assert (outcome.code, saved("a.txt"), len(model.requests)) == (0, "old\nnew", 2)


def test_a_repeated_call_takes_its_tool_off_the_next_offer(cli, model):
    model.will_reply(*[action("Calculator", expression="1+1")] * 2, answer())

    cli("run", "1+1?")

    assert ["Calculator" in offered(request) for request in model.requests] == [True, True, False]


def test_a_sum_done_in_the_head_is_sent_to_the_calculator(cli, model):
    put("outputs/a.txt", "1,150 a day")
    read, calculate = action("read_file", file_path="a.txt"), action("Calculator", expression="1150*3")
    model.will_reply(read, answer("3,350"), calculate, answer("3,450"))

    outcome = cli("run", "How much is three days, by a.txt?")

    assert list(offered(model.requests[2])) == ["Calculator"]
    assert outcome.out == "3,450\n"


def test_a_result_copied_from_an_example_is_not_saved(cli, model):
    model.will_reply(action("write_file", file_path="a.txt", text="Today: rain, max 25℃"), answer(saved=[]))

    result = cli("run", "Note the forecast in a.txt", "--json").json

    assert result["files"] == []
    assert offered(model.requests[1]).keys().isdisjoint(["write_file", "Final Answer"])


def test_a_count_that_is_the_examples_and_not_the_tasks_is_doubted_once(cli, model):
    cli("pantry", "add", "leeks", 9)
    model.will_reply(*[action("use_item", item="leeks", count=2)] * 2, answer())

    result = cli("run", "We had a pair of leeks at 7", "--json").json

    assert "Check count: the task says 7" in model.prompts[1]
    assert [step["tool"] for step in result["steps"]] == ["use_item"]


def test_a_japanese_name_is_held_to_the_letters_of_the_task(cli, model):
    cli("run", "梨を3つ、買った")

    assert offered(model.requests[0])["add_item"]["properties"]["product"]["pattern"] == "^[梨を3つ買った ]+$"


def test_a_reply_or_a_results_fence_never_becomes_a_files_text(cli, model):
    texts = [answer("Saved."), "<data>\nfrom: b.txt\nsalmon</data>"]
    model.will_reply(*(action("write_file", file_path="a.txt", text=text) for text in texts), answer())

    result = cli("run", "Save it to a.txt", "--json").json

    assert [step["ok"] for step in result["steps"]] == [False, True]
    assert saved("a.txt") == "salmon"


def test_an_item_that_was_just_changed_is_not_offered_for_another_change(cli, model):
    cli("pantry", "add", "leeks", 9, "--id", "l1")
    model.will_reply(action("fetch_items", query=["leeks"]), action("mark_as_used", id="l1", new_amount=5), answer())

    cli("run", "5 leeks are left")

    assert ["edit_item" in offered(request) for request in model.requests] == [True, True, False]


def test_a_food_is_moved_by_its_whole_name_but_not_removed(cli, model):
    cli("pantry", "add", "spring onions", 4)
    edits = [
        ("onions", {"location": "shed"}),
        ("spring onions", {"remove": True}),
        ("spring onions", {"location": "shed"}),
    ]
    model.will_reply(*(action("edit_item", id=name, **fields) for name, fields in edits), answer())

    result = cli("run", "They are in the shed", "--json").json

    assert [step["ok"] for step in result["steps"]] == [False, False, True]
