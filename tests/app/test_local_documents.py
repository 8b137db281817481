"""The user's own documents, through the report pipeline and the agent's tools."""

import pytest
from scripted import action, answer
from stories import SALMON, put, salmon_page

UDON = "香川県は讃岐うどんの生産量が全国で最も多い。"


@pytest.fixture(autouse=True)
def documents(isolated):
    put("my.docs/香川県.txt", UDON)
    put("my.docs/北海道.txt", SALMON)


@pytest.mark.parametrize("task", ["この資料を要約して", "資料の要点をまとめて", "Summarize these documents"])
def test_a_summary_needs_no_topic(cli, task):
    outcome = cli("run", task, "--docs", "my.docs")
    assert outcome.code == 0 and UDON in outcome.out and SALMON in outcome.out


def test_without_a_model_another_language_is_named_as_the_cause(cli):
    english, japanese = (cli("run", task, "--docs", "my.docs") for task in ("Tell me about Kagawa", "火星の衛星"))
    assert english.code == japanese.code == 3
    assert "language of the sources" in english.out and "同じ言語" not in japanese.out


def test_a_model_writes_from_documents_in_the_other_language(cli, model):
    model.will_reply('["香川県 うどん"]', "Kagawa makes the most udon. [1]")
    outcome = cli("research", "What is Kagawa known for?", "--docs", "my.docs", "--json")
    assert outcome.json["evidence"][0]["text"] == UDON


def test_the_agent_learns_the_names_and_reads_a_document_with_either_tool(cli, model):
    model.will_reply(
        action("Search", query="Kagawa"),
        action("requests_get", url="my.docs/香川県.txt"),
        action("read_file", file_path="my.docs/北海道.txt"),
        action("read_file", file_path="../../config.toml"),
        answer(),
    )
    outcome = cli("run", "Tell me about Kagawa", "--docs", "my.docs", "--json")
    assert [step["ok"] for step in outcome.json["steps"]] == [True, True, True, False]
    assert "香川県.txt" in model.prompts[1] and UDON in model.prompts[2] and SALMON in model.prompts[3]


def test_documents_do_not_crowd_the_web_out_of_a_small_context(cli, model, web):
    url = salmon_page(web)
    for n in range(5):
        put(f"my.docs/{n}.txt", f"鮭の記録その{n}である。")
    model.will_reply(action("Search", query="鮭"), answer())
    cli("run", "鮭について", "--docs", "my.docs", "--web", "--context-tokens", 4096)
    assert url in model.prompts[1] and "my.docs" in model.prompts[1]


def test_a_briefing_is_not_padded_with_the_rest_of_its_source(cli):
    tea = "静岡県では茶の栽培が盛んである。"
    put("my.docs/静岡県.txt", f"静岡県は中部地方に位置する県である。\n楽器の工場が多く集まっている。また、{tea}")
    outcome = cli("run", "静岡のお茶について", "--docs", "my.docs", "--json")
    assert [claim["text"] for claim in outcome.json["claims"]] == [tea]
