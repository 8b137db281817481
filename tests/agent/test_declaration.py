"""What the model says that it did, against what the journal holds. All as a hosted model meets the agent."""

import pytest
from scripted import action, answer
from stories import put, saved

WRITE = action("write_file", file_path="a.txt", text="鮭")
USE = [action("fetch_items", query=["卵"]), action("mark_as_used", id="egg", new_amount=4)]


@pytest.fixture(autouse=True)
def hosted(cli, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONSTRAIN", "off")
    cli("pantry", "add", "卵", 6, "--id", "egg")


@pytest.mark.parametrize(
    ("task", "calls", "declared"),
    [
        ("覚えておいて", [], {"saved": ["a.txt"]}),
        ("覚えておいて", [], {"saved": "a.txt"}),
        ("二つに分けて", [WRITE], {"saved": ["a.txt", "b.txt"]}),
        ("卵を使った", USE[:1], {"saved": [], "changed": ["egg"]}),
        ("卵と米を使った", USE, {"changed": ["egg", "rice"]}),
        ("俳句をa.txtに保存", [], {}),
        ("俳句をb.txtに保存", [WRITE], {}),
        ("俳句をa.txtに保存", [], {"saved": True}),
    ],
)
def test_what_did_not_happen_gets_one_reminder_and_a_notice_beside_the_answer(cli, model, task, calls, declared):
    model.will_reply(*calls, answer("できました。", **declared))

    outcome = cli("run", task)

    assert (outcome.code, len(model.requests)) == (1, len(calls) + 2)
    assert outcome.out.startswith("できました。\n\n")
    assert outcome.out.endswith("されていません。\n")


@pytest.mark.parametrize(
    ("task", "calls", "declared"),
    [
        ("設定をconfig.iniに保存するコードは？", [], {"saved": [], "changed": []}),
        ("変更を退避して保存するには？", [], {}),
        ("鮭とa.txtに保存", [WRITE], {"saved": ["outputs/a.txt"], "changed": None}),
        ("鮭とa.txtに保存", [WRITE], {}),
        ("old.txtには何がある？", [action("read_file", file_path="old.txt")], {}),
        ("卵を2個使った", USE, {"saved": [], "changed": ["egg"]}),
    ],
)
def test_a_true_declaration_is_done_whatever_the_words(cli, model, task, calls, declared):
    put("outputs/old.txt", "旧")
    model.will_reply(*calls, answer("保存しました。", **declared))

    outcome = cli("run", task)

    assert (outcome.code, outcome.out, len(model.requests)) == (0, "保存しました。\n", len(calls) + 1)


def test_the_reminder_can_be_made_good(cli, model):
    model.will_reply(answer(saved=["a.txt"]), WRITE, answer(saved=["a.txt"]))

    assert (cli("run", "覚えておいて").code, saved("a.txt")) == (0, "鮭")


def test_what_an_earlier_turn_did_does_not_count_for_this_one(cli, model):
    model.will_reply(*USE, answer(changed=["egg"]))

    assert [cli("run", "卵を2個使った", "--session", "s").code for _ in range(2)] == [0, 1]
    assert '"changed": ["egg"]' in model.prompts[-1]


@pytest.mark.parametrize(("style", "label"), [("react", "Final Answer: "), ("tools", "")])
@pytest.mark.parametrize(("names", "code"), [("[]", 0), ('["a.txt"]', 1)])
def test_the_other_styles_declare_on_a_last_line(cli, model, style, label, names, code):
    model.will_reply(f'{label}こう書きます。\nDone: {{"saved": {names}, "changed": []}}')

    outcome = cli("run", "a.txtに保存するコードは？", "--agent", style)

    assert (outcome.code, outcome.out.splitlines()[0]) == (code, "こう書きます。")
    assert "Done:" not in outcome.out


def test_the_receipt_says_that_a_file_was_replaced_and_how_to_get_it_back(cli, model):
    model.will_reply(WRITE, answer(), WRITE.replace("鮭", "鱒"), answer())

    first, second = (cli("run", "a.txtに保存", "--json") for _ in range(2))

    assert (first.json["replaced"], second.json["replaced"]) == ([], ["outputs/a.txt"])
    assert f"runs undo {second.json['run_id']}" in second.err
