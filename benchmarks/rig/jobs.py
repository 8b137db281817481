"""The commands that are compared, and what the model replies to each: always its shortest way to the report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig.corpus import QUESTION
from rig.services import PLAN, Reply, Script, Services, plan_then_report

SAVED = "result.txt"
TASK = f"{QUESTION}を調べて{SAVED}に保存"
_PEERS = Path(__file__).resolve().parent / "peers"


@dataclass(frozen=True)
class Job:
    """`side` names the option that gives its program. A job with no `script` only starts up, and prints `shows`."""

    name: str
    label: str
    side: str
    arguments: Sequence[str]
    script: Script | None = None
    shows: str = ""
    sibling: str = ""  # a program beside the side's own, to run in its place
    most_pages: int = 1000


def _action(tool: str, arguments: object) -> str:
    return f"```json\n{json.dumps({'action': tool, 'action_input': arguments}, ensure_ascii=False)}\n```"


def _calls(tool: str, *arguments: dict[str, str]) -> dict[str, Any]:
    functions = [{"name": tool, "arguments": json.dumps(each)} for each in arguments]
    return {"tool_calls": [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)]}


def _our_agent(services: Services, prompt: str) -> Reply:
    if len(services.prompt_sizes) == 1:
        return _action("research", {"question": QUESTION, "file_path": SAVED})
    return _action("Final Answer", "保存しました。") if "action_input" in prompt else plan_then_report(services, prompt)


def _ours_in_doubt(services: Services, prompt: str) -> Reply:
    """A report with one sentence in other words than the page's, which costs a checking call."""
    if "CLAIM 1" in prompt:
        return json.dumps([{"id": 1, "supported": False}])
    reply = plan_then_report(services, prompt)
    return reply if reply == PLAN else f"{reply}\n北海道の名産品は、土地の気候に支えられて評判を高めてきた。[1]"


def _gpt_researcher(services: Services, prompt: str) -> Reply:
    if len(services.prompt_sizes) == 1:
        return json.dumps({"server": "Food Agent", "agent_role_prompt": "You write about regional food."})
    return PLAN if len(services.prompt_sizes) == 2 else services.report(prompt)


def _smolagents(*, side_by_side: bool) -> Script:
    def script(services: Services, prompt: str) -> Reply:
        visits = [{"url": url} for url in services.urls]
        steps = [
            _calls("web_search", {"query": QUESTION}),
            *(_calls("visit_webpage", *step) for step in ([visits] if side_by_side else [[one] for one in visits])),
            _calls("final_answer", {"answer": services.report(prompt)}),
        ]
        return steps[len(services.prompt_sizes) - 1]

    return script


def _langchain(services: Services, prompt: str) -> Reply:
    steps = [
        _action("Search", QUESTION),
        *(_action("requests_get", {"url": url}) for url in services.urls),
        _action("write_file", {"file_path": SAVED, "text": services.report(prompt)}),
        _action("Final Answer", "保存しました。"),
    ]
    return steps[len(services.prompt_sizes) - 1]


_RESEARCH = ("research", QUESTION, "--json")
_GPT_RESEARCHER = (str(_PEERS / "with_gpt_researcher.py"), QUESTION, "{pages}")
_SMOLAGENTS = (str(_PEERS / "with_smolagents.py"), QUESTION, "{pages}")
_LANGCHAIN = (str(_PEERS / "with_langchain.py"), TASK)
JOBS = (
    Job("quick", "`research --depth quick`", "ours", (*_RESEARCH, "--depth", "quick"), plan_then_report),
    Job("standard", "`research`", "ours", _RESEARCH, plan_then_report),
    Job("doubt", "`research`, one claim in doubt", "ours", _RESEARCH, _ours_in_doubt),
    Job("run", "`run`, the main job", "ours", ("run", TASK, "--json"), _our_agent),
    Job("gpt-researcher", "gpt-researcher", "gpt_researcher", _GPT_RESEARCHER, _gpt_researcher),
    Job("smol-together", "smolagents, pages side by side", "smolagents", _SMOLAGENTS, _smolagents(side_by_side=True)),
    Job("smol-steps", "smolagents, one page a step", "smolagents", _SMOLAGENTS, _smolagents(side_by_side=False)),
    # Its executor stops after 15 steps, of which three read no page.
    Job("langchain", "plain LangChain recipe", "langchain", _LANGCHAIN, _langchain, most_pages=12),
    Job("help", "`research-agent --help`", "ours", ("--help",), shows="pantry"),
    Job("pantry", "`research-agent pantry list`", "ours", ("pantry", "list"), shows="昆布"),
    Job("smol-help", "`smolagent --help`", "smolagents", ("--help",), shows="--model-id", sibling="smolagent"),
)
