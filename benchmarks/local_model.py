"""Ordinary tasks whose outcome code checks, done by the agent on a real local model.

    python benchmarks/local_model.py http://127.0.0.1:11434/v1 MODEL [--set NAME] [--only PATTERN]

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
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests" / "support"))
from jma_site import JmaSite
from loopback import Server, page
from rig.household import FILES, PAGES, SETS, SHOPPING, STOCK, Task
from scripted import ScriptedWeb

from research_agent import ResearchAgent
from research_agent.pantry.store import Pantry

LIMITS = {"context_tokens": 4096, "max_steps": 6, "model_timeout": 600}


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
