"""The Python API."""

from pathlib import Path

import pytest
from loopback import page
from scripted import action, answer

import research_agent
from research_agent import ResearchAgent, Result, UserError

FACT = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"


def test_every_public_name_exists():
    assert all(getattr(research_agent, name) for name in research_agent.__all__)


def test_a_task_reports_its_steps_and_prints_nothing(model, capsys):
    model.will_reply(action("Calculator", expression="6*7"), answer("42です"))
    progress = []

    with ResearchAgent(tools=["math"], on_progress=progress.append) as agent:
        result = agent.run("6かける7は？")

    assert isinstance(result, Result) and (result.status, result.answer) == ("done", "42です")
    assert "Calculator" in progress[0] and capsys.readouterr() == ("", "")


def test_a_report_is_saved_and_verified(web):
    web.publish("北見の玉ねぎ", page("北見の玉ねぎ", FACT))
    agent = ResearchAgent(output_dir="reports")

    result = agent.research("北見市の玉ねぎの収穫量は？", depth="quick", file_path="a.md")

    assert FACT in result.answer
    assert [claim.verdict for claim in agent.verify(Path(result.files[0]))] == ["supported"]


def test_wrong_usage_raises():
    for mistake in (
        lambda: ResearchAgent(modle="x"),
        lambda: ResearchAgent().run(" "),
        lambda: ResearchAgent().research("玉ねぎ", depth="endless"),
    ):
        with pytest.raises(UserError, match="Next:"):
            mistake()


@pytest.mark.parametrize("approved", [False, True])
def test_langchain_tools_keep_their_guards(new_server, approved):
    site = new_server()
    site.routes["/a"] = page("玉ねぎ", FACT)
    agent = ResearchAgent(tools="files,pantry,web", approve=lambda question: approved)
    tools = {tool.name: tool for tool in agent.langchain_tools()}

    tools["write_file"].invoke({"file_path": "../out.txt", "text": "x"})
    assert not Path("out.txt").exists()
    assert "米" in tools["add_item"].invoke({"product": "米", "amount": 2})
    assert (FACT in tools["requests_get"].invoke({"url": f"{site.url}/a"})) is approved
