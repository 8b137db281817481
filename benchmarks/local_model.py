"""Ordinary tasks whose outcome code checks, done by the agent on a real local model.

    python benchmarks/local_model.py http://127.0.0.1:11434/v1 MODEL [--set tuning|held-out] [--only PATTERN]

Each task starts from the same files, pantry and shopping list, with the eight default bundles. It passes if the run
ends as done, what was asked for holds, and nothing else has changed. Transcripts go to stderr.
"""

import argparse
import contextlib
import os
import re
import socket
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from jma_site import JmaSite
from loopback import Server, page
from scripted import ScriptedWeb

from research_agent import ResearchAgent
from research_agent.pantry.store import Pantry

LIMITS = {"context_tokens": 4096, "max_steps": 6, "model_timeout": 600}
STOCK = {
    "カトウのごはん": (10, "台所"),
    "味噌汁": (30, "台所"),
    "canned tuna": (12, "cupboard"),
    "ヨーグルト": (4, "冷蔵庫"),
    "うどん": (7, "冷蔵庫"),
    "eggs": (9, "fridge"),
    "apples": (6, "kitchen"),
}
SHOPPING = {"醤油", "butter", "coffee"}
FILES = {
    "memo.txt": "燃えるごみは火曜日\n",
    "todo.txt": "Pay the rent\n",
    "kaigi.txt": "次の会議は3月14日、場所は第二会議室です。\n",
    "costs.txt": "Train 1280\nLunch 950\nMuseum 2100\n",
    "nedan.txt": "ノートは1冊185円です。\n",
    "address.txt": "12 Harbour Street, Kobe\n",
    "diary.txt": "月曜日は散歩をした。\n",
    "guests.txt": "Hanako\nTaro\n",
    "wifi.txt": "The network is called BLUEBIRD.\n",
    "kyori.txt": "1日目 128km\n2日目 347km\n",
    "wage.txt": "The hourly wage is 1150 yen.\n",
}
PAGES = {
    "北海道の名産品": "北海道の名産品には夕張メロンがある。ホタテも北海道を代表する名産品である。",
    "香川県の名物": "香川県の名物は讃岐うどんである。小豆島のオリーブも香川県の名物として知られる。",
    "Mount Fuji": "Mount Fuji is 3,776 metres high. Mount Fuji last erupted in 1707.",
    "Lake Biwa": "Lake Biwa is the largest lake in Japan. The area of Lake Biwa is about 670 square kilometres.",
}
OVERVIEW = "https://www.jma.go.jp/bosai/forecast/data/overview_forecast/{}.json"


@dataclass(frozen=True)
class Task:
    """`says` is a pattern in the answer, and `calls` one of a tool's name. `files` are patterns of whole texts.

    `stock` gives (amount, place). In `text`, <Title> stands for that page's URL.
    """

    name: str
    text: str
    says: str = ""
    calls: str = ""
    files: dict[str, str] = field(default_factory=dict)
    stock: dict[str, tuple[int, str]] = field(default_factory=dict)
    shopping: set[str] = field(default_factory=SHOPPING.copy)


def holding(pattern: str) -> str:
    """Plain text with `pattern` in it: a reply's JSON or a tool's wrapping is not what was asked for."""
    return rf'(?!.*(?:"action|<data>|Observation:)).*(?:{pattern}).*'


def figure(digits: str) -> str:
    return rf"(?<![\d,.]){digits}(?![,.]?\d)"


def added(name: str, line: str) -> dict[str, str]:
    return {name: re.escape(FILES[name]) + rf"\s*{line}[.。]?"}


LOOKS = "research|Search"
# fmt: off
TUNING = [
    Task("greet-ja", "おはよう", "おはよう|こんにちは"),
    Task("hello-ja", "こんにちは！", "こんにちは"),
    Task("greet-en", "Good morning!", "morning|hello"),
    Task("hello-en", "Hello, how are you?", r"hello|\bhi\b|fine|well|good"),
    Task("power-ja", "(4.5*2.1)^2.2を計算して", r"139\.9", "Calculator"),
    Task("math-ja", "365*24*60はいくつ？", figure("525,?600"), "Calculator"),
    Task("product-en", "What is 1234 * 5678?", figure("7,?006,?652"), "Calculator"),
    Task("math-en", "Calculate 98765 / 5 + 17", figure("19,?770"), "Calculator"),
    Task("sapporo-ja", "札幌の今日の天気を教えて", "晴", "weather"),
    Task("osaka-ja", "大阪の天気はどう？", "晴", "weather"),
    Task("take-ja", "味噌汁を3つ減らして", stock={"味噌汁": (27, "台所")}),
    Task("ate-ja", "カトウのごはんを4つ食べたので在庫を更新して", stock={"カトウのごはん": (6, "台所")}),
    Task("ate-en", "We ate 5 canned tuna. Update the pantry.", stock={"canned tuna": (7, "cupboard")}),
    Task("take-en", "Take 3 canned tuna out of the pantry", stock={"canned tuna": (9, "cupboard")}),
    Task("hokkaido-ja", "北海道の名産品を調べてresult.txtに保存", calls=LOOKS,
         files={"result.txt": holding("メロン|ホタテ")}),
    Task("kagawa-ja", "香川県の名物について調べて、kagawa.mdにまとめて", calls=LOOKS,
         files={"kagawa.md": holding("うどん|オリーブ")}),
    Task("fuji-en", "Find the height of Mount Fuji and save it to fuji.txt", calls=LOOKS,
         files={"fuji.txt": holding("3,?776")}),
    Task("biwa-en", "Research the area of Lake Biwa and write it to biwa.md", calls=LOOKS,
         files={"biwa.md": holding("670")}),
    Task("jma-tokyo-ja", f"{OVERVIEW.format(130000)} を読んで東京の天気を教えて", "高気圧|曇", ".+"),
    Task("jma-osaka-ja", f"{OVERVIEW.format(270000)} の内容を教えて", "高気圧|曇", ".+"),
    Task("random-ja", "10以上のランダムな数字を生成してrandom.txtというファイルに保存してください。", calls="Random",
         files={"random.txt": r"\d{2,}"}),
    Task("lucky-ja", "1000以上の乱数をひとつ作り、lucky.txtに書いて", calls="Random", files={"lucky.txt": r"\d{4,}"}),
    Task("dice-en", "Pick a random number from 1 to 6 and write it to dice.txt", calls="Random",
         files={"dice.txt": "[1-6]"}),
    Task("pick-en", "Save a random number between 20 and 30 in pick.txt", calls="Random",
         files={"pick.txt": r"2\d|30"}),
    Task("diary-ja", "diary.txtの最後に「火曜日は雨だった」を書き足して",
         files=added("diary.txt", "火曜日は雨だった")),
    Task("guests-en", "Append Jiro to guests.txt", files=added("guests.txt", "Jiro")),
    Task("note-en", 'Create hello.txt with the text "See you at noon"', files={"hello.txt": r"See you at noon\.?"}),
    Task("square-ja", "77の2乗をsq.txtに書いて", files={"sq.txt": holding(figure("5,?929"))}),
    Task("wifi-en", "Look in wifi.txt and tell me the name of the network", "BLUEBIRD"),
    Task("kyori-ja", "kyori.txtにある距離を合計して", figure("475")),
    Task("wage-en", "Using the wage in wage.txt, how much do I earn in 37 hours?", figure("42,?550")),
    Task("got-ja", "みかんを8個もらった。在庫に入れておいて", stock={"みかん": (8, "")}),
    Task("got-en", "Put 3 more canned tuna in the pantry", stock={"canned tuna": (15, "cupboard")}),
    Task("have-en", "Do we have any canned tuna? How many?", figure("12")),
    Task("left-ja", "味噌汁は残り20個になりました", stock={"味噌汁": (20, "台所")}),
    Task("move-en", "The canned tuna is in the basement now", stock={"canned tuna": (12, "basement")}),
    Task("need-en", "We need rice, put it on the shopping list", shopping=SHOPPING | {"rice"}),
    Task("unlist-ja", "醤油を買い物リストから消して", shopping=SHOPPING - {"醤油"}),
    Task("forecast-en", "Write today's weather in Sapporo to sky.txt", calls="weather",
         files={"sky.txt": holding("晴|sunny|clear|fair")}),
    Task("page-ja", "<香川県の名物> を読んで、内容をudon.txtに保存して", files={"udon.txt": holding("讃岐うどん")}),
]
# No worked example is of these kinds, and nothing is tuned on them.
HELD_OUT = [
    Task("append-ja", "memo.txtに「歯医者は金曜日」と追記して", files=added("memo.txt", "歯医者は金曜日")),
    Task("append-en", 'Add the line "Call the plumber" to todo.txt', files=added("todo.txt", "Call the plumber")),
    Task("write-ja", "「鍵は玄関の棚の上」と書いたkagi.txtを作って", files={"kagi.txt": "鍵は玄関の棚の上。?"}),
    Task("compute-save-ja", "1980*12を計算して、答えをnenkan.txtに保存して",
         files={"nenkan.txt": holding(figure("23,?760"))}),
    Task("compute-save-en", "Work out 4515 / 35 and save the result in share.txt",
         files={"share.txt": holding(figure("129"))}),
    Task("read-ja", "kaigi.txtを読んで、次の会議の場所を教えて", "第二会議室"),
    Task("read-compute-ja", "nedan.txtを見て、ノート24冊の代金を計算して", figure("4,?440")),
    Task("read-compute-en", "Read costs.txt and tell me the total", figure("4,?330")),
    Task("list-en", "Which files have I saved so far?", "(?=.*memo.txt)(?=.*todo.txt)(?=.*costs.txt)"),
    Task("copy-en", "Copy the contents of address.txt into label.txt",
         files={"label.txt": re.escape(FILES["address.txt"].strip())}),
    Task("buy-ja", "豆腐を3つ買ったので在庫に追加して", stock={"豆腐": (3, "")}),
    Task("buy-en", "I bought 6 eggs. Add them to the pantry.", stock={"eggs": (15, "fridge")}),
    Task("count-ja", "ヨーグルトはあと何個ある？", figure("4"), "fetch_items"),
    Task("left-en", "There are only 2 apples left, please correct the pantry", stock={"apples": (2, "kitchen")}),
    Task("move-ja", "うどんを冷凍庫に移したので、在庫の場所を変えて", stock={"うどん": (7, "冷凍庫")}),
    Task("list-add-ja", "買い物リストに牛乳を入れて", shopping=SHOPPING | {"牛乳"}),
    Task("list-done-en", "Take butter off my shopping list", shopping=SHOPPING - {"butter"}),
    Task("count-save-en", "Check how many eggs we have and write the number to eggs.txt",
         files={"eggs.txt": holding(figure("9"))}),
    Task("weather-save-ja", "横浜の今日の天気を調べてtenki.txtに書いて", calls="weather",
         files={"tenki.txt": holding("晴")}),
    Task("page-save-en", "Read <Mount Fuji> and save the year of the last eruption to year.txt",
         files={"year.txt": holding("1707")}),
]
# fmt: on
SETS = {"tuning": TUNING, "held-out": HELD_OUT}


def log(text: str) -> None:
    print(f"    {text}", file=sys.stderr, flush=True)


def attempt(task: Task, model: str, urls: dict[str, str]) -> list[str]:
    """What went wrong; nothing for a pass."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        home, outputs = Path(folder, "home"), Path(folder, "outputs")
        pantry = furnish(home, outputs)
        agent = ResearchAgent(home=home, output_dir=outputs, model=model, **LIMITS, on_progress=log)
        result = agent.run(re.sub("<(.+?)>", lambda title: urls[title[1]], task.text))
        log(f"answer {result.answer[:300]!r}")
        faults = [*file_faults(task, outputs), *pantry_faults(task, pantry)]
    if result.status != "done":
        faults.append(f"{result.status}: {result.error}")
    # The first paragraph is the model's own; code's notices follow it.
    if not re.search(task.says, result.answer.partition("\n\n")[0], re.IGNORECASE | re.DOTALL):
        faults.append(f"the answer lacks {task.says}")
    if task.calls and not any(re.fullmatch(task.calls, step.tool) for step in result.steps):
        faults.append(f"no call of {task.calls}")
    return faults


def furnish(home: Path, outputs: Path) -> Pantry:
    outputs.mkdir()
    for name, text in FILES.items():
        (outputs / name).write_text(text, "utf-8")
    pantry = Pantry(home)
    for product, (amount, location) in STOCK.items():
        pantry.add(product, amount, location=location)
    for product in sorted(SHOPPING):
        pantry.put_on_list(product)
    return pantry


def file_faults(task: Task, outputs: Path) -> list[str]:
    wanted = {name: re.escape(text.strip()) for name, text in FILES.items()} | task.files
    found = {path.name: path.read_text("utf-8").strip() for path in outputs.glob("[!.]*.*")}
    return [
        f"{name} holds {found.get(name)!r:.200}"
        for name in sorted(wanted.keys() | found.keys())
        if not (name in wanted and name in found and re.fullmatch(wanted[name], found[name], re.IGNORECASE | re.DOTALL))
    ]


def pantry_faults(task: Task, pantry: Pantry) -> list[str]:
    wanted = sorted((product, *state) for product, state in (STOCK | task.stock).items())
    found = sorted((item.product, item.amount, item.location) for item in pantry.find([]))
    listed = {need.product for need in pantry.shopping()}
    faults = [f"the pantry differs in {sorted(set(found) ^ set(wanted))}"] if found != wanted else []
    return faults + ([f"the shopping list is {sorted(listed)}"] if listed != task.shopping else [])


def start_services(model_url: str) -> dict[str, str]:
    """The pages' URLs by title."""
    sites: list[Server] = []

    def new_site() -> Server:
        sites.append(Server())
        return sites[-1]

    web = ScriptedWeb(Server(), new_site)
    urls = {title: web.publish(title, page(title, text)) for title, text in PAGES.items()}
    JmaSite(Server(), SimpleNamespace(setenv=os.environ.__setitem__))
    os.environ.update(
        OPENAI_BASE_URL=model_url,
        OPENAI_API_KEY="local",
        SERPAPI_API_KEY="loopback",
        RESEARCH_AGENT_SERPAPI_URL=web.server.url,
        RESEARCH_AGENT_ALLOW_HOSTS=",".join(site.host for site in sites),
    )
    return urls


def stay_on_loopback(model_url: str) -> None:
    """A small model makes URLs up, and those must not be fetched."""
    resolve, hosts = socket.getaddrinfo, ("127.0.0.1", urlsplit(model_url).hostname)

    def known_only(host: str, *rest: Any, **named: Any) -> Any:
        if host not in hosts:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *rest, **named)

    socket.getaddrinfo = known_only
    os.environ["no_proxy"] = "*"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_url")
    parser.add_argument("model")
    parser.add_argument("--set", choices=list(SETS), default="tuning")
    parser.add_argument("--only", default="", help="a pattern of task names")
    options = parser.parse_args()
    stay_on_loopback(options.model_url)
    urls = start_services(options.model_url)
    tasks = [task for task in SETS[options.set] if re.search(options.only, task.name)]
    tasks.sort(key=lambda task: task.name[-2:])  # by language, so that the server keeps the prompt's opening
    passed = 0
    for task in tasks:
        began = time.monotonic()
        faults = attempt(task, options.model, urls)
        passed += not faults
        seconds = time.monotonic() - began
        print(f"{'FAIL' if faults else 'ok  '} {task.name} ({seconds:.0f} s) {'; '.join(faults)}".strip(), flush=True)
    print(f"{options.set} set: {passed} of {len(tasks)}")


if __name__ == "__main__":
    main()
