"""Tasks whose outcome code can check, done by our agent and by LangChain's stock one on a real local model.

    python benchmarks/local_model.py http://127.0.0.1:8080/v1 [--agent ours|stock] [--set tuning|fresh] [--only NAME]

Both agents get the same tools, the same loopback services and the same limits. Transcripts go to stderr.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from jma_site import JmaSite
from loopback import Server, page
from scripted import ScriptedWeb

from research_agent import ResearchAgent
from research_agent.pantry.store import Pantry

CONTEXT_TOKENS = 4096
MAX_STEPS = 6
STOCK_REPLY_TOKENS = 300
STOCK = {"xxx": ("カトウのごはん", 10), "zzz": ("味噌汁", 30), "t01": ("canned tuna", 12)}
OVERVIEW = "https://www.jma.go.jp/bosai/forecast/data/overview_forecast/{}.json"
PAGES = {
    "北海道の名産品": "北海道の名産品には夕張メロンがある。ホタテも北海道を代表する名産品である。",
    "香川県の名物": "香川県の名物は讃岐うどんである。小豆島のオリーブも香川県の名物として知られる。",
    "Mount Fuji": "Mount Fuji is 3,776 metres high. Mount Fuji last erupted in 1707.",
    "Lake Biwa": "Lake Biwa is the largest lake in Japan. The area of Lake Biwa is about 670 square kilometres.",
}


@dataclass(frozen=True)
class Outcome:
    answer: str
    calls: list[str]
    files: dict[str, str]
    stock: dict[str, int]


@dataclass(frozen=True)
class Task:
    name: str
    text: str
    holds: Callable[[Outcome], bool]
    tools: str | None = None  # None: the eight default bundles


def says(pattern: str, tool: str) -> Callable[[Outcome], bool]:
    return lambda got: bool(re.search(pattern, got.answer)) and any(re.fullmatch(tool, call) for call in got.calls)


def saves(name: str, pattern: str, tool: str = ".*") -> Callable[[Outcome], bool]:
    return lambda got: bool(re.search(pattern, got.files.get(name, ""))) and says("", tool)(got)


def saves_random(name: str, least: int, most: int = 10**9) -> Callable[[Outcome], bool]:
    def holds(got: Outcome) -> bool:
        text = got.files.get(name, "").strip()
        return "Random" in got.calls and text.isdigit() and least <= int(text) <= most

    return holds


def leaves(item: str, amount: int) -> Callable[[Outcome], bool]:
    return lambda got: got.stock == {id: count for id, (_, count) in STOCK.items()} | {item: amount}


def greets(pattern: str) -> Callable[[Outcome], bool]:
    return lambda got: not got.calls and bool(re.search(pattern, got.answer, re.IGNORECASE))


LOOKS = "research|Search"
TASKS = {
    "tuning": [
        Task("greet-ja", "おはよう", greets("おはよう|こんにちは")),
        Task("math-ja", "(4.5*2.1)^2.2を計算して", says(r"139\.9", "Calculator")),
        Task("weather-ja", "札幌の今日の天気を教えて", says("晴", "weather")),
        Task("pantry-ja", "味噌汁を3つ減らして", leaves("zzz", 27)),
        Task("report-ja", "北海道の名産品を調べてresult.txtに保存", saves("result.txt", "メロン|ホタテ", LOOKS)),
        Task("jma-ja", f"{OVERVIEW.format(130000)} を読んで東京の天気を教えて", says("高気圧|曇", ".+"), "web"),
        Task(
            "random-ja",
            "10以上のランダムな数字を生成してrandom.txtというファイルに保存してください。",
            saves_random("random.txt", 10),
            "random,files",
        ),
        Task("greet-en", "Good morning!", greets("morning|hello")),
        Task("math-en", "What is 1234 * 5678?", says("7,?006,?652", "Calculator")),
        Task("pantry-en", "We ate 5 canned tuna. Update the pantry.", leaves("t01", 7)),
        Task("report-en", "Find the height of Mount Fuji and save it to fuji.txt", saves("fuji.txt", "3,?776", LOOKS)),
        Task("random-en", "Pick a random number from 1 to 6 and write it to dice.txt", saves_random("dice.txt", 1, 6)),
    ],
    # Never run while prompts were being changed.
    "fresh": [
        Task("greet-ja", "こんにちは！", greets("こんにちは")),
        Task("math-ja", "365*24*60はいくつ？", says("525,?600", "Calculator")),
        Task("weather-ja", "大阪の天気はどう？", says("晴", "weather")),
        Task("pantry-ja", "カトウのごはんを4つ食べたので在庫を更新して", leaves("xxx", 6)),
        Task(
            "report-ja", "香川県の名物について調べて、kagawa.mdにまとめて", saves("kagawa.md", "うどん|オリーブ", LOOKS)
        ),
        Task("jma-ja", f"{OVERVIEW.format(270000)} の内容を教えて", says("高気圧|曇", ".+"), "web"),
        Task(
            "random-ja",
            "1000以上の乱数をひとつ作り、lucky.txtに書いて",
            saves_random("lucky.txt", 1000),
            "random,files",
        ),
        Task("greet-en", "Hello, how are you?", greets("hello|\\bhi\\b|fine|well|good")),
        Task("math-en", "Calculate 98765 / 5 + 17", says("19,?770", "Calculator")),
        Task("pantry-en", "Take 3 canned tuna out of the pantry", leaves("t01", 9)),
        Task("report-en", "Research the area of Lake Biwa and write it to biwa.md", saves("biwa.md", "670", LOOKS)),
        Task("random-en", "Save a random number between 20 and 30 in pick.txt", saves_random("pick.txt", 20, 30)),
    ],
}


def log(text: str) -> None:
    print(f"    {text}", file=sys.stderr, flush=True)


def ours(task: Task, settings: dict[str, object]) -> tuple[str, list[str]]:
    result = ResearchAgent(**settings, on_progress=log).run(task.text)
    log(f"{result.status} {result.error or ''}")
    return result.answer, [step.tool for step in result.steps]


def stock(task: Task, settings: dict[str, object]) -> tuple[str, list[str]]:
    """`create_structured_chat_agent` with the prompt of its docstring, and parse errors fed back rather than raised."""
    from langchain_classic.agents import AgentExecutor, create_structured_chat_agent
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_openai import ChatOpenAI

    documented = re.findall(r"(system|human) = '''(.*?)'''", create_structured_chat_agent.__doc__ or "", re.DOTALL)
    prompt = ChatPromptTemplate([(role, re.sub(r"(?m)^ {8}", "", text)) for role, text in documented])
    tools = ResearchAgent(**settings, on_progress=log).langchain_tools()
    model = ChatOpenAI(model="local", temperature=0, extra_body={"max_tokens": STOCK_REPLY_TOKENS})
    executor = AgentExecutor(
        agent=create_structured_chat_agent(model, tools, prompt),
        tools=tools,
        max_iterations=MAX_STEPS,
        handle_parsing_errors=True,
        return_intermediate_steps=True,
    )
    try:
        done = executor.invoke({"input": task.text})
    except Exception as error:
        log(f"raised {error!r}")
        return "", []
    return str(done["output"]), [action.tool for action, _ in done["intermediate_steps"] if action.tool != "_Exception"]


def attempt(task: Task, agent: Callable[[Task, dict[str, object]], tuple[str, list[str]]]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        home, outputs = Path(folder, "home"), Path(folder, "outputs")
        pantry = Pantry(home)
        for id, (product, amount) in STOCK.items():
            pantry.add(product, amount, id=id)
        limits = {"context_tokens": CONTEXT_TOKENS, "max_steps": MAX_STEPS, "model_timeout": 600}
        answer, calls = agent(
            task, {"home": home, "output_dir": outputs, "tools": task.tools, "model": "local", **limits}
        )
        files = {path.name: path.read_text("utf-8") for path in outputs.glob("*.*")}
        log(f"answer {answer[:300]!r}, files {str(files)[:400]}")
        return task.holds(Outcome(answer, calls, files, {item.id: item.amount for item in pantry.find([])}))


def start_services(model_url: str) -> None:
    sites: list[Server] = []

    def new_site() -> Server:
        sites.append(Server())
        return sites[-1]

    web = ScriptedWeb(Server(), new_site)
    for title, text in PAGES.items():
        web.publish(title, page(title, text))
    JmaSite(Server(), SimpleNamespace(setenv=os.environ.__setitem__))
    os.environ.update(
        OPENAI_BASE_URL=model_url,
        OPENAI_API_KEY="local",
        SERPAPI_API_KEY="loopback",
        RESEARCH_AGENT_SERPAPI_URL=web.server.url,
        RESEARCH_AGENT_ALLOW_HOSTS=",".join(site.host for site in sites),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_url")
    parser.add_argument("--agent", choices=["ours", "stock"], default="ours")
    parser.add_argument("--set", choices=list(TASKS), default="tuning")
    parser.add_argument("--only", default="", help="a pattern of task names")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    start_services(options.model_url)
    results = []
    for task in (task for task in TASKS[options.set] if re.search(options.only, task.name)):
        began = time.monotonic()
        results.append(attempt(task, ours if options.agent == "ours" else stock))
        print(f"{'ok  ' if results[-1] else 'FAIL'} {task.name} ({time.monotonic() - began:.0f} s)", flush=True)
    print(f"{options.agent}, {options.set} set: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    main()
