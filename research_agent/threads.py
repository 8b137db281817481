"""Background work that never keeps the process alive.

`ThreadPoolExecutor` joins its workers at exit, so one hung request would outlast Ctrl-C and `--timeout`.
"""

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

# On Windows, Ctrl-C does not end a wait on a lock, so the main thread waits in slices of this length.
WAKE_SECONDS = 0.2
P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def background(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """Start `work` on a daemon thread."""
    future: Future[T] = Future()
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
