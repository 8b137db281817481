"""Timing whole processes, and showing the figures."""

import contextlib
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

OUR_COMMAND = shutil.which("research-agent", path=Path(sys.executable).parent) or "research-agent"
TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Run:
    """`began` is by time.monotonic, and `first_words` the seconds until the awaited words were on the screen."""

    seconds: float
    megabytes: float
    output: str
    began: float
    first_words: float


def timed(command: Sequence[str], folder: Path, settings: Mapping[str, str], awaited: str = "") -> Run:
    """Run `command` at a terminal, with `folder` as its home, so that it meets none of the user's keys or caches."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        **settings,
    }
    screen, terminal = os.openpty()
    with tempfile.NamedTemporaryFile("r") as figures:
        stopwatch = [sys.executable, "-IS", str(Path(__file__).with_name("stopwatch.py")), figures.name]
        began, whole = time.monotonic(), ["timeout", str(TIMEOUT_SECONDS), *stopwatch, *command]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": terminal}
        with subprocess.Popen(whole, cwd=folder, env=environment, **streams) as child, ThreadPoolExecutor() as pool:
            os.close(terminal)
            watched = [pool.submit(_watch, each, awaited) for each in (child.stdout.fileno(), screen)]
            (output, in_output), (progress, in_progress) = (each.result() for each in watched)
        os.close(screen)
        said = f"{output[-1500:]}\n{progress[-3000:]}"
        require(child.returncode == 0, f"{' '.join(command)} ended with status {child.returncode}:\n{said}")
        seconds, kilobytes = map(float, figures.read().split())
    return Run(seconds, kilobytes / 1024, output, began, min(in_output, in_progress) - began)


def _watch(descriptor: int, awaited: str) -> tuple[str, float]:
    """All that is written, and when `awaited` first stood in it."""
    written, when = bytearray(), math.inf
    with contextlib.suppress(OSError):  # how a terminal ends
        while chunk := os.read(descriptor, 65536):
            written += chunk
            if awaited and when == math.inf and awaited.encode() in re.sub(rb"\x1b\[\d+m", b"", written):
                when = time.monotonic()
    return written.decode(errors="replace"), when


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
