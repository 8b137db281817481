"""Taking turns: at a host, and at work that several threads want done once."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, TypeVar

from research_agent.errors import ToolError
from research_agent.i18n import tr

T = TypeVar("T")


@dataclass
class _Host:
    active: int = 0
    rested_at: float = 0.0  # when its whole burst is available again
    held_until: float = 0.0


class HostLimit:
    """At most `at_once` requests to a host, and one each `interval` seconds after the first `burst`."""

    def __init__(self, at_once: int, interval: float = 0.0, burst: int = 1) -> None:
        self._at_once, self._interval, self._burst = at_once, interval, burst
        self._hosts: dict[str, _Host] = {}
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def turn(self, host: str, patience: float) -> Iterator[None]:
        """Wait for a turn, for `patience` seconds at most."""
        state = self._enter(host, time.monotonic() + patience)
        try:
            yield
        finally:
            with self._changed:
                state.active -= 1
                now = time.monotonic()
                self._hosts = {
                    name: held
                    for name, held in self._hosts.items()
                    if held.active or max(held.rested_at, held.held_until) > now
                }
                self._changed.notify_all()

    def hold_back(self, host: str, seconds: float) -> None:
        """Give nobody a turn for that long, as the host has asked."""
        with self._changed:
            state = self._hosts.setdefault(host, _Host())
            state.held_until = max(state.held_until, time.monotonic() + seconds)

    def set_interval(self, interval: float) -> None:
        """Change the pace, for those who are waiting too."""
        with self._changed:
            for state in self._hosts.values():
                state.rested_at += interval - self._interval
            self._interval = interval
            self._changed.notify_all()

    def _enter(self, host: str, deadline: float) -> _Host:
        with self._changed:
            while True:
                state, now = self._hosts.setdefault(host, _Host()), time.monotonic()
                early = max(state.rested_at - (self._burst - 1) * self._interval, state.held_until) - now
                if early <= 0 and state.active < self._at_once:
                    state.active += 1
                    state.rested_at = max(state.rested_at, now) + self._interval
                    return state
                if now >= deadline:
                    raise ToolError(tr("Too many requests are waiting for {host}. Try again later.", host=host))
                self._changed.wait(min(early, deadline - now) if early > 0 else deadline - now)


class SharedWork(Generic[T]):
    """Threads that ask for the same key at the same time share one result, or one error."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Future[T]] = {}

    def do(self, key: Hashable, work: Callable[[], T]) -> T:
        own: Future[T] = Future()
        future = self._running.setdefault(key, own)
        if future is own:
            try:
                own.set_result(work())
            except BaseException as error:
                own.set_exception(error)
            finally:
                del self._running[key]
        return future.result()
