"""Background work that never keeps the process alive.

`ThreadPoolExecutor` joins its workers at exit, so one hung request would outlast Ctrl-C and `--timeout`.
"""

import functools
import math
import os
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from typing import Any, ParamSpec, TypeVar

# On Windows, Ctrl-C does not end a wait on a lock, so the main thread waits in slices of this length.
WAKE_SECONDS = 0.2
P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def all_finish(futures: Collection[Future[Any]], seconds: float | None = None) -> bool:
    """Wait for them, for `seconds` at most, in a way that Ctrl-C can end on any system."""
    end = math.inf if seconds is None else time.monotonic() + seconds
    while wait(futures, min(max(end - time.monotonic(), 0), WAKE_SECONDS)).not_done:
        if time.monotonic() >= end:
            return False
    return True


class _WakeableFuture(Future[T]):
    def result(self, timeout: float | None = None) -> T:
        all_finish([self], timeout)
        return super().result(0)


def background(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """Start `work` on a daemon thread."""
    future: Future[T] = _WakeableFuture()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def once(make: Callable[[S], T]) -> Callable[[S], T]:
    """A method whose result is kept. Unlike with functools.cache, threads that ask together get the same object."""
    name = f"_made_{make.__name__}"

    @functools.wraps(make)
    def get(self: S) -> T:
        kept = vars(self)
        with kept.setdefault(f"{name}_lock", threading.Lock()):
            if name not in kept:
                kept[name] = make(self)
            made: T = kept[name]
            return made

    return get
