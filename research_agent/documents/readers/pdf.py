"""PDF text, from worker processes: only a process can be held to a time and a memory limit."""

import atexit
import contextlib
import json
import subprocess
import sys
import threading

from research_agent.documents.readers import limits
from research_agent.errors import ToolError
from research_agent.types import Document

_WORKERS = 2
_turns = threading.Semaphore(_WORKERS)
_idle: list[subprocess.Popen[bytes]] = []


def read_pdf(data: bytes, url: str) -> Document:
    with _turns:
        worker = _take_worker()
        reply = None
        try:
            reply = _ask(worker, data)
        finally:
            if reply and "text" in reply:
                _idle.append(worker)
            else:
                _stop(worker)
    if reply is None:
        raise limits.OutOfTimeError(f"The PDF could not be read within the limit of {limits.MAX_PDF_SECONDS} seconds.")
    if "error" in reply:
        raise ToolError(reply["error"])
    return Document(url, reply["title"], reply["text"])


def _take_worker() -> subprocess.Popen[bytes]:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
        return worker
    # -P keeps the current folder off the import path.
    command = [sys.executable, "-P", "-m", "research_agent.documents.readers.pdf_worker"]
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise ToolError(f"The PDF reader could not be started: {error}.") from error


def _ask(worker: subprocess.Popen[bytes], data: bytes) -> dict[str, str] | None:
    """The worker's reply, or None if it ended itself at the time limit."""
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(f"{len(data)} {limits.MAX_PDF_SECONDS}\n".encode())
        worker.stdin.write(data)
        worker.stdin.flush()
        return dict(json.loads(worker.stdout.readline()))
    except (OSError, ValueError):
        return None


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), worker:
        worker.kill()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())
