"""How `batch` scales: its speed with 8 jobs against 1, and its memory on 1,000 tasks against 100.

    python benchmarks/batch.py

Each figure is of a whole process, start-up included, with an empty data folder and a scripted model on loopback.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

from loopback import Server
from scripted import answer, completion

COMMAND = [sys.executable, "-c", "from research_agent.cli.main import main; main()"]
MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def measure(tasks: int, jobs: int, delay: float) -> tuple[float, float]:
    """Seconds and peak megabytes."""

    def reply(_: object) -> object:
        time.sleep(delay)
        return completion(answer("北海道の名産品には鮭や昆布があります。" * 10))

    server = Server()
    server.routes["/v1/chat/completions"] = reply
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tasks.txt").write_text("".join(f"挨拶その{n}\n" for n in range(tasks)), "utf-8")
        environment = {
            "HOME": folder,
            "LANG": "C.UTF-8",
            "RESEARCH_AGENT_HOME": f"{folder}/data",
            "OPENAI_BASE_URL": f"{server.url}/v1",
        }
        began = time.monotonic()
        child = subprocess.Popen(
            [*COMMAND, "batch", "tasks.txt", "--jobs", str(jobs)],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
    server.stop()
    if status or len(server.requests) != tasks:
        sys.exit(f"The batch failed: exit {os.waitstatus_to_exitcode(status)}, {len(server.requests)} model calls.")
    return seconds, usage.ru_maxrss / MAXRSS_PER_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=64, help="tasks in the speed test (default 64)")
    parser.add_argument("--delay", type=float, default=2.0, help="seconds that a model call takes (default 2)")
    parser.add_argument("--only", choices=["speed", "memory"])
    options = parser.parse_args()
    if options.only != "memory":
        one, eight = (measure(options.tasks, jobs, options.delay)[0] for jobs in (1, 8))
        print(f"{options.tasks} tasks, {options.delay:g} s a call: 1 job {one:.1f} s, 8 jobs {eight:.1f} s", end="")
        print(f" ({one / eight:.1f}x as fast)", flush=True)
    if options.only != "speed":
        few, many = (measure(tasks, 8, 0)[1] for tasks in (100, 1000))
        print(f"Peak memory, 8 jobs: 100 tasks {few:.0f} MB, 1,000 tasks {many:.0f} MB ({many / few:.2f}x)")


if __name__ == "__main__":
    main()
