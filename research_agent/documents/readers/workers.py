"""Reading in another process, which can be held to a time and a memory limit, and can use another core.

A request is a line of JSON and then some bytes, such as a file's; a reply is a line of JSON.
"""

import atexit
import contextlib
import faulthandler
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from research_agent.errors import ToolError
from research_agent.i18n import tr

Message = dict[str, Any]


class Workers:
    """Up to `count` processes that run `module`, kept for the next file."""

    def __init__(self, module: str, count: int) -> None:
        self._module = module
        self._turns = threading.Semaphore(count)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._is_closed = False
        atexit.register(self.close)

    def ask(self, data: bytes, seconds: float, **options: object) -> Message | None:
        """The reply, or None if the process ended first, as it does at the time limit."""
        with self._turns:
            worker = self._take()
            assert worker.stdin and worker.stdout
            reply = None
            try:
                with contextlib.suppress(OSError, ValueError):
                    worker.stdin.write(json.dumps([len(data), seconds, options]).encode() + b"\n")
                    worker.stdin.write(data)
                    worker.stdin.flush()
                    reply = dict(json.loads(worker.stdout.readline()))
            finally:
                if reply and "error" not in reply and not self._is_closed:
                    self._idle.append(worker)
                else:
                    _stop(worker)
        return reply

    def close(self) -> None:
        """Stop the idle ones now, and the others as they reply."""
        self._is_closed = True
        atexit.unregister(self.close)
        while self._idle:
            _stop(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with contextlib.suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop(worker)
            return worker
        # -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-m", self._module]
        try:
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise ToolError(tr("The reader could not be started: {reason}.", reason=error)) from error


def serve(answer: Callable[..., Message], memory_bytes: int | None = None) -> None:
    """The worker's side: reply to each request with `answer(data, **options)`."""
    logging.disable()
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        if memory_bytes:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # what a library prints is no reply
        while request := sys.stdin.buffer.readline():
            size, seconds, options = json.loads(request)
            # A watchdog that works inside C code too, and after the parent is gone.
            faulthandler.dump_traceback_later(seconds, exit=True)
            reply = answer(sys.stdin.buffer.read(size), **options)
            faulthandler.cancel_dump_traceback_later()
            print(json.dumps(reply), file=replies, flush=True)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), worker:
        worker.kill()
