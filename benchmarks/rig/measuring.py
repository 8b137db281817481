"""Timing whole processes, and showing the figures."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

OUR_COMMAND = shutil.which("research-agent", path=Path(sys.executable).parent) or "research-agent"
TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def timed(command: Sequence[str], folder: Path, settings: Mapping[str, str]) -> Run:
    """Run `command` with `folder` as its home, so that it meets none of the user's keys, settings or caches."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **settings}
    with tempfile.NamedTemporaryFile("r") as figures:
        stopwatch = [sys.executable, "-IS", str(Path(__file__).with_name("stopwatch.py")), figures.name]
        done = subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), *stopwatch, *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        said = f"{done.stdout[-1500:]}\n{done.stderr[-3000:]}"
        require(done.returncode == 0, f"{' '.join(command)} ended with status {done.returncode}:\n{said}")
        seconds, kilobytes = map(float, figures.read().split())
    return Run(seconds, kilobytes / 1024, done.stdout)


def require(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {failure}")


def located(program: str) -> Path | None:
    """Links stay unresolved, since a virtual environment's python is one."""
    found = shutil.which(program)
    return Path(found).absolute() if found else None


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
