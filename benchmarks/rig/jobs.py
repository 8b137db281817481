"""The commands that are compared, and what the model replies to each: always its shortest way to the report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig.corpus import QUESTION
from rig.services import PLAN, Reply, Script, Services, our_model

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


def _action(tool: str, arguments: object) -> str:
    return f"```json\n{json.dumps({'action': tool, 'action_input': arguments}, ensure_ascii=False)}\n```"


def _calls(tool: str, *arguments: dict[str, str]) -> dict[str, Any]:
    functions = [{"name": tool, "arguments": json.dumps(each, ensure_ascii=False)} for each in arguments]
    return {"tool_calls": [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)]}


def _our_agent(services: Services, prompt: str) -> Reply:
    if "action_input" in prompt:
        return _action(
            "research", {"question": QUESTION, "file_path": SAVED, "queries": json.loads(PLAN), "finish": True}
        )
    return our_model(services, prompt)


def _gpt_researcher(services: Services, prompt: str) -> Reply:
    if len(services.prompt_sizes) == 1:
        return json.dumps({"server": "Food Agent", "agent_role_prompt": "You write about regional food."})
    return PLAN if len(services.prompt_sizes) == 2 else services.report(prompt)


def _smolagents(services: Services, prompt: str) -> Reply:
    match len(services.prompt_sizes):
        case 1:
            return _calls("web_search", {"query": QUESTION})
        case 2:
            return _calls("visit_webpage", *({"url": url} for url in services.urls))
    return _calls("final_answer", {"answer": services.report(prompt)})


_RESEARCH = ("research", QUESTION, "--json")
_GPT_RESEARCHER = (str(_PEERS / "with_gpt_researcher.py"), QUESTION, "{pages}")
_SMOLAGENTS = (str(_PEERS / "with_smolagents.py"), QUESTION, "{pages}")
JOBS = (
    Job("quick", "`research --depth quick`", "ours", (*_RESEARCH, "--depth", "quick"), our_model),
    Job("standard", "`research`", "ours", _RESEARCH, our_model),
    Job("deep", "`research --depth deep`, six sections", "ours", (*_RESEARCH, "--depth", "deep"), our_model),
    Job("run", "`run`, the main job", "ours", ("run", TASK, "--json"), _our_agent),
    Job("gpt-researcher", "gpt-researcher", "gpt_researcher", _GPT_RESEARCHER, _gpt_researcher),
    Job("smolagents", "smolagents", "smolagents", _SMOLAGENTS, _smolagents),
    Job("help", "`research-agent --help`", "ours", ("--help",), shows="pantry"),
    Job("pantry", "`research-agent pantry list`", "ours", ("pantry", "list"), shows="昆布"),
    Job("smol-help", "`smolagent --help`", "smolagents", ("--help",), shows="--model-id", sibling="smolagent"),
)
