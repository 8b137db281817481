"""Keeping what outside code prints off stdout, where `--json` must stay one value.

`redirect_stdout` will not do: it misses child processes, overlapping calls restore in the wrong order,
and a tool that outlasts the run's deadline would swallow the result.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, TextIO

_in_outside_code = ContextVar("in_outside_code", default=False)
_lock = threading.Lock()
_restoring = contextlib.ExitStack()
_users = 0


class _Switch:
    """Only the main thread, when it is not running outside code, gets the real stdout."""

    def __init__(self, real: TextIO) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Any:
        ours = threading.current_thread() is threading.main_thread() and not _in_outside_code.get()
        return getattr(self.real if ours else sys.stderr, name)


@contextlib.contextmanager
def diverted() -> Iterator[None]:
    global _users
    with _lock:
        if not isinstance(sys.stdout, _Switch):  # it may have been replaced since a call that hangs began
            _divert()
        _users += 1
    token = _in_outside_code.set(True)
    try:
        yield
    finally:
        _in_outside_code.reset(token)
        with _lock:
            _users -= 1
            if not _users:
                _restoring.close()


def _divert() -> None:
    original = sys.stdout
    switch: Any = _Switch(original)
    if original is sys.__stdout__ and original is not None:
        original.flush()
        saved = os.fdopen(os.dup(1), "w", buffering=1, encoding=original.encoding, errors=original.errors)
        switch.real = _restoring.enter_context(saved)
        os.dup2(2, 1)
        _restoring.callback(setattr, switch, "real", original)
        _restoring.callback(os.dup2, saved.fileno(), 1)
        _restoring.callback(original.flush)
    sys.stdout = switch
    _restoring.callback(_put_back, switch, original)


def _put_back(switch: object, original: TextIO) -> None:
    if sys.stdout is switch:
        sys.stdout = original
