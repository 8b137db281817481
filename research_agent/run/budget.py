"""Hard limits on a run's time and cost."""

import contextlib
import threading
import time
from collections.abc import Iterator

from research_agent.errors import BudgetError


class Budget:
    def __init__(self, seconds: float, max_cost: float | None, spent: float = 0.0) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._max_cost, self._spent, self._reserved = max_cost, spent, 0.0
        self._stopped = threading.Event()
        self._lock = threading.Lock()

    @property
    def stopped(self) -> bool:
        return self._stopped.is_set()

    def stop(self) -> None:
        """End the run: work that is still in the background starts nothing more."""
        self._stopped.set()

    def seconds_left(self) -> float:
        """Raises BudgetError when none are."""
        left = self._deadline - time.monotonic()
        if left <= 0 or self.stopped:
            raise BudgetError(f"The time limit of {self._seconds:g} s (--timeout) was reached.")
        return left

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(min(seconds, self.seconds_left()))
        self.seconds_left()

    @contextlib.contextmanager
    def reserving(self, least: float, most: float) -> Iterator[float]:
        """Set dollars aside for one call, so that calls side by side cannot pass the cap together."""
        with self._lock:
            granted = most if self._max_cost is None else min(most, self._max_cost - self._spent - self._reserved)
            if granted < least:
                raise BudgetError(f"The next model call could pass the cost limit of ${self._max_cost:g} (--max-cost).")
            self._reserved += granted
        try:
            yield granted
        finally:
            with self._lock:
                self._reserved -= granted

    def spend(self, dollars: float) -> None:
        with self._lock:
            self._spent += dollars
