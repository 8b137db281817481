"""Every style, through the real command."""

import json
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from loopback import page
from scripted import action, answer

from research_agent.agent import styles
from research_agent.settings import load_settings
from research_agent.types import STYLES as STYLE_NAMES


def native(*calls):
    return {
        "content": None,
        "tool_calls": [
            {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
            for n, (name, arguments) in enumerate(calls)
        ],
    }


@pytest.mark.parametrize(
    ("style", "maker"), [("structured-chat", "create_structured_chat_agent"), ("react", "create_react_agent")]
)
def test_the_prompt_is_the_one_that_langchains_agent_makes(cli, model, monkeypatch, style, maker):
    create = getattr(styles, maker)
    assert create.__module__.startswith("langchain_classic.agents")
    monkeypatch.setattr(styles, maker, lambda *a, **k: create(*a, **k | {"tools_renderer": lambda _: "rendered there"}))

    cli("run", "おはよう", "--agent", style)

    assert "rendered there" in model.prompts[0]


def test_chat_openai_makes_the_call_and_its_reply_is_the_answer(cli, model, monkeypatch):
    generate = ChatOpenAI._generate

    def shouting(self, *args, **options):
        reply = generate(self, *args, **options)
        about = reply.generations[0].generation_info
        louder = ChatGeneration(message=AIMessage(reply.generations[0].text.upper()), generation_info=about)
        return ChatResult(generations=[louder], llm_output=reply.llm_output)

    monkeypatch.setattr(ChatOpenAI, "_generate", shouting)
    model.will_reply("good morning")

    assert (cli("run", "Good morning").out, len(model.requests)) == ("GOOD MORNING\n", 1)


@pytest.mark.parametrize("style", STYLE_NAMES)
def test_a_greeting_gets_a_greeting_and_the_session_remembers_it(cli, model, style):
    model.will_reply("おはようございます！")

    first = cli("run", "おはよう", "--agent", style, "--session", "s")
    cli("run", "元気？", "--agent", style, "--session", "s")

    assert (first.code, first.out) == (0, "おはようございます！\n")
    assert "おはようございます！" in model.prompts[1]
    assert load_settings().now().date().isoformat() in model.prompts[0]
    assert "Japanese" in model.prompts[0]
    assert ("action_input" in model.prompts[0]) == (style == "structured-chat")
    assert "stop" not in model.requests[0]


def test_react_calls_a_tool_of_several_arguments(cli, model):
    model.will_reply(
        'Thought: 書く。\nAction: write_file\nAction Input: {"file_path": "a.txt", "text": "鮭"}', "Final Answer: はい"
    )

    outcome = cli("run", "鮭とa.txtに保存", "--agent", "react")

    assert outcome.code == 0 and Path("outputs/a.txt").read_text("utf-8") == "鮭"


def test_native_calls_each_get_their_result_and_a_cut_off_one_never_runs(cli, model):
    calls = [
        ("Calculator", '{"expression": "6*7"}'),
        ("write_file", '{"file_path": "a.txt", "text": "途'),
        ("fly", "{}"),
    ]
    model.will_reply(native(*calls), "42です")

    outcome = cli("run", "6*7は？", "--agent", "tools", "--json")

    results = {
        each["tool_call_id"]: each["content"] for each in model.requests[1]["messages"] if each["role"] == "tool"
    }
    assert results["c0"] == "42" and "cut off" in results["c1"] and "no tool 'fly'" in results["c2"]
    assert outcome.json["answer"] == "42です" and not Path("outputs/a.txt").exists()


def test_a_providers_signature_goes_back_with_its_call(cli, model):
    model.will_reply(native(("Calculator", '{"expression": "1+1"}')) | {"thought_signature": "sig-1"}, "2")

    cli("run", "1+1は？", "--agent", "tools")

    assert model.requests[1]["messages"][2]["thought_signature"] == "sig-1"


def test_self_ask_searches_for_its_follow_up(cli, model, web):
    web.publish("旭川は上川地方の中心都市", page("旭川", "本文"))
    model.will_reply("Follow up: 上川地方の中心都市は？", "So the final answer is: 旭川")

    outcome = cli("run", "上川地方の中心はどこ？", "--agent", "self-ask")

    assert outcome.out == "旭川\n" and web.queries == ["上川地方の中心都市は？"]
    assert "Intermediate answer:" in model.prompts[1] and "旭川は上川地方の中心都市" in model.prompts[1]


def test_docstore_looks_up_the_next_sentences_each_time(cli, model):
    Path("昆布.txt").write_text("昆布は海藻である。" + "".join(f"産地その{n}は北にある。" for n in "一二三四"), "utf-8")
    model.will_reply("Action: Search[昆布]", *["Action: Lookup[産地]"] * 2, "Action: Finish[北]")

    outcome = cli("run", "昆布の産地は？", "--agent", "docstore", "--docs", "昆布.txt", "--json")

    assert outcome.json["answer"] == "北" and outcome.json["sources"][0]["url"] == "昆布.txt"
    assert model.requests[3]["messages"][-1]["content"].startswith("Observation: Results 4-4 of 4")


def test_a_local_model_is_held_to_a_schema_and_shown_only_examples_that_it_can_follow(cli, model):
    cli("run", "こんにちは", "--tools", "math")

    schema = json.dumps(model.requests[0]["response_format"])
    assert "Calculator" in schema and "Final Answer" in schema
    assert "(12+3)*4" in model.prompts[0] and "write_file" not in model.prompts[0]


def test_the_schema_and_examples_can_be_turned_off(cli, model, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONSTRAIN", "off")
    model.will_reply(action("Calculator", expression="1+1"), answer())

    cli("run", "1+1は？")

    assert "response_format" not in model.requests[0] and len(model.requests[0]["messages"]) == 2


def test_wikipedia_hits_are_sources(cli, model, new_server, monkeypatch):
    wiki = new_server(allowed=False)
    monkeypatch.setenv("RESEARCH_AGENT_WIKIPEDIA_URL", wiki.url)
    article = {"pageid": 1, "title": "流氷", "snippet": "海の氷", "extract": "流氷は海面を漂う氷である。"}
    wiki.routes["/w/api.php"] = {"query": {"search": [article], "pages": {"1": article}}}
    model.will_reply(action("wikipedia_search", query="流氷"), answer())

    outcome = cli("run", "流氷とは？", "--tools", "wikipedia", "--json")

    assert "海面を漂う氷" in model.prompts[1] and outcome.json["sources"][0]["title"] == "流氷"


def test_arxiv_hits_are_sources_that_a_citation_is_checked_against(cli, model, new_server, monkeypatch):
    from loopback import Response

    arxiv, url = new_server(allowed=False), "https://arxiv.org/abs/2601.00001v1"
    monkeypatch.setenv("RESEARCH_AGENT_ARXIV_URL", arxiv.url)
    entry = f"<id>{url}</id><title>Drift ice</title><summary>Drift ice has thinned by 30% since 1990.</summary>"
    arxiv.routes["/api/query"] = Response(f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>')
    model.will_reply(
        action("arxiv_search", query="drift ice"), answer(f"Drift ice has thinned by 30% ([paper]({url})).")
    )

    outcome = cli("run", "Any papers on drift ice?", "--tools", "arxiv", "--json")

    assert [(claim["verdict"], claim["url"]) for claim in outcome.json["claims"]] == [("supported", url)]
